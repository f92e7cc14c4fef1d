package atomicfile

import (
	"fmt"
	"os"
	"runtime"
)

// A Scratch is a private temporary file that is gone after Close and, except on
// Windows, also after the process is killed.
type Scratch struct{ *os.File }

// NewScratch makes a Scratch in the system's temporary folder.
func NewScratch() (Scratch, error) {
	f, err := os.CreateTemp("", "mirror-")
	if err != nil {
		return Scratch{}, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	os.Remove(f.Name())
	return Scratch{f}, nil
}

// Write implements [io.Writer], with advice for a full disk.
func (s Scratch) Write(p []byte) (int, error) {
	n, err := s.File.Write(p)
	if err != nil {
		err = fmt.Errorf("%w; free some space there or set TMPDIR", err)
	}
	return n, err
}

// Close closes and removes the file.
func (s Scratch) Close() error {
	err := s.File.Close()
	if runtime.GOOS == "windows" {
		os.Remove(s.Name())
	}
	return err
}
