package review

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

var ticketNumber = regexp.MustCompile(`Ticket (\d+)`)

// reviewer returns a stand-in that knows the truth, and counts its calls.
// Its call for a row fails with the error that fail gives.
func (f *fixture) reviewer(calls *atomic.Int64, fail func(row, calls int) error) Model {
	complete := func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
		row, _ := strconv.Atoi(ticketNumber.FindStringSubmatch(req.Messages[0].Content)[1])
		reply := mirror.Reply{Text: "So the answer is " + f.rows[row].truth, InputTokens: 10}
		return reply, fail(row, int(calls.Add(1)))
	}
	settings := f.run.Parts[0].Settings
	settings.Method = mirror.MethodCoT
	config := mirror.Config{Settings: settings, Model: mirror.ModelFunc(complete)}
	answer := func(batches []run.Batch, done func(store.Entry) error) error {
		return run.Answer(f.Context(), batches, 8, done)
	}
	return Model{Config: config, Ask: asTheRun, Authors: new(Authors), Answer: answer}
}

// by has that stand-in review, and returns how many calls it got.
func (f *fixture) by(r *Review, fail func(row, calls int) error) (int, error) {
	var calls atomic.Int64
	err := r.By(f.Context(), f.reviewer(&calls, fail), func(store.Entry, string) {})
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
		for starts := 0; starts == 0 || f.status(r).Stage != Done; starts++ {
			r = f.begin(terms)
			_, err := f.by(r, func(_, calls int) error {
				switch {
				case calls > 25:
					return mirror.ErrFatal
				case calls%7 == 3:
					return errors.New("busy")
				}
				return nil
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
	must(t, r.SetAudit(t.Context(), 100))
	hard := r.order[r.turn[7]+1]
	failing := func(rows ...int) func(int, int) error {
		return func(row, _ int) error {
			if slices.Contains(rows, row) {
				return errors.New("refused")
			}
			return nil
		}
	}

	// The audit waits for a row that might be kept, but not for one that never is.
	_, err := f.by(r, failing(7, hard))
	must(t, err)
	s := f.status(r)
	equal(t, []any{s.Stage, s.Audited, s.Untold}, []any{Audit, r.turn[hard], 0})

	_, err = f.by(r, failing(7))
	must(t, err)
	s = f.status(r)
	equal(t, []any{s.Stage, s.due, s.Untold}, []any{Queue, []int{7}, 0})
}

func TestUnreadableRowIsAskedAfreshUntilItIsGivenUp(t *testing.T) {
	f := sure(t, 100)
	terms := store.Terms{MaxError: 0.2, Model: "openai/large"}
	hard := f.status(f.begin(terms)).due[0]
	f.rows[hard].truth = "one or the other, I cannot say"

	var calls atomic.Int64
	m := f.reviewer(&calls, never)
	m.Config.Model = f.st.Journal(f.run).Wrap("large", m.Config.Model)
	m.Config.Restate = mirror.RestateNever
	review := func() (*Review, Status) {
		calls.Store(0)
		r := f.begin(terms)
		must(t, r.By(t.Context(), m, func(store.Entry, string) {}))
		return r, f.status(r)
	}
	review()
	for range 2 {
		r, s := review()
		equal(t, []any{s.Stage, s.Audited, r.hasLabel(hard), calls.Load()}, []any{Audit, 0, false, int64(1)})
	}

	m.GiveUp = true
	r, s := review()
	equal(t, []any{s.Stage, s.GivenUp, s.Untold, r.wrong(hard)}, []any{Done, 1, 0, true})
	equal(t, f.finals(r)[hard], final{nil, "review"})
	if !strings.Contains(s.Promise(), "1 row given up") {
		t.Errorf("the promise is %q", s.Promise())
	}
}

func TestRowThatFailsOnceIsNotGivenUp(t *testing.T) {
	f := ticketRun(t, 50)
	r := f.begin(store.Terms{Model: "openai/large"})
	m := f.reviewer(new(atomic.Int64), func(_, calls int) error {
		if calls <= 5 {
			return errors.New("busy")
		}
		return nil
	})
	m.GiveUp = true
	must(t, r.By(t.Context(), m, func(store.Entry, string) {}))
	s := f.status(r)
	equal(t, []any{s.Stage, s.GivenUp}, []any{Done, 0})
}
