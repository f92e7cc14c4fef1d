package table

import (
	"bytes"
	"encoding/json"
	"iter"

	"github.com/tidwall/gjson"
)

// members iterates over the keys and values of the row's object.
func (r Row) members() iter.Seq2[gjson.Result, gjson.Result] { return gjson.Parse(r.Object).ForEach }

// deeperThan reports whether a JSON value nests more than n objects and arrays.
func deeperThan(n int, value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return false
	}
	for _, inner := range value.ForEach {
		if n == 0 || deeperThan(n-1, inner) {
			return true
		}
	}
	return n == 0
}

// CellOf returns a JSON value as a cell.
func CellOf(value gjson.Result) Cell {
	switch value.Type {
	case gjson.Null, gjson.String:
		return Cell{Text: value.Str}
	case gjson.JSON:
		return Cell{Kind: Nested, Text: value.Raw}
	case gjson.Number:
		return Cell{Kind: Number, Text: value.Raw}
	}
	return Cell{Kind: Bool, Text: value.Raw}
}

// json returns the cell as a JSON value.
func (c Cell) json() string {
	if c.Kind != Text && c.Kind != Date {
		return c.Text
	}
	var buf bytes.Buffer
	quote(&buf, c.Text)
	return buf.String()
}

// encode appends v to buf as JSON, leaving <, > and & readable.
func encode(buf *bytes.Buffer, v any) error {
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	buf.Truncate(buf.Len() - 1) // the newline
	return nil
}

// quote appends text to buf as a JSON string.
func quote(buf *bytes.Buffer, text string) { _ = encode(buf, text) }
