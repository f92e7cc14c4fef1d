package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetCell is the most UTF-16 units in a workbook's cell.
const sheetCell = excelize.TotalCellChars

// A Summary is an added cell that a workbook may cut to fit, with a mark that
// says so. Any other text that is too long for it is an error.
type Summary string

const cutMark = "… [cut to fit the cell]"

// TextFormat is the [Cell.Format] under which a spreadsheet keeps what is typed as it is.
const TextFormat = "@"

func fitsSheet(in Layout) error {
	switch {
	case in.LongLine > 0:
		return fmt.Errorf("line %d of the input has a cell longer than the %d characters that a workbook allows",
			in.LongLine, sheetCell)
	case in.Rows >= excelize.TotalRows:
		return fmt.Errorf("the input has %d rows, and a sheet holds %d", in.Rows, excelize.TotalRows-1)
	}
	return nil
}

// A sheetEncoder writes a workbook of one sheet, in which text is always a text
// cell. excelize writes every part but the sheet. Its own stream writer would
// replace control characters, and hold the whole archive in memory:
// 129 MB for 100,000 rows, against 22 MB.
type sheetEncoder struct {
	cols    columns
	book    *excelize.File
	sheet   io.Writer
	styles  map[string]int // by number format
	bold    int            // the header's style
	wrapped int            // that of other plain cells, in a form
	form    *Form          // or nil
	rows    int
	buf     bytes.Buffer
}

const (
	sheetPart  = "xl/worksheets/sheet1.xml"
	maxFormats = 200 // Excel takes few more; later numbers are plain, and dates text
)

// otherParts is an archive that already has its sheet.
type otherParts struct{ *zip.Writer }

func (z otherParts) Create(name string) (io.Writer, error) {
	if name == sheetPart {
		return io.Discard, nil
	}
	return z.Writer.Create(name)
}

// sheetStart opens a sheet whose first row stays in view.
const sheetStart = xml.Header + `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">` +
	`<sheetViews><sheetView workbookViewId="0">` +
	`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>` +
	`</sheetView></sheetViews><sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/>`

func newSheetEncoder(out io.Writer, cols columns, form *Form) (*sheetEncoder, error) {
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	sheet, err := archive.Create(sheetPart)
	if err != nil {
		return nil, err
	}

	book := excelize.NewFile()
	book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return otherParts{archive} })
	_ = book.SetSheetName(book.GetSheetName(0), cols.in.Sheet) // without a valid name, the default stays
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, err
	}

	e := &sheetEncoder{cols: cols, book: book, sheet: sheet, styles: map[string]int{"": 0}, bold: bold, form: form}
	e.buf.WriteString(sheetStart)
	if form != nil {
		wrapped := &excelize.Style{Alignment: &excelize.Alignment{WrapText: true}}
		e.wrapped, err = book.NewStyle(wrapped)
		if err != nil {
			return nil, err
		}
		e.buf.WriteString(form.columnsXML(cols))
	}
	e.buf.WriteString("<sheetData>")
	return e, e.row(cols.header(), bold)
}

func (e *sheetEncoder) write(row Row, _ any, added []any) error {
	cells := e.cols.cells(row, added)
	for i, c := range cells {
		if !tooLongForSheet(c.Text) {
			continue
		}
		if i < len(e.cols.kept) {
			return fitsSheet(Layout{LongLine: row.Line})
		}
		at := i - len(e.cols.kept)
		if _, ok := added[at].(Summary); !ok {
			return fmt.Errorf("%s for line %d of the input is longer than the %d characters that a workbook allows; "+
				"write .csv or .jsonl instead, which costs no new call", e.cols.added[at], row.Line, sheetCell)
		}
		cells[i].Text = strings.ToValidUTF8(c.Text[:sheetCell-len(cutMark)], "") + cutMark
	}
	return e.row(cells, e.wrapped)
}

func (e *sheetEncoder) row(cells []Cell, plainStyle int) error {
	e.rows++
	b := &e.buf
	fmt.Fprintf(b, `<row r="%d">`, e.rows)
	for i, c := range cells {
		if c.Text == "" && c.Format != TextFormat {
			continue
		}
		style, err := e.style(c.Format)
		if err != nil {
			return err
		}

		name, _ := excelize.CoordinatesToCellName(i+1, e.rows) // MaxColumns leaves room
		fmt.Fprintf(b, `<c r="%s" s="%d"`, name, cmp.Or(style, plainStyle))
		switch {
		case c.Text == "":
			b.WriteString("/>")
		case c.Kind == Bool && c.Text == "true":
			b.WriteString(` t="b"><v>1</v></c>`)
		case c.Kind == Bool:
			b.WriteString(` t="b"><v>0</v></c>`)
		case c.Kind == Date && style != 0:
			fmt.Fprintf(b, `><v>%s</v></c>`, strconv.FormatFloat(c.Serial, 'f', -1, 64))
		case c.Kind == Number && fitsFloat(c.Text):
			fmt.Fprintf(b, `><v>%s</v></c>`, c.Text)
		default:
			b.WriteString(` t="inlineStr"><is><t xml:space="preserve">`)
			_ = xml.EscapeText(b, []byte(escapeControls(c.Text)))
			b.WriteString(`</t></is></c>`)
		}
	}
	b.WriteString("</row>")
	_, err := b.WriteTo(e.sheet)
	return err
}

// style returns the style that has a number format, or 0 if there are too many.
func (e *sheetEncoder) style(format string) (int, error) {
	if style, ok := e.styles[format]; ok || len(e.styles) >= maxFormats {
		return style, nil
	}
	style, err := e.book.NewStyle(&excelize.Style{CustomNumFmt: &format})
	e.styles[format] = style
	return style, err
}

// escapeControls spells the characters that XML cannot hold as _xHHHH_.
func escapeControls(text string) string {
	var b strings.Builder
	for i, r := range text {
		control := r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
		if control || r == '_' && looksEscaped(text[i:]) {
			fmt.Fprintf(&b, "_x%04X_", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// looksEscaped reports whether text starts with _xHHHH_, or will once it is escaped.
func looksEscaped(text string) bool {
	const n = len("_xHHHH")
	return len(text) > n && escaped.MatchString(text[:n]+"_") && (text[n] == '_' || text[n] < ' ')
}

// fitsFloat reports whether a spreadsheet would keep a number's digits. It would
// not keep those of a long id.
func fitsFloat(number string) bool {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	digits := len(strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0"))
	f, err := strconv.ParseFloat(number, 64)
	if err != nil || f == 0 && digits > 0 { // too large or too small
		return false
	}
	return digits <= 15 || digits <= 17 && f != math.Trunc(f)
}

func (e *sheetEncoder) finish() error {
	var validations string
	if e.form != nil {
		var err error
		validations, err = e.form.addLegend(e.book, e.cols, e.rows, e.bold)
		if err != nil {
			return err
		}
	}

	if _, err := io.WriteString(e.sheet, "</sheetData>"+validations+"</worksheet>"); err != nil {
		return err
	}
	_, err := e.book.WriteToBuffer() // into the archive, which it closes
	return err
}
