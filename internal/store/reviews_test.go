package store

import (
	"testing"

	"github.com/mirror/mirror"
)

func testUpgradeFromFormat1(t *testing.T, source string) {
	old := open(t, source)
	h := header("a")
	h.Parts[0].Settings.Restate = mirror.RestateNever // as every run of format 1 was
	run := begin(t, old, h)
	for _, undo := range []string{
		`DROP TABLE mirror_review_steps`, `DROP INDEX mirror_results_counts`, `DROP TABLE mirror_reuses`,
		`DELETE FROM ` + versionTable + ` WHERE version_id > 1`,
	} {
		_, err := old.exec(undo)
		must(t, err)
	}
	s := open(t, source)
	equal(t, begin(t, s, h).ID, run.ID)
	added, err := s.AddStep(run.ID, 0, Step{Audit: new(1)})
	must(t, err)
	equal(t, added, true)
}

func testReviewSteps(t *testing.T, source string) {
	s, other := open(t, source), open(t, source)
	run := begin(t, s, header("a"))
	steps := []Step{
		{Plan: &Plan{Terms: Terms{MaxError: 0.05, Delta: 0.1}, Seed: "s", Ranking: []int{1, 0}, Votes: []uint32{1 << 31, 0}}},
		{Labels: []Label{{Row: 0, Answer: "a\x00b", Audit: true, Vote: "c"}}},
		{Undo: new(0)},
		{Audit: new(0)},
	}
	for number, step := range steps {
		added, err := s.AddStep(run.ID, number, step)
		must(t, err)
		equal(t, added, true)
	}
	added, err := other.AddStep(run.ID, 1, Step{Undo: new(1)})
	must(t, err)
	equal(t, added, false)

	got, err := other.Steps(t.Context(), run.ID, 0)
	must(t, err)
	equal(t, got, steps)
	got, err = other.Steps(t.Context(), run.ID, 3)
	must(t, err)
	equal(t, got, steps[3:])

	must(t, s.Remove(run.ID))
	equal(t, column(t, s, `SELECT step FROM mirror_review_steps`), nil)
}
