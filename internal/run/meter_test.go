package run

import (
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
)

func TestRowsOfSeveralPartsAreCalledResults(t *testing.T) {
	for total, parts := range map[string][]store.Part{
		"3 rows":    {{Rows: 3}},
		"6 results": {{Rows: 3}, {Rows: 3}},
	} {
		free := func() (mirror.Usage, int) { return mirror.Usage{}, 0 }
		m := newMeter(store.Run{Header: store.Header{Parts: parts}}, free)
		m.add(store.Entry{Item: store.Item{Question: "Why?"}, Result: mirror.Result{Error: "lost"}})

		if _, line := m.status(); !strings.HasPrefix(line, "1/"+total) {
			t.Errorf("the progress is %q, want one of %s", line, total)
		}
		if err := m.summary().Failure(); err == nil || !strings.HasPrefix(err.Error(), "1 of "+total+" failed") {
			t.Errorf("the failure is %v, want one of %s", err, total)
		}
	}
}
