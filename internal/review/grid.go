package review

import (
	"slices"

	"github.com/tidwall/gjson"
)

// A gridColumn is a key of the objects in a list, which the page shows as a grid.
type gridColumn struct {
	Name string `json:"name"`
	// Type is "string", "number" or "boolean", or is empty if its values were all null.
	Type string `json:"type"`
}

// maxGridColumns is the most keys that a grid shows.
const maxGridColumns = 12

// seeItems learns the field's Columns from one of its values. It has none unless every
// value is a list of flat objects, in which each key keeps its type.
func (fd *field) seeItems(list gjson.Result) {
	fd.irregular = fd.irregular || !list.IsArray()
	for _, item := range list.Array() {
		fd.irregular = fd.irregular || !item.IsObject()
		for name, value := range item.ForEach {
			fd.irregular = fd.irregular || !fd.seeCell(name.Str, value)
		}
	}
	if fd.irregular {
		fd.Columns = nil
	}
}

// seeCell notes a value under a key, and reports whether it fits a grid.
func (fd *field) seeCell(name string, value gjson.Result) bool {
	at := slices.IndexFunc(fd.Columns, func(c gridColumn) bool { return c.Name == name })
	if at < 0 {
		at = len(fd.Columns)
		fd.Columns = append(fd.Columns, gridColumn{Name: name})
	}

	column := &fd.Columns[at]
	valueType := column.Type
	switch value.Type {
	case gjson.String:
		valueType = "string"
	case gjson.Number:
		valueType = "number"
	case gjson.True, gjson.False:
		valueType = "boolean"
	case gjson.JSON:
		return false
	case gjson.Null:
	}
	fits := column.Type == "" || column.Type == valueType
	column.Type = valueType
	return fits && at < maxGridColumns
}
