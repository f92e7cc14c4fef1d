package store

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	server "github.com/mirror/mirror/internal/testenv/postgres"
)

// suite is what must hold on every engine. Each test gets an empty database.
var suite = map[string]func(t *testing.T, source string){
	"journal reuses replies":            testReuse,
	"journal tells requests apart":      testIdentity,
	"journal keeps no error":            testErrorsNotKept,
	"fresh run ignores older replies":   testFreshJournal,
	"equal calls at once are paid once": testInFlight,
	"two stores agree on a reply":       testFirstReplyWins,
	"reply outlives its context":        testStoredWhileStopping,
	"begin continues equal runs":        testBegin,
	"begin at once gives one run":       testBeginAtOnce,
	"runs are found by prefix":          testFindRun,
	"entries come in order, with gaps":  testEntries,
	"entries are counted":               testCounts,
	"odd text is kept":                  testOddText,
	"remove":                            testRemove,
	"remove after format 2":             testRemoveAfterFormat2,
	"a review is its steps":             testReviewSteps,
	"format 1 is upgraded":              testUpgradeFromFormat1,
	"a bad write sinks no other":        testBadWrite,
	"first open by many at once":        testOpenAtOnce,
	"a run is held by one at a time":    testHold,
	"a run removed in use says so":      testRemovedInUse,
	"newer format is refused":           testNewerFormat,
}

func TestSQLite(t *testing.T) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "a b#?%.db")) })
	}
}

func TestPostgres(t *testing.T) {
	pg := server.Start(t, "fsync=off")
	for name, test := range suite {
		t.Run(name, func(t *testing.T) { test(t, pg.Database(t)) })
	}
	t.Run("restart", func(t *testing.T) { testRestart(t, pg) })
	t.Run("hold over a restart", func(t *testing.T) { testHoldOverRestart(t, pg) })
	t.Run("hold beside an index build", func(t *testing.T) { testHoldBlocksNoIndex(t, pg.Database(t)) })
	t.Run("user without privileges", func(t *testing.T) { testMissingPrivilege(t, pg) })
	t.Run("samples of older formats", func(t *testing.T) { testSamplesOnPostgres(t, pg) })
	t.Run("password", func(t *testing.T) { testPasswordKept(t, pg.Database(t)) })
}

func testOpenAtOnce(t *testing.T, source string) {
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			s, err := Open(t.Context(), source)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			version, err := s.version(t.Context())
			if version != 3 {
				t.Errorf("format %d, %v; want 3", version, err)
			}
		})
	}
	wg.Wait()
}

const markNewer = `INSERT INTO ` + versionTable + ` (version_id, is_applied) VALUES (99, TRUE)`

func testNewerFormat(t *testing.T, source string) {
	s := open(t, source)
	run := begin(t, s, header("a"))
	_, err := s.exec(markNewer)
	must(t, err)

	_, err = Open(t.Context(), source)
	wantError(t, err, "has format 99", "upgrade mirror")
	version, err := s.version(t.Context())
	must(t, err)
	equal(t, version, 99)
	equal(t, begin(t, s, header("a")).ID, run.ID)
}

func open(t *testing.T, source string) *Store {
	t.Helper()
	s, err := Open(t.Context(), source)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// column returns the one column of a query.
func column(t *testing.T, s *Store, text string) []string {
	t.Helper()
	values, err := query(t.Context(), s, scanText, text)
	must(t, err)
	return values
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Run{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v; want one with %q", err, part)
		}
	}
}
