package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirror/mirror"
	server "github.com/mirror/mirror/internal/testenv/postgres"
)

func TestRefusedFileIsUntouched(t *testing.T) {
	newer := func(last string) func(string) {
		return func(path string) {
			s, err := Open(t.Context(), path)
			must(t, err)
			s.db.SetMaxOpenConns(1)
			_, err = s.db.Exec(markNewer + ";" + last)
			must(t, errors.Join(err, s.Close()))
		}
	}
	table := func(path string) {
		must(t, os.WriteFile(path, []byte("question,answer\n2+2?,4\n"), 0o600))
	}

	for _, c := range []struct {
		write func(path string)
		want  string
	}{
		{newer(""), "upgrade mirror"},
		{newer("PRAGMA journal_mode = DELETE"), "upgrade mirror"},
		{foreign(t, "CREATE TABLE notes (text)"), "another program's database"},
		{foreign(t, "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)"), "another program's database"},
		{foreign(t, "PRAGMA application_id = 7"), "another program's database"},
		{table, "not a sound store"},
	} {
		path := filepath.Join(t.TempDir(), "mirror.db")
		c.write(path)
		before, err := os.ReadFile(path)
		must(t, err)
		_, err = Open(t.Context(), path)
		wantError(t, err, path, c.want)
		after, err := os.ReadFile(path)
		must(t, err)
		equal(t, after, before)
	}
}

// foreign returns a function that makes another program's database.
func foreign(t *testing.T, statements string) func(path string) {
	return func(path string) {
		db, err := sql.Open("sqlite", path)
		must(t, err)
		_, err = db.Exec(statements)
		must(t, errors.Join(err, db.Close()))
	}
}

// A program that crashed has left its tables in the log alone.
func TestForeignLogIsUntouched(t *testing.T) {
	live := t.TempDir()
	left := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(live, "notes.db"))
	must(t, err)
	defer db.Close()
	_, err = db.Exec("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
	must(t, errors.Join(err, os.CopyFS(left, os.DirFS(live))))

	_, err = Open(t.Context(), filepath.Join(left, "notes.db"))
	wantError(t, err, "another program's database")
	for _, name := range []string{"notes.db", "notes.db-wal"} {
		before, err := os.ReadFile(filepath.Join(live, name))
		must(t, err)
		after, err := os.ReadFile(filepath.Join(left, name))
		must(t, err)
		equal(t, after, before)
	}
	files, _ := os.ReadDir(left)
	equal(t, len(files), 3)
}

func TestBadSource(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o700))
	must(t, os.WriteFile("file", nil, 0o600))
	for source, want := range map[string]string{
		"folder":                                "give another --db",
		"file/mirror.db":                        "give another --db",
		"mysql://me:sesame@127.0.0.1/db":        "cannot be at mysql://",
		"host=127.0.0.1 password=sesame":        "only as a URL",
		"postgres://me:sesame@127.0.0.1:x/db":   "not a valid PostgreSQL URL",
		"postgres://me:%sesame@127.0.0.1:x/db":  "not a valid PostgreSQL URL",
		"postgres://127.0.0.1:1/sesame@host/db": "percent-encoded", // a password with a slash
	} {
		_, err := Open(t.Context(), source)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "sesame") {
			t.Errorf("the password is in %q", err)
		}
	}
}

func testPasswordKept(t *testing.T, source string) {
	bare := strings.Replace(source, ":"+server.Password, "", 1)
	for _, bad := range []string{
		strings.Replace(source, server.Password, server.Password+"2", 1),
		strings.Replace(source, "/test", "/missing", 1),
		strings.Replace(source, "sslmode=disable", "sslmode=require", 1),
		strings.Replace(source, "sslmode=disable", "sslmode=perhaps", 1),
		bare + "&password=" + server.Password + "2",
	} {
		_, err := Open(t.Context(), bad)
		if err == nil || strings.Contains(err.Error(), server.Password) {
			t.Errorf("got the error %v; want one without the password", err)
		}
	}
	equal(t, strings.Contains(open(t, source).String(), server.Password), false)
}

// Since PostgreSQL 15, only a database's owner may create tables in it unasked.
func testMissingPrivilege(t *testing.T, pg *server.Server) {
	owner := pg.Database(t)
	server.Exec(t, owner, `REVOKE CREATE ON SCHEMA public FROM PUBLIC`)
	guest := pg.Guest(t, owner)

	_, err := Open(t.Context(), guest)
	wantError(t, err, "permission denied", "GRANT CREATE ON SCHEMA public")

	server.Exec(t, owner, regexp.MustCompile(`GRANT [^']+`).FindString(fmt.Sprint(err)))
	begin(t, open(t, guest), header("a"))
}

func TestFullDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mirror.db")
	s := open(t, path)
	s.db.SetMaxOpenConns(1) // the limit is a connection's own
	column(t, s, `PRAGMA max_page_count = 40`)

	model := &counter{name: strings.Repeat("x", 2000)}
	m := s.Journal(Run{}).Wrap("m", model)
	var (
		replies [200]mirror.Reply
		errs    [200]error
		wg      sync.WaitGroup
	)
	for i := range replies {
		wg.Go(func() { replies[i], errs[i] = m.Complete(t.Context(), request(i)) })
	}
	wg.Wait()

	later := open(t, path)
	stored := 0
	equal(t, column(t, later, `PRAGMA integrity_check`), []string{"ok"})
	for i, err := range errs {
		again := say(t, later.Journal(Run{}).Wrap("m", model), request(i))
		if err == nil {
			stored++
			equal(t, again, replies[i].Text)
			continue
		}
		wantError(t, err, "the disk seems to be full", "what was stored is safe")
		equal(t, errors.Is(err, mirror.ErrFatal), true)
	}
	if stored == 0 || stored == len(replies) {
		t.Errorf("%d of %d replies were stored; want the disk to fill midway", stored, len(replies))
	}
}

func testRestart(t *testing.T, pg *server.Server) {
	s := open(t, pg.Database(t))
	model := new(counter)
	m := s.Journal(Run{}).Wrap("m", model)
	const callers, each = 8, 200
	var wg sync.WaitGroup
	for caller := range callers {
		wg.Go(func() {
			for i := range each {
				say(t, m, request(caller*each+i))
			}
		})
	}
	for model.calls.Load() < each && !t.Failed() {
		time.Sleep(time.Millisecond)
	}
	pg.Restart(t, 200*time.Millisecond)
	wg.Wait()
	equal(t, model.calls.Load(), callers*each)
	equal(t, column(t, s, `SELECT COUNT(*) FROM mirror_replies`), []string{fmt.Sprint(callers * each)})
}
