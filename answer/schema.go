package answer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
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
	c.UseRegexpEngine(compileSchemaPattern)
	if err := c.AddResource(url, doc); err != nil {
		return nil, fmt.Errorf("cannot use the schema: %w", err)
	}
	schema, err := c.Compile(url)
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("the schema refers to %q, which is never loaded: move that part into its $defs", strings.TrimPrefix(load.URL, "mirror:///"))
	}
	if err != nil {
		cause := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), url, "")), " ")
		return nil, fmt.Errorf("the schema is not a valid JSON Schema: %s", cause)
	}
	if checks(schema, map[*jsonschema.Schema]int{}) > maxChecks {
		return nil, fmt.Errorf("the schema's references expand to more than %d checks of one value: simplify it", maxChecks)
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
	for _, v := range slices.AppendSeq([]any{s.Items, s.AdditionalItems, s.AdditionalProperties}, maps.Values(s.Dependencies)) {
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
