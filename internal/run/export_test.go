package run

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

func TestExportGivesEachFieldItsColumns(t *testing.T) {
	var part store.Part
	part.Then = new(part.Task)
	part.Settings.Schema = json.RawMessage(`{"properties": {
		"note": {}, "to": {"properties": {"a.b": {}}}, "items": {"type": "array"}}}`)
	path := filepath.Join(t.TempDir(), "out.tsv")
	x, err := NewExport(table.Destination{Path: path}, table.Layout{})
	if err != nil {
		t.Fatal(err)
	}
	defer x.Close()
	err = x.Write(part, func(yield func(store.Entry, error) bool) {
		_ = yield(store.Entry{Result: mirror.Result{
			Escalated: true,
			Answer:    `{"items":[[1],[2]],"note":"=x","to":{"a.b":1.5}}`,
			Fields:    map[string]float64{"/to/a.b": 0.75, "/items/0": 1, "/items/1": 0.5, "/itemsold": 0.25},
		}}, nil) && yield(store.Entry{Result: mirror.Result{Error: "lost"}}, nil)
	})
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	lines := strings.Split(strings.ReplaceAll(string(data), "\t", "|"), "\n")
	for i, want := range []string{
		"|mirror_escalated|mirror.note|mirror.note.agreement" +
			"|mirror.to.a.b|mirror.to.a.b.agreement|mirror.items|mirror.items.agreement",
		"|true|'=x||1.5|0.75|[[1],[2]]|0.5",
		"|lost|false||||||",
	} {
		if !strings.HasSuffix(lines[i], want) {
			t.Errorf("got %q; want it to end in %q", lines[i], want)
		}
	}
}

func TestExportHasWordsOnlyIfAnAnswerHasSome(t *testing.T) {
	for _, c := range []struct {
		result      mirror.Result
		header, row string
	}{
		{mirror.Result{Answer: "5"}, "mirror_answer,mirror_confidence", "\n5,0,"},
		{mirror.Result{Answer: "5", Unit: "mg"}, "mirror_answer,mirror_unit", "\n5,mg,"},
		{mirror.Result{Answer: "5", Sentence: "It fell by 5."}, "mirror_error,mirror_sentence", ",It fell by 5."},
	} {
		path := filepath.Join(t.TempDir(), "out.csv")
		x, err := NewExport(table.Destination{Path: path}, table.Layout{})
		if err != nil {
			t.Fatal(err)
		}
		defer x.Close()
		err = x.Write(store.Part{}, func(yield func(store.Entry, error) bool) {
			_ = yield(store.Entry{Result: mirror.Result{Answer: "4"}}, nil) &&
				yield(store.Entry{Result: c.result}, nil)
		})
		data, _ := os.ReadFile(path)
		if err != nil || !strings.Contains(string(data), c.header) || !strings.Contains(string(data), c.row) {
			t.Errorf("%v:\n%s", err, data)
		}
	}
}

// A file with results must be fit to run again.
func TestEachColumnOfAnExportIsKnownAsAResult(t *testing.T) {
	x := Export{units: true, sentences: true, panel: true, chain: true}
	layout := table.Layout{Columns: x.columns()}
	for _, name := range layout.Columns {
		if !layout.IsResult(name) {
			t.Errorf("%s would be taken for a column of the user's", name)
		}
	}
}
