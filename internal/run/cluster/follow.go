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
	// Polls of a run are spaced so that they take a twentieth of the time, within these bounds.
	minPollInterval = 100 * time.Millisecond
	maxPollInterval = 10 * time.Second
	// unservedAfter is how long rows wait untouched before they count as unserved.
	unservedAfter = 3 * time.Second
	// rescuedWithin is how long any living worker needs to take over from a silent one.
	rescuedWithin = time.Minute
)

// A follower polls the database for a run's progress, and reports it.
type follower struct {
	*Cluster
	run    store.Run
	report func(run.QueueState)
	queues []*watchedQueue

	// As they were when the follower began.
	paidBefore    mirror.Usage
	repliesBefore int

	// As of the last poll.
	counts   store.Counts
	pending  bool // some job of the run has not ended
	nextPoll time.Time
}

// A watchedQueue is one of the queues that hold a run's jobs.
type watchedQueue struct {
	name       string
	models     []string
	head       queueHead
	lastActive time.Time // when a worker was last seen at it
}

// A queueHead is the run's job that is first in line in a queue.
type queueHead struct {
	id        int64 // 0 if the run has no job left there
	available bool  // a worker could take it
}

// follow returns a follower of a run, which has made its first report.
func (c *Cluster) follow(ctx context.Context, stored store.Run, report func(run.QueueState)) (*follower, error) {
	counts, err := c.store.Count(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	paid, err := c.store.Paid(ctx, stored.ID)
	if err != nil {
		return nil, err
	}

	f := &follower{
		Cluster:       c,
		run:           stored,
		report:        report,
		paidBefore:    paid,
		repliesBefore: counts.Replies,
		counts:        counts,
	}
	for _, part := range stored.Parts {
		models := modelsOf(part)
		name := queueFor(stored.Version, models)
		if !slices.ContainsFunc(f.queues, func(q *watchedQueue) bool { return q.name == name }) {
			f.queues = append(f.queues, &watchedQueue{name: name, models: models, lastActive: time.Now()})
		}
	}
	report(run.QueueState{Counts: counts, Queueing: true})
	return f, nil
}

func (f *follower) finished() bool { return f.counts.Done == f.run.Rows() }

// wait reports on the run until it is finished, or has no job left.
func (f *follower) wait(ctx context.Context) error {
	for {
		if err := f.poll(ctx, false); err != nil {
			return err
		}
		if f.finished() || !f.pending {
			return nil
		}
		if err := limit.Sleep(ctx, time.Until(f.nextPoll)); err != nil {
			return err
		}
	}
}

// pollIfDue reports on a run that is still being queued, unless the last report is recent.
func (f *follower) pollIfDue(ctx context.Context) error {
	if time.Now().Before(f.nextPoll) {
		return nil
	}
	return f.poll(ctx, true)
}

// poll reads how the run stands, and reports it. If the run was cancelled or
// removed, it returns [run.ErrCancelled].
func (f *follower) poll(ctx context.Context, queueing bool) error {
	began := time.Now()
	state := run.QueueState{Queueing: queueing}

	// The jobs come first: a job that has ended has stored its result.
	if err := f.readQueues(ctx, &state); err != nil {
		return err
	}
	err := f.checkWanted(ctx, f.run.ID)
	if errors.Is(err, run.ErrCancelled) { // rows may have been queued since
		return cmp.Or(f.withdraw(ctx, f.run.ID), err)
	}
	if err != nil {
		return err
	}
	if err := f.readResults(ctx, &state); err != nil {
		return err
	}
	f.report(state)

	interval := min(max(19*time.Since(began), minPollInterval), maxPollInterval)
	f.nextPoll = time.Now().Add(interval)
	return nil
}

// readResults fills in the counts of results and replies.
func (f *follower) readResults(ctx context.Context, state *run.QueueState) error {
	counts, err := f.store.Count(ctx, f.run.ID)
	if err != nil {
		return err
	}
	paid, err := f.store.Paid(ctx, f.run.ID)
	if err != nil {
		return err
	}

	f.counts = counts
	state.Counts = counts
	state.Spent = mirror.Usage{
		Calls:        paid.Calls - f.paidBefore.Calls,
		InputTokens:  paid.InputTokens - f.paidBefore.InputTokens,
		OutputTokens: paid.OutputTokens - f.paidBefore.OutputTokens,
	}
	state.Reused = max(0, counts.Replies-f.repliesBefore-state.Spent.Calls)
	return nil
}

// readQueues fills in how many workers there are, and which rows wait in vain.
func (f *follower) readQueues(ctx context.Context, state *run.QueueState) error {
	allWorkers := map[string]bool{}
	f.pending = false
	for _, q := range f.queues {
		head, workers, err := f.readQueue(ctx, q.name)
		if err != nil {
			return err
		}
		for _, worker := range workers {
			allWorkers[worker] = true
		}
		if head.id != 0 {
			f.pending = true
		}
		if head.id == 0 || head != q.head || len(workers) > 0 {
			q.lastActive = time.Now()
		}
		q.head = head

		idle := time.Since(q.lastActive)
		if idle <= unservedAfter {
			continue
		}
		if head.available || idle > rescuedWithin {
			state.Unserved = q.models
		} else {
			state.Stranded = true
		}
	}
	state.Workers = len(allWorkers)
	return nil
}

// readQueue returns the head of a queue, and the living workers that hold a job of any run from it.
func (f *follower) readQueue(ctx context.Context, name string) (head queueHead, workers []string, err error) {
	query := `
		WITH head AS (
			SELECT id, state FROM ` + f.jobTable() + `
			WHERE state IN ('available', 'retryable', 'running', 'scheduled') AND queue = $1 AND args->>'run' = $2
			ORDER BY state, queue, priority, scheduled_at, id LIMIT 1
		)
		SELECT
			COALESCE((SELECT id FROM head), 0),
			EXISTS (SELECT FROM head WHERE state = 'available'),
			ARRAY(
				SELECT DISTINCT attempted_by[cardinality(attempted_by)] FROM ` + f.jobTable() + `
				WHERE state = 'running' AND queue = $1 AND ` + isAlive + `
			)`
	err = f.queryRow(ctx, query, []any{name, f.run.ID}, &head.id, &head.available, &workers)
	return head, workers, err
}
