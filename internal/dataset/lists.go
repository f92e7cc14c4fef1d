package dataset

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/table"
)

const pythonString = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`

var (
	// pythonList matches a list of strings as pandas writes it to a cell, with
	// commas or, for an array, without.
	pythonList    = regexp.MustCompile(`^\[\s*((` + pythonString + `)[\s,]*)+\]$`)
	pythonItem    = regexp.MustCompile(pythonString)
	pythonEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\xa0`, "\u00a0")
)

// nested returns the list or object that a cell holds or spells. For any other
// cell the result does not exist.
func nested(c table.Cell) gjson.Result {
	text := strings.TrimSpace(c.Text)
	switch {
	case text == "" || text[0] != '[' && text[0] != '{':
	case c.Kind == table.Nested || json.Valid([]byte(text)):
		return gjson.Parse(text)
	case pythonList.MatchString(text):
		items := pythonItem.FindAllString(text, -1)
		for i, item := range items {
			items[i] = pythonEscapes.Replace(item[1 : len(item)-1])
		}
		return gjson.Parse(toJSON(items))
	default: // perhaps a dict, which a reader of JSON answers knows
		if a, err := record.Any.Reader.Known("", text); err == nil && 2*len(a.Text) > len(text) {
			return gjson.Parse(a.Text)
		}
	}
	return gjson.Result{}
}

// cellsOf returns the items of a JSON list, or any other value alone.
func cellsOf(list gjson.Result) (cells []table.Cell) {
	for _, item := range list.Array() {
		cells = append(cells, table.CellOf(item))
	}
	return cells
}

// listOf returns one cell that is a list of the texts of some.
func listOf(cells []table.Cell) table.Cell {
	texts := []string{}
	for _, c := range cells {
		texts = append(texts, textOf(c))
	}
	var list strings.Builder
	encoder := json.NewEncoder(&list)
	encoder.SetEscapeHTML(false) // a model reads it
	_ = encoder.Encode(texts)
	return table.Cell{Kind: table.Nested, Text: strings.TrimSpace(list.String())}
}

// entries returns the items of a cell that is a list, or else the cell itself.
func entries(c table.Cell) []table.Cell {
	if list := nested(c); list.IsArray() {
		return cellsOf(list)
	}
	return []table.Cell{c}
}

// typedList is entries for a cell in which a person may have typed a list, with
// the first of the separators that it holds.
func typedList(c table.Cell, separators string) (cells []table.Cell) {
	for _, sep := range separators {
		if c.Kind == table.Text && strings.ContainsRune(c.Text, sep) && !nested(c).Exists() {
			for item := range strings.SplitSeq(c.Text, string(sep)) {
				item = strings.TrimSpace(item)
				if item != "" {
					cells = append(cells, table.Cell{Text: item})
				}
			}
			return cells
		}
	}
	return entries(c)
}

// toJSON is for values that cannot fail to encode.
func toJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}
