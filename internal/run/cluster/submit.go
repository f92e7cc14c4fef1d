package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// Jobs are inserted a page at a time, which bounds memory.
const (
	pageSize  = 500
	pageBytes = 8 << 20
)

// At returns the queue in the database at url, where the store must be too.
func At(url string) run.Queue {
	return func(
		ctx context.Context, st *store.Store, stored store.Run, items []run.Items, report func(run.QueueState),
	) error {
		c, err := Open(ctx, st, url)
		if err != nil {
			return err
		}
		defer c.Close()
		return c.Run(ctx, stored, items, report)
	}
}

// Run does what a [run.Queue] does.
func (c *Cluster) Run(ctx context.Context, stored store.Run, items []run.Items, report func(run.QueueState)) error {
	if err := c.store.SetStatus(stored.ID, store.Unfinished); err != nil {
		return err
	}
	if err := c.withdrawOutdated(ctx, stored); err != nil {
		return err
	}
	if err := c.store.RemoveFailed(stored.ID); err != nil {
		return err
	}
	f, err := c.follow(ctx, stored, report)
	if err != nil {
		return err
	}

	// Jobs can end and leave no result: when River gives one up, or when one of an
	// earlier submission was still ending, and so kept its row from being queued.
	const rounds = 3
	for range rounds {
		if err := c.submit(ctx, f, items); err != nil {
			return err
		}
		if err := f.wait(ctx); err != nil || f.finished() {
			return err
		}
	}
	return fmt.Errorf("the workers took %d of the rows again and again, and gave no result; "+
		"see what they printed, then run the same command", stored.Rows()-f.counts.Done)
}

// submit queues the rows that have no result, question by question. The parts of one
// question are never split between pages.
func (c *Cluster) submit(ctx context.Context, f *follower, items []run.Items) error {
	var page []run.Row
	var size int
	for row, err := range run.Interleave(items) {
		if err != nil {
			return err
		}
		full := len(page) >= pageSize || size >= pageBytes
		if full && row.Item.Index > page[len(page)-1].Item.Index {
			if err := c.insert(ctx, f.run, page); err != nil {
				return err
			}
			if err := f.pollIfDue(ctx); err != nil {
				return err
			}
			page = page[:0]
			size = 0
		}

		text, err := json.Marshal(row)
		if err != nil {
			return err
		}
		page = append(page, row)
		size += len(text)
	}
	return c.insert(ctx, f.run, page)
}

// insert queues those rows of a page that have no result.
func (c *Cluster) insert(ctx context.Context, stored store.Run, page []run.Row) error {
	rows, err := c.unanswered(ctx, stored, page)
	if err != nil || len(rows) == 0 {
		return err
	}
	jobs := jobsFor(stored, rows)
	return c.store.Retry(ctx, func(ctx context.Context) error {
		_, err := c.jobs.InsertMany(ctx, jobs)
		return err
	})
}

// unanswered returns those rows of a page that have no result.
func (c *Cluster) unanswered(ctx context.Context, stored store.Run, page []run.Row) ([]run.Row, error) {
	if len(page) == 0 {
		return nil, nil
	}
	first := page[0].Item.Index
	last := page[len(page)-1].Item.Index
	answered := make([][]int, len(stored.Parts))
	for part := range stored.Parts {
		indexes, err := c.store.Answered(ctx, stored.ID, part, first, last)
		if err != nil {
			return nil, err
		}
		answered[part] = indexes
	}

	return slices.DeleteFunc(slices.Clone(page), func(row run.Row) bool {
		_, found := slices.BinarySearch(answered[row.Part], row.Item.Index)
		return found
	}), nil
}

// jobsFor groups rows into jobs, in order. Parts that put the same file to the same models share their jobs.
func jobsFor(stored store.Run, rows []run.Row) []river.InsertManyParams {
	models := make([][]string, len(stored.Parts))
	firstAlike := make([]int, len(stored.Parts))
	for i, part := range stored.Parts {
		models[i] = modelsOf(part)
		firstAlike[i] = slices.IndexFunc(stored.Parts, func(other store.Part) bool {
			return other.Digest == part.Digest && slices.Equal(modelsOf(other), models[i])
		})
	}

	type key struct{ index, part int }
	var keys []key
	groups := map[key][]run.Row{}
	for _, row := range rows {
		k := key{row.Item.Index, firstAlike[row.Part]}
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], row)
	}

	jobs := make([]river.InsertManyParams, len(keys))
	for i, k := range keys {
		asked, _ := json.Marshal(groups[k]) // each row has been marshalled before
		args := rowJob{Run: stored.ID, Part: k.part, Index: k.index, Models: models[k.part], Asked: string(asked)}
		jobs[i] = river.InsertManyParams{
			Args:       args,
			InsertOpts: &river.InsertOpts{Queue: queueFor(stored.Version, models[k.part])},
		}
	}
	return jobs
}
