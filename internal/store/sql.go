package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// maxBatch is the most writes that share a commit.
	maxBatch = 512
	// patience is how long a busy or restarting database is waited for.
	patience = 2 * time.Minute
)

// A write is a statement that waits for its commit. Running it twice must do no harm.
type write struct {
	query   string
	args    []any
	changed int64
	done    chan error
}

// exec commits a statement, and returns the number of rows that it changed.
// It takes no context: what has been paid for is stored even while stopping.
func (s *Store) exec(query string, args ...any) (changed int64, err error) {
	w := &write{query: query, args: args, done: make(chan error, 1)}
	s.writes <- w
	err = <-w.done
	return w.changed, s.failure(err)
}

// commitWrites commits all the writes that are waiting at once, again and
// again, so that the cost of a commit is shared as the load grows.
func (s *Store) commitWrites() {
	for first := range s.writes {
		batch := []*write{first}
		for len(batch) < maxBatch && len(s.writes) > 0 {
			batch = append(batch, <-s.writes)
		}
		err := s.persist(context.Background(), func() error { return s.commit(batch) })
		for _, w := range batch {
			if err != nil && len(batch) > 1 && !s.engine.transient(err) {
				w.done <- s.commit([]*write{w}) // one bad write does not sink the rest
			} else {
				w.done <- err
			}
		}
	}
}

func (s *Store) commit(batch []*write) error {
	ctx := context.Background()
	prepared := map[string]*sql.Stmt{}
	for _, w := range batch {
		stmt, err := s.statement(ctx, w.query)
		if err != nil {
			return err
		}
		prepared[w.query] = stmt
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for query, stmt := range prepared {
		prepared[query] = tx.StmtContext(ctx, stmt)
	}
	for _, w := range batch {
		result, err := prepared[w.query].ExecContext(ctx, w.args...)
		if err != nil {
			return err
		}
		if w.changed, err = result.RowsAffected(); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// query returns every row of a query, each as scan reads it.
func query[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), text string, args ...any) (all []T, err error) {
	err = s.persist(ctx, func() error {
		stmt, err := s.statement(ctx, text)
		if err != nil {
			return err
		}
		// These queries are short, and watching a context costs a goroutine each.
		rows, err := stmt.QueryContext(context.WithoutCancel(ctx), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for all = nil; rows.Next(); {
			row, err := scan(rows)
			if err != nil {
				return err
			}
			all = append(all, row)
		}
		return rows.Err()
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return all, s.failure(err)
}

// queryOne returns the first row of a query, or [ErrNotFound].
func queryOne[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), text string, args ...any) (first T, err error) {
	all, err := query(ctx, s, scan, text, args...)
	if err != nil || len(all) == 0 {
		return first, cmp.Or(err, ErrNotFound)
	}
	return all[0], nil
}

// statement returns a query, prepared once.
func (s *Store) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := s.statements.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := s.db.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	first, raced := s.statements.LoadOrStore(query, stmt)
	if raced {
		stmt.Close()
	}
	return first.(*sql.Stmt), nil
}

// Persist calls try, which uses the store's database by other means, as the
// store would a statement: again while the database is away, and failing with
// an [*Error]. Calling try twice must do no harm.
func (s *Store) Persist(ctx context.Context, try func() error) error {
	err := s.persist(ctx, try)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.failure(err)
}

// persist calls try until it meets no transient error, or patience runs out.
func (s *Store) persist(ctx context.Context, try func() error) error {
	if err := try(); err == nil || !s.engine.transient(err) {
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 2*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if err != nil && !s.engine.transient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
	return err
}
