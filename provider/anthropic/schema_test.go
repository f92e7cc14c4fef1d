package anthropic

import (
	"strings"
	"testing"
)

func TestSchemaIsSimplified(t *testing.T) {
	for name, c := range map[string]struct{ given, want string }{
		"limits move, and the order stays": {
			`{"type":"object","properties":{"z":{"type":"string","description":"Why.","maxLength":9},
				"minimum":{"type":"number","minimum":0}}}`,
			`{"type":"object","properties":{"z":{"type":"string","description":"Why. (maxLength: 9)"},
				"minimum":{"type":"number","description":"(minimum: 0)"}},"additionalProperties":false}`,
		},
		"lists": {
			`{"type":"array","minItems":2,"items":{"oneOf":[{"format":"date"},{"format":"iri"}]}}`,
			`{"type":"array","items":{"anyOf":[{"format":"date"},{"description":"(format: \"iri\")"}]},
				"description":"(minItems: 2)"}`,
		},
		"definitions": {
			`{"$defs":{"a":{"properties":{"b":{"enum":[1]}},"additionalProperties":true}},"$ref":"#/$defs/a"}`,
			`{"$defs":{"a":{"properties":{"b":{"enum":[1]}},"additionalProperties":false}},"$ref":"#/$defs/a"}`,
		},
		"a map would come back empty": {
			`{"type":"object","additionalProperties":{"type":"number"}}`,
			`{"type":"object","additionalProperties":{"type":"number"}}`,
		},
		"combined objects would forbid each other": {
			`{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`,
			`{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`,
		},
	} {
		req := parse(t, `"stop":null`)
		req.Schema = []byte(c.given)
		tr, err := translate("m", req)
		if err != nil {
			t.Fatal(err)
		}
		body, warnings, err := tr.encode(nil)
		want := `"schema":` + strings.NewReplacer("\n", "", "\t", "").Replace(c.want)
		if err != nil || warnings != nil || !strings.Contains(string(body), want) {
			t.Errorf("%s: sent %s with warnings %q and error %v", name, body, warnings, err)
		}
	}
}
