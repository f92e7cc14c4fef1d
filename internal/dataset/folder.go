package dataset

import (
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/document"
	"github.com/mirror/mirror/internal/table"
)

// fileColumn names the one column of a folder's rows, and in a template a row's documents.
const fileColumn = "file"

// readFolder takes in a row for each file below the folder at path.
func (s *Set) readFolder(path string) (err error) {
	s.folder, err = document.OpenFolder(path)
	if err != nil {
		return err
	}
	s.Name = filepath.Base(s.folder.Path(""))

	next, stop := iter.Pull(s.folder.Names())
	defer stop()
	return s.read(path, &folderSource{folder: s.folder, title: path, next: next, own: s.opt.OwnFiles})
}

// readLone takes in one row, for the document at path.
func (s *Set) readLone(path string) error {
	target, err := filepath.EvalSymlinks(path) // a link that the user names may lead anywhere
	if err != nil {
		return err
	}
	s.folder, err = document.OpenFolder(filepath.Dir(target))
	if err != nil {
		return err
	}

	next, stop := iter.Pull(slices.Values([]string{filepath.Base(target)}))
	defer stop()
	return s.read(path, &folderSource{folder: s.folder, title: path, next: next})
}

// A folderSource gives a row for each of some files in a folder.
type folderSource struct {
	folder *document.Folder
	title  string
	next   func() (name string, ok bool)
	own    []string // see [Options.OwnFiles]

	rows    int
	outputs []string // the earlier outputs that were passed over
}

func (f *folderSource) Next() (table.Row, error) {
	for {
		name, ok := f.next()
		switch {
		case !ok:
			return table.Row{}, io.EOF
		case f.isOwn(name):
			continue
		case f.isOutput(name):
			f.outputs = append(f.outputs, name)
			continue
		}

		f.rows++
		d, _ := f.folder.Read(name) // a fault fails this row alone
		cell := table.Cell{Text: strings.ToValidUTF8(name, "\ufffd")}
		return table.Row{Line: f.rows, Cells: []table.Cell{cell}, Documents: []document.Document{d}}, nil
	}
}

func (f *folderSource) Describe() (layout table.Layout, notes []string) {
	if f.outputs != nil {
		notes = append(notes, fmt.Sprintf("%s: left out the earlier results in %s", f.title, quoted(f.outputs)))
	}
	return table.Layout{Columns: []string{fileColumn}, Documents: fileColumn, Rows: f.rows}, notes
}

func (*folderSource) Place(line int) string { return fmt.Sprintf("file %d", line) }

// isOwn reports whether a file is one of the command's own, or one that SQLite keeps beside it.
func (f *folderSource) isOwn(name string) bool {
	path := f.folder.Path(name)
	return slices.ContainsFunc(f.own, func(own string) bool {
		rest, ok := strings.CutPrefix(filepath.Base(path), filepath.Base(own))
		named := ok && (rest == "" || rest == "-wal" || rest == "-shm" || strings.HasPrefix(rest, "-lock"))
		return named && table.SameFile(filepath.Dir(own), filepath.Dir(path))
	})
}

// isOutput reports whether a file is a table that has results, or is empty as one
// is that standard output goes to.
func (f *folderSource) isOutput(name string) bool {
	if !document.NamesTable(name) {
		return false
	}
	path := f.folder.Path(name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() == 0 {
		return true
	}

	file, err := table.Open(path, nil, []string{fileColumn})
	if err != nil {
		return false
	}
	defer file.Close()
	_, _ = file.Next() // JSON names its columns in its rows
	return slices.ContainsFunc(file.Layout.Columns, file.Layout.IsResult)
}
