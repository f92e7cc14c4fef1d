package anthropic

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// stringFormats are the values of "format" that the service takes.
var stringFormats = []string{
	"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid",
}

// simplify returns a schema in the subset that the service enforces. Objects are closed,
// and the other demands move into descriptions; a vote checks replies against the whole.
// Properties keep their order, which is that in which the model writes them.
func simplify(schema json.RawMessage) json.RawMessage {
	// Objects that are combined would, if closed, forbid one another's properties.
	s := simplifier{closes: !bytes.Contains(schema, []byte(`"allOf"`))}
	return json.RawMessage(s.schema(gjson.ParseBytes(schema)))
}

type simplifier struct{ closes bool }

func (s simplifier) schema(schema gjson.Result) string {
	if !schema.IsObject() {
		return schema.Raw
	}
	// An object that takes names of the model's choosing stays open, so that the service
	// refuses it. Closed, it would come back without them.
	open := schema.Get("additionalProperties").IsObject() || schema.Get("patternProperties").Exists()
	combined := schema.Get("anyOf").Exists() || schema.Get("oneOf").Exists()
	closes := s.closes && !open && !combined && len(schema.Get("properties").Map()) > 0

	var members, demands []string
	keep := func(keyword, value string) { members = append(members, `"`+keyword+`":`+value) }
	for key, value := range schema.ForEach {
		switch keyword := key.Str; {
		case keyword == "description", keyword == "$schema", keyword == "additionalProperties" && closes:
		case keyword == "properties", keyword == "$defs", keyword == "definitions":
			keep(keyword, s.each(value))
		case keyword == "anyOf", keyword == "allOf":
			keep(keyword, s.each(value))
		case keyword == "oneOf":
			keep("anyOf", s.each(value))
		case keyword == "items":
			keep(keyword, s.schema(value))
		case isEnforced(keyword, value):
			keep(keyword, value.Raw)
		default:
			demands = append(demands, keyword+": "+value.Raw)
		}
	}

	if closes {
		keep("additionalProperties", "false")
	}
	description := schema.Get("description").Str
	if demands != nil {
		description = strings.TrimSpace(description + " (" + strings.Join(demands, ", ") + ")")
	}
	if description != "" {
		keep("description", string(gjson.AppendJSONString(nil, description)))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// each simplifies the schemas in a list or an object.
func (s simplifier) each(schemas gjson.Result) string {
	var members []string
	for name, schema := range schemas.ForEach {
		if schemas.IsObject() {
			members = append(members, name.Raw+":"+s.schema(schema))
		} else {
			members = append(members, s.schema(schema))
		}
	}
	if schemas.IsObject() {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",") + "]"
}

func isEnforced(keyword string, value gjson.Result) bool {
	switch keyword {
	case "$ref", "type", "title", "enum", "const", "required", "additionalProperties", "patternProperties", "pattern":
		return true
	case "format":
		return slices.Contains(stringFormats, value.Str)
	case "minItems":
		return value.Num <= 1
	}
	return false
}
