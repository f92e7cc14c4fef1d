package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/table"
)

// A Field is a part of a record that has a column of its own: any value in it
// but an object with properties.
type Field struct {
	Path         []string // the keys that lead to it
	root, schema gjson.Result
	nullable     bool
}

// Name returns the field's name in a header, such as "address.city".
func (f Field) Name() string { return strings.Join(f.Path, ".") }

// Pointer returns the field's JSON Pointer.
func (f Field) Pointer() (pointer string) {
	for _, name := range f.Path {
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name)
	}
	return pointer
}

// In returns the field's value in a record, or nil.
func (f Field) In(record string) json.RawMessage {
	for _, name := range f.Path {
		if record = gjson.Get(record, gjson.Escape(name)).Raw; record == "" {
			return nil
		}
	}
	return json.RawMessage(record)
}

// Parent returns the object of a record that the field belongs in, and makes it if need be.
func (f Field) Parent(record map[string]any) map[string]any {
	for _, name := range f.Path[:len(f.Path)-1] {
		inner, ok := record[name].(map[string]any)
		if !ok {
			inner = map[string]any{}
		}
		record[name], record = inner, inner
	}
	return record
}

// MaxFields is the most fields that get a column.
const MaxFields = 500

// Fields returns those that a JSON Schema gives a record, in its order.
func Fields(schema json.RawMessage) (fields []Field) {
	const maxDepth = 4 // a schema may refer to itself
	root := gjson.ParseBytes(schema)
	var walk func(path []string, node gjson.Result)
	walk = func(path []string, node gjson.Result) {
		node, nullable := resolve(root, node)
		switch properties := node.Get("properties"); {
		case len(fields) == MaxFields:
		case len(properties.Map()) > 0 && len(path) < maxDepth:
			for name, property := range properties.ForEach {
				walk(append(slices.Clip(path), name.Str), property)
			}
		case path != nil:
			fields = append(fields, Field{path, root, node, nullable})
		}
	}
	walk(nil, root)
	return fields
}

// resolve follows references, and choices between one schema and null, as
// Pydantic and Zod write them.
func resolve(root, node gjson.Result) (_ gjson.Result, nullable bool) {
	isNull := func(r gjson.Result) bool { return r.Str == "null" || r.Get("type").Str == "null" }
	for range 8 {
		choices := gjson.Parse(cmp.Or(node.Get("anyOf").Raw, node.Get("oneOf").Raw, node.Get("allOf").Raw)).Array()
		nullable = nullable || slices.ContainsFunc(slices.Concat(choices, node.Get("type").Array()), isNull)
		if ref, ok := strings.CutPrefix(node.Get("$ref").Str, "#/"); ok {
			node = root.Get(strings.ReplaceAll(gjson.Escape(ref), `\/`, "."))
		} else if choices = slices.DeleteFunc(choices, isNull); len(choices) == 1 {
			node = choices[0]
		}
	}
	return node, nullable
}

// partial returns a schema that requires no field: a known record may leave out
// those that nobody labelled.
func partial(schema json.RawMessage) json.RawMessage {
	var tree any
	dec := json.NewDecoder(strings.NewReader(string(schema)))
	if dec.UseNumber(); dec.Decode(&tree) != nil {
		return schema
	}
	var relax func(node any)
	relax = func(node any) {
		switch node := node.(type) {
		case map[string]any:
			if _, isList := node["required"].([]any); isList {
				delete(node, "required")
			}
			for name, inner := range node {
				if name != "oneOf" && name != "if" && name != "not" { // there it tells cases apart
					relax(inner)
				}
			}
		case []any:
			for _, inner := range node {
				relax(inner)
			}
		}
	}
	relax(tree)
	return json.RawMessage(toJSON(tree))
}

// A field is one whose known values are in a column.
type field struct {
	Field
	key    *key // reads its value or, for an array, each item
	isList bool
}

