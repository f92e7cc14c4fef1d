package record

import "testing"

func TestSame(t *testing.T) {
	const ours = `{"type":"object","properties":{"title":{"type":"string"},"kind":{"enum":["a","b"]}},` +
		`"required":["title","kind"]}`
	for theirs, want := range map[string]bool{
		`{"$defs":{"K":{"title":"K","enum":["a","b"]}},"title":"T",
		  "additionalProperties":false,"required":["kind","title"],
		  "properties":{"kind":{"$ref":"#/$defs/K"},"title":{"title":"Title","type":"string"}},"type":"object"}`: true,
		`{"type":"object","properties":{"kind":{"enum":["a","b"]}},"required":["title","kind"]}`: false,
		`{"type":"object","properties":{"title":{"type":"string"},"kind":{"enum":["a","c"]}},"required":["title",` +
			`"kind"]}`: false,
		`{"type":"object","properties":{"title":{"type":"string"},"kind":{"enum":["a","b"]}},` +
			`"required":["title"]}`: false,
		`{"$ref":"#/$defs/a","$defs":{"a":{"anyOf":[{"$ref":"#/$defs/a"},{"$ref":"#/$defs/a"},{"$ref":{}}]}}}`: false,
		`true`: false,
	} {
		if SameSchema([]byte(ours), []byte(theirs)) != want || !SameSchema([]byte(theirs), []byte(theirs)) {
			t.Errorf("%s: want %v", theirs, want)
		}
	}
}

func TestSameInAnotherSpelling(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`{"enum":["a"]}`, `{"type":"string","enum":["a"]}`}:                                 true,
		{`{"enum":["a",1]}`, `{"type":"string","enum":["a",1]}`}:                             false,
		{`{"type":["integer","null"]}`, `{"anyOf":[{"type":"integer"},{"type":"null"}]}`}:    true,
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"integer"},{"type":"null"}]}`}:     false,
		{`{"type":["integer","null"]}`, `{"anyOf":[{"type":"integer"},{"type":"boolean"}]}`}: false,
	} {
		if SameSchema([]byte(pair[0]), []byte(pair[1])) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}
