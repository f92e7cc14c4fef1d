// Package store keeps runs, their results and the journal of replies, in SQLite
// or PostgreSQL. Several processes may share one store. It never sees a key.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"

	"github.com/mirror/mirror"
)

//go:embed migrations/*.sql
var migrations embed.FS

const versionTable = "mirror_migrations"

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	db         *sql.DB
	engine     engine
	statements sync.Map // of query to *sql.Stmt
	writes     chan *write
	writer     sync.WaitGroup
}

// An engine is what differs between the databases.
type engine interface {
	// String names the database in messages, without any password.
	String() string
	dialect() goose.Dialect
	// hasTable is a query that counts the tables named $1.
	hasTable() string
	// lock keeps other processes from migrating until unlock is called.
	lock(ctx context.Context, db *sql.DB) (unlock func(), err error)
	// setUp readies a database whose version is known to be ours.
	setUp(ctx context.Context, db *sql.DB) error
	// transient reports whether the same statement may succeed later.
	transient(err error) bool
	// advice returns the next step after err.
	advice(err error) string
}

// IsPostgres reports whether source names a PostgreSQL database.
func IsPostgres(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// Open opens the store at a SQLite path or a PostgreSQL URL, creating or
// upgrading it as needed. A store from a newer version is refused untouched.
func Open(ctx context.Context, source string) (*Store, error) {
	open := openSQLite
	if IsPostgres(source) {
		open = openPostgres
	}
	db, engine, err := open(source)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, engine: engine, writes: make(chan *write, maxBatch)}
	if err := s.migrate(ctx); err != nil {
		db.Close()
		return nil, err
	}
	s.writer.Go(s.commitWrites)
	return s, nil
}

// String names the store, without any password.
func (s *Store) String() string { return s.engine.String() }

// Close closes the store. No other call may be in progress.
func (s *Store) Close() error {
	close(s.writes)
	s.writer.Wait()
	return s.db.Close()
}

func (s *Store) migrate(ctx context.Context) error {
	files, _ := fs.Sub(migrations, "migrations")
	migrator, err := goose.NewProvider(s.engine.dialect(), s.db, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	unlock, err := s.engine.lock(ctx, s.db)
	if err != nil {
		return s.failure(err)
	}
	defer unlock()

	sources := migrator.ListSources()
	latest := sources[len(sources)-1].Version
	version, err := s.version(ctx)
	if err != nil {
		return s.failure(err)
	}
	if version > latest {
		return fmt.Errorf("the store %s has format %d, and this mirror knows only up to %d; upgrade mirror, or give another --db", s.engine, version, latest)
	}
	if err = s.engine.setUp(ctx, s.db); err == nil && version < latest {
		_, err = migrator.Up(ctx)
	}
	return s.failure(err)
}

// version returns the last migration applied, without writing anything.
func (s *Store) version(ctx context.Context) (version int64, err error) {
	var tables int
	if err := s.db.QueryRowContext(ctx, s.engine.hasTable(), versionTable).Scan(&tables); err != nil || tables == 0 {
		return 0, err
	}
	err = s.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+versionTable).Scan(&version)
	return version, err
}

// An Error is a failure of the database. It matches [mirror.ErrFatal], since
// replies that cannot be kept should not be paid for.
type Error struct {
	// Passing says that the database was busy or away for too long, and may return.
	Passing bool

	message string
	cause   error
}

func (e *Error) Error() string   { return e.message }
func (e *Error) Unwrap() []error { return []error{e.cause, mirror.ErrFatal} }

// failure makes err, if there is one, an [*Error].
func (s *Store) failure(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	message := fmt.Sprintf("the store %s failed: %v; %s", s.engine, err, s.engine.advice(err))
	return &Error{Passing: s.engine.transient(err), message: message, cause: err}
}
