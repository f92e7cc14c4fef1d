package openai

import (
	"encoding/json"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/provider/internal/wire"
)

// setFormat asks the service to enforce the schema as far as it can: strictly,
// loosely, as any JSON object, or not at all.
func (d *draft) setFormat() {
	schema := d.req.Schema
	ours := schema != nil // so the prompt holds it, and the request's own format does not
	if !ours {
		schema, _ = llm.WantsJSON(d.req.Conversation)
	}
	if schema == nil {
		return
	}
	var root map[string]any
	_ = json.Unmarshal(schema, &root) // the service judges it
	isObject := root["type"] == "object"

	refused := blames(fieldFormat, "json_schema", "schema", "strict")
	unavailable := func(r *wire.Refusal) bool { return refused(r) && r.Says("unavailable") }
	if isObject && d.has("json_object only", unavailable) && !d.has("no json_object", refused) {
		d.fields[fieldFormat] = map[string]string{"type": "json_object"}
		if !ours {
			demand := "Reply with one JSON object that follows this JSON Schema:\n" + string(schema)
			d.req.Messages = slices.Concat([]mirror.Message{{Role: "system", Content: demand}}, d.req.Messages)
		}
		return
	}
	if !ours {
		return
	}

	spec := map[string]any{"name": "answer", "schema": schema}
	if isObject && strict(root) && !d.has(wire.ValueQuirk("strict", schema), refused) {
		spec["strict"] = true
	}
	if d.has(wire.ValueQuirk(fieldFormat, schema), refused) {
		d.warn("refuses the schema as a response_format, so only the prompt gives it; " +
			"simplify it, or use another model")
		return
	}
	d.fields[fieldFormat] = map[string]any{"type": "json_schema", "json_schema": spec}
}

// strict reports whether a schema keeps to what OpenAI guarantees: every value
// has a type, and every object is closed and requires all its properties.
func strict(v any) bool {
	schema, _ := v.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	types, _ := schema["type"].([]any)
	isObject := schema["type"] == "object" || slices.Contains(types, any("object"))
	if isObject && (schema["additionalProperties"] != false || len(required) != len(properties)) {
		return false
	}

	var inner []any
	for keyword, value := range schema {
		switch keyword {
		case "properties", "$defs", "definitions":
			named, _ := value.(map[string]any)
			for _, s := range named {
				inner = append(inner, s)
			}
		case "anyOf":
			list, _ := value.([]any)
			inner = append(inner, list...)
		case "items":
			inner = append(inner, value)
		case "allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas",
			"patternProperties", "uniqueItems", "contains":
			return false
		}
	}
	typed := schema["type"] != nil || schema["anyOf"] != nil || schema["$ref"] != nil || schema["enum"] != nil
	return typed && !slices.ContainsFunc(inner, func(s any) bool { return !strict(s) })
}
