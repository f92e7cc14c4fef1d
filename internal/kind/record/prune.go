package record

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// NamesFields reports whether the schema says which keys a value has.
func (s *Schema) NamesFields() bool { return possible(s.root).namesKeys() }

// Prune returns a canonical value without the keys that the schema does not name.
// An object keeps them all if its schema names none. Prune reports false if value
// is not JSON, or holds an object that has keys, and none that is named.
func (s *Schema) Prune(value string) (string, bool) {
	if s.root == nil {
		return value, value != ""
	}
	v, ok := decode(value)
	if !ok {
		return "", false
	}
	var p pruner
	p.prune(possible(s.root), v)
	if p.removed {
		value = Canonical(encode(v))
	}
	return value, !p.emptied
}

type pruner struct{ removed, emptied bool }

func (p *pruner) prune(schemas subschemas, v any) {
	switch v := v.(type) {
	case []any:
		items := possible(schemas.items()...)
		for _, item := range v {
			p.prune(items, item)
		}
	case map[string]any:
		namesKeys := schemas.namesKeys()
		for name, value := range v {
			described := schemas.property(name)
			if namesKeys && described == nil && !schemas.requires(name) {
				delete(v, name)
				p.removed = true
				p.emptied = p.emptied || len(v) == 0
			} else {
				p.prune(possible(described...), value)
			}
		}
	}
}

// namesKeys reports whether the schemas list the properties of an object, and offer
// no object that may have any.
func (all subschemas) namesKeys() bool {
	lists := func(s *jsonschema.Schema) bool { return len(s.Properties) > 0 }
	describesRest := func(s *jsonschema.Schema) bool {
		return s.UnevaluatedProperties != nil && s.UnevaluatedProperties.Bool == nil
	}
	offersAny := func(s *jsonschema.Schema) bool {
		return slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(choice *jsonschema.Schema) bool {
			offered := possible(choice)
			return offered.hasType("object") && !offered.some(lists)
		})
	}
	return all.some(lists) && !all.some(describesRest) && !all.some(offersAny)
}

func (all subschemas) requires(name string) bool {
	return all.some(func(s *jsonschema.Schema) bool { return slices.Contains(s.Required, name) })
}
