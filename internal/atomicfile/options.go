package atomicfile

import (
	"io"
	"io/fs"
)

// Options restrict what a file may replace, and who may read it. The zero value
// restricts neither. They do not apply to a stream.
type Options struct {
	// Check, if set, is asked whether the path may be replaced: when the file
	// is created, and again just before it is put in place.
	Check func(path string) error
	// Sources are the files that the content comes from. The new file is closed
	// to the group, and to others, unless every source is open to them. A nil
	// source is one that is unknown, and is open to neither.
	Sources []fs.FileInfo
}

// Create is [Create] under the options.
func (o Options) Create(path string) (*File, error) {
	f := &File{path: path, options: o}
	if err := f.check(); err != nil {
		return nil, err
	}
	if err := f.open(); err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

// Write is [Write] under the options.
func (o Options) Write(path string, fill func(io.Writer) error) error {
	f, err := o.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()

	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

func (f *File) check() error {
	if f.options.Check == nil || IsStream(f.path) {
		return nil
	}
	return f.options.Check(f.path)
}

// allowed returns the permissions that the sources leave to a file. If that is
// nil, its group is taken to be theirs.
func (o Options) allowed(file fs.FileInfo) fs.FileMode {
	const owner, group, others = 0o700, 0o070, 0o007
	const groupReads, othersRead = 0o040, 0o004

	mode := fs.ModePerm
	for _, source := range o.Sources {
		switch {
		case source == nil:
			return owner
		case source.Mode()&othersRead != 0:
		case source.Mode()&groupReads != 0 && (file == nil || sameGroup(source, file)):
			mode &^= others
		default:
			mode &^= group | others
		}
	}
	return mode
}
