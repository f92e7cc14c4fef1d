package table

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/atomicfile"
)

// A Writer writes rows with their results. It is not safe for concurrent use.
type Writer struct {
	// Added names the columns that a table gains. It may change until the first row.
	Added []string
	// Prefix is that of the job whose results are written, and their key in JSON. They
	// then replace only the earlier results of the same names. Without it, all earlier
	// results are left out, as a reviewer must not see them. It too may change until then.
	Prefix string
	// Hidden names further columns that a table leaves out, and Form makes a workbook
	// one to fill in. They too may change until then.
	Hidden []string
	Form   *Form

	in   Layout
	ext  string
	file *atomicfile.File // nil for standard output
	buf  *bufio.Writer
	live bool    // someone may be reading, so each row is flushed
	enc  encoder // nil until the first row
}

// An encoder writes one format. If it is an [io.Closer], it is closed at the end.
type encoder interface {
	write(row Row, result any, cells []any) error
	finish() error
}

var outputEndings = []string{".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet"}

// A Destination is where output goes, and on what terms.
type Destination struct {
	// Path sets the format by its extension. "" and "-" mean JSON Lines on Stdout.
	Path   string
	Stdout io.Writer
	File   atomicfile.Options
}

// Create is [Destination.Create] on the default terms.
func Create(path string, stdout io.Writer, in Layout, added []string) (*Writer, error) {
	return Destination{Path: path, Stdout: stdout}.Create(in, added)
}

// Create starts the output for rows of the layout in. added names the columns that
// a table gains. It fails if the format could not hold the input, or if a column
// of the user's own would be replaced.
func (d Destination) Create(in Layout, added []string) (*Writer, error) {
	toStdout := d.Path == "" || d.Path == "-"
	w := &Writer{
		Added: added,
		in:    in,
		ext:   strings.ToLower(filepath.Ext(d.Path)),
		live:  toStdout || atomicfile.IsStream(d.Path),
	}
	switch {
	case w.ext == "" && w.live:
		w.ext = ".jsonl"
	case !slices.Contains(outputEndings, w.ext):
		return nil, fmt.Errorf("cannot write %s: end its name in .jsonl, .json, .csv, .tsv, .xlsx or .parquet", d.Path)
	case w.ext == ".xlsx":
		if err := fitsSheet(in); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w; write .csv or .jsonl instead", d.Path, err)
		}
	}
	if err := in.CheckAdded(added); err != nil {
		return nil, err
	}

	out := d.Stdout
	if !toStdout {
		file, err := d.File.Create(d.Path)
		if err != nil {
			return nil, err
		}
		w.file = file
		out = file
	}
	w.buf = bufio.NewWriterSize(out, 64<<10)
	return w, nil
}

// begin writes the header, once.
func (w *Writer) begin() error {
	if w.enc != nil {
		return nil
	}
	if err := w.in.CheckAdded(w.Added); err != nil {
		return err
	}

	cols := newColumns(w.in, w.Prefix, w.Added, w.Hidden)
	var err error
	var enc encoder
	switch w.ext {
	case ".csv", ".tsv":
		enc, err = newCSVEncoder(w.buf, cols, w.ext == ".tsv")
	case ".xlsx":
		enc, err = newSheetEncoder(w.buf, cols, w.Form)
	case ".parquet":
		enc, err = newParquetEncoder(w.buf, cols)
	default:
		enc = newJSONEncoder(w.buf, cols, cmp.Or(w.Prefix, DefaultPrefix), w.ext == ".json")
	}
	if err == nil {
		w.enc = enc
	}
	return err
}

// Write writes a row. In JSON it gains result, under the prefix. In a table it
// gains cells, one for each added column: a [Cell], a [Summary], or any value that
// JSON can hold.
func (w *Writer) Write(row Row, result any, cells []any) error {
	if err := w.begin(); err != nil {
		return err
	}
	if err := w.enc.write(row, result, cells); err != nil {
		return err
	}
	if w.live {
		return w.buf.Flush()
	}
	return nil
}

// Commit completes the output and, if it is a file, puts it in place.
func (w *Writer) Commit() error {
	defer w.Close()
	if err := w.begin(); err != nil {
		return err
	}
	if err := w.enc.finish(); err != nil {
		return err
	}
	if err := w.buf.Flush(); err != nil {
		return err
	}
	if w.file == nil {
		return nil
	}
	return w.file.Commit()
}

// Close discards a file that was not committed. It may be called again.
func (w *Writer) Close() error {
	if closer, ok := w.enc.(io.Closer); ok {
		closer.Close()
	}
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}
