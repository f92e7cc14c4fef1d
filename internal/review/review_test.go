package review

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/store"
)

func TestReviewKeepsWhatTheAuditAllows(t *testing.T) {
	f := ticketRun(t, 600)
	r := f.begin(store.Terms{})
	first := f.status(r)
	equal(t, []int{first.Due, first.Kept, first.Queued, first.MayDiffer}, []int{85, 30, 570, 30})
	byVotes := func(a, b int) int { return f.rows[b].Votes[0].Count - f.rows[a].Votes[0].Count }
	if !slices.IsSortedFunc(r.ranking, byVotes) {
		t.Error("the ranking is not by confidence")
	}

	var audited []int
	for _, row := range first.due {
		place := r.place[row]
		if f.rows[row].Answer == f.rows[row].truth {
			place = -1
		}
		audited = append(audited, place)
	}
	top := calibrate.Audit{Rows: 600, MaxError: 0.05, Delta: 0.1}.Keep(audited)
	s := f.work(r, Audit)
	if s.Stage != Queue || s.Audited != 85 || top < 300 || top > 598 {
		t.Fatalf("after the audit: %+v, with %d rows to keep", s, top)
	}
	for row, got := range f.finals(r) {
		awaits := !slices.Contains(first.due, row) && (r.place[row] < 0 || r.place[row] >= top)
		equal(t, []bool{got.Final == nil, slices.Contains(s.due, row)}, []bool{awaits, awaits})
	}

	s = f.work(r, Queue)
	equal(t, []any{s.Stage, s.Audited, s.Reviewed + s.Kept}, []any{Done, 85, 600})
	again, err := Open(t.Context(), f.st, f.run)
	must(t, err)
	for row, got := range f.finals(again) {
		want := final{&f.rows[row].truth, "review"}
		if !slices.Contains(first.due, row) && 0 <= r.place[row] && r.place[row] < top {
			want = final{&f.rows[row].Answer, "vote"}
		}
		equal(t, got, want)
	}
	equal(t, s.Promise(),
		"With 90% confidence, at most 5% of the rows (30 of 600) differ from what the reviewer would have given.")

	sample, err := r.Sample(t.Context())
	must(t, err)
	var graded []int
	for e, err := range sample.Uncalibrated(t.Context()) {
		must(t, err)
		equal(t, *e.Result.Correct, f.rows[e.Index].Answer == f.rows[e.Index].truth)
		graded = append(graded, e.Index)
	}
	answered := slices.DeleteFunc(slices.Sorted(slices.Values(first.due)), func(row int) bool { return row == 7 })
	equal(t, graded, answered)
}

// Stored reviews rest on this order.
func TestOrderNeverChanges(t *testing.T) {
	rows := []int{0, 1, 2, 3, 4, 5, 6, 7}
	shuffle(rows, len(rows), "seed")
	equal(t, rows, []int{6, 7, 4, 3, 1, 5, 2, 0})
}

// Stored labels find their rows by this key.
func TestKeyNeverChanges(t *testing.T) {
	equal(t, keyOf(store.Entry{Item: store.Item{Question: "Which team?"}}), "5f262f7a3ba97ba9b41a01e3875bf314")
}

func TestAnotherPromptMeetsOtherRows(t *testing.T) {
	due := func(system string) []int {
		f := storeRun(t, mirror.Settings{System: system, Format: answer.Format{Choices: teams}}, tickets(100))
		return f.status(f.begin(store.Terms{})).due
	}
	if one := due("a"); !slices.Equal(one, due("a")) || slices.Equal(one, due("b")) {
		t.Error("the audit's order must follow the settings, and not the run's ID")
	}
}

func TestAnotherTierMeetsTheSameRows(t *testing.T) {
	due := func(params map[string]any) []int {
		f := storeRun(t, mirror.Settings{Params: params, Format: answer.Format{Choices: teams}}, tickets(100))
		return f.status(f.begin(store.Terms{})).due
	}
	equal(t, due(map[string]any{"service_tier": "flex"}), due(nil))
}

// sure returns a run whose every vote is unanimous and right.
func sure(t *testing.T, n int) *fixture {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{text: fmt.Sprint("Ticket ", i), truth: teams[i%3], Result: voted(teams[i%3], "", 10)}
	}
	return storeRun(t, mirror.Settings{Format: answer.Format{Choices: teams}}, rows)
}

