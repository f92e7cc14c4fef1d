package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/mirror/mirror"
)

// openChanged opens a copy of the sample of a format, after running some statements on it.
func openChanged(t *testing.T, format, statements string) *Store {
	sample, err := os.ReadFile("../cli/testdata/" + format + "/store.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(path, sample, 0o600))
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(statements)
	must(t, err)
	must(t, db.Close())
	return open(t, path)
}

func TestUpgradeFindsTheReviewedRun(t *testing.T) {
	const reviewed = "8e54fe25"
	// A later release has begun the same run anew, without its review.
	s := openChanged(t, "v2", `
		INSERT INTO mirror_runs SELECT 'later', 'other', 1, status, created_at + 1, updated_at + 1,
		json_set(header, '$.version', 'v8') FROM mirror_runs WHERE id = '`+reviewed+`'`)

	later, err := s.Run(t.Context(), "later")
	must(t, err)
	later.Version = "v9"
	equal(t, begin(t, s, later.Header).ID, reviewed)
}

func TestUpgradeFillsInWhatFormat1Implied(t *testing.T) {
	s := openChanged(t, "v1", `UPDATE mirror_results SET lost = 2 WHERE row_index = 1`)
	run, err := s.Run(t.Context(), "last")
	must(t, err)
	equal(t, run.Parts[0].Settings.Restate, mirror.RestateNever)
	results := entries(t, s, run, 0, Brief)
	equal(t, []int{results[0].Result.Lost, results[1].Result.Lost}, []int{0, 2})
}
