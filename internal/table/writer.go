package table

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/atomicfile"
)

// resultKey is the key that a JSON row gains.
const resultKey = "mirror"

// resultColumn matches the columns that a table may have gained in an earlier run.
var resultColumn = regexp.MustCompile(`(?i)^\s*mirror(\..|_(answer|confidence|abstained|votes|samples|correct|error|voters|escalated|final|source|row|label)(\.|\s*$))`)

// IsResult reports whether a column holds an earlier run's result.
func (l Layout) IsResult(name string) bool {
	return l.Objects && name == resultKey || resultColumn.MatchString(name)
}

// A Writer writes rows with their results. It is not safe for concurrent use.
type Writer struct {
	// Added names the columns that a table gains. It may change until the first row.
	Added []string

	in   Layout
	ext  string
	file *atomicfile.File // nil for standard output
	buf  *bufio.Writer
	live bool    // someone may be reading, so each row is flushed
	enc  encoder // nil until the first row
}

// An encoder writes one format.
type encoder interface {
	write(row Row, result any, cells []any) error
	finish() error
}

// Create starts the output for rows of the layout in. The extension of path sets
// the format; "" and "-" mean JSON Lines on stdout. added names the columns that
// a table gains. Results that the input holds from an earlier run are left out.
// Create fails if the format could not hold the input.
func Create(path string, stdout io.Writer, in Layout, added []string) (*Writer, error) {
	return Destination{Path: path, Stdout: stdout}.Create(in, added)
}

// A Destination is where output goes, and on what terms if that is a file.
type Destination struct {
	Path   string
	Stdout io.Writer
	File   atomicfile.Options
}

// Create is [Create] for the destination.
func (d Destination) Create(in Layout, added []string) (*Writer, error) {
	path, stdout := d.Path, d.Stdout
	ext, toStdout := strings.ToLower(filepath.Ext(path)), path == "" || path == "-"
	w := &Writer{Added: added, in: in, live: toStdout || atomicfile.IsStream(path)}
	switch {
	case ext == "" && w.live:
		ext = ".jsonl"
	case !slices.Contains([]string{".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx"}, ext):
		return nil, fmt.Errorf("cannot write %s: end its name in .jsonl, .json, .csv, .tsv or .xlsx", path)
	case ext == ".xlsx":
		if err := fitsSheet(in); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w; write .csv or .jsonl instead", path, err)
		}
	}
	var err error
	if !toStdout {
		if w.file, err = d.File.Create(path); err != nil {
			return nil, err
		}
		stdout = w.file
	}
	w.ext, w.buf = ext, bufio.NewWriterSize(stdout, 64<<10)
	return w, nil
}

// begin writes the header, once.
func (w *Writer) begin() (err error) {
	if w.enc != nil {
		return nil
	}
	switch cols := newColumns(w.in, w.Added); w.ext {
	case ".csv", ".tsv":
		w.enc, err = newCSVEncoder(w.buf, cols, w.ext == ".tsv")
	case ".xlsx":
		w.enc, err = newSheetEncoder(w.buf, cols)
	default:
		w.enc = newJSONEncoder(w.buf, cols, w.ext == ".json")
	}
	return err
}

// Write writes a row. In JSON it gains result, under "mirror". In a table it
// gains cells, one for each added column: a [Cell], a [Summary], or any value that
// JSON can hold.
func (w *Writer) Write(row Row, result any, cells []any) error {
	if err := w.begin(); err != nil {
		return err
	}
	if err := w.enc.write(row, result, cells); err != nil || !w.live {
		return err
	}
	return w.buf.Flush()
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
	if err := w.buf.Flush(); err != nil || w.file == nil {
		return err
	}
	return w.file.Commit()
}

// Close discards a file that was not committed. It may be called again.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}

// columns says which columns the output has.
type columns struct {
	in    Layout
	kept  []int          // indexes of in.Columns
	place map[string]int // for objects, where each kept key goes
	added []string
}

func newColumns(in Layout, added []string) columns {
	c := columns{in: in, added: added, place: map[string]int{}}
	for i, name := range in.Columns {
		if !in.IsResult(name) {
			c.place[name] = len(c.kept)
			c.kept = append(c.kept, i)
		}
	}
	return c
}

func (c columns) header() (cells []Cell) {
	for _, i := range c.kept {
		cells = append(cells, Cell{Text: c.in.Columns[i]})
	}
	for _, name := range c.added {
		cells = append(cells, Cell{Text: name})
	}
	return cells
}

// cells returns a row of a table: the kept cells, then the added ones.
func (c columns) cells(row Row, added []any) []Cell {
	var cells []Cell
	if row.Object == "" {
		cells = c.in.Pick(row, c.kept)
	} else {
		cells = make([]Cell, len(c.kept), len(c.kept)+len(added))
		for key, value := range row.members() {
			if i, ok := c.place[key.Str]; ok {
				cells[i] = CellOf(value)
			}
		}
	}
	for _, v := range added {
		if cell, ok := v.(Cell); ok {
			cells = append(cells, cell)
			continue
		}
		value, _ := json.Marshal(v) // NaN leaves the cell empty
		cells = append(cells, CellOf(gjson.ParseBytes(value)))
	}
	return cells
}
