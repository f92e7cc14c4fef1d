package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// lock takes the lock that marks a temporary file as in use, and which the
// system frees when the process dies. Windows needs none: it refuses to remove
// an open file.
func lock(name string) (unlock func(), ok bool, err error) {
	if runtime.GOOS == "windows" {
		return func() {}, true, nil
	}
	l := flock.New(name, flock.SetFlag(os.O_RDONLY))
	ok, err = l.TryLock()
	return func() { _ = l.Close() }, ok, err
}

// claim locks a file just made. It fails only if a sweep got there first; on a
// file system without locks nothing is swept.
func claim(name string) (unlock func(), ok bool) {
	unlock, ok, err := lock(name)
	if _, gone := os.Stat(name); errors.Is(gone, fs.ErrNotExist) || !ok && err == nil {
		unlock()
		return nil, false
	}
	return unlock, true
}

// sweep removes the temporary files for target that no process holds.
func sweep(target string) {
	dir, prefix := filepath.Dir(target), tempPrefix(target)
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if suffix, ok := strings.CutPrefix(e.Name(), prefix); !ok || len(suffix) != suffixLen || !e.Type().IsRegular() {
			continue
		}
		name := filepath.Join(dir, e.Name())
		unlock, ok, _ := lock(name)
		if ok {
			os.Remove(name)
		}
		unlock()
	}
}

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
