package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/provider"
)

// A Batch is some questions and the vote that answers them.
type Batch struct {
	Items  Items
	Config mirror.Config
}

// A Row is an item of one of a run's parts.
type Row struct {
	Part int
	Item dataset.Item
}

// Interleave yields the first row of every part, then the second of every part, and
// so on. So the parts of a run that is cut short have the same rows to compare.
func Interleave(parts []Items) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var nexts []func() (dataset.Item, error, bool)
		for _, items := range parts {
			next, stop := iter.Pull2(items)
			defer stop()
			nexts = append(nexts, next)
		}
		for more := true; more; {
			more = false
			for part, next := range nexts {
				item, err, ok := next()
				if !ok {
					continue
				}
				if !yield(Row{part, item}, err) || err != nil {
					return
				}
				more = true
			}
		}
	}
}

// Answer answers the rows of the batches in the order of [Interleave], so many at
// once, and passes each entry to done, concurrently and in no order. It holds no more
// rows than that in memory.
//
// A row that fails does not stop the others. A fatal error stops all at once,
// except that at a spending limit the calls in flight are left to finish.
func Answer(ctx context.Context, batches []Batch, atOnce int, done func(store.Entry) error) error {
	var solvers []*mirror.Solver
	var items []Items
	for _, batch := range batches {
		solver, err := NewSolver(batch.Config)
		if err != nil {
			return err
		}
		solvers = append(solvers, solver)
		items = append(items, batch.Items)
	}

	calls, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	feeding, stopFeeding := context.WithCancelCause(calls)
	defer stopFeeding(nil)

	var failures outage
	answer := func(row Row) error {
		entry, err := AnswerRow(calls, solvers[row.Part], row)
		if EndsRun(calls, err) {
			return err
		}
		if err := failures.note(err); err != nil {
			return err
		}
		return done(entry)
	}

	rows := make(chan Row)
	var workers sync.WaitGroup
	for range atOnce {
		workers.Go(func() {
			for row := range rows {
				switch err := answer(row); {
				case errors.Is(err, limit.ErrSpent):
					stopFeeding(err)
				case err != nil:
					abort(err)
				}
			}
		})
	}
	for row, err := range Interleave(items) {
		if err != nil {
			stopFeeding(err)
		}
		if feeding.Err() != nil {
			break
		}
		select {
		case rows <- row:
		case <-feeding.Done():
		}
	}
	close(rows)
	workers.Wait()
	return cmp.Or(context.Cause(calls), context.Cause(feeding))
}

// NewSolver returns a Solver whose results are to be stored, and so keep their trace.
func NewSolver(config mirror.Config) (*mirror.Solver, error) {
	config.Trace = true
	return mirror.New(config)
}

// AnswerRow answers and grades one row. If its question fails, the entry is marked
// so and the error is returned beside it; see [EndsRun].
func AnswerRow(ctx context.Context, solver *mirror.Solver, row Row) (store.Entry, error) {
	result, err := solver.Answer(ctx, row.Item.Question)
	if row.Item.Fault != "" { // which is why it has no question
		err = errors.New(row.Item.Fault)
		result.Error = row.Item.Fault
	}
	entry := store.Entry{Part: row.Part, Index: row.Item.Index, Item: storedItem(row.Item), Result: result}
	entry.Examples = storedExamples(row.Item.Question, result)
	entry.Result.Correct = Grade(solver.Settings(), entry.Item, result)
	return entry, err
}

// EndsRun reports whether an error of [AnswerRow] is no fault of its row, which must
// then not be marked as failed.
func EndsRun(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, mirror.ErrFatal))
}

// An outage counts the rows that have failed one after another through a service's
// passing faults, or through any of its refusals while it has answered none.
type outage struct {
	rows     atomic.Int64
	answered atomic.Bool
}

// note takes in how a row ended, and returns an error once the run should give up.
func (o *outage) note(err error) error {
	const mostRows = 100
	if err == nil {
		o.answered.Store(true)
		o.rows.Store(0)
		return nil
	}
	refusal, ok := errors.AsType[*provider.Error](err)
	rowsOwnFault := !ok || !refusal.Retryable && o.answered.Load()
	if rowsOwnFault || o.rows.Add(1) < mostRows {
		return nil
	}
	return fmt.Errorf("%d rows in a row have failed: %w", mostRows, refusal)
}

// Grade reports whether a result is an item's known answer or one of the aliases.
// It returns nil if there is none to compare with.
func Grade(s mirror.Settings, item store.Item, result mirror.Result) *bool {
	var correct *bool
	for _, known := range item.Answers() {
		right, ok := s.Grade(item.Question, result, known)
		if ok && (correct == nil || right) {
			correct = &right
		}
	}
	return correct
}
