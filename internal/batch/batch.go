// Package batch answers the rows of files, many at once, into the store.
package batch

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
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/provider"
)

// maxOutage is how many rows in a row may fail on a service's passing faults,
// or on any of its refusals while it has answered none, before a run gives up.
const maxOutage = 100

// A Part is some questions and the solver that answers them.
type Part struct {
	Items  iter.Seq2[dataset.Item, error]
	Solver *mirror.Solver
}

// Answer answers one row. If its question fails, the entry is marked so and the
// error is returned beside it; see [Ends].
func Answer(ctx context.Context, solver *mirror.Solver, part int, item dataset.Item) (store.Entry, error) {
	result, err := solver.Ask(ctx, item.Question)
	if item.Known.Key != "" {
		result.Correct = new(result.Answer != "" && result.Votes[0].Key == item.Known.Key)
	}
	return store.Entry{
		Part: part, Index: item.Index, Result: result,
		Item: store.Item{Question: item.Question, Known: item.Known.Text, Row: item.Row},
	}, err
}

// Ends reports whether an error of [Answer] is no fault of its row, which must
// then not be marked as failed.
func Ends(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, mirror.ErrFatal))
}

// Run answers every row of the parts, so many at once, and passes each entry to
// done, concurrently and in no order. It holds no more rows than that in memory.
//
// A row that fails does not stop the others. A fatal error stops all at once,
// except that at a spending limit the calls in flight are left to finish.
func Run(ctx context.Context, parts []Part, atOnce int, done func(store.Entry) error) error {
	calls, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	feed, stopFeeding := context.WithCancelCause(calls)
	defer stopFeeding(nil)

	type task struct {
		part int
		item dataset.Item
	}
	var (
		tasks    = make(chan task)
		workers  sync.WaitGroup
		outage   atomic.Int64
		answered atomic.Bool
	)
	work := func(t task) error {
		entry, err := Answer(calls, parts[t.part].Solver, t.part, t.item)
		if Ends(calls, err) {
			return err
		}
		switch e, ok := errors.AsType[*provider.Error](err); {
		case err == nil:
			answered.Store(true)
			outage.Store(0)
		case !ok || !e.Retryable && answered.Load(): // the row's own fault
		case outage.Add(1) >= maxOutage:
			return fmt.Errorf("%d rows in a row have failed: %w", maxOutage, e)
		}
		return done(entry)
	}
	for range atOnce {
		workers.Go(func() {
			for t := range tasks {
				if err := work(t); errors.Is(err, limit.ErrSpent) {
					stopFeeding(err)
				} else if err != nil {
					abort(err)
				}
			}
		})
	}

feeding:
	for i, part := range parts {
		for item, err := range part.Items {
			if err != nil {
				stopFeeding(err)
				break feeding
			}
			select {
			case tasks <- task{i, item}:
			case <-feed.Done():
				break feeding
			}
		}
	}
	close(tasks)
	workers.Wait()
	return cmp.Or(context.Cause(calls), context.Cause(feed))
}
