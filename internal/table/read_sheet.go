package table

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// content reads to the end of the element just opened, and returns the text of
// its values and runs, without formulas and pronunciation guides.
func content(dec *xml.Decoder) (string, error) {
	var b strings.Builder
	keep, guide := false, false
	for depth := 1; depth > 0; {
		tok, err := dec.RawToken()
		if errors.Is(err, io.EOF) {
			return "", io.ErrUnexpectedEOF
		} else if err != nil {
			return "", err
		}
		switch t := tok.(type) {
		case xml.StartElement:
			depth++
			guide = guide || t.Name.Local == "rPh"
			keep = !guide && (t.Name.Local == "v" || t.Name.Local == "t")
		case xml.EndElement:
			depth--
			keep, guide = false, guide && t.Name.Local != "rPh"
		case xml.CharData:
			if keep {
				b.Write(t)
			}
		}
	}
	if b.Len() > MaxCell {
		return "", errCell
	}
	if !strings.Contains(b.String(), "_x") {
		return b.String(), nil
	}
	return escaped.ReplaceAllStringFunc(b.String(), func(s string) string {
		r, _ := strconv.ParseUint(s[2:6], 16, 16)
		return string(rune(r))
	}), nil
}

// escaped matches a workbook's spelling of a character that XML cannot hold.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// loadStrings copies the shared strings to disk.
func (b *workbook) loadStrings(part string) error {
	if part == "" {
		return nil
	}
	dec, m, err := b.open(part, MaxRow)
	if err != nil {
		return err
	}
	out, end := bufio.NewWriter(b.strings), 0
	b.ends = []uint32{0}
	for {
		tok, err := dec.RawToken()
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		if t, ok := tok.(xml.StartElement); ok && t.Name.Local == "si" {
			m.left = MaxRow
			text, err := content(dec)
			if err != nil {
				return err
			}
			if len(b.ends) > maxStrings {
				return fmt.Errorf("it has over %d different texts", maxStrings)
			}
			_, _ = out.WriteString(text) // Flush reports a failure
			end += len(text)
			b.ends = append(b.ends, uint32(end))
		}
	}
}

// rows returns a function that reads a sheet's next row.
func (b *workbook) rows(ref sheetRef) func() (Row, error) {
	dec, m, err := b.open(ref.part, 0)
	if err != nil {
		return func() (Row, error) { return Row{}, damaged(err) }
	}
	s := &sheet{book: b, dec: dec}
	return func() (Row, error) {
		m.left = 2 * MaxRow // with room for the markup
		row, err := s.next()
		if err != nil && !errors.Is(err, io.EOF) {
			err = lineError{max(s.line, 1), damaged(err)}
		}
		return row, err
	}
}

type sheet struct {
	book *workbook
	dec  *xml.Decoder
	line int
	open bool // inside the element that holds the rows
}

func (s *sheet) next() (Row, error) {
	var cells []Cell
	col, size := 0, 0
	for {
		tok, err := s.dec.RawToken()
		if errors.Is(err, io.EOF) && s.open {
			return Row{}, io.ErrUnexpectedEOF
		} else if err != nil {
			return Row{}, err
		}
		switch t := tok.(type) {
		case xml.EndElement:
			if t.Name.Local == "row" && s.open {
				return Row{Line: s.line, Cells: cells}, nil
			}
			s.open = s.open && t.Name.Local != "sheetData"
		case xml.StartElement:
			switch name := t.Name.Local; {
			case !s.open:
				s.open = name == "sheetData"
			case name == "row":
				n, _ := strconv.Atoi(attr(t, "r"))
				s.line = max(n, s.line+1)
			case name == "c":
				n, _, _ := excelize.CellNameToCoordinates(attr(t, "r"))
				col = max(n, col+1)
				c, err := s.cell(t)
				switch size += len(c.Text); {
				case err != nil:
					return Row{}, err
				case size > MaxRow:
					return Row{}, errRow
				case c.Text != "" && col > MaxColumns:
					return Row{}, errColumns
				case c.Text != "":
					cells = append(append(cells, make([]Cell, col-1-len(cells))...), c)
				}
			}
		}
	}
}

// cell reads the cell that e opens. A formula gives its last computed value.
func (s *sheet) cell(e xml.StartElement) (Cell, error) {
	value, err := content(s.dec)
	if err != nil || value == "" {
		return Cell{}, err
	}
	b := s.book
	switch attr(e, "t") {
	case "s":
		i, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || i < 0 || i >= len(b.ends)-1 {
			return Cell{}, errors.New("a cell refers to text that is missing")
		}
		text := make([]byte, b.ends[i+1]-b.ends[i])
		_, err = b.strings.ReadAt(text, int64(b.ends[i]))
		return Cell{Text: string(text)}, err
	case "b":
		return Cell{Kind: Bool, Text: strconv.FormatBool(value == "1" || value == "true")}, nil
	case "d":
		return isoCell(value), nil
	case "", "n":
		f, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			break
		}
		format := ""
		if i, _ := strconv.Atoi(attr(e, "s")); i >= 0 && i < len(b.formats) {
			format = b.formats[i]
		}
		c := numberCell(f, format, b.from04)
		if c.Kind == Number && wholeNumber.MatchString(value) {
			c.Text = value // may have more digits than a float
		}
		return c, nil
	}
	return Cell{Text: value}, nil
}

var wholeNumber = regexp.MustCompile(`^-?[1-9]\d*$`)
