package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errNotText = errors.New(`this is not valid UTF-8 text, nor UTF-16 with a byte-order mark; ` +
	`save the file as UTF-8 (in Excel, "CSV UTF-8")`)

// A text is a text file that can be read from its start any number of times.
type text struct {
	file  *io.SectionReader
	bom   bool // it starts with a byte-order mark
	utf16 bool
}

func newText(file *io.SectionReader) text {
	var start [3]byte
	_, _ = file.ReadAt(start[:], 0) // a fault shows again when the text is read
	utf16 := start[0] >= 0xfe       // a byte that UTF-8 never has
	return text{file: file, bom: utf16 || string(start[:]) == "\ufeff", utf16: utf16}
}

func (t text) open() io.Reader {
	return transform.NewReader(io.NewSectionReader(t.file, 0, t.file.Size()), unicode.BOMOverride(transform.Nop))
}

// valid reports whether b, as read from open, was text in the file. The UTF-16
// decoder puts U+FFFD where it was not.
func (t text) valid(b []byte) bool {
	return utf8.Valid(b) && (!t.utf16 || !bytes.ContainsRune(b, utf8.RuneError))
}

// lines reads a text line by line. LF, CRLF and CR all end a line.
type lines struct {
	src      text
	scan     *bufio.Scanner
	n        int    // the number of the line last returned
	end      string // how it ended
	searched int    // the bytes of a long line that are known to hold no ending
}

func (t text) lines() *lines {
	l := &lines{src: t, scan: bufio.NewScanner(t.open())}
	l.scan.Buffer(make([]byte, 64<<10), MaxRow)
	l.scan.Split(l.split)
	return l
}

// split is a [bufio.SplitFunc] that gives each line with its ending.
func (l *lines) split(data []byte, atEOF bool) (n int, line []byte, err error) {
	i := bytes.IndexAny(data[l.searched:], "\r\n")
	found := i >= 0
	i += l.searched

	switch {
	case found && bytes.HasPrefix(data[i:], []byte("\r\n")):
		n = i + 2
	case found && (data[i] == '\n' || i+1 < len(data)):
		n = i + 1
	case atEOF && len(data) > 0:
		n = len(data)
	default:
		l.searched = max(len(data)-1, 0)
		return 0, nil, nil
	}
	l.searched = 0
	return n, data[:n], nil
}

// next returns the next line without its ending, or io.EOF.
func (l *lines) next() (string, error) {
	l.n++
	if !l.scan.Scan() {
		switch err := l.scan.Err(); {
		case err == nil:
			return "", io.EOF
		case errors.Is(err, bufio.ErrTooLong):
			return "", lineError{l.n, errRow}
		default:
			return "", err
		}
	}
	if !l.src.valid(l.scan.Bytes()) {
		return "", lineError{l.n, errNotText}
	}
	whole := l.scan.Text()
	line := strings.TrimRight(whole, "\r\n")
	l.end = whole[len(line):]
	return line, nil
}

// LineColumn names the only column of a file of plain lines or JSON strings.
const LineColumn = "question"

// startLines reads each line as a row of one cell.
func (r *Reader) startLines(src text) {
	r.Layout.Columns = []string{LineColumn}
	l := src.lines()
	r.next = func() (Row, error) {
		line, err := l.next()
		return Row{Line: l.n, Cells: []Cell{{Text: line}}}, err
	}
}
