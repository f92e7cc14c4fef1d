// Package atomicfile writes files so that a reader sees either the old content
// or all of the new, whenever the writing process stops.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A File is the next content of a path. It is not safe for concurrent use.
type File struct {
	path     string // as the caller gave it
	target   string // path with links followed; empty when f is written in place
	options  Options
	f        *os.File
	unlock   func()
	err      error // the first failed write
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

func (f *File) open() (err error) {
	// Opened again, a redirected stream would have an offset of its own.
	f.f = map[string]*os.File{"/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[f.path]
	if f.f != nil {
		f.borrowed = true
		return nil
	}
	if IsStream(f.path) {
		f.f, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	// A rename would replace even a read-only file, so ask first.
	mode, exists := fs.FileMode(0o666), false
	if old, err := os.OpenFile(f.path, os.O_WRONLY, 0); err == nil {
		info, err := old.Stat()
		if err = errors.Join(err, old.Close()); err != nil {
			return err
		}
		mode, exists = info.Mode().Perm(), true
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f.target, err = follow(f.path); err != nil {
		return err
	}
	sweep(f.target)
	mode &= f.options.allowed(nil)
	for {
		name := filepath.Join(filepath.Dir(f.target), tempPrefix(f.target)+rand.Text()[:suffixLen])
		if f.f, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return err
		}
		if unlock, ok := claim(name); ok {
			f.unlock = unlock
			break
		}
		f.f.Close() // another process took it for a leftover
	}
	if exists {
		_ = f.f.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	if info, err := f.f.Stat(); err == nil && info.Mode().Perm()&^f.options.allowed(info) != 0 {
		_ = f.f.Chmod(info.Mode() & f.options.allowed(info)) // its group is not that of a source
	}
	return nil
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

const suffixLen = 10

// tempPrefix starts the name of every temporary file for target. It is cut to
// leave room within the usual limit on a file's name.
func tempPrefix(target string) string {
	base := filepath.Base(target)
	return "." + strings.ToValidUTF8(base[:min(len(base), 200)], "") + ".partial-"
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
	if err := os.Rename(f.f.Name(), f.target); err != nil {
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
	defer f.unlock()
	f.f.Close()
	if f.target == "" {
		return nil
	}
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
