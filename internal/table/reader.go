package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/atomicfile"
)

// A Reader reads the rows of a file, once.
type Reader struct {
	// Name is the file's name for messages.
	Name string
	// Layout describes the rows read so far.
	Layout Layout
	// Notes are choices made in reading that the user should hear of.
	Notes []string
	// Unread says that a workbook holds more than the rows: other sheets, or comments.
	Unread bool

	dialect Dialect
	wanted  map[string]bool // folded names that mark the header
	next    rowSource       // the format's rows
	unit    string          // what Row.Line counts
	closers []io.Closer

	objects  int            // how many were read
	keys     map[string]int // for each key, the last object that had it
	keyBytes int
}

// A Dialect is what the user has said of a table. The zero value leaves all to
// be found out.
type Dialect struct {
	// Columns name those of a table that has no header.
	Columns []string
	// Separator is the character between the cells of a text.
	Separator string
	// Sheet names the sheet of a workbook.
	Sheet string
	// HeaderRows is the number of rows that the header takes, or 0 if that is not known.
	HeaderRows int
	// Needs are the columns that the table should have, each by the names that it
	// may go by. Unless Sheet is set, they choose the sheet of a workbook.
	Needs [][]string
}

// Open is [Dialect.Open] for a file of which nothing was said.
func Open(path string, stdin io.Reader, wanted []string) (*Reader, error) {
	return Dialect{}.Open(path, stdin, wanted)
}

// Open opens path, or stdin if path is "-". The format follows from the first
// bytes and the extension. wanted lists column names that the caller expects;
// they tell the header from a title above it, and a table from plain lines.
func (d Dialect) Open(path string, stdin io.Reader, wanted []string) (*Reader, error) {
	r := &Reader{Name: path, dialect: d, unit: "line", wanted: map[string]bool{}, keys: map[string]int{}}
	for _, name := range wanted {
		r.wanted[Fold(name)] = true
	}
	delete(r.wanted, "")
	file, err := r.source(path, stdin)
	if err == nil {
		err = r.start(file, strings.ToLower(filepath.Ext(path)))
	}
	if err != nil {
		r.Close()
		return nil, r.explain(err)
	}

	if r.Layout.Objects && (d.Columns != nil || d.Separator != "" || d.HeaderRows > 0) {
		r.note("its rows name their own columns, so --columns, --separator and --header-rows are not used")
	}
	if d.Sheet != "" && r.Layout.Sheet == "" {
		r.note("it is no workbook, so --sheet is not used")
	}
	return r, nil
}

// note tells the user something of the whole file.
func (r *Reader) note(format string, args ...any) {
	r.Notes = append(r.Notes, r.Name+": "+fmt.Sprintf(format, args...))
}

func (r *Reader) noteAt(line int, text string) { r.Notes = append(r.Notes, r.Where(line)+": "+text) }

// source opens the input for random access.
func (r *Reader) source(path string, stdin io.Reader) (*io.SectionReader, error) {
	if path == "-" {
		r.Name = "standard input"
		return r.spool(stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, f)

	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder; name a file in it")
	case info.Mode().IsRegular():
		return io.NewSectionReader(f, 0, info.Size()), nil
	}
	return r.spool(f)
}

// spool copies a stream to disk.
func (r *Reader) spool(in io.Reader) (*io.SectionReader, error) {
	scratch, err := atomicfile.NewScratch()
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, scratch)

	out := struct{ io.Writer }{scratch} // so that the copy calls Write, which explains a full disk
	n, err := io.Copy(out, io.LimitReader(in, MaxPiped+1))
	if n > MaxPiped {
		err = fmt.Errorf("over the limit of %d GiB for a pipe; save it to a file", MaxPiped>>30)
	}
	return io.NewSectionReader(scratch, 0, n), err
}

