package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// sqliteFile is the engine of a store in a file, and its path.
type sqliteFile string

func openSQLite(path string) (*sql.DB, engine, error) {
	if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return nil, nil, fmt.Errorf("a store cannot be at %s://; give a file's path or a postgres:// URL", scheme)
	}
	if strings.Contains(path, "password=") || strings.Contains(path, "dbname=") {
		return nil, nil, errors.New("--db takes PostgreSQL's settings only as a URL; write it like postgres://user@host:5432/database")
	}
	abs, err := filepath.Abs(path)
	if err == nil {
		err = createPrivate(abs)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open the store: %w; %s", err, sqliteFile(path).advice(err))
	}
	// In WAL mode, synchronous(NORMAL) loses nothing when a process dies. A power
	// cut may lose the last commits, and leaves the file whole. Hashes scatter
	// writes over the index, which a larger cache and rarer checkpoints make cheap.
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: url.Values{
		"_pragma": {"busy_timeout(10000)", "synchronous(NORMAL)", "foreign_keys(1)", "cache_size(-8000)", "wal_autocheckpoint(8000)"},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	return db, sqliteFile(path), nil
}

// createPrivate makes an empty file for its owner alone, unless there is one.
// It opens none that exists: closing it would drop this process's locks on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func (f sqliteFile) String() string       { return string(f) }
func (sqliteFile) dialect() goose.Dialect { return goose.DialectSQLite3 }

func (sqliteFile) hasTable() string {
	return `SELECT COUNT(*) FROM sqlite_master WHERE type = 'table' AND name = $1`
}

func (f sqliteFile) lock(ctx context.Context, _ *sql.DB) (func(), error) {
	lock := flock.New(string(f) + "-lock")
	_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	return func() { _ = lock.Unlock() }, err
}

func (sqliteFile) setUp(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

func (sqliteFile) transient(err error) bool { return sqliteCode(err) == sqlite3.SQLITE_BUSY }

func (sqliteFile) advice(err error) string {
	switch code := sqliteCode(err); {
	case code == sqlite3.SQLITE_FULL, code == sqlite3.SQLITE_IOERR, errors.Is(err, syscall.ENOSPC):
		return "the disk seems to be full, so free some space and run the same command; what was stored is safe"
	case code == sqlite3.SQLITE_NOTADB, code == sqlite3.SQLITE_CORRUPT:
		return "that file is not a sound store, so give another --db"
	}
	return "check that the file can be written, or give another --db"
}

// sqliteCode returns the primary result code of err, or 0.
func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
