package mirror_test

import (
	"maps"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
)

var invoices = mirror.Settings{Format: answer.Format{Schema: []byte(`{"properties": {
	"vendor": {}, "total": {}, "summary": {}, "lines": {}, "tags": {"items": {"enum": ["a", "b"]}}}}`)}}

func TestGrade(t *testing.T) {
	anyJSON := mirror.Settings{Format: answer.Format{Kind: answer.JSON}}
	for _, c := range []struct {
		settings     mirror.Settings
		compared     mirror.Comparison
		given, known string
		right, ok    bool
	}{
		{mirror.Settings{}, "", "0.5", "1/2", true, true},
		{mirror.Settings{}, "", "5", "6", false, true},
		{mirror.Settings{}, "", "", "6", false, true},
		{mirror.Settings{}, "", "6", "", false, false},
		{mirror.Settings{}, mirror.ComparedWords, "It was the Beatles, in 1963.", "The Beatles", true, true},
		{mirror.Settings{}, mirror.ComparedWords, "It was in 1963.", "196", false, true},
		{
			invoices, "", `{"summary":"x","total":5,"vendor":"ACME Ltd."}`,
			`{"summary": "y", "total": 5.0, "vendor": "Acme Ltd"}`, true, true,
		},
		{invoices, "", `{"total":5,"vendor":"Acme"}`, `{"total":5}`, true, true},
		{invoices, "", `{"total":5,"vendor":"Acme"}`, `{"total":5,"vendor":null}`, false, true},
		{invoices, "", `{"tags":["b","a"]}`, `{"tags":["a","b"]}`, true, true},
		{invoices, "", `{"lines":[{"n":1},{"n":2}]}`, `{"lines":[{"n":1}]}`, false, true},
		{invoices, "", ``, `{"vendor":null}`, false, true},
		{invoices, "", `{"summary":"x"}`, `{"summary":"x"}`, false, false},
		{invoices, mirror.ComparedWords, `{"summary":"Two red chairs."}`, `{"summary":"red chairs"}`, true, true},
		{anyJSON, "", `{"a":1,"b":2}`, `{"a":1}`, false, true},
	} {
		right, ok := c.settings.Grade("", mirror.Result{Answer: c.given, Compared: c.compared}, c.known)
		if right != c.right || ok != c.ok {
			t.Errorf("%s against the known %s: right %v, ok %v", c.given, c.known, right, ok)
		}
	}
}

func TestGradeFields(t *testing.T) {
	r := mirror.Result{Answer: `{"summary":"x","total":5,"vendor":"long"}`, Free: []string{"/vendor"}}
	got := invoices.GradeFields(r, `{"summary":"y","total":5,"tags":["a"],"vendor":"Acme"}`)
	if want := map[string]bool{"/total": true, "/tags": false}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