// Next returns the next row that is not blank, or io.EOF after the last.
func (r *Reader) Next() (Row, error) {
	for {
		row, err := r.next()
		if err != nil {
			return Row{}, r.explain(err)
		}
		check := r.checkCells
		if row.Object != "" {
			check = r.checkObject
		}
		blank, err := check(row)
		if err != nil {
			return Row{}, r.explain(lineError{row.Line, err})
		}
		if !blank {
			r.Layout.Rows++
			return row, nil
		}
	}
}

func (r *Reader) checkCells(row Row) (blank bool, err error) {
	for _, c := range row.Cells {
		err = cmp.Or(err, r.checkCell(row, c))
	}
	return filled(row.Cells) == 0, err
}

// checkObject also adds the row's new keys to the layout.
func (r *Reader) checkObject(row Row) (blank bool, err error) {
	if len(row.Object) > MaxRow {
		return false, errRow
	}
	if deeperThan(MaxDepth, gjson.Parse(row.Object)) {
		return false, errDepth
	}

	blank = true
	r.objects++
	for key, value := range row.members() {
		first, err := r.addKey(key.Str)
		if err != nil {
			return false, err
		}
		r.Layout.noteResult(key.Str, value, first)

		c := CellOf(value)
		if err := r.checkCell(row, c); err != nil {
			return false, err
		}
		blank = blank && c.Blank()
	}
	return blank, nil
}

// addKey notes a key of the current object, and reports whether it is the first to have it.
func (r *Reader) addKey(name string) (first bool, err error) {
	name = strings.Clone(name) // or it would keep its whole row in memory
	last, seen := r.keys[name]
	r.keys[name] = r.objects
	if last == r.objects {
		return false, fmt.Errorf("the key %.60q appears twice; remove one", name)
	}
	if seen {
		return false, nil
	}

	r.keyBytes += len(name)
	switch {
	case len(r.keys) > MaxColumns:
		return false, errColumns
	case r.keyBytes > MaxRow:
		return false, errRow
	}
	r.Layout.Columns = append(r.Layout.Columns, name)
	return true, nil
}

// checkCell applies the limit on a text, and notes a cell that no workbook holds.
func (r *Reader) checkCell(row Row, c Cell) error {
	if len(c.Text) > MaxCell && c.Kind != Nested {
		return errCell
	}
	if tooLongForSheet(c.Text) {
		r.Layout.LongLine = cmp.Or(r.Layout.LongLine, row.Line)
	}
	return nil
}

// Where names a Row.Line for a message, as in "a.csv, line 3".
func (r *Reader) Where(line int) string { return r.Name + ", " + r.Place(line) }

// Place is Where without the file's name.
func (r *Reader) Place(line int) string { return fmt.Sprintf("%s %d", r.unit, line) }

// Close releases the file. The fields, Where and Place stay valid.
func (r *Reader) Close() (err error) {
	for _, c := range slices.Backward(r.closers) {
		err = errors.Join(err, c.Close())
	}
	r.closers = nil
	r.next = resume(nil, fs.ErrClosed, nil)
	return err
}

// A lineError is a fault at a Row.Line.
type lineError struct {
	line int
	error
}

// explain puts the file's name, and the line if it is known, before err.
func (r *Reader) explain(err error) error {
	if e, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s: %w", r.Where(e.line), e.error)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == r.Name {
		err = e.Err
	} else if isEnd(err) {
		return err
	}
	return fmt.Errorf("%s: %w", r.Name, err)
}

// isEnd reports whether err is a bare io.EOF. One that is wrapped is a file cut short.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above

// A meter fails with errRow once more than left bytes are read through it. It
// keeps a decoder from buffering a value of any size.
type meter struct {
	io.Reader
	left int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.left <= 0 {
		return 0, errRow
	}
	n, err := m.Reader.Read(p[:min(len(p), readSize)])
	m.left -= n
	return n, err
}

const readSize = 8 << 10

// SameFile reports whether a and b name one existing file, through links too.
func SameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// tooLongForSheet reports whether text is more than a workbook's cell holds.
func tooLongForSheet(text string) bool {
	return len(text) > sheetCell && len(utf16.Encode([]rune(text))) > sheetCell
}
