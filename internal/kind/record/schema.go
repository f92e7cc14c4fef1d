// Package record splits JSON values into fields and compares them field by field.
// It reads what a JSON Schema says of each field from the compiled schema.
package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/answer"
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	// Reader reads the values that satisfy the schema.
	Reader *answer.Reader

	root *jsonschema.Schema // nil if any value is allowed
	text gjson.Result
}

// Any is the schema of any JSON value.
var Any = func() *Schema {
	reader, _ := answer.NewReader(answer.Format{Kind: answer.JSON}) // the format is valid
	return &Schema{Reader: reader}
}()

// compiled holds recent schemas by their text, since every row of a run and most
// requests to a server bring the same few.
var compiled struct {
	sync.Mutex
	schemas map[string]*Schema
}

const maxCompiled = 64

// Compile compiles a schema. It returns [Any] for one that is empty, and also,
// beside the error, for one that is not valid.
func Compile(text json.RawMessage) (*Schema, error) {
	if len(text) == 0 || string(text) == "null" {
		return Any, nil
	}
	compiled.Lock()
	s := compiled.schemas[string(text)]
	compiled.Unlock()
	if s != nil {
		return s, nil
	}

	s, err := compile(text)
	if err != nil {
		return Any, err
	}
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.schemas == nil || len(compiled.schemas) >= maxCompiled {
		compiled.schemas = map[string]*Schema{}
	}
	compiled.schemas[string(text)] = s
	return s, nil
}

var formatKeyword = regexp.MustCompile(`"format"\s*:\s*"([^"]*)"`)

// compile compiles a schema to be inspected. Only its Reader validates values.
func compile(text json.RawMessage) (*Schema, error) {
	reader, err := answer.NewReader(answer.Format{Kind: answer.JSON, Schema: text})
	if err != nil { // it refuses what is too large or refers elsewhere
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}

	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.UseRegexpEngine(compilePattern)
	// The compiler keeps only the formats that it knows and is told to check.
	c.AssertFormat()
	for _, match := range formatKeyword.FindAllSubmatch(text, -1) {
		c.RegisterFormat(&jsonschema.Format{Name: string(match[1]), Validate: func(any) error { return nil }})
	}

	const address = "mirror:///schema.json"
	if err := c.AddResource(address, document); err != nil {
		return nil, err
	}
	root, err := c.Compile(address)
	return &Schema{Reader: reader, root: root, text: gjson.ParseBytes(text)}, err
}

// An unknownPattern is one that Go lacks the means for, such as a lookahead. All match it.
type unknownPattern string

func (p unknownPattern) String() string        { return string(p) }
func (unknownPattern) MatchString(string) bool { return true }

func compilePattern(text string) (jsonschema.Regexp, error) {
	if re, err := regexp.Compile(text); err == nil {
		return re, nil
	}
	return unknownPattern(text), nil
}

// propertyNames returns the properties of a subschema in the order of the text,
// which the compiled schema does not keep.
func (s *Schema) propertyNames(sub *jsonschema.Schema) []string {
	if len(sub.Properties) == 0 {
		return nil
	}
	_, pointer, _ := strings.Cut(sub.Location, "#")
	node := s.text
	for _, step := range strings.Split(pointer, "/")[1:] {
		name, _ := url.PathUnescape(step) // the compiler escaped it
		node = node.Get(gjson.Escape(unescaper.Replace(name)))
	}

	var names []string
	for name := range node.Get("properties").ForEach {
		names = append(names, name.Str)
	}
	return names
}

// subschemas are all that apply to one value.
type subschemas []*jsonschema.Schema

// possible returns the given schemas with all that they refer to, combine or offer.
func possible(given ...*jsonschema.Schema) subschemas {
	return expand(given, true)
}

// certain is [possible], but follows a choice only if it is between one schema and
// null, as Pydantic and Zod write an optional value.
func certain(given ...*jsonschema.Schema) subschemas {
	return expand(given, false)
}

func expand(given []*jsonschema.Schema, everyChoice bool) subschemas {
	var all subschemas
	seen := map[*jsonschema.Schema]bool{nil: true}
	var visit func(schemas ...*jsonschema.Schema)
	visit = func(schemas ...*jsonschema.Schema) {
		for _, s := range schemas {
			if seen[s] {
				continue
			}
			seen[s] = true
			visit(s.Ref)
			visit(s.AllOf...)
			all = append(all, s)
			for _, choices := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
				if everyChoice || len(slices.DeleteFunc(slices.Clone(choices), isNull)) <= 1 {
					visit(choices...)
				}
			}
			if everyChoice {
				visit(s.Then, s.Else)
				for _, name := range slices.Sorted(maps.Keys(s.DependentSchemas)) {
					visit(s.DependentSchemas[name])
				}
			}
		}
	}
	visit(given...)
	return all
}

func typesOf(s *jsonschema.Schema) []string {
	if s.Types == nil {
		return nil
	}
	return s.Types.ToStrings()
}

func isNull(s *jsonschema.Schema) bool { return slices.Equal(typesOf(s), []string{"null"}) }

// property returns the schemas of an object's property, yet to be expanded.
func (all subschemas) property(name string) []*jsonschema.Schema {
	var found []*jsonschema.Schema
	for _, s := range all {
		if named := s.Properties[name]; named != nil {
			found = append(found, named)
		} else if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			found = append(found, other)
		}
		for pattern, described := range s.PatternProperties {
			if pattern.MatchString(name) {
				found = append(found, described)
			}
		}
	}
	return found
}

// items returns the schemas of an array's items, yet to be expanded.
func (all subschemas) items() []*jsonschema.Schema {
	var found []*jsonschema.Schema
	for _, s := range all {
		older, _ := s.Items.(*jsonschema.Schema)
		tuple, _ := s.Items.([]*jsonschema.Schema)
		found = slices.Concat(found, []*jsonschema.Schema{s.Items2020, older}, s.PrefixItems, tuple)
	}
	return found
}

func (all subschemas) some(test func(*jsonschema.Schema) bool) bool {
	return slices.ContainsFunc(all, test)
}

func (all subschemas) hasType(names ...string) bool {
	return all.some(func(s *jsonschema.Schema) bool {
		return slices.ContainsFunc(typesOf(s), func(name string) bool { return slices.Contains(names, name) })
	})
}

func listsValues(s *jsonschema.Schema) bool { return s.Enum != nil || s.Const != nil }
func hasPattern(s *jsonschema.Schema) bool  { return s.Pattern != nil }
func hasFormat(s *jsonschema.Schema) bool   { return s.Format != nil }
func isUnique(s *jsonschema.Schema) bool    { return s.UniqueItems }

// Partial returns a schema that requires no field: a known record may leave out
// those that nobody labelled.
func Partial(schema json.RawMessage) json.RawMessage {
	tree, ok := decode(string(schema))
	if !ok {
		return schema
	}
	dropRequired(tree)
	return json.RawMessage(encode(tree))
}

func dropRequired(node any) {
	switch node := node.(type) {
	case map[string]any:
		if _, isList := node["required"].([]any); isList {
			delete(node, "required")
		}
		for name, inner := range node {
			if name != "oneOf" && name != "if" && name != "not" { // there it tells cases apart
				dropRequired(inner)
			}
		}
	case []any:
		for _, inner := range node {
			dropRequired(inner)
		}
	}
}