func newField(f Field, c *column, dayFirst bool) (field, error) {
	isList, value := hasType(f.schema, "array"), f.schema
	if isList {
		value, _ = resolve(f.root, value.Get("items"))
	}
	k, err := newKey(c, formatOf(value, dayFirst))
	if err != nil { // such as labels that differ only in case
		k, err = newKey(c, answer.Format{Kind: answer.Text})
	}
	return field{f, k, isList}, err
}

// findFields looks for columns that are named as the schema's fields.
func (s *Set) findFields() error {
	for _, f := range Fields(s.Format.Schema) {
		c := lookup(s.Layout, f.Name())
		if c == nil || s.shows(c) {
			continue
		}
		read, err := newField(f, c, s.Format.DayFirst)
		if err != nil {
			return err
		}
		s.fields = append(s.fields, read)
	}
	if s.fields != nil {
		s.note("took %s for the known values of those fields; if they are not, pass --answer-column none", quoted(s.knownColumns()))
	}
	return nil
}

func hasType(schema gjson.Result, name string) bool {
	return slices.ContainsFunc(schema.Get("type").Array(), func(t gjson.Result) bool { return t.Str == name })
}

// formatOf returns how a cell is read whose value has a schema.
func formatOf(schema gjson.Result, dayFirst bool) answer.Format {
	f := answer.Format{Kind: answer.Text, DayFirst: dayFirst}
	switch {
	case hasType(schema, "number") || hasType(schema, "integer") || schema.Get("enum.0").Type == gjson.Number:
		f.Kind = answer.Number
	case hasType(schema, "boolean"):
		f.Kind = answer.YesNo
	case hasType(schema, "object") || hasType(schema, "array"):
		f.Kind = answer.JSON
	case schema.Get("format").Str == "date":
		f.Kind = answer.Date
	}
	for _, label := range schema.Get("enum").Array() {
		if f.Kind == answer.Text && label.Type == gjson.String {
			f.Choices = append(f.Choices, label.Str)
		}
	}
	return f
}

// knownRecord puts a row's known fields together. An empty cell is null where the
// schema allows that, and is otherwise left out and so not scored.
func (s *Set) knownRecord(item Item) (answer.Answer, error) {
	record, blank := map[string]any{}, true
	for _, f := range s.fields {
		cell, err := f.key.cell(s.Layout, item.Row)
		var value any
		switch {
		case err != nil:
		case !cell.Blank():
			value, err = f.read(cell)
			blank = false
		case !f.nullable:
			continue
		}
		if err != nil {
			return answer.Answer{}, err
		}
		f.Parent(record)[f.Path[len(f.Path)-1]] = value
	}
	if blank {
		return answer.Answer{}, fmt.Errorf("%w in %s", errBlank, quoted(s.knownColumns()))
	}
	return anyJSON.Known("", toJSON(record))
}

// read returns a cell's value for JSON.
func (f field) read(cell table.Cell) (any, error) {
	if f.nullable && placeholder.MatchString(regular(cell)) && !slices.ContainsFunc(f.key.format.Choices, func(label string) bool { return strings.EqualFold(label, regular(cell)) }) {
		return nil, nil
	}
	if !f.isList {
		return f.key.scalar(cell)
	}
	list := []any{}
	for _, cell := range Items(cell) {
		value, err := f.key.scalar(cell)
		switch {
		case (err != nil || f.key.format.Choices == nil) && placeholder.MatchString(cell.Text): // "none" for no items
		case err != nil:
			return nil, err
		default:
			list = append(list, value)
		}
	}
	return list, nil
}

func (k *key) scalar(cell table.Cell) (any, error) {
	if k.format.Kind == answer.Text && k.format.Choices == nil {
		return regular(cell), nil
	}
	a, err := k.read("", cell)
	switch kind := k.format.Kind; {
	case kind == answer.YesNo:
		return a.Text == "yes", err
	case (kind == answer.Number || kind == answer.JSON) && json.Valid([]byte(a.Text)):
		return json.RawMessage(a.Text), err
	}
	return a.Text, err
}
