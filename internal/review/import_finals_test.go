package review

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror/internal/store"
)

// finished takes a review to its end, and returns its sheet with the index of the final answer.
// The source is in the next column.
func (f *fixture) finished(r *Review) (path string, lines [][]string, final int) {
	f.Helper()
	f.work(r, Audit)
	f.work(r, Queue)
	path = filepath.Join(f.TempDir(), "finished.csv")
	must(f.T, r.WriteFinal(f.Context(), path, nil, store.Brief))
	lines = f.read(path)
	return path, lines, slices.Index(lines[0], finalHeader)
}

func TestCorrectionOfAKeptAnswerCanBeTakenBack(t *testing.T) {
	f := ticketRun(t, 100)
	r := f.begin(store.Terms{MaxError: 0.2})
	path, lines, final := f.finished(r)
	at := slices.IndexFunc(lines, func(line []string) bool { return line[final+1] == sourceVote })
	vote := lines[at][final]

	for _, step := range []struct{ typed, want, advice string }{
		{"?", "", ""},
		{vote, "", "with !"},
		{"!" + vote, vote, ""},
		{"!" + vote, vote, ""},
		{"!?", "", ""},
		{"!" + vote, "", "with !!"},
	} {
		lines[at][final] = step.typed
		f.save(path, ',', lines)
		im := f.load(r, path)
		equal(t, im.Refused, []string{})
		equal(t, r.labels[at-1].Answer, step.want)
		said := strings.Join(im.Outdated, "")
		if !strings.HasSuffix(said, step.advice) || (said == "") != (step.advice == "") {
			t.Errorf("%+v: the import said %q", step, said)
		}
	}
}

func TestFinishedSheetOfARemovedReview(t *testing.T) {
	f := ticketRun(t, 100)
	old := f.begin(store.Terms{MaxError: 0.2})
	path, lines, final := f.finished(old)
	given := f.labelsByText(old)
	must(t, f.st.Remove(f.run.ID))

	// No person gave the answers of these sources.
	for _, source := range []string{sourceColumn, sourceLearned, sourceKnown} {
		at := slices.IndexFunc(lines, func(line []string) bool { return line[final+1] == sourceVote })
		lines[at][final+1] = source
	}
	f.save(path, ',', lines)

	g := f.another(labelTask("", teams...), f.rows)
	r := g.begin(store.Terms{})
	for range 2 {
		equal(t, len(g.load(r, path).Refused), 3)
		equal(t, g.labelsByText(r), given)
	}

	// The labels are in hand, and do not count against the audit.
	s := g.status(g.start(Options{}))
	equal(t, []any{s.Stage, s.Audited, r.audit.Labelled}, []any{Audit, 0, len(given)})
}
