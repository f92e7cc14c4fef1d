package document

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The errors for a path that is refused.
var (
	ErrOutside = errors.New("it leads outside the folder; copy the file into it")
	ErrHidden  = errors.New("it is a hidden file, which is never sent; copy it under another name")
)

// A Folder gives the files below it and no others, also through links. It must be closed.
type Folder struct {
	path    string // absolute
	root    *os.Root
	escapes error // what root fails with on a path that leaves it
}

// OpenFolder opens the folder at a path.
func OpenFolder(path string) (*Folder, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	abs, _ := filepath.Abs(path)
	_, err = root.Stat("..") // package os does not export this error
	return &Folder{path: abs, root: root, escapes: errors.Unwrap(err)}, nil
}

// Close closes the folder.
func (f *Folder) Close() error { return f.root.Close() }

// Path returns the absolute path of a name within the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.path, name) }

// Open opens a regular file within the folder. It refuses a link to a hidden one.
func (f *Folder) Open(name string) (fs.File, error) {
	target := f.follow(name)
	if target != name && hasHiddenPart(target) {
		return nil, ErrHidden
	}

	info, err := f.root.Stat(target) // to open a pipe would block
	switch {
	case errors.Is(err, f.escapes):
		return nil, ErrOutside
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file; check its name")
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder that cannot be read, or a link to one; give its files")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is no ordinary file; move it away")
	}
	return f.root.Open(target)
}

// follow returns where a name's links lead, relative to the folder, or the name if they lead nowhere.
func (f *Folder) follow(name string) string {
	top, _ := filepath.EvalSymlinks(f.path)
	resolved, err := filepath.EvalSymlinks(f.Path(name))
	if err != nil {
		return name
	}
	target, err := filepath.Rel(top, resolved)
	if err != nil {
		return name
	}
	return filepath.ToSlash(target)
}

// Bytes returns the content of an attachment's file, as far as one may go.
func (f *Folder) Bytes(name string) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxAttachment+1))
}

// Read returns the document in a file. If it has a Fault, that is returned as an error too.
func (f *Folder) Read(name string) (Document, error) {
	var d Document
	file, err := f.Open(name)
	if err == nil {
		defer file.Close()
		d, err = read(name, file)
	}

	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("it cannot be read: %w", failed.Err)
	}
	if err != nil {
		return Document{Name: name, Fault: err.Error()}, err
	}
	d.Name = name
	return d, nil
}

// Resolve returns the name within the folder of a path as a person wrote it, on any
// system. It refuses one that leaves the folder or has a hidden part, as ".ssh/config" has.
func (f *Folder) Resolve(written string) (string, error) {
	name := filepath.Clean(strings.ReplaceAll(strings.TrimSpace(written), `\`, "/"))
	if inner, err := filepath.Rel(f.path, name); err == nil && filepath.IsAbs(name) {
		name = inner
	}
	if !filepath.IsLocal(name) {
		return "", ErrOutside
	}

	name = filepath.ToSlash(name)
	if hasHiddenPart(name) {
		return "", ErrHidden
	}
	return name, nil
}

// hasHiddenPart reports whether a path with slashes names a hidden file, or one in a hidden folder.
func hasHiddenPart(name string) bool {
	hidden := func(part string) bool { return part != "." && part != ".." && isHidden(part) }
	return slices.ContainsFunc(strings.Split(name, "/"), hidden)
}

// isHidden reports whether a system or an office program keeps a file from view.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx"}, strings.ToLower(name))
}

// Names yields the files below the folder that are not hidden, each folder's in the
// order of their names. A folder that cannot be read, or a link to one, counts as a file.
func (f *Folder) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		top := f.path + string(filepath.Separator) // so that it may be a link
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			hidden := path != top && isHidden(entry.Name())
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case hidden, err == nil && entry.IsDir():
				return nil
			}

			name, _ := filepath.Rel(top, path)
			if !yield(filepath.ToSlash(name)) {
				return fs.SkipAll
			}
			return nil
		})
	}
}