func TestAuditCountsUpToItsFirstGap(t *testing.T) {
	f := sure(t, 100)
	r := f.begin(store.Terms{MaxError: 0.2})
	due := f.status(r).due
	for _, row := range due[1:] {
		f.give(r, row, f.rows[row].truth, true)
	}
	s := f.status(r)
	equal(t, []any{s.Stage, s.Audited, s.Due, s.top}, []any{Audit, 0, 1, 20})

	s = f.give(r, due[0], "?", true).Status // which counts as wrong
	equal(t, []int{s.Audited, s.Untold, s.top}, []int{len(due), 1, max(20, r.place[due[0]])})
	equal(t, f.finals(r)[due[0]], final{nil, "review"})

	v, err := r.serveUndo(t.Context(), request{Row: due[0] + 1})
	must(t, err)
	equal(t, []any{v.Audited, v.Card.Row, v.Card.Vote == nil}, []any{0, due[0] + 1, true})
	s = f.give(r, due[0], f.rows[due[0]].truth, true).Status
	equal(t, []any{s.Stage, s.Kept}, []any{Done, 100 - len(due)})
}

func TestLaterLabelsWithdrawAnEarlyPass(t *testing.T) {
	for _, gap := range []int{0, 1} {
		f := sure(t, 300)
		r := f.begin(store.Terms{MaxError: 0.2})
		passes := r.audit.Needed(0)
		for _, row := range r.order[:passes] {
			f.give(r, row, f.rows[row].truth, true)
		}
		equal(t, f.status(r).Stage, Done)

		var wrong []int
		for _, row := range r.order[passes+gap:][:40] {
			wrong = append(wrong, r.place[row])
			_, err := r.give(t.Context(), store.Label{Row: row, Answer: teams[(row+1)%3], Audit: true}, false)
			must(t, err)
		}
		slices.Sort(wrong)
		s := f.status(r)
		equal(t, []any{s.Settled, s.top}, []any{false, max(wrong[(passes+40)/5], s.MayDiffer)})
	}
}

func TestNewTermsMeetOtherRows(t *testing.T) {
	first := store.Terms{MaxError: 0.1}
	f := ticketRun(t, 100)
	order := f.begin(first).order
	for _, terms := range []store.Terms{
		{MaxError: 0.2},
		{MaxError: 0.1, Delta: 0.2},
		{MaxError: 0.1, Always: []string{"billing"}},
		{MaxError: 0.1, Model: "openai/large"},
	} {
		if slices.Equal(ticketRun(t, 100).begin(terms).order, order) {
			t.Errorf("the run, made again, has the same order under %+v", terms)
		}
	}

	// While a sheet is out, new terms cannot come in with its labels.
	f.refuses(Options{Terms: store.Terms{MaxError: 0.2}, Importing: true}, "import the sheet on those")
	if slices.Equal(f.begin(store.Terms{MaxError: 0.2}).order, order) {
		t.Error("the review has the same order under new terms")
	}
	equal(t, f.start(Options{Terms: first, Importing: true}).order, order)
}

func TestStoredTermsKeepTheirOrder(t *testing.T) {
	f := ticketRun(t, 100)
	stored := *f.begin(store.Terms{}).plan
	stored.Seed = "as an earlier release hashed it"
	_, err := f.st.AddStep(f.run.ID, 1, store.Step{Plan: &stored})
	must(t, err)

	equal(t, f.begin(store.Terms{}).plan.Seed, stored.Seed)
	f.begin(store.Terms{MaxError: 0.2})
	equal(t, f.begin(stored.Terms).plan.Seed, stored.Seed)
}

func TestPromiseNamesTheFieldsOfARecord(t *testing.T) {
	record := voted(`{"items":[{"name":"tea","reason":"a"}],"reasoning":"b","total":3}`, "", 10)
	record.Compared = mirror.ComparedFields
	record.Free = []string{"/items/0/reason", "/reasoning"}
	f := storeRun(t, mirror.Settings{Format: answer.Format{Kind: answer.JSON}}, []row{{Result: record}})

	const want = "It covers the fields items and total. It does not cover the fields items.reason and reasoning."
	if got := f.status(f.begin(store.Terms{})).Promise(); !strings.HasSuffix(got, want) {
		t.Errorf("the promise is %q", got)
	}
}

func TestLabelsFromTheQueueAreNoEvidence(t *testing.T) {
	f := sure(t, 100)
	r := f.begin(store.Terms{MaxError: 0.2})
	must(t, r.SetAudit(t.Context(), 0))
	s := f.work(r, Queue)
	equal(t, []any{s.Stage, s.Audited, s.Reviewed}, []any{Done, 0, 80})

	must(t, r.SetAudit(t.Context(), 30))
	s = f.work(r, Audit)
	if s.Audited != 30 || s.Settled {
		t.Errorf("labels given in sight of the vote must count as wrong: %+v", s)
	}
	sample, err := r.Sample(t.Context())
	must(t, err)
	equal(t, sample.Audited, slices.IndexFunc(r.order, func(row int) bool { return r.place[row] >= 20 }))
}

