// Package table reads rows from files and writes them back with results added.
// It knows formats, and nothing of questions or answers. Both directions
// stream: memory depends on the size of a row, not on their number.
package table

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mirror/mirror/internal/document"
)

// Limits on input. Past one, reading stops with an error that names it.
const (
	MaxCell     = 1 << 20   // bytes of text in a cell
	MaxRow      = 8 << 20   // bytes in a row
	MaxColumns  = 10_000    // columns in a file
	MaxDepth    = 100       // levels of nesting in a JSON or Parquet row
	MaxWorkbook = 512 << 20 // bytes in an xlsx file once unpacked
	MaxPiped    = 4 << 30   // bytes from standard input or a pipe
)

var (
	errCell = fmt.Errorf("a cell is over the limit of %d MiB; shorten it", MaxCell>>20)
	errRow  = fmt.Errorf("the row is over the limit of %d MiB; shorten it or leave out its largest columns",
		MaxRow>>20)
	errColumns = fmt.Errorf("there are more columns than the limit of %d; leave some out", MaxColumns)
	errDepth   = fmt.Errorf("values are nested deeper than the limit of %d levels; flatten them", MaxDepth)
)

// A Row is one row of input, with either Cells or Object set. Stores keep its
// JSON form, so fields may be added but never changed.
type Row struct {
	// Line is where the row starts: a line of text, or a row of a sheet or a
	// Parquet file, counted from 1.
	Line int `json:"line"`
	// Cells follow Layout.Columns, and may stop short of the last.
	Cells []Cell `json:"cells,omitempty"`
	// Object is a row of JSON or Parquet, as a compact JSON object. It is a
	// string so that no encoder or database respells it.
	Object string `json:"object,omitempty"`
	// Documents are the files that the row names, if they are to be shown with it.
	Documents []document.Document `json:"documents,omitempty"`
}

// A Layout is what a Writer needs to know of the input. Stores keep its JSON
// form, so fields may be added but never changed.
type Layout struct {
	// Columns are the header as written or, for objects, every key in the order
	// first seen.
	Columns []string `json:"columns"`
	Objects bool     `json:"objects,omitempty"` // rows have Object set
	Sheet   string   `json:"sheet,omitempty"`   // the sheet read from a workbook
	// Results are the keys under which objects hold the results of earlier jobs.
	Results []string `json:"results,omitempty"`
	// Parquet is a Parquet input without its rows: the types of its columns, and its metadata.
	Parquet []byte `json:"parquet,omitempty"`
	// Documents is the column that names each row's documents, if the rows have any.
	Documents string `json:"documents,omitempty"`

	Separator    string `json:"separator,omitempty"`     // between the cells of a text table
	SepLine      bool   `json:"sep_line,omitempty"`      // the file began with Excel's "sep=" line
	BOM          bool   `json:"bom,omitempty"`           // it began with a byte-order mark
	CRLF         bool   `json:"crlf,omitempty"`          // its first line ended as on Windows
	DecimalComma bool   `json:"decimal_comma,omitempty"` // it has semicolons, and numbers like 3,5

	Rows     int `json:"rows,omitempty"`      // how many were read
	LongLine int `json:"long_line,omitempty"` // the first with a cell too long for a workbook
}

// Fold returns the form in which column names are compared: lower case, without
// spaces, underscores, hyphens or invisible marks.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// Pick returns the row's cells at the given indexes of l.Columns. A column that
// the row lacks gives an empty cell.
func (l Layout) Pick(row Row, columns []int) []Cell {
	cells := make([]Cell, len(columns))
	if row.Object == "" {
		for i, col := range columns {
			cells[i] = row.cell(col)
		}
		return cells
	}
	for key, value := range row.members() {
		for i, col := range columns {
			if l.Columns[col] == key.Str {
				cells[i] = CellOf(value)
			}
		}
	}
	return cells
}

// cell returns one of the row's Cells, or an empty one if they stop short of it.
func (r Row) cell(column int) Cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return Cell{}
}
