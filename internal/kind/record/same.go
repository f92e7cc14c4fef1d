package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// SameSchema reports whether two schemas are equal but for what typed clients add
// as they please: the order of keys and of required names, titles, a flag for
// additional properties, whether a part is written out or referred to, the type
// beside a list of values, and how a value is allowed to be null.
func SameSchema(a, b json.RawMessage) bool {
	if string(a) == string(b) {
		return true
	}
	x, _ := Compile(a)
	y, _ := Compile(b)
	if x.root == nil || y.root == nil {
		return false
	}
	return reflect.DeepEqual(new(outliner).outline(x.root), new(outliner).outline(y.root))
}

// An outline is what a compiled schema says, by the names of its fields.
type outline map[string]any

// An outliner writes out the references of one schema.
type outliner struct {
	within []*jsonschema.Schema // the references being written out
	parts  int
}

// maxParts bounds the work on a schema whose references multiply.
const maxParts = 100_000

// unsaid are the fields of a compiled schema that ask nothing of a model.
var unsaid = []string{"DraftVersion", "Location", "Ref", "Title"}

func (o *outliner) outline(s *jsonschema.Schema) outline {
	o.parts++
	out := outline{}
	switch level := slices.Index(o.within, s.Ref); {
	case s.Ref == nil:
	case level >= 0: // the schema is recursive
		out["Ref"] = level
	case o.parts > maxParts:
		out["Ref"] = s.Ref.Location
	default:
		o.within = append(o.within, s.Ref)
		out = o.outline(s.Ref)
		o.within = o.within[:len(o.within)-1]
	}

	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if field.IsExported() && !value.IsZero() && !slices.Contains(unsaid, field.Name) {
			out[field.Name] = o.value(value.Interface())
		}
	}
	return out.respelled()
}

// value returns a field of a compiled schema in a form that can be compared.
func (o *outliner) value(v any) any {
	switch v := v.(type) {
	case *jsonschema.Schema:
		return o.outline(v)
	case []*jsonschema.Schema:
		var list []outline
		for _, s := range v {
			list = append(list, o.outline(s))
		}
		return list
	case *jsonschema.Types:
		return v.ToStrings()
	case *jsonschema.Enum:
		return v.Values
	case *jsonschema.Format:
		return v.Name
	case *jsonschema.DynamicRef:
		return v.Anchor
	case fmt.Stringer: // a pattern or a bound
		return v.String()
	case []string:
		return slices.Sorted(slices.Values(v))
	}

	if m := reflect.ValueOf(v); m.Kind() == reflect.Map {
		named := map[string]any{}
		for key, value := range m.Seq2() {
			named[fmt.Sprint(key)] = o.value(value.Interface())
		}
		return named
	}
	return v
}

// respelled returns an outline in one spelling, where typed clients have two.
func (o outline) respelled() outline {
	if _, isFlag := o["AdditionalProperties"].(bool); isFlag {
		delete(o, "AdditionalProperties")
	}
	if required, _ := o["Required"].([]string); len(required) == 0 {
		delete(o, "Required")
	}
	values, _ := o["Enum"].([]any)
	if values != nil && o.isOfType("string") && !slices.ContainsFunc(values, isNotString) {
		delete(o, "Types")
	}

	pair, _ := o["AnyOf"].([]outline)
	if len(pair) != 2 || len(pair[1]) != 1 || !pair[1].isOfType("null") {
		return o
	}
	types, _ := pair[0]["Types"].([]string)
	if types != nil && pair[0]["Enum"] == nil && pair[0]["Const"] == nil {
		delete(o, "AnyOf")
		maps.Copy(o, pair[0])
		o["Types"] = append([]string{"null"}, types...) // in the library's order
	}
	return o
}

func (o outline) isOfType(name string) bool {
	types, _ := o["Types"].([]string)
	return slices.Equal(types, []string{name})
}

func isNotString(value any) bool {
	_, ok := value.(string)
	return !ok
}
