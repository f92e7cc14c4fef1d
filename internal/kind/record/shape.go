package record

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// None says that no field is free, as the only name of one.
const None = "none"

// A Shape is what a schema and the user say of a record's fields.
type Shape struct {
	Schema *Schema
	// Free has the names and pointers of the fields that cast no vote. If it is
	// empty, the fields' own names tell.
	Free []string
}

// Lacks returns the first name of a free field that a schema which lists its
// fields does not have, and the names that it has.
func (s Shape) Lacks() (name string, known []string) {
	known = s.Schema.allNames()
	if known == nil {
		return "", nil
	}
	for _, name := range s.Free {
		if name != None && !slices.ContainsFunc(known, func(field string) bool { return endsAt(name, field) }) {
			return name, known
		}
	}
	return "", known
}

// endsAt reports whether a name, or a pointer, is of a field so named or of its items.
func endsAt(name, field string) bool {
	if !strings.HasPrefix(name, "/") {
		return strings.EqualFold(name, field)
	}
	list := strings.TrimRight(name, "/*0123456789")
	last := unescaper.Replace(list[strings.LastIndexByte(list, '/')+1:])
	return strings.EqualFold(last, field) || strings.HasSuffix(name, "/"+field)
}

// allNames returns the sorted names of the properties at every depth.
func (s *Schema) allNames() []string {
	names := map[string]bool{}
	seen := map[*jsonschema.Schema]bool{}
	for next := []*jsonschema.Schema{s.root}; len(next) > 0; {
		schemas := slices.DeleteFunc(possible(next...), func(sub *jsonschema.Schema) bool { return seen[sub] })
		next = schemas.items()
		for _, sub := range schemas {
			seen[sub] = true
			for name, property := range sub.Properties {
				names[name] = true
				next = append(next, property)
			}
			other, _ := sub.AdditionalProperties.(*jsonschema.Schema)
			next = append(next, other)
			next = slices.AppendSeq(next, maps.Values(sub.PatternProperties))
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// The whole names of the strings at the top of a record that are free, unless the
// user names others, and of those that are text.
var (
	freeNames = []string{
		"reason", "reasoning", "rationale", "explanation", "justification", "feedback",
		"critique", "thought", "thoughts", "thinking", "analysis", "scratchpad",
	}
	textNames = []string{"summary", "note", "comment", "description"}
)
