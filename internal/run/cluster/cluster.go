// Package cluster spreads the rows of a run over workers on many machines.
//
// Each row is a job in River, in the store's PostgreSQL database. River hands
// out the jobs and takes back those of a worker that has died. Replies and
// results go to the store as in a local run, so a job done twice is paid once.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/mirror/mirror/internal/store"
)

// A Cluster is the queue beside a store. It is safe for concurrent use.
type Cluster struct {
	store *store.Store
	pool  *pgxpool.Pool
	jobs  *river.Client[pgx.Tx] // never started: it inserts and cancels
}

var quiet = slog.New(slog.DiscardHandler)

// Open opens the queue in the database at url, where st must be, and creates or
// upgrades River's tables as needed.
func Open(ctx context.Context, st *store.Store, url string) (_ *Cluster, err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // which may quote the password
		return nil, errors.New("the queue needs PostgreSQL; give --db a URL like postgres://user@host:5432/database")
	}
	config.MaxConns = 4
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	c := &Cluster{store: st}
	if c.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if c.jobs, err = river.NewClient(riverpgxv5.New(c.pool), &river.Config{Logger: quiet}); err == nil {
		err = st.Persist(ctx, c.migrate)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the queue, and leaves the store open.
func (c *Cluster) Close() { store.Briefly(c.pool.Close) }

// migrationLock is the advisory lock held while migrating: "mirrorq" in ASCII.
const migrationLock = 0x6d6972726f7271

func (c *Cluster) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(c.pool), &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, c.pool, func(lock pgx.Tx) error {
		if _, err := lock.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return fmt.Errorf("creating the queue: %w", err)
		}
		return nil
	})
}

// Cancel withdraws a run's rows, and ends those being answered. The results and
// replies so far are kept, and [Cluster.Run] continues from them.
func (c *Cluster) Cancel(ctx context.Context, runID string) error {
	// From here on, a worker drops any job of the run that it is handed.
	if err := c.store.SetStatus(runID, store.Cancelled); err != nil {
		return err
	}
	return c.withdraw(ctx, runID)
}

func (c *Cluster) withdraw(ctx context.Context, runID string) error {
	const ofRun = `args->>'run' = @run`
	run := river.NamedArgs{"run": runID}
	waiting := river.NewJobDeleteManyParams().Kinds(row{}.Kind()).Where(ofRun, run).First(pageSize)
	for deleted := pageSize; deleted == pageSize; {
		err := c.store.Persist(ctx, func(ctx context.Context) error {
			page, err := c.jobs.JobDeleteMany(ctx, waiting)
			if err == nil {
				deleted = len(page.Jobs)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	running := river.NewJobListParams().Kinds(row{}.Kind()).States(rivertype.JobStateRunning).Where(ofRun, run).First(pageSize)
	return c.store.Persist(ctx, func(ctx context.Context) error {
		for {
			page, err := c.jobs.JobList(ctx, running)
			if err != nil || len(page.Jobs) == 0 {
				return err
			}
			for _, job := range page.Jobs {
				if _, err := c.jobs.JobCancel(ctx, job.ID); err != nil && !errors.Is(err, river.ErrNotFound) {
					return err
				}
			}
			running = running.After(page.LastCursor)
		}
	})
}
