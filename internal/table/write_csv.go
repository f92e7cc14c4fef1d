package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A csvEncoder writes CSV or TSV in UTF-8, in the dialect of the input.
type csvEncoder struct {
	out  io.Writer
	cols columns
	csv  *csv.Writer
	buf  bytes.Buffer
}

func newCSVEncoder(out io.Writer, cols columns, tabs bool) (*csvEncoder, error) {
	e := &csvEncoder{out: out, cols: cols}
	e.csv = csv.NewWriter(&e.buf)
	switch sep := cols.in.Separator; {
	case tabs:
		e.csv.Comma = '\t'
	case sep != "" && sep != "\t":
		e.csv.Comma, _ = utf8.DecodeRuneInString(sep)
	}
	if cols.in.BOM {
		e.buf.WriteString("\ufeff")
	}
	if cols.in.SepLine && !tabs {
		e.buf.WriteString("sep=" + string(e.csv.Comma) + e.lineEnd())
	}
	return e, e.record(cols.header())
}

func (e *csvEncoder) lineEnd() string {
	if e.cols.in.CRLF {
		return "\r\n"
	}
	return "\n"
}

func (e *csvEncoder) write(row Row, _ any, added []any) error {
	return e.record(e.cols.cells(row, added))
}

func (e *csvEncoder) record(cells []Cell) error {
	fields := make([]string, len(cells))
	for i, c := range cells {
		fields[i] = Defuse(c.String())
		if c.Kind == Number && e.cols.in.DecimalComma && e.csv.Comma == ';' {
			fields[i] = strings.Replace(fields[i], ".", ",", 1)
		}
	}
	if err := e.csv.Write(fields); err != nil {
		return err
	}
	e.csv.Flush()
	// Not csv.Writer.UseCRLF, which would also change line breaks inside cells.
	e.buf.Truncate(e.buf.Len() - 1)
	e.buf.WriteString(e.lineEnd())
	_, err := e.buf.WriteTo(e.out)
	return err
}

func (e *csvEncoder) finish() error { return nil }

var signedNumber = regexp.MustCompile(`^[-+]((\p{Sc} ?)?[.,]?\d+([.,]\d+|[ '\x{a0}\x{202f}]\d{3})*\.?` +
	`([eE][-+]?\d+|/\d+| ?[%\p{Sc}])?)? *$`)

// Defuse puts an apostrophe before text that a spreadsheet would run as a
// formula when it opens a CSV or TSV file. A signed number is left as it is. Text
// that only looks so guarded gets one too, so that [undefuse] gives any text back.
func Defuse(text string) string {
	isSkipped := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	start := strings.TrimLeftFunc(strings.TrimLeft(text, "'"), isSkipped)
	first, _ := utf8.DecodeRuneInString(start)
	if strings.ContainsRune("=+-@＝＋－＠", first) && !signedNumber.MatchString(start) {
		return "'" + text
	}
	return text
}

// undefuse undoes [Defuse].
func undefuse(text string) string {
	if bare, ok := strings.CutPrefix(text, "'"); ok && Defuse(bare) == text {
		return bare
	}
	return text
}
