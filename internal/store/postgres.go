package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// postgres is the engine of a store on a server, and its name.
type postgres string

func openPostgres(source string) (*sql.DB, engine, error) {
	config, err := pgx.ParseConfig(source)
	// The error may quote the password, and a part of one that was not escaped
	// is taken for the host or the database, which messages name.
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, nil, errors.New("--db is not a valid PostgreSQL URL; write it like postgres://user@host:5432/database, with any password percent-encoded or in PGPASSWORD")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(6)
	db.SetMaxIdleConns(6)
	return db, postgres(fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database)), nil
}

func (p postgres) String() string       { return string(p) }
func (postgres) dialect() goose.Dialect { return goose.DialectPostgres }

func (postgres) hasTable() string { return `SELECT COUNT(to_regclass($1))` }

// migrationLock is the advisory lock held while migrating: "mirror" in ASCII.
const migrationLock = 0x6d6972726f72

func (postgres) lock(ctx context.Context, db *sql.DB) (func(), error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	unlock := func() { _ = tx.Rollback() }
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (postgres) setUp(context.Context, *sql.DB) error { return nil }

// transient covers a server that restarts, and transactions that collide.
func (postgres) transient(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(e.Code, "08") || strings.HasPrefix(e.Code, "40") ||
			strings.HasPrefix(e.Code, "57P0") || e.Code == "53300"
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func (postgres) advice(error) string {
	return "check the server, its disk and the URL in --db, then run the same command; what was stored is safe"
}