func TestAlwaysReview(t *testing.T) {
	f := sure(t, 90)
	unknown := store.Terms{Always: []string{"fraud"}}
	f.refuses(Options{Terms: unknown}, `"fraud" is not one of billing, delivery, account`)

	r := f.begin(store.Terms{MaxError: 0.2, Always: []string{"Billing"}})
	for s := f.status(r); s.Stage == Audit; { // an error among them is not held against the rest
		s = f.give(r, s.due[0], teams[max(s.due[0]%3, 1)], true).Status
	}
	equal(t, f.work(r, Queue).Settled, true)
	for row, got := range f.finals(r) {
		if row%3 == 0 && got.Source != "review" {
			t.Errorf("row %d kept the vote %s", row, *got.Final)
		}
	}
}

func TestTermsAreFixedByTheFirstLabel(t *testing.T) {
	f := ticketRun(t, 50)
	stale := f.begin(store.Terms{MaxError: 0.3})
	r := f.begin(store.Terms{MaxError: 0.1, Delta: 0.2})
	_, err := stale.Status(t.Context())
	wantRefusal(t, err, "on other terms")

	row := f.status(r).due[0]
	f.give(r, row, "billing", true)
	_, err = r.serveUndo(t.Context(), request{Row: row + 1})
	must(t, err)
	equal(t, f.begin(store.Terms{}).terms, r.terms)
	for was, terms := range map[string]store.Terms{
		"with --max-error 0.1":          {MaxError: 0.05},
		"with --delta 0.2":              {Delta: 0.1},
		"without --always-review":       {Always: []string{"billing"}},
		"with a person as the reviewer": {Model: "openai/large"},
	} {
		f.refuses(Options{Terms: terms}, "began "+was)
	}
}

func TestRunsThatCannotBeReviewed(t *testing.T) {
	f := ticketRun(t, 10)
	must(t, f.st.RemoveFailed(f.run.ID))
	f.refuses(Options{}, "is unfinished, and lacks 1 of its 10 rows")

	prose := mirror.Result{Answer: "It depends.", Compared: mirror.ComparedWords}
	f = storeRun(t, mirror.Settings{}, []row{{Result: prose}})
	f.refuses(Options{}, "holds prose")
}

func TestRowAnsweredAnewJoinsTheQueue(t *testing.T) {
	f := ticketRun(t, 100)
	r := f.begin(store.Terms{MaxError: 0.5})
	before := f.work(r, Audit)
	kept := slices.IndexFunc(f.finals(r), func(got final) bool { return got.Source == "vote" })

	f.rows[7].Result = voted("billing", "", 10)
	f.rows[kept].Result = voted("other", "", 10)
	f.put(7)
	f.put(kept)
	equal(t, f.finals(r)[kept], final{nil, sourcePending})
	after := f.status(f.begin(store.Terms{}))
	equal(t, slices.Sorted(slices.Values(after.due)), slices.Sorted(slices.Values(append(before.due, kept))))
}

func TestSheetOutlivesARepeatedRun(t *testing.T) {
	f := ticketRun(t, 100)
	exported := f.status(f.begin(store.Terms{})).due

	f.rows[7].Result = voted("billing", "", 10)
	f.put(7)
	r := f.begin(store.Terms{})
	equal(t, f.status(r).due, exported)
	equal(t, r.place[7] >= 0, true)
}

func TestTwoProcessesCountEachRowOnce(t *testing.T) {
	f := ticketRun(t, 200)
	reviews := []*Review{f.begin(store.Terms{}), f.begin(store.Terms{})}
	due := f.status(reviews[0]).due
	var wg sync.WaitGroup
	for i, r := range reviews {
		wg.Go(func() {
			for _, row := range due {
				label := store.Label{Row: row, Answer: teams[i], Audit: true}
				if _, err := r.give(t.Context(), label, false); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	equal(t, f.status(reviews[0]), f.status(reviews[1]))
	for _, row := range due {
		equal(t, reviews[0].labels[row].Answer, reviews[1].labels[row].Answer)
	}
	equal(t, reviews[0].steps, 1+len(due))
	n, err := Labels(t.Context(), f.st, f.run)
	must(t, err)
	equal(t, n, len(due))
}
