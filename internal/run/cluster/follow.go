package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

const (
	// minPoll is the least time between two looks at a run. Looks at a large run
	// are further apart, so that they take a twentieth of the time at most.
	minPoll = 100 * time.Millisecond
	// unservedAfter is how long rows wait untouched before they count as unserved.
	unservedAfter = 3 * time.Second
	// rescuedWithin is how long any living worker needs to take over from a silent one.
	rescuedWithin = time.Minute
)

// A follower watches a run through the database.
type follower struct {
	*Cluster
	run    store.Run
	report func(run.QueueState)
	queues []*watchedQueue

	paidBefore    mirror.Usage
	repliesBefore int

	counts  store.Counts
	pending bool // some job of the run has not ended
	due     time.Time
}

type watchedQueue struct {
	name   string
	models []string
	next   int64     // the run's job that is first in line
	free   bool      // to be taken
	moved  time.Time // when a worker was last seen at it
}

func (c *Cluster) follow(ctx context.Context, stored store.Run, report func(run.QueueState)) (f *follower, err error) {
	f = &follower{Cluster: c, run: stored, report: report}
	for _, p := range stored.Parts {
		q := &watchedQueue{name: queueFor(stored.Version, needs(p)), models: needs(p), moved: time.Now()}
		if !slices.ContainsFunc(f.queues, func(other *watchedQueue) bool { return other.name == q.name }) {
			f.queues = append(f.queues, q)
		}
	}
	if f.counts, err = c.store.Count(ctx, stored.ID); err != nil {
		return nil, err
	}
	f.repliesBefore = f.counts.Replies
	f.paidBefore, err = c.store.Paid(ctx, stored.ID)
	report(run.QueueState{Counts: f.counts, Queueing: true})
	return f, err
}

func (f *follower) finished() bool { return f.counts.Done == f.run.Rows() }

// wait reports on the run until it is finished, or has no job left.
func (f *follower) wait(ctx context.Context) error {
	for {
		if err := f.look(ctx, false); err != nil || f.finished() || !f.pending {
			return err
		}
		if err := limit.Sleep(ctx, time.Until(f.due)); err != nil {
			return err
		}
	}
}

// glance reports on a run that is being queued, if a report is due.
func (f *follower) glance(ctx context.Context) error {
	if time.Now().Before(f.due) {
		return nil
	}
	return f.look(ctx, true)
}

func (f *follower) look(ctx context.Context, queueing bool) error {
	began, p := time.Now(), run.QueueState{Queueing: queueing}
	// The jobs come first: a job that has ended has stored its result.
	if err := f.lookAtQueues(ctx, &p); err != nil {
		return err
	}
	switch status, err := f.store.Status(ctx, f.run.ID); {
	case status == store.Cancelled, errors.Is(err, store.ErrNotFound):
		// Rows may have been queued since.
		return cmp.Or(f.withdraw(ctx, f.run.ID), run.ErrCancelled)
	case err != nil:
		return err
	}
	counts, err := f.store.Count(ctx, f.run.ID)
	if err != nil {
		return err
	}
	paid, err := f.store.Paid(ctx, f.run.ID)
	if err != nil {
		return err
	}
	f.counts, p.Counts = counts, counts
	p.Spent = mirror.Usage{
		Calls:        paid.Calls - f.paidBefore.Calls,
		InputTokens:  paid.InputTokens - f.paidBefore.InputTokens,
		OutputTokens: paid.OutputTokens - f.paidBefore.OutputTokens,
	}
	p.Reused = max(0, counts.Replies-f.repliesBefore-p.Spent.Calls)
	f.report(p)

	const maxPoll = 10 * time.Second // a look that met an outage took long for another reason
	f.due = time.Now().Add(min(max(19*time.Since(began), minPoll), maxPoll))
	return nil
}

// queueState gives the living workers that hold a job of a queue, and the run's
// job that is first in line there, or 0, and whether that is free to be taken.
const queueState = `
	WITH next AS (
		SELECT id, state FROM river_job
		WHERE state IN ('available', 'retryable', 'running', 'scheduled') AND queue = $1 AND args->>'run' = $2
		ORDER BY state, queue, priority, scheduled_at, id LIMIT 1
	)
	SELECT ARRAY(
		SELECT DISTINCT attempted_by[cardinality(attempted_by)] FROM river_job
		WHERE state = 'running' AND queue = $1
			AND GREATEST(attempted_at, (metadata->>'output')::timestamptz) > now() - $3::interval
	), COALESCE((SELECT id FROM next), 0), EXISTS (SELECT FROM next WHERE state = 'available')`

func (f *follower) lookAtQueues(ctx context.Context, p *run.QueueState) error {
	workers := map[string]bool{}
	f.pending = false
	for _, q := range f.queues {
		var (
			alive []string
			next  int64
			free  bool
		)
		err := f.store.Persist(ctx, func(ctx context.Context) error {
			return f.pool.QueryRow(ctx, queueState, q.name, f.run.ID, silence).Scan(&alive, &next, &free)
		})
		if err != nil {
			return err
		}
		for _, worker := range alive {
			workers[worker] = true
		}
		if next == 0 || next != q.next || free != q.free || len(alive) > 0 {
			q.moved = time.Now()
		}
		q.next, q.free, f.pending = next, free, f.pending || next != 0
		switch still := time.Since(q.moved); {
		case still <= unservedAfter:
		case free || still > rescuedWithin:
			p.Unserved = q.models
		default:
			p.Stranded = true
		}
	}
	p.Workers = len(workers)
	return nil
}
