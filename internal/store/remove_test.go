package store

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

// use has a run draw a reply with this text, and stores it in the result of a row.
func use(t *testing.T, s *Store, run Run, row int, text string) {
	t.Helper()
	reply := mirror.Reply{Text: text}
	model := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) { return reply, nil })
	equal(t, say(t, s.Journal(run).Wrap("m", model), request(row)), text)
	must(t, s.Put(run.ID, Entry{Index: row, Result: mirror.Result{Trace: []mirror.Call{{Reply: reply}}}}))
}

// removeWithReplies removes a run, and returns how many replies go with it.
func removeWithReplies(t *testing.T, s *Store, run Run) int64 {
	t.Helper()
	must(t, s.Remove(run.ID))
	removed, err := s.RemoveReplies(t.Context())
	must(t, err)
	return removed
}

func testRemove(t *testing.T, source string) {
	s := open(t, source)
	earlier := begin(t, s, header("a"))
	use(t, s, earlier, 0, "paid for earlier")
	use(t, s, earlier, 1, "reused by the run that goes")
	must(t, s.Remove(earlier.ID))
	_, err := s.Status(t.Context(), earlier.ID)
	equal(t, errors.Is(err, ErrNotFound), true)
	equal(t, len(column(t, s, `SELECT request FROM mirror_replies`)), 2)

	gone := begin(t, s, header("b"))
	use(t, s, gone, 1, "reused by the run that goes")
	use(t, s, gone, 2, "reused by the run that stays")
	kept := begin(t, s, header("c"))
	use(t, s, kept, 2, "reused by the run that stays")
	use(t, s, kept, 3, "paid for by the run that stays")

	equal(t, removeWithReplies(t, s, gone), 2)
	equal(t, column(t, s, `SELECT DISTINCT run_id FROM mirror_results`), []string{kept.ID})
	equal(t, say(t, s.Journal(kept).Wrap("m", new(counter)), request(2)), "reused by the run that stays")
	equal(t, removeWithReplies(t, s, kept), 2)
}

func testRemoveAfterFormat2(t *testing.T, source string) {
	old := open(t, source)
	gone := begin(t, old, header("a"))
	use(t, old, gone, 0, "its own")
	use(t, old, gone, 1, "shared")
	kept := begin(t, old, header("b"))
	use(t, old, kept, 1, "shared")
	downgrade(t, old, 2)

	s := open(t, source)
	equal(t, removeWithReplies(t, s, gone), 1)
	equal(t, say(t, s.Journal(kept).Wrap("m", new(counter)), request(1)), "shared")
	equal(t, removeWithReplies(t, s, kept), 1)
}

func TestRemovedTextLeavesTheFiles(t *testing.T) {
	const secret = "the patient's name"
	path := filepath.Join(t.TempDir(), "store.db")
	s := open(t, path) // it stays open, so that the log stays too
	holders := func() (names []string) {
		for _, name := range []string{path, path + "-wal"} {
			data, err := os.ReadFile(name)
			must(t, err)
			if bytes.Contains(data, []byte(secret)) {
				names = append(names, name)
			}
		}
		return names
	}
	use(t, s, begin(t, s, header("kept")), 100, "harmless")

	earlier := begin(t, s, header("a"))
	for row := range 20 {
		use(t, s, earlier, row, strings.Repeat(secret, 1+40*row))
	}
	_, err := s.db.Exec(`PRAGMA wal_checkpoint`)
	must(t, err)
	must(t, s.Remove(earlier.ID))
	last := begin(t, s, header(secret))
	use(t, s, last, 0, secret)
	equal(t, len(holders()), 2)

	equal(t, removeWithReplies(t, s, last), 20)
	equal(t, holders(), nil)
}
