package record

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// These spell a name in a JSON Pointer, and read it back.
var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// decode decodes one JSON value, and leaves its numbers as they are written.
func decode(text string) (value any, ok bool) {
	if !json.Valid([]byte(text)) {
		return nil, false
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	err := d.Decode(&value)
	return value, err == nil
}

// encode returns a decoded value as compact JSON.
func encode(value any) string {
	text, _ := json.Marshal(value) // what was decoded can be encoded
	return string(text)
}

// Leaves maps the JSON Pointer of each leaf of value to that leaf's compact
// JSON. Objects, and arrays that hold objects, are descended; any other array,
// and an empty object, is one leaf. A value that is itself a leaf has the
// pointer "". Leaves returns nil if value is not JSON.
func Leaves(value string) map[string]string {
	v, ok := decode(value)
	if !ok {
		return nil
	}
	leaves := map[string]string{}
	addLeaves(leaves, "", v)
	return leaves
}

func addLeaves(leaves map[string]string, pointer string, v any) {
	object, _ := v.(map[string]any)
	array, _ := v.([]any)
	switch {
	case len(object) > 0:
		for name, field := range object {
			addLeaves(leaves, pointer+"/"+escaper.Replace(name), field)
		}
	case holdsObject(array):
		for i, item := range array {
			addLeaves(leaves, pointer+"/"+strconv.Itoa(i), item)
		}
	default:
		leaves[pointer] = encode(v)
	}
}

// holdsObject reports whether a decoded array has an object in it, at any depth.
func holdsObject(array []any) bool {
	return slices.ContainsFunc(array, func(v any) bool {
		_, isObject := v.(map[string]any)
		inner, _ := v.([]any)
		return isObject || holdsObject(inner)
	})
}

// Paths returns a function that puts * for each index in a pointer into the values.
func Paths(values ...string) func(pointer string) string {
	var all Record
	for _, value := range values {
		all.Join(Shape{Schema: Any}.Split(value, ""))
	}
	return func(pointer string) string {
		steps := strings.Split(pointer, "/")
		for i := len(steps) - 1; i > 0; i-- {
			if all.keys[strings.Join(steps[:i], "/")] == listKey {
				steps[i] = "*"
			}
		}
		return strings.Join(steps, "/")
	}
}
