package record

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/answer"
)

// A Field is a part of a record that has a column of its own: any value in it
// but an object with properties.
type Field struct {
	// Path is the keys that lead to it.
	Path []string
	// Format says how to read its value or, if the field is a List, each item.
	Format answer.Format
	List   bool
	// Nullable says that the field may be null.
	Nullable bool
}

// MaxFields is the most fields that get a column.
const MaxFields = 500

// Fields returns those that a JSON Schema gives a record, in its order.
func Fields(schema json.RawMessage) []Field {
	const maxDepth = 4 // a schema may refer to itself
	s, _ := Compile(schema)

	var fields []Field
	var walk func(path []string, given ...*jsonschema.Schema)
	walk = func(path []string, given ...*jsonschema.Schema) {
		if len(fields) == MaxFields {
			return
		}
		schemas := certain(given...)
		names := s.namesIn(schemas)
		if len(names) > 0 && len(path) < maxDepth {
			for _, name := range names {
				walk(append(slices.Clip(path), name), schemas.property(name)...)
			}
		} else if path != nil {
			field := newField(path, schemas)
			field.Nullable = possible(given...).hasType("null")
			fields = append(fields, field)
		}
	}
	walk(nil, s.root)
	return fields
}

// namesIn returns the properties of all the schemas, once each and in order.
func (s *Schema) namesIn(schemas subschemas) []string {
	var names []string
	seen := map[string]bool{}
	for _, sub := range schemas {
		for _, name := range s.propertyNames(sub) {
			if !seen[name] {
				names = append(names, name)
			}
			seen[name] = true
		}
	}
	return names
}

func newField(path []string, schemas subschemas) Field {
	f := Field{Path: path, List: schemas.hasType("array")}
	if f.List {
		schemas = certain(schemas.items()...)
	}

	var values []any
	for _, s := range schemas {
		if s.Enum != nil {
			values = s.Enum.Values
		}
	}
	isDate := func(s *jsonschema.Schema) bool { return hasFormat(s) && s.Format.Name == "date" }
	switch {
	case schemas.hasType("number", "integer") || len(values) > 0 && isNumber(values[0]):
		f.Format.Kind = answer.Number
	case schemas.hasType("boolean"):
		f.Format.Kind = answer.YesNo
	case schemas.hasType("object", "array"):
		f.Format.Kind = answer.JSON
	case schemas.some(isDate):
		f.Format.Kind = answer.Date
	default:
		f.Format = textFormat(values)
	}
	return f
}

func isNumber(value any) bool {
	_, ok := value.(json.Number)
	return ok
}

// textFormat returns the format of a string, which has one of the values if any are given.
func textFormat(values []any) answer.Format {
	format := answer.Format{Kind: answer.Text}
	for _, value := range values {
		if label, ok := value.(string); ok {
			format.Choices = append(format.Choices, label)
		}
	}
	if _, err := answer.NewReader(format); err != nil { // such as labels that differ only in case
		format.Choices = nil
	}
	return format
}

// FieldsOf returns the fields of a record that no schema describes, going by its
// values. It returns nil for JSON that is no object.
func FieldsOf(record string) []Field {
	object := gjson.Parse(record)
	if !object.IsObject() {
		return nil
	}
	var fields []Field
	for name, value := range object.ForEach {
		field := Field{Path: []string{name.Str}}
		switch value.Type {
		case gjson.Number:
			field.Format.Kind = answer.Number
		case gjson.True, gjson.False:
			field.Format.Kind = answer.YesNo
		case gjson.JSON:
			field.Format.Kind = answer.JSON
		default:
			field.Format.Kind = answer.Text
		}
		fields = append(fields, field)
	}
	return fields
}

// Name returns the field's name in a header, such as "address.city".
func (f Field) Name() string { return strings.Join(f.Path, ".") }

// Pointer returns the field's JSON Pointer.
func (f Field) Pointer() string {
	var pointer strings.Builder
	for _, name := range f.Path {
		pointer.WriteString("/" + escaper.Replace(name))
	}
	return pointer.String()
}

// In returns the field's value in a record, or nil.
func (f Field) In(record string) json.RawMessage {
	for _, name := range f.Path {
		record = gjson.Get(record, gjson.Escape(name)).Raw
		if record == "" {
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
			record[name] = inner
		}
		record = inner
	}
	return record
}

// IsText reports whether the field takes any text, as it is typed.
func (f Field) IsText() bool { return f.Format.Kind == answer.Text && f.Format.Choices == nil }

// IsJSON reports whether the field's value, or each of its items, is typed as JSON.
func (f Field) IsJSON() bool { return f.Format.Kind == answer.JSON }

// Value returns the value for JSON of an answer that was read by the field's Format.
func (f Field) Value(text string) any {
	switch f.Format.Kind {
	case answer.YesNo:
		return text == "yes"
	case answer.Number, answer.JSON:
		if json.Valid([]byte(text)) {
			return json.RawMessage(text)
		}
	}
	return text
}
