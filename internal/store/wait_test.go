package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirror/mirror"
	server "github.com/mirror/mirror/internal/testenv/postgres"
)

// A blockable is a database, and a way to keep it from answering.
type blockable func(t *testing.T) (source string, block func() (free func()))

func lockable(t *testing.T) (string, func() func()) {
	path := filepath.Join(t.TempDir(), "mirror.db")
	return path, func() func() {
		db, err := sql.Open("sqlite", path+"?_txlock=immediate")
		must(t, err)
		tx, err := db.Begin()
		must(t, err)
		return func() { must(t, errors.Join(tx.Rollback(), db.Close())) }
	}
}

func TestBlockedDatabase(t *testing.T) {
	pg := server.Start(t, "fsync=off")
	freezable := func(t *testing.T) (string, func() func()) { return server.Freezable(t, pg.Database(t)) }
	databases := map[string]blockable{"locked SQLite": lockable, "frozen PostgreSQL": freezable}
	tests := map[string]func(*testing.T, blockable){
		"is waited for aloud":     testWaitsAloud,
		"is given up":             testGivesUp,
		"is left at an interrupt": testInterrupted,
	}

	for engine, database := range databases {
		for name, test := range tests {
			t.Run(engine+" "+name, func(t *testing.T) {
				t.Parallel()
				test(t, database)
			})
		}
	}
}

// openNoting opens a store, and returns what it tells its user.
func openNoting(ctx context.Context, t *testing.T, source string) (*Store, <-chan string) {
	notes := make(chan string, 100)
	s, err := Options{Notify: func(note string) { notes <- note }, Patience: time.Hour}.Open(ctx, source)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	for len(notes) > 0 { // a busy machine was slow to open it
		<-notes
	}
	s.waitNotes.Every = 1
	return s, notes
}

// call starts calls through the journal, and returns a function that waits for their errors.
func call(ctx context.Context, s *Store) func() []error {
	var wg sync.WaitGroup
	errs := make([]error, 20)
	for i := range errs {
		wg.Go(func() { _, errs[i] = s.Journal(Run{}).Wrap("m", new(counter)).Complete(ctx, request(i)) })
	}
	return func() []error {
		wg.Wait()
		return errs
	}
}

func testWaitsAloud(t *testing.T, database blockable) {
	source, block := database(t)
	s, notes := openNoting(t.Context(), t, source)
	free := block()
	ended := call(t.Context(), s)
	equal(t, strings.HasPrefix(<-notes, "Waiting up to 1h0m0s for the store"), true)
	free()
	must(t, errors.Join(ended()...))
	equal(t, column(t, s, `SELECT COUNT(*) FROM mirror_replies`), []string{"20"})
}

func testGivesUp(t *testing.T, database blockable) {
	source, block := database(t)
	s := open(t, source)
	free := block()
	defer free()
	s.Patience = 300 * time.Millisecond
	for _, err := range call(t.Context(), s)() {
		wantError(t, err, "locked, or gave no answer, for 300ms", "what was stored is safe")
		e, _ := errors.AsType[*Error](err)
		equal(t, errors.Is(err, mirror.ErrFatal) && e.Passing, true)
	}
}

func testInterrupted(t *testing.T, database blockable) {
	source, block := database(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s, notes := openNoting(ctx, t, source)
	t.Cleanup(block())
	ended := call(ctx, s)
	<-notes
	interrupt()
	for _, err := range append(ended(), s.SetStatus("any", Done)) {
		equal(t, errors.Is(err, context.Canceled), true)
	}
}

// waiter starts to wait for a run that is held, and returns the error of its Hold.
func waiter(ctx context.Context, t *testing.T, source, runID string) <-chan error {
	s, notes := openNoting(t.Context(), t, source)
	got := make(chan error, 1)
	go func() {
		_, release, err := s.Hold(ctx, runID)
		if err == nil {
			release()
		}
		got <- err
	}()
	for {
		select {
		case note := <-notes:
			if strings.Contains(note, "Another command is working on run "+runID) {
				return got
			}
		case err := <-got:
			t.Fatalf("a second Hold did not wait: %v", err)
		}
	}
}

func testHold(t *testing.T, source string) {
	s := open(t, source)
	_, release, err := s.Hold(t.Context(), "a")
	must(t, err)
	_, releaseOther, err := s.Hold(t.Context(), "b")
	must(t, err)
	releaseOther()

	ctx, interrupt := context.WithCancel(t.Context())
	impatient := waiter(ctx, t, source, "a")
	patient := waiter(t.Context(), t, source, "a")
	interrupt()
	equal(t, errors.Is(<-impatient, context.Canceled), true)
	release()
	must(t, <-patient)
}

func testHoldOverRestart(t *testing.T, pg *server.Server) {
	source := pg.Database(t)
	s := open(t, source)
	held, release, err := s.Hold(t.Context(), "a")
	must(t, err)
	pg.Restart(t, 0)
	for column(t, s, `SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory'`)[0] == "0" {
		time.Sleep(10 * time.Millisecond)
	}
	patient := waiter(t.Context(), t, source, "a")
	must(t, held.Err())
	release()
	must(t, <-patient)
}

// CREATE INDEX CONCURRENTLY waits for every transaction that is older, whatever its tables.
func testHoldBlocksNoIndex(t *testing.T, source string) {
	s := open(t, source)
	held, release, err := s.Hold(t.Context(), "a")
	must(t, err)
	defer release()

	server.Exec(t, source,
		`CREATE TABLE orders (id INTEGER)`,
		`SET statement_timeout = '20s'`,
		`CREATE INDEX CONCURRENTLY ON orders (id)`)
	must(t, held.Err())
}

func testRemovedInUse(t *testing.T, source string) {
	s := open(t, source)
	run := begin(t, s, header("a"))
	for i := range 50 {
		must(t, s.Put(run.ID, Entry{Index: i}))
	}
	var last error
	for _, last = range s.Entries(t.Context(), run.ID, 0, Brief) {
		must(t, s.Remove(run.ID))
	}
	wantError(t, last, "run "+run.ID+" was removed")
	wantError(t, s.Put(run.ID, Entry{}), "run "+run.ID+" was removed", "reuses the stored replies")
	_, err := s.Entry(t.Context(), run.ID, 0, 3)
	wantError(t, err, "run "+run.ID+" was removed")
}

// Only the first rows are read for a reader that stops early: a later one is unreadable.
func TestEntriesReadsLittleAhead(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "mirror.db"))
	run := begin(t, s, header("a"))
	for i := range 12 {
		must(t, s.Put(run.ID, Entry{Index: i, Item: Item{Question: strings.Repeat("long ", 200_000)}}))
	}
	_, err := s.exec(`UPDATE mirror_results SET item = 'broken' WHERE row_index = 11`)
	must(t, err)
	for e, err := range s.Entries(t.Context(), run.ID, 0, Brief) {
		must(t, err)
		if e.Index == 5 {
			break
		}
	}
}
