package store

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestEveryFormatHasASampleThatOpens(t *testing.T) {
	const released = 2
	for format := 1; format <= released; format++ {
		sample, err := os.ReadFile(fmt.Sprintf("../cli/testdata/v%d/store.db", format))
		must(t, err)
		path := filepath.Join(t.TempDir(), "store.db")
		must(t, os.WriteFile(path, sample, 0o600))

		db, err := sql.Open("sqlite", path)
		must(t, err)
		var version, results int
		must(t, db.QueryRow(`SELECT MAX(version_id), (SELECT COUNT(*) FROM mirror_results) FROM `+versionTable).Scan(&version, &results))
		must(t, db.Close())
		equal(t, version, format)

		s, read := open(t, path), 0
		runs, err := s.Runs(t.Context())
		must(t, err)
		for _, run := range runs {
			for part := range run.Parts {
				read += len(entries(t, s, run, part, Traced))
			}
		}
		equal(t, read, max(results, 1))
	}
}
