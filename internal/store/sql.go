package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
)

// maxBatch is the most writes that share a commit.
const maxBatch = 512

// A write is a statement that waits for its commit. Running it twice must do no harm.
type write struct {
	query    string
	args     []any
	patience time.Duration
	changed  int64
	done     chan error
}

// exec commits a statement, and returns the number of rows that it changed.
// It takes no context: what has been paid for is stored even while stopping.
func (s *Store) exec(query string, args ...any) (changed int64, err error) {
	return s.execWithin(s.Patience, query, args...)
}

// execWithin is exec with a patience of its own.
func (s *Store) execWithin(patience time.Duration, query string, args ...any) (changed int64, err error) {
	w := &write{query: query, args: args, patience: patience, done: make(chan error, 1)}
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

		err := s.commitWithRetries(batch)
		gaveUp := errors.Is(err, errNoAnswer) || errors.Is(err, context.Canceled)
		for _, w := range batch {
			if err != nil && len(batch) > 1 && !gaveUp {
				w.done <- s.commitWithRetries([]*write{w}) // one bad write does not sink the rest
			} else {
				w.done <- err
			}
		}

		for gaveUp && len(s.writes) > 0 { // these have waited too
			(<-s.writes).done <- err
		}
	}
}

// commitWithRetries commits a batch within the longest patience of its writes.
func (s *Store) commitWithRetries(batch []*write) error {
	ctx, cancel := s.commitContext()
	defer cancel()

	var patience time.Duration
	for _, w := range batch {
		patience = max(patience, w.patience)
	}
	return s.retryWithin(ctx, patience, func(ctx context.Context) error { return s.commit(ctx, batch) })
}

// commit runs a batch in one transaction.
func (s *Store) commit(ctx context.Context, batch []*write) error {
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
		w.changed, err = result.RowsAffected()
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// A scanner reads the current row of a query.
type scanner[T any] = func(*sql.Rows) (T, error)

// query returns every row of a query, each as scan reads it.
func query[T any](ctx context.Context, s *Store, scan scanner[T], text string, args ...any) (all []T, err error) {
	err = s.Retry(ctx, func(ctx context.Context) error {
		stmt, err := s.statement(ctx, text)
		if err != nil {
			return err
		}
		rows, err := stmt.QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		all, err = scanAll(rows, scan)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// queryOne returns the first row of a query, or [ErrNotFound].
func queryOne[T any](ctx context.Context, s *Store, scan scanner[T], text string, args ...any) (first T, err error) {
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

// scanAll reads each of the rows, and closes them.
func scanAll[T any](rows *sql.Rows, scan scanner[T]) ([]T, error) {
	defer rows.Close()
	var all []T
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// scanValue reads a row of one column.
func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func scanText(rows *sql.Rows) (string, error) { return scanValue[string](rows) }
