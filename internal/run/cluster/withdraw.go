package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/store"
)

// Cancel withdraws a run's rows, and ends those being answered. The results and
// replies so far are kept, and [Cluster.Run] continues from them.
func (c *Cluster) Cancel(ctx context.Context, runID string) error {
	// From here on, a worker drops any job of the run that it is handed.
	if err := c.store.SetStatus(runID, store.Cancelled); err != nil {
		return err
	}
	return c.withdraw(ctx, runID)
}

// withdraw deletes a run's jobs, and has the workers end those that they hold.
func (c *Cluster) withdraw(ctx context.Context, runID string) error {
	former, err := c.formerJobs(ctx, runID)
	if err != nil {
		return err
	}
	for _, jobs := range former {
		if err := c.deleteJobs(ctx, jobs); err != nil {
			return err
		}
	}

	jobs := jobSet{table: c.jobTable(), runID: runID}
	if err := c.deleteJobs(ctx, jobs.where(`state <> 'running'`)); err != nil {
		return err
	}
	// A job that a worker has given back meanwhile is cancelled too.
	var ids []int64
	if err := c.selectFrom(ctx, jobs, `array_agg(id)`, &ids); err != nil {
		return err
	}
	return c.store.Retry(ctx, func(ctx context.Context) error {
		for _, id := range ids {
			if _, err := c.jobs.JobCancel(ctx, id); err != nil && !errors.Is(err, river.ErrNotFound) {
				return err
			}
		}
		return nil
	})
}

// withdrawOutdated deletes the jobs that another version of mirror has queued for a run,
// so that its rows can be queued anew. It first lets that version's workers finish the
// jobs that they hold, since their calls in flight would otherwise be paid for twice.
func (c *Cluster) withdrawOutdated(ctx context.Context, stored store.Run) error {
	outdated, err := c.formerJobs(ctx, stored.ID)
	if err != nil {
		return err
	}
	inOtherQueues := jobSet{table: c.jobTable(), runID: stored.ID}
	for _, part := range stored.Parts {
		queue := queueFor(stored.Version, modelsOf(part)) // a word of letters and digits
		inOtherQueues = inOtherQueues.where(`queue <> '` + queue + `'`)
	}

	for _, jobs := range append(outdated, inOtherQueues) {
		if err := c.drain(ctx, jobs); err != nil {
			return err
		}
	}
	return nil
}

// drain deletes jobs, each once no living worker holds it.
func (c *Cluster) drain(ctx context.Context, jobs jobSet) error {
	for {
		if err := c.deleteJobs(ctx, jobs.where(`state <> 'running'`)); err != nil {
			return err
		}
		var held bool
		err := c.selectFrom(ctx, jobs.where(`state = 'running'`), `COALESCE(bool_or(`+isAlive+`), FALSE)`, &held)
		if err != nil {
			return err
		}
		if !held {
			return c.deleteJobs(ctx, jobs)
		}
		if err := limit.Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

// formerJobs returns a run's jobs in River's default schema, where the queue of a store
// in format 1 or 2 was. It returns no set if there is no such table that the user may
// change. The table may be another program's too, so all else in it is left as it is.
func (c *Cluster) formerJobs(ctx context.Context, runID string) ([]jobSet, error) {
	const query = `
		SELECT COALESCE(bool_and(has_table_privilege(to_regclass('river_job'), privilege)), FALSE)
		FROM unnest(ARRAY['SELECT', 'UPDATE', 'DELETE']) AS privilege`
	var usable bool
	if err := c.queryRow(ctx, query, nil, &usable); err != nil || !usable {
		return nil, err
	}
	return []jobSet{{table: "river_job", runID: runID}}, nil
}

// A jobSet is the jobs of a run in one of River's tables that meet some conditions.
type jobSet struct {
	table      string
	runID      string
	conditions string // in SQL, each after AND
}

// where returns those of the jobs that meet a further condition.
func (s jobSet) where(condition string) jobSet {
	s.conditions += " AND " + condition
	return s
}

// from returns the SQL that selects the jobs, in which $1 is the run's ID.
func (s jobSet) from() string {
	return fmt.Sprintf(` FROM %s WHERE kind = '%s' AND args->>'run' = $1%s`, s.table, jobKind, s.conditions)
}

// selectFrom reads an aggregate of the jobs into dest.
func (c *Cluster) selectFrom(ctx context.Context, jobs jobSet, aggregate string, dest any) error {
	return c.queryRow(ctx, `SELECT `+aggregate+jobs.from(), []any{jobs.runID}, dest)
}

// deleteJobs deletes jobs, a limited number in each statement, so that none takes long.
func (c *Cluster) deleteJobs(ctx context.Context, jobs jobSet) error {
	query := `
		WITH deleted AS (
			DELETE FROM ` + jobs.table + ` WHERE id IN (SELECT id` + jobs.from() + ` LIMIT 10000 FOR UPDATE)
			RETURNING id
		)
		SELECT COUNT(*) FROM deleted`
	for {
		var deleted int
		if err := c.queryRow(ctx, query, []any{jobs.runID}, &deleted); err != nil || deleted == 0 {
			return err
		}
	}
}
