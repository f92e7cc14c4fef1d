package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// suffixLen is the length of the random end of a temporary file's name.
const suffixLen = 10

// tempPrefix starts the name of every temporary file for target. It is cut to
// leave room within the usual limit on a file's name.
func tempPrefix(target string) string {
	base := filepath.Base(target)
	return "." + strings.ToValidUTF8(base[:min(len(base), 200)], "") + ".partial-"
}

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

// createTemporary makes a hidden file beside target, and locks it if the file
// system has locks.
func createTemporary(target string, mode fs.FileMode) (file *os.File, unlock func(), err error) {
	for {
		name := filepath.Join(filepath.Dir(target), tempPrefix(target)+rand.Text()[:suffixLen])
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, nil, err
		}

		unlock, locked, err := lock(name)
		heldByOther := !locked && err == nil
		_, err = os.Stat(name)
		if !heldByOther && !errors.Is(err, fs.ErrNotExist) {
			return file, unlock, nil
		}

		// Another process took it for a leftover.
		unlock()
		file.Close()
	}
}

// removeLeftovers removes the temporary files for target that no process holds.
func removeLeftovers(target string) {
	dir := filepath.Dir(target)
	prefix := tempPrefix(target)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), prefix)
		if !ok || len(suffix) != suffixLen || !entry.Type().IsRegular() {
			continue
		}

		name := filepath.Join(dir, entry.Name())
		unlock, locked, _ := lock(name)
		if locked {
			os.Remove(name)
		}
		unlock()
	}
}
