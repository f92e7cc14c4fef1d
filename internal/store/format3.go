package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/tidwall/sjson"

	"github.com/mirror/mirror"
)

// toFormat3 is the third migration. Unlike those in the folder migrations, it has
// JSON to rewrite. Its SQL runs on SQLite and on PostgreSQL.
func toFormat3(ctx context.Context, tx *sql.Tx) error {
	for _, statement := range []string{
		`CREATE TABLE mirror_reuses (
			request TEXT NOT NULL,
			run_id  TEXT NOT NULL REFERENCES mirror_runs (id) ON DELETE CASCADE,
			PRIMARY KEY (request, run_id)
		)`,
		`CREATE INDEX mirror_reuses_by_run ON mirror_reuses (run_id)`,
		`CREATE TABLE mirror_review_holds (
			run_id     TEXT NOT NULL REFERENCES mirror_runs (id) ON DELETE CASCADE,
			row_index  INTEGER NOT NULL,
			tab        TEXT NOT NULL,
			expires_at BIGINT NOT NULL,
			PRIMARY KEY (run_id, row_index)
		)`,
		// SQLite, too, keeps a BYTEA as it is given.
		`CREATE TABLE mirror_documents (
			sha256  TEXT PRIMARY KEY,
			content BYTEA NOT NULL
		)`,
		`CREATE TABLE mirror_document_uses (
			sha256 TEXT NOT NULL REFERENCES mirror_documents (sha256),
			run_id TEXT NOT NULL REFERENCES mirror_runs (id) ON DELETE CASCADE,
			PRIMARY KEY (sha256, run_id)
		)`,
		`CREATE INDEX mirror_document_uses_by_run ON mirror_document_uses (run_id)`,
		// An empty request marks a run whose reuses were not recorded.
		`INSERT INTO mirror_reuses (request, run_id) SELECT '', id FROM mirror_runs`,
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	if err := rewriteHeaders(ctx, tx); err != nil {
		return err
	}
	return copyLostIntoResults(ctx, tx)
}

// rewriteHeaders gives each run the settings that its release implied, and a fingerprint
// without the version. Of runs that then have one fingerprint, a command continues the
// latest that has a review, or else the latest.
func rewriteHeaders(ctx context.Context, tx *sql.Tx) error {
	runs, err := queryTx(ctx, tx, scanRun, selectRuns+`ORDER BY created_at, generation`)
	if err != nil {
		return err
	}
	reviewed, err := queryTx(ctx, tx, scanText, `SELECT DISTINCT run_id FROM mirror_review_steps`)
	if err != nil {
		return err
	}
	slices.SortStableFunc(runs, func(a, b Run) int {
		return bit(slices.Contains(reviewed, a.ID)) - bit(slices.Contains(reviewed, b.ID))
	})

	generations := map[string]int{}
	for _, run := range runs {
		for i := range run.Parts {
			for task := &run.Parts[i].Task; task != nil; task = task.Then {
				task.Settings.Restate = cmp.Or(task.Settings.Restate, mirror.RestateNever)
			}
		}
		fingerprint, err := run.fingerprint()
		if err != nil {
			return err
		}
		generations[fingerprint]++
		_, err = tx.ExecContext(ctx,
			`UPDATE mirror_runs SET header = $2, fingerprint = $3, generation = $4 WHERE id = $1`,
			run.ID, toJSON{run.Header}, fingerprint, generations[fingerprint])
		if err != nil {
			return err
		}
	}
	return nil
}

// copyLostIntoResults adds the count of lost calls to each result's JSON. Format 1 had it only in a column.
func copyLostIntoResults(ctx context.Context, tx *sql.Tx) error {
	type result struct {
		run             string
		part, row, lost int
		json            string
	}
	scan := func(rows *sql.Rows) (r result, err error) {
		err = rows.Scan(&r.run, &r.part, &r.row, &r.lost, &r.json)
		return r, err
	}
	results, err := queryTx(ctx, tx, scan,
		`SELECT run_id, part, row_index, lost, result FROM mirror_results WHERE lost > 0`)
	if err != nil {
		return err
	}
	for _, r := range results {
		text, err := sjson.Set(r.json, "lost", r.lost)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx,
			`UPDATE mirror_results SET result = $4 WHERE run_id = $1 AND part = $2 AND row_index = $3`,
			r.run, r.part, r.row, text)
		if err != nil {
			return err
		}
	}
	return nil
}

// queryTx returns every row of a query in a transaction, each as scan reads it.
func queryTx[T any](ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) (T, error), text string) ([]T, error) {
	rows, err := tx.QueryContext(ctx, text)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, scan)
}
