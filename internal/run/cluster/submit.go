package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// Jobs are inserted and deleted a page at a time, which bounds memory.
const (
	pageSize  = 500
	pageBytes = 8 << 20
)

// At returns the queue in the database at url, where the store must be too.
func At(url string) run.Queue {
	return func(ctx context.Context, st *store.Store, r store.Run, items []run.Items, report func(run.QueueState)) error {
		c, err := Open(ctx, st, url)
		if err != nil {
			return err
		}
		defer c.Close()
		return c.Run(ctx, r, items, report)
	}
}

// Run does what a [run.Queue] does.
func (c *Cluster) Run(ctx context.Context, stored store.Run, items []run.Items, report func(run.QueueState)) error {
	if err := errors.Join(c.store.SetStatus(stored.ID, store.Unfinished), c.store.RemoveFailed(stored.ID)); err != nil {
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
	return fmt.Errorf("the workers took %d of the rows again and again, and gave no result; see what they printed, then run the same command",
		stored.Rows()-f.counts.Done)
}

// submit queues the rows that have no result, question by question.
func (c *Cluster) submit(ctx context.Context, f *follower, items []run.Items) error {
	var (
		page []run.Row
		size int
	)
	for r, err := range run.Interleave(items) {
		if err != nil {
			return err
		}
		if (len(page) >= pageSize || size >= pageBytes) && r.Item.Index > page[len(page)-1].Item.Index {
			if err := c.insert(ctx, f.run, page); err != nil {
				return err
			}
			page, size = page[:0], 0
			if err := f.glance(ctx); err != nil {
				return err
			}
		}
		text, err := json.Marshal(r)
		if err != nil {
			return err
		}
		page, size = append(page, r), size+len(text)
	}
	return c.insert(ctx, f.run, page)
}

// insert queues those of some consecutive rows that have no result.
func (c *Cluster) insert(ctx context.Context, stored store.Run, page []run.Row) (err error) {
	if len(page) == 0 {
		return nil
	}
	n := len(stored.Parts)
	answered, models, first := make([][]int, n), make([][]string, n), make([]int, n)
	for i, p := range stored.Parts {
		if answered[i], err = c.store.Answered(ctx, stored.ID, i, page[0].Item.Index, page[len(page)-1].Item.Index); err != nil {
			return err
		}
		models[i] = needs(p)
		for stored.Parts[first[i]].Digest != p.Digest || !slices.Equal(models[first[i]], models[i]) {
			first[i]++
		}
	}
	type key struct{ index, part int }
	var order []key
	asked := map[key][]run.Row{}
	for _, r := range page {
		if _, done := slices.BinarySearch(answered[r.Part], r.Item.Index); !done {
			k := key{r.Item.Index, first[r.Part]}
			if asked[k] = append(asked[k], r); len(asked[k]) == 1 {
				order = append(order, k)
			}
		}
	}
	if len(order) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(order))
	for i, k := range order {
		text, _ := json.Marshal(asked[k]) // each has been marshalled before
		jobs[i].Args = row{Run: stored.ID, Part: k.part, Index: k.index, Models: models[k.part], Asked: string(text)}
		jobs[i].InsertOpts = &river.InsertOpts{Queue: queueFor(stored.Version, models[k.part])}
	}
	return c.store.Persist(ctx, func(ctx context.Context) error {
		_, err := c.jobs.InsertMany(ctx, jobs)
		return err
	})
}
