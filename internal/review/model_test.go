package review

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
)

var ticketNumber = regexp.MustCompile(`Ticket (\d+)`)

// by has a stand-in that knows the truth review, and returns how many calls it got.
// Its call for a row fails with the error that fail gives.
func (f *fixture) by(r *Review, fail func(row, calls int) error) (int, error) {
	var calls atomic.Int64
	settings := f.run.Parts[0].Settings
	settings.Method = mirror.MethodCoT
	solver, err := mirror.New(mirror.Config{Settings: settings, Model: mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
		row, _ := strconv.Atoi(ticketNumber.FindStringSubmatch(req.Messages[0].Content)[1])
		return mirror.Reply{Text: "So the answer is " + f.rows[row].truth, InputTokens: 10}, fail(row, int(calls.Add(1)))
	})})
	must(f.T, err)
	err = r.By(f.Context(), Model{Solver: solver, Ask: asTheRun, AtOnce: 8}, func(store.Entry) {})
	return int(calls.Load()), err
}

func never(int, int) error { return nil }

func TestModelReviewsAsAPersonWould(t *testing.T) {
	for _, maxError := range []float64{0.05, 0.25} { // an audit of full length, and one that ends early
		terms := store.Terms{MaxError: maxError, Model: "openai/large"}
		person := ticketRun(t, 600)
		want := person.begin(terms)
		person.work(want, Audit)
		reviewed := person.work(want, Queue).Reviewed

		f := ticketRun(t, 600)
		r := f.begin(terms)
		calls, err := f.by(r, never)
		must(t, err)
		equal(t, calls, reviewed)
		equal(t, f.finals(r), person.finals(want))
		used, saved, err := r.Cost(t.Context())
		must(t, err)
		equal(t, []int{used.Calls, saved.Calls, saved.InputTokens}, []int{calls, 600 - calls, 6000 - 10*calls})

		// Faults and stops change nothing in the end.
		f = ticketRun(t, 600)
		for starts := 0; starts == 0 || f.standing(r).Stage != Done; starts++ {
			r = f.begin(terms)
			_, err := f.by(r, func(_, calls int) error {
				return map[bool]error{true: mirror.ErrFatal, false: map[int]error{3: errors.New("busy")}[calls%7]}[calls > 25]
			})
			if err != nil && !errors.Is(err, mirror.ErrFatal) || starts > 100 {
				t.Fatalf("start %d: %v", starts, err)
			}
		}
		equal(t, f.finals(r), person.finals(want))
	}
}

func TestFailedCallIsNoLabel(t *testing.T) {
	f := ticketRun(t, 100)
	r := f.begin(store.Terms{Model: "openai/large"})
	must(t, r.Audit(t.Context(), 100))
	hard := r.order[r.turn[7]+1]
	f.rows[hard].truth = "one or the other, I cannot say"
	failing := func(rows ...int) func(int, int) error {
		return func(row, _ int) error { return map[bool]error{true: errors.New("refused")}[slices.Contains(rows, row)] }
	}

	// The audit waits for a row that might be kept, but not for one that never is.
	_, err := f.by(r, failing(7, hard))
	must(t, err)
	s := f.standing(r)
	equal(t, []any{s.Stage, s.Audited, s.Untold}, []any{Audit, r.turn[hard], 0})

	_, err = f.by(r, failing(7))
	must(t, err)
	s = f.standing(r)
	equal(t, []any{s.Stage, s.due, s.Untold}, []any{Queue, []int{7}, 1})
}
