package table

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A richText is a workbook's text, plain or in runs.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string {
	text := t.Plain + strings.Join(t.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(s string) string {
		r, _ := strconv.ParseUint(s[2:6], 16, 16)
		return string(rune(r))
	})
}

// escaped matches a workbook's spelling of a character that XML cannot hold.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// A storedCell is a cell as a sheet holds it. Of a formula it has the last
// computed value.
type storedCell struct {
	Name   string   `xml:"r,attr"`
	Type   string   `xml:"t,attr"`
	Style  uint     `xml:"s,attr"`
	Value  string   `xml:"v"`
	Inline richText `xml:"is"`
}

// A sheetRow puts each cell that it is given in its column.
type sheetRow struct {
	book      *workbook
	cells     []Cell
	col, size int
}

// UnmarshalXML implements [xml.Unmarshaler].
func (r *sheetRow) UnmarshalXML(dec *xml.Decoder, start xml.StartElement) error {
	var stored storedCell
	if err := dec.DecodeElement(&stored, &start); err != nil {
		return err
	}
	n, _, _ := excelize.CellNameToCoordinates(stored.Name)
	r.col = max(n, r.col+1)
	c, err := r.book.cell(stored)
	r.size += len(c.Text)

	switch {
	case r.size > MaxRow:
		return errRow
	case c.Text != "" && r.col > MaxColumns:
		return errColumns
	case c.Text != "":
		skipped := make([]Cell, r.col-1-len(r.cells))
		r.cells = append(r.cells, skipped...)
		r.cells = append(r.cells, c)
	}
	return err
}

// rows starts to read a sheet.
func (b *workbook) rows(ref sheetRef) rowSource {
	next := b.elements(ref.part, "row")
	line := 0
	return func() (Row, error) {
		stored := struct {
			Line int      `xml:"r,attr"`
			Row  sheetRow `xml:"c"`
		}{Row: sheetRow{book: b}}
		err := next(&stored)
		line = max(stored.Line, line+1)
		if err != nil && !errors.Is(err, io.EOF) {
			err = lineError{line, damaged(err)}
		}
		return Row{Line: line, Cells: stored.Row.cells}, err
	}
}

func (b *workbook) cell(s storedCell) (Cell, error) {
	f, err := strconv.ParseFloat(strings.TrimSpace(s.Value), 64)
	switch {
	case s.Value == "":
		return Cell{Text: s.Inline.String()}, nil
	case s.Type == "s":
		i := int(f)
		if err != nil || i < 0 || i >= len(b.ends)-1 {
			return Cell{}, errors.New("a cell refers to text that is missing")
		}
		text := make([]byte, b.ends[i+1]-b.ends[i])
		_, err = b.strings.ReadAt(text, int64(b.ends[i]))
		return Cell{Text: string(text)}, err
	case s.Type == "b":
		return Cell{Kind: Bool, Text: strconv.FormatBool(s.Value == "1" || s.Value == "true")}, nil
	case s.Type == "d":
		return isoCell(s.Value), nil
	case (s.Type == "" || s.Type == "n") && err == nil && !math.IsNaN(f) && !math.IsInf(f, 0):
		format := ""
		if s.Style < uint(len(b.formats)) {
			format = b.formats[s.Style]
		}
		c := numberCell(f, format, b.from1904)
		if c.Kind == Number && wholeNumber.MatchString(s.Value) {
			c.Text = s.Value // may have more digits than a float
		}
		return c, nil
	}
	return Cell{Text: richText{Plain: s.Value}.String()}, nil
}

var wholeNumber = regexp.MustCompile(`^-?[1-9]\d*$`)
