package table

import (
	"archive/zip"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetCell is the most UTF-16 units in a workbook's cell.
const sheetCell = excelize.TotalCellChars

func fitsSheet(in Layout) error {
	switch {
	case in.LongLine > 0:
		return fmt.Errorf("line %d of the input has a cell longer than the %d characters that a workbook allows", in.LongLine, sheetCell)
	case in.Rows >= excelize.TotalRows:
		return fmt.Errorf("the input has %d rows, and a sheet holds %d", in.Rows, excelize.TotalRows-1)
	}
	return nil
}

// A sheetEncoder writes a workbook of one sheet. Text is always a text cell.
type sheetEncoder struct {
	cols   columns
	book   *excelize.File
	stream *excelize.StreamWriter
	styles map[string]int // by number format
	rows   int
}

func newSheetEncoder(out io.Writer, cols columns) (encoder, error) {
	e := &sheetEncoder{cols: cols, book: excelize.NewFile(), styles: map[string]int{"": 0}}
	// Left to itself, excelize would build the whole archive in memory.
	e.book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(out) })
	if cols.in.Sheet != "" {
		_ = e.book.SetSheetName(e.book.GetSheetName(0), cols.in.Sheet) // else the default name stays
	}
	var err error
	if e.stream, err = e.book.NewStreamWriter(e.book.GetSheetName(0)); err != nil {
		return e, err
	}
	if err := e.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return e, err
	}
	bold, err := e.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return e, err
	}
	var header []any
	for i, c := range cols.header() {
		header = append(header, excelize.Cell{StyleID: bold, Value: sheetValue(c)})
		if i < 100 { // each width costs a pass over those before it
			if err := e.stream.SetColWidth(i+1, i+1, float64(min(max(len(c.Text)+3, 12), 40))); err != nil {
				return e, err
			}
		}
	}
	return e, e.setRow(header)
}

func (e *sheetEncoder) setRow(values []any) error {
	e.rows++
	return e.stream.SetRow("A"+strconv.Itoa(e.rows), values)
}

func (e *sheetEncoder) write(row Row, _ any, added []any) error {
	cells, err := e.cols.cells(row, added)
	if err != nil {
		return err
	}
	values := make([]any, len(cells))
	for i, c := range cells {
		if i < len(e.cols.kept) && tooLongForSheet(c.Text) {
			return fitsSheet(Layout{LongLine: row.Line})
		}
		if c.Text == "" {
			continue
		}
		style, ok := e.styles[c.Format]
		if !ok {
			if style, err = e.book.NewStyle(&excelize.Style{CustomNumFmt: &c.Format}); err != nil {
				return err
			}
			e.styles[c.Format] = style
		}
		values[i] = excelize.Cell{StyleID: style, Value: sheetValue(c)}
	}
	return e.setRow(values)
}

// sheetValue returns c as excelize takes it. A number with more digits than a
// spreadsheet keeps, such as a long id, becomes text.
func sheetValue(c Cell) any {
	switch c.Kind {
	case Bool:
		return c.Text == "true"
	case Date:
		return c.Serial
	case Number:
		mantissa, _, _ := strings.Cut(strings.ToLower(c.Text), "e")
		digits := len(strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0"))
		f, err := strconv.ParseFloat(c.Text, 64)
		if err == nil && (digits <= 15 && (f != 0 || digits == 0) || digits <= 17 && f != math.Trunc(f)) {
			return f
		}
	}
	return c.Text
}

func (e *sheetEncoder) finish() error {
	if err := e.stream.Flush(); err != nil {
		return err
	}
	_, err := e.book.WriteToBuffer()
	return err
}

func (e *sheetEncoder) Close() error { return e.book.Close() }
