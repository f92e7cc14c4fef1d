package store

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	server "github.com/mirror/mirror/internal/testenv/postgres"
)

// releasedFormats is the last format that has a sample.
const releasedFormats = 3

// tablesAdded holds the tables that each format added.
var tablesAdded = map[int][]string{
	1: {"mirror_replies", "mirror_runs", "mirror_results"},
	2: {"mirror_review_steps"},
	3: {"mirror_reuses", "mirror_review_holds", "mirror_documents", "mirror_document_uses"},
}

// downgrade takes from a store the tables that a format did not have.
func downgrade(t *testing.T, s *Store, format int) {
	t.Helper()
	undo := []string{fmt.Sprintf(`DELETE FROM %s WHERE version_id > %d`, versionTable, format)}
	if format < 2 {
		undo = append(undo, `DROP INDEX mirror_results_counts`)
	}
	for later := releasedFormats; later > format; later-- {
		for _, table := range slices.Backward(tablesAdded[later]) {
			undo = append(undo, `DROP TABLE `+table)
		}
	}
	for _, statement := range undo {
		_, err := s.exec(statement)
		must(t, err)
	}
}

// copySample copies the sample of a format, and opens it without upgrading it.
func copySample(t *testing.T, format int) (path string, db *sql.DB) {
	t.Helper()
	sample, err := os.ReadFile(fmt.Sprintf("../cli/testdata/v%d/store.db", format))
	must(t, err)
	path = filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(path, sample, 0o600))

	db, err = sql.Open("sqlite", path)
	must(t, err)
	return path, db
}

// allEntries returns the entries of every run.
func allEntries(t *testing.T, s *Store) []Entry {
	t.Helper()
	runs, err := s.Runs(t.Context())
	must(t, err)
	var all []Entry
	for _, run := range runs {
		for part := range run.Parts {
			all = append(all, entries(t, s, run, part, Traced)...)
		}
	}
	return all
}

func TestEveryFormatHasASampleThatOpens(t *testing.T) {
	for format := 1; format <= releasedFormats; format++ {
		path, db := copySample(t, format)
		var version, results int
		must(t, db.QueryRow(`SELECT MAX(version_id) FROM `+versionTable).Scan(&version))
		must(t, db.QueryRow(`SELECT COUNT(*) FROM mirror_results`).Scan(&results))
		must(t, db.Close())

		equal(t, version, format)
		equal(t, len(allEntries(t, open(t, path))), max(results, 1))
	}
}

// The rows of each sample come out of an upgrade on PostgreSQL as they do on SQLite.
func testSamplesOnPostgres(t *testing.T, pg *server.Server) {
	for format := 1; format <= releasedFormats; format++ {
		path, sample := copySample(t, format)
		_, err := sample.Exec(`UPDATE mirror_results SET lost = 2 WHERE row_index = 1`)
		must(t, err)
		url := pg.Database(t)
		copyToPostgres(t, sample, url, format)
		must(t, sample.Close())

		got := open(t, url)
		want := open(t, path)
		equal(t, allEntries(t, got), allEntries(t, want))
		for _, text := range []string{
			`SELECT id || fingerprint || generation || header FROM mirror_runs ORDER BY id`,
			`SELECT request || reply FROM mirror_replies ORDER BY request`,
			`SELECT request || run_id FROM mirror_reuses ORDER BY run_id`,
			`SELECT step FROM mirror_review_steps ORDER BY run_id, number`,
		} {
			equal(t, column(t, got, text), column(t, want, text))
		}
	}
}

// copyToPostgres gives an empty database the tables of a format, and the rows of its sample.
func copyToPostgres(t *testing.T, sample *sql.DB, url string, format int) {
	db, err := sql.Open("pgx", url)
	must(t, err)
	defer db.Close()
	files, err := fs.Sub(migrations, "migrations")
	must(t, err)
	migrator, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName(versionTable),
		goose.WithGoMigrations(goose.NewGoMigration(3, &goose.GoFunc{RunTx: toFormat3}, nil)))
	must(t, err)
	_, err = migrator.UpTo(t.Context(), int64(format))
	must(t, err)

	var tables []string
	for earlier := 1; earlier <= format; earlier++ {
		tables = append(tables, tablesAdded[earlier]...)
	}
	for _, table := range tables {
		rows, err := sample.Query(`SELECT * FROM ` + table)
		must(t, err)
		all, err := scanAll(rows, scanAny)
		must(t, err)
		for _, values := range all {
			var places []string
			for i := range values {
				places = append(places, fmt.Sprintf("$%d", i+1))
			}
			_, err := db.Exec(`INSERT INTO `+table+` VALUES (`+strings.Join(places, ", ")+`)`, values...)
			must(t, err)
		}
	}
}

// scanAny reads a row of any columns.
func scanAny(rows *sql.Rows) ([]any, error) {
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(names))
	pointers := make([]any, len(names))
	for i := range values {
		pointers[i] = &values[i]
	}
	return values, rows.Scan(pointers...)
}
