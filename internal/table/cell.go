package table

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A Kind is the type that a file gives a cell.
type Kind string

// The kinds of cell. Every cell of a CSV file is Text.
const (
	Text   Kind = ""
	Number Kind = "number" // Text is a JSON number
	Bool   Kind = "bool"   // Text is true or false
	Date   Kind = "date"   // Text is an ISO 8601 date, time or both
	Nested Kind = "nested" // Text is a JSON array or object
)

// A Cell is one value. The zero Cell is empty. In JSON, text is a bare string.
type Cell struct {
	Kind   Kind    `json:"kind"`
	Text   string  `json:"text"`
	Format string  `json:"format,omitempty"` // a workbook's number format
	Serial float64 `json:"serial,omitempty"` // a Date as a workbook counts it
}

type typedCell Cell // without the methods below

// MarshalJSON implements [json.Marshaler].
func (c Cell) MarshalJSON() ([]byte, error) {
	if c.Kind == Text {
		return json.Marshal(c.Text)
	}
	return json.Marshal(typedCell(c))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Cell) UnmarshalJSON(data []byte) error {
	*c = Cell{}
	if data[0] == '"' {
		return json.Unmarshal(data, &c.Text)
	}
	return json.Unmarshal(data, (*typedCell)(c))
}

// Blank reports whether the cell holds nothing that shows.
func (c Cell) Blank() bool {
	shows := func(r rune) bool { return !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) }
	return !strings.ContainsFunc(c.Text, shows)
}

// String returns the cell as text. A number follows its format where that changes
// what it says: an amount of money (€1,250.50), a percentage (15%) or a code with
// leading zeros (00420). It is never rounded to its format.
func (c Cell) String() string {
	if c.Kind == Number && c.Format != "" {
		if amount, ok := asMoney(c.Text, c.Format); ok {
			return amount
		}
	}
	return c.Value()
}

var zeroPadded = regexp.MustCompile(`^00+$`)

// Value is String without a currency.
func (c Cell) Value() string {
	if c.Kind != Number || c.Format == "" {
		return c.Text
	}
	f, _ := strconv.ParseFloat(c.Text, 64)
	switch {
	case strings.Contains(formatCodes(c.Format), "%"):
		return Round(f*100) + "%"
	case zeroPadded.MatchString(c.Format) && f == math.Trunc(f):
		return fmt.Sprintf("%0*.0f", len(c.Format), f)
	}
	return c.Text
}

// Round writes f to the 15 digits that a spreadsheet shows.
func Round(f float64) string {
	f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', 14, 64), 64)
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// filled counts the cells that are not blank.
func filled(cells []Cell) (n int) {
	for _, c := range cells {
		if !c.Blank() {
			n++
		}
	}
	return n
}
