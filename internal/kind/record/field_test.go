package record

import (
	"fmt"
	"strings"
	"testing"
)

func TestFields(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties":{"z":{"type":"integer"},"a":{"type":["boolean","null"]},"m":{"format":"date"}}}`: "" +
			"z:number a:yesno? m:date",
		`{"allOf":[{"$ref":"#/$defs/a b~1c"},{"properties":{"total":{"type":"number"}}}],
		  "$defs":{"a b/c":{"properties":{"vendor":{},"id":{}}}},"properties":{"vendor":{"enum":["x","y"]}}}`: "" +
			"vendor:text[x y] id:text total:number",
		`{"properties":{"to":{"anyOf":[{"$ref":"#/definitions/p"},{"type":"null"}]}},
		  "definitions":{"p":{"properties":{"zip":{},"tags":{"type":"array","items":{"enum":["a"]}}}}}}`: "" +
			"to.zip:text to.tags:text[a]*",
		`{"$id":"https://example.com/s","properties":{"b":{"anyOf":[{"type":"number"},{"type":"string"}]},` +
			`"a":{}}}`: "" +
			"b:text a:text",
		`{"$schema":"http://json-schema.org/draft-07/schema#",
		  "properties":{"n":{"type":"array","items":{"type":"number"}}}}`: "n:number*",
		`{"type":"object","properties":{"next":{"$ref":"#"}}}`: "next.next.next.next:json",
		`{"type":"array"}`: "",
		``:                 "",
	} {
		var got []string
		for _, f := range Fields([]byte(schema)) {
			text := fmt.Sprintf("%s:%s", f.Name(), f.Format.Kind)
			if f.Format.Choices != nil {
				text += fmt.Sprint(f.Format.Choices)
			}
			if f.List {
				text += "*"
			}
			if f.Nullable {
				text += "?"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has the fields %q, want %s", schema, got, want)
		}
	}
}
