package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

const versionTable = "mirror_migrations"

// migrate brings the database to the latest format, while no other process does so.
func (s *Store) migrate(ctx context.Context) error {
	files, _ := fs.Sub(migrations, "migrations")
	migrator, err := goose.NewProvider(s.engine.dialect(), s.db, files,
		goose.WithTableName(versionTable),
		goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(goose.NewGoMigration(3, &goose.GoFunc{RunTx: toFormat3}, nil)))
	if err != nil {
		return err
	}
	sources := migrator.ListSources()
	latest := sources[len(sources)-1].Version

	migrating := s.engine.lock("")
	defer migrating.release()
	var version int64
	err = s.Retry(ctx, func(ctx context.Context) (err error) {
		if err := s.engine.admit(ctx); err != nil {
			return err
		}
		if err := poll(ctx, 10*time.Millisecond, migrating.try); err != nil {
			return err
		}
		version, err = s.version(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if version > latest {
		return fmt.Errorf("the store %s has format %d, and this mirror knows only up to %d; "+
			"upgrade mirror, or give another --db", s.engine, version, latest)
	}

	err = s.Retry(ctx, func(ctx context.Context) error { return s.engine.setUp(ctx, s.db) })
	if err != nil || version == latest {
		return err
	}
	return s.failure(s.retryWithin(ctx, bulk*s.Patience, func(ctx context.Context) error {
		_, err := migrator.Up(ctx)
		return err
	}))
}

// version returns the last migration applied, without writing anything.
func (s *Store) version(ctx context.Context) (int64, error) {
	var tables int
	err := s.db.QueryRowContext(ctx, s.engine.hasTable(), versionTable).Scan(&tables)
	if err != nil || tables == 0 {
		return 0, err
	}

	var version int64
	err = s.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+versionTable).Scan(&version)
	return version, err
}
