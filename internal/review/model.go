package review

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// A Model is a model as the reviewer.
type Model struct {
	Config mirror.Config
	// Ask returns a row of the run as the model is to be asked it; see [Review.Asker].
	Ask Asker
	// Authors are those of the run. A reply that one of them gave ends the review.
	Authors *Authors
	// Answer answers batches of rows, as [run.Session.Answer] does.
	Answer func(batches []run.Batch, done func(store.Entry) error) error
	// GiveUp gives up each row that fails, and has failed before.
	GiveUp bool
}

// config returns the model's vote for rows whose replies were unreadable so many
// times. Each time has its own seeds, so that the row is asked afresh.
func (m Model) config(unreadable int) mirror.Config {
	shift := int64(unreadable) << 32
	config := m.Config
	config.Seed += shift
	if config.Then != nil && config.Then.Seed != 0 { // or else it follows the first's
		config.Then = new(*config.Then)
		config.Then.Seed += shift
	}
	return config
}

// By has a model review the run, and passes each of its results to done,
// concurrently. Where the row is left without a label, failure says why, and the
// review ends short of [Done]. A vote that has an answer but abstains means that
// the model cannot tell.
//
// The rows that get a label depend on the model's answers alone, not on their
// timing or on interruptions.
func (r *Review) By(ctx context.Context, m Model, done func(theirs store.Entry, failure string)) error {
	var failed sync.Map // of rows, which wait for the next command
	hasFailed := func(row int) bool {
		_, ok := failed.Load(row)
		return ok
	}
	for {
		rows, length, err := r.nextRows(ctx)
		if err != nil {
			return err
		}
		batches := r.batches(ctx, m, slices.DeleteFunc(rows, hasFailed))
		if len(batches) == 0 {
			return nil
		}

		err = m.Answer(batches, func(theirs store.Entry) error {
			paid := context.WithoutCancel(ctx)
			failure, err := r.record(paid, m, theirs, length)
			if m.GiveUp { // the next turn of the loop asks once more
				failure = ""
			}
			if failure != "" {
				failed.Store(theirs.Index, true)
			}
			done(theirs, failure)
			return err
		})
		if err != nil {
			return err
		}
	}
}

// batches returns the rows as they are to be asked, each with its vote.
func (r *Review) batches(ctx context.Context, m Model, rows []int) []run.Batch {
	groups := map[int][]int{}
	r.mu.Lock()
	for _, row := range rows {
		times := r.failures[row].unreadable
		groups[times] = append(groups[times], row)
	}
	r.mu.Unlock()

	var batches []run.Batch
	for _, times := range slices.Sorted(maps.Keys(groups)) {
		batches = append(batches, run.Batch{Items: r.items(ctx, m.Ask, groups[times]), Config: m.config(times)})
	}
	return batches
}

func (r *Review) items(ctx context.Context, ask Asker, rows []int) iter.Seq2[dataset.Item, error] {
	return func(yield func(dataset.Item, error) bool) {
		for _, row := range rows {
			e, err := r.entry(ctx, row)
			item := ask(e)
			item.Question = r.st.Attach(ctx, item.Question)
			if !yield(item, err) {
				return
			}
		}
	}
}

// record stores what a model made of a row, during an audit of some length. If that
// is no label, it says why.
func (r *Review) record(ctx context.Context, m Model, theirs store.Entry, length int) (failure string, err error) {
	if err := m.Authors.checkResult(theirs.Result); err != nil {
		return "", err
	}
	e, err := r.entry(ctx, theirs.Index)
	if err != nil {
		return "", err
	}
	given, failure := r.readResult(e, theirs)

	r.mu.Lock()
	failedBefore := r.failures[e.Index].all > 0
	audit := 0 <= r.turn[e.Index] && r.turn[e.Index] < length
	r.mu.Unlock()
	if failure != "" && (!m.GiveUp || !failedBefore) {
		answered := theirs.Result.Error == "" && theirs.Result.Lost == 0
		step := store.Step{Failure: &store.Failure{Row: e.Index, Unreadable: answered}}
		return failure, r.update(ctx, func() (*store.Step, error) { return &step, nil })
	}

	label := store.Label{Row: e.Index, Answer: given, Audit: audit, GivenUp: failure != "", Usage: theirs.Result.Usage}
	_, err = r.give(ctx, label, false)
	return "", err
}

// readResult returns a model's answer to a row, which is empty if it cannot tell,
// or else why its result is no label.
func (r *Review) readResult(e, theirs store.Entry) (given, failure string) {
	result := theirs.Result
	switch {
	case theirs.Text() == "": // a blank row fails without a call, every time
		return "", ""
	case result.Error != "":
		return "", result.Error
	case result.Lost > 0:
		return "", "some of its calls failed"
	case result.Answer == "" || isProse(result):
		return "", whyUnreadable(result)
	case result.Abstained:
		return "", ""
	case !r.form.whole.Multi:
		return result.WithUnit(), ""
	}

	given, err := r.form.whole.read(e.Question, result.Answer) // its labels may be in another order
	if err != nil {
		return "", err.Error()
	}
	return given, ""
}

func whyUnreadable(r mirror.Result) string {
	why := "no answer could be read in its replies"
	for _, call := range r.Trace {
		switch {
		case call.First || call.Unfinished == "":
		case call.Unfinished == "length":
			return "its replies were cut off, so raise --max-tokens"
		default:
			why = "the service withheld its replies, for " + call.Unfinished
		}
	}
	return why
}

// nextRows returns the rows to review next, and the audit's length. In the audit
// they are the fewest that could end it, so that none is bought in vain.
func (r *Review) nextRows(ctx context.Context) (rows []int, length int, err error) {
	if err := r.advance(ctx, false, nil); err != nil {
		return nil, 0, err
	}
	err = r.inspect(ctx, func() {
		s := r.status()
		rows = s.due
		length = s.Length
		if s.Stage != Audit {
			return
		}

		var end, wrong int
		for want := s.Audited + 1; end < want; want = min(r.audit.Needed(wrong), length) {
			for ; end < want; end++ {
				if r.wrong(r.order[end]) {
					wrong++
				}
			}
		}
		rows = r.distinct(slices.DeleteFunc(slices.Clone(r.order[:end]), r.hasLabel))
	})
	return rows, length, err
}
