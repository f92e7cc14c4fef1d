// Package atomicfile writes files so that a reader sees either the old content
// or all of the new, whenever the writing process stops.
//
// natefinch/atomic puts a file in place. The file itself is made here, since that
// library's WriteFile replaces a link, cannot make a file more private than the
// old one, and never removes what a killed process left.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// A File is the next content of a path. It is not safe for concurrent use.
type File struct {
	path     string // as the caller gave it
	target   string // path with links followed; empty when f is written in place
	options  Options
	f        *os.File
	unlock   func() // frees a temporary file for removal
	err      error  // the first failed write
	closed   bool
	borrowed bool // f is the process's own, and stays open
}

// Create starts a file that replaces path on Commit. The file that a symbolic
// link points to is replaced, not the link, and it keeps its permissions. A
// stream (see [IsStream]) is written directly. Temporary files that a killed
// process left for the same path are removed.
func Create(path string) (*File, error) { return Options{}.Create(path) }

// Write replaces path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error { return Options{}.Write(path, fill) }

// IsStream reports whether path is a pipe, a device or an open descriptor such
// as /dev/stdout, none of which can be replaced.
func IsStream(path string) bool {
	dir := filepath.Dir(path)
	if path == "/dev/stdout" || path == "/dev/stderr" || dir == "/dev/fd" || dir == "/proc/self/fd" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// open opens the stream, or a temporary file beside the target.
func (f *File) open() (err error) {
	// Opened again, a redirected stream would have an offset of its own.
	own := map[string]*os.File{"/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}
	if stream, ok := own[f.path]; ok {
		f.f = stream
		f.borrowed = true
		return nil
	}
	if IsStream(f.path) {
		f.f, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}

	mode, exists, err := writableMode(f.path)
	if err != nil {
		return err
	}
	f.target, err = follow(f.path)
	if err != nil {
		return err
	}
	removeLeftovers(f.target)

	mode &= f.options.allowed(nil)
	f.f, f.unlock, err = createTemporary(f.target, mode)
	if err != nil {
		return err
	}
	if exists {
		_ = f.f.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	info, err := f.f.Stat()
	if err == nil && info.Mode().Perm()&^f.options.allowed(info) != 0 {
		_ = f.f.Chmod(info.Mode() & f.options.allowed(info)) // its group is not that of a source
	}
	return nil
}

// writableMode returns the permissions of path, or those of a new file if there
// is none. It fails on a read-only file, which a rename would replace unasked.
func writableMode(path string) (mode fs.FileMode, exists bool, err error) {
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return 0o666, false, nil
	}
	if err != nil {
		return 0, false, err
	}
	defer old.Close()

	info, err := old.Stat()
	if err != nil {
		return 0, false, err
	}
	return info.Mode().Perm(), true, nil
}

// follow resolves symbolic links, also to a file that does not exist yet.
func follow(path string) (string, error) {
	for range 255 {
		dir, base := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(dir, base))
		if err != nil {
			return filepath.Join(dir, base), nil
		}
		path = link
		if !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many symbolic links")
}

// Write implements [io.Writer]. After it fails, Commit fails too.
func (f *File) Write(p []byte) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.f.Write(p)
	f.err = f.explain(err)
	return n, f.err
}

// Commit puts the content on disk under its path, and closes the file.
func (f *File) Commit() error {
	defer f.Close()
	if f.err != nil || f.borrowed {
		return f.err
	}
	if f.target == "" {
		return f.explain(f.f.Close())
	}

	if err := f.f.Sync(); err != nil {
		return f.explain(err)
	}
	if err := f.f.Close(); err != nil {
		return f.explain(err)
	}
	if err := f.check(); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(f.f.Name(), f.target); err != nil {
		return f.explain(err)
	}

	if dir, err := os.Open(filepath.Dir(f.target)); err == nil {
		_ = dir.Sync() // not every system can sync a folder
		dir.Close()
	}
	return nil
}

// Close discards the content unless it was committed. It may be called again.
func (f *File) Close() error {
	if f.closed || f.borrowed {
		return nil
	}
	f.closed = true
	f.f.Close()
	if f.target == "" {
		return nil
	}

	defer f.unlock()
	if err := os.Remove(f.f.Name()); !errors.Is(err, fs.ErrNotExist) {
		return f.explain(err)
	}
	return nil
}

// explain names the caller's path in err, in place of the temporary file.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: %w; create the folder %s first", f.path, err, filepath.Dir(f.path))
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
