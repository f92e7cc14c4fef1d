package answer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const (
	maxSchemaSize = 256 << 10 // bytes
	maxChecks     = 100_000
)

// compileSchema compiles a schema that may come from a stranger.
func compileSchema(raw []byte) (*jsonschema.Schema, error) {
	if len(raw) > maxSchemaSize {
		return nil, fmt.Errorf("the schema is %d bytes: keep it to %d", len(raw), maxSchemaSize)
	}
	doc, err := decodeJSON(string(raw))
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema as JSON: %w", err)
	}
	const url = "mirror:///schema.json"
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // knows no scheme, so loads nothing
	c.AssertFormat()
	c.UseRegexpEngine(compileSchemaPattern)
	if err := c.AddResource(url, doc); err != nil {
		return nil, fmt.Errorf("cannot use the schema: %w", err)
	}
	schema, err := c.Compile(url)
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		name := strings.TrimPrefix(load.URL, "mirror:///")
		return nil, fmt.Errorf("the schema refers to %q, which is never loaded: move that part into its $defs", name)
	}
	if err != nil {
		cause := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), url, "")), " ")
		return nil, fmt.Errorf("the schema is not a valid JSON Schema: %s", cause)
	}
	if checks(schema, map[*jsonschema.Schema]int{}) > maxChecks {
		const problem = "the schema's references expand to more than %d checks of one value"
		return nil, fmt.Errorf(problem+": simplify it", maxChecks)
	}
	return schema, nil
}

// checks estimates how many subschemas may apply to one part of a value. A few
// references to references can make that number vast.
func checks(s *jsonschema.Schema, seen map[*jsonschema.Schema]int) int {
	if n, ok := seen[s]; ok || s == nil {
		return n
	}
	seen[s] = 1
	here := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, slices.Collect(maps.Values(s.DependentSchemas)),
		slices.Collect(maps.Values(s.PatternProperties)),
		[]*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else, s.Contains, s.PropertyNames})
	if s.DynamicRef != nil {
		here = append(here, s.DynamicRef.Ref)
	}
	below := slices.Concat(s.PrefixItems, slices.Collect(maps.Values(s.Properties)),
		[]*jsonschema.Schema{s.Items2020, s.UnevaluatedItems, s.UnevaluatedProperties})
	untyped := []any{s.Items, s.AdditionalItems, s.AdditionalProperties}
	for _, v := range slices.AppendSeq(untyped, maps.Values(s.Dependencies)) {
		switch v := v.(type) {
		case *jsonschema.Schema:
			here = append(here, v)
		case []*jsonschema.Schema:
			below = append(below, v...)
		}
	}
	n := 0
	for _, sub := range below {
		n = max(n, checks(sub, seen))
	}
	for _, sub := range here {
		n = min(n+checks(sub, seen), maxChecks)
	}
	seen[s] = n + 1
	return n + 1
}

// compileSchemaPattern compiles a schema's "pattern", which is in JavaScript's
// dialect. One that Go lacks the means for, such as a lookahead, lets all pass.
func compileSchemaPattern(pattern string) (jsonschema.Regexp, error) {
	if re, err := regexp.Compile(pattern); err == nil {
		return re, nil
	}
	return regexp.MustCompile(""), nil
}

// validWithoutBlanks reports whether v, which failed with err, is valid once each field
// that has "" or "null" in place of its format is null, or else absent. It changes v so.
func (r *Reader) validWithoutBlanks(v any, err error) bool {
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return false
	}
	blanks := blankFields(v, failure)
	if len(blanks) == 0 {
		return false
	}

	for _, f := range blanks {
		f.object[f.name] = nil
	}
	if r.schema.Validate(v) == nil {
		return true
	}
	for _, f := range blanks {
		delete(f.object, f.name)
	}
	return r.schema.Validate(v) == nil
}

// A field is a place in a decoded value.
type field struct {
	object map[string]any
	name   string
}

// blankFields returns the fields of v that a failure blames for a blank in place of a format.
func blankFields(v any, failure *jsonschema.ValidationError) []field {
	var all []field
	for _, cause := range failure.Causes {
		all = append(all, blankFields(v, cause)...)
	}
	format, ok := failure.ErrorKind.(*kind.Format)
	path := failure.InstanceLocation
	if !ok || format.Got != "" && format.Got != "null" || len(path) == 0 {
		return all
	}

	for _, step := range path[:len(path)-1] {
		switch parent := v.(type) {
		case map[string]any:
			v = parent[step]
		case []any:
			i, _ := strconv.Atoi(step) // the validator wrote it
			v = parent[i]
		}
	}
	if object, ok := v.(map[string]any); ok {
		all = append(all, field{object, path[len(path)-1]})
	}
	return all
}
