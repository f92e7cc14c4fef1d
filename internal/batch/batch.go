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
	result, err := solver.Answer(ctx, item.Question)
	asked := store.Item{
		Question: item.Question.Text(),
		Chat:     item.Chat(),
		Known:    item.Known.Text,
		Aliases:  item.Aliases,
		Row:      item.Row,
	}
	result.Correct = asked.Grade(solver.Settings(), result)
	return store.Entry{Part: part, Index: item.Index, Item: asked, Result: result}, err
}

// Ends reports whether an error of [Answer] is no fault of its row, which must
// then not be marked as failed.
func Ends(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, mirror.ErrFatal))
}

// A Row is an item of one of a run's parts.
type Row struct {
	Part int
	Item dataset.Item
}

// Abreast yields the first row of every part, then the second of every part, and
// so on. So the parts of a run that is cut short have the same rows to compare.
func Abreast(parts []iter.Seq2[dataset.Item, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		nexts := make([]func() (dataset.Item, error, bool), len(parts))
		for i, items := range parts {
			next, stop := iter.Pull2(items)
			defer stop()
			nexts[i] = next
		}
		for more := true; more; {
			more = false
			for part, next := range nexts {
				item, err, ok := next()
				if ok && (!yield(Row{part, item}, err) || err != nil) {
					return
				}
				more = more || ok
			}
		}
	}
}

// Run answers the rows of the parts [Abreast], so many at once, and passes each entry to
// done, concurrently and in no order. It holds no more rows than that in memory.
//
// A row that fails does not stop the others. A fatal error stops all at once,
// except that at a spending limit the calls in flight are left to finish.
func Run(ctx context.Context, parts []Part, atOnce int, done func(store.Entry) error) error {
	calls, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	feed, stopFeeding := context.WithCancelCause(calls)
	defer stopFeeding(nil)

	var (
		tasks    = make(chan Row)
		workers  sync.WaitGroup
		outage   atomic.Int64
		answered atomic.Bool
	)
	work := func(t Row) error {
		entry, err := Answer(calls, parts[t.Part].Solver, t.Part, t.Item)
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

	items := make([]iter.Seq2[dataset.Item, error], len(parts))
	for i, part := range parts {
		items[i] = part.Items
	}
	for row, err := range Abreast(items) {
		if err != nil {
			stopFeeding(err)
		}
		if feed.Err() != nil {
			break
		}
		select {
		case tasks <- row:
		case <-feed.Done():
		}
	}
	close(tasks)
	workers.Wait()
	return cmp.Or(context.Cause(calls), context.Cause(feed))
}
