// Package cluster spreads the rows of a run over workers on many machines.
//
// Each row is a job in River, in the store's PostgreSQL database. River hands
// out the jobs and takes back those of a worker that has died. Replies and
// results go to the store as in a local run, so a job done twice is paid once.
//
// [Cluster.Run] is the side of the submitting command, and [Cluster.Serve] that of a worker.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/mirror/mirror/internal/store"
)

// A Cluster is the queue beside a store. It is safe for concurrent use.
type Cluster struct {
	store  *store.Store
	pool   *pgxpool.Pool
	schema string                // of River's tables; see [schemaFor]
	jobs   *river.Client[pgx.Tx] // never started: it inserts, updates and cancels
}

var noLog = slog.New(slog.DiscardHandler)

// Open opens the queue in the database at url, where st must be, and creates or
// upgrades River's tables as needed.
func Open(ctx context.Context, st *store.Store, url string) (*Cluster, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // which may quote the password
		return nil, errors.New("the queue needs PostgreSQL; give --db a URL like postgres://user@host:5432/database")
	}
	config.MaxConns = 4
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}

	c := &Cluster{store: st, pool: pool}
	if err := st.Retry(ctx, c.setUp); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the queue, and leaves the store open.
func (c *Cluster) Close() { store.Disconnect(c.pool.Close) }

// schemaFor returns the schema of the queue for a store in the given one. River's leader
// rescues and deletes the jobs of its whole schema, whoever they belong to. So each
// store's queue has a schema to itself, apart from any other program that uses River.
func schemaFor(storeSchema string) string {
	if storeSchema == "public" {
		return "mirror_queue"
	}
	return fmt.Sprintf("mirror_queue_%08x", crc32.ChecksumIEEE([]byte(storeSchema)))
}

// jobTable returns the name of the queue's table of jobs, for use in SQL.
func (c *Cluster) jobTable() string { return c.schema + ".river_job" }

// setUp finds the queue's schema, brings it up to date, and makes the client.
func (c *Cluster) setUp(ctx context.Context) error {
	var storeSchema string
	err := c.pool.QueryRow(ctx, `SELECT relnamespace::regnamespace::text FROM pg_class
		WHERE oid = 'mirror_runs'::regclass`).Scan(&storeSchema)
	if err != nil {
		return err
	}
	c.schema = schemaFor(storeSchema)

	if err := c.migrate(ctx); err != nil {
		return fmt.Errorf("creating the queue in the schema %s: %w", c.schema, err)
	}
	c.jobs, err = river.NewClient(riverpgxv5.New(c.pool), &river.Config{Schema: c.schema, Logger: noLog})
	return err
}

// migrationLock is the advisory lock held while migrating: "mirrorq" in ASCII.
const migrationLock int64 = 0x6d6972726f7271

// migrate creates the schema and River's tables in it, while no other process does so.
func (c *Cluster) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(c.pool), &rivermigrate.Config{Schema: c.schema, Logger: noLog})
	if err != nil {
		return err
	}
	// The transaction only holds the lock. River commits each of its steps by itself.
	return pgx.BeginFunc(ctx, c.pool, func(lock pgx.Tx) error {
		if _, err := lock.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
			return err
		}
		if err := c.createSchema(ctx); err != nil {
			return err
		}
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// createSchema creates the schema if it is missing. CREATE SCHEMA IF NOT EXISTS would
// take the privilege to create one even where it is there.
func (c *Cluster) createSchema(ctx context.Context) error {
	var exists bool
	err := c.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)`, c.schema).Scan(&exists)
	if err != nil || exists {
		return err
	}
	_, err = c.pool.Exec(ctx, `CREATE SCHEMA `+c.schema)
	return err
}

// queryRow reads the one row of a query into dest, and tries again while the database is away.
func (c *Cluster) queryRow(ctx context.Context, query string, args []any, dest ...any) error {
	return c.store.Retry(ctx, func(ctx context.Context) error {
		return c.pool.QueryRow(ctx, query, args...).Scan(dest...)
	})
}
