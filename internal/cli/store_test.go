//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/postgres"
	"github.com/mirror/mirror/internal/testenv/standin"
)

func TestSameCommandFourTimesPaysOnce(t *testing.T) {
	input := sums(t, 40)
	want, calls := unbroken(t, input)
	for name, newStore := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return filepath.Join(t.TempDir(), "mirror.db") },
		"PostgreSQL": func(t *testing.T) string { return postgres.Start(t, "fsync=off").Database(t) },
	} {
		t.Run(name, func(t *testing.T) {
			db := newStore(t)
			server := standin.Start(t, standin.Config{Delay: 30 * time.Millisecond})
			var all []*process
			for range 4 {
				all = append(all, spawn(t, "run -m vllm/adder --base-url", server.URL, input, "--db", db))
			}
			for _, p := range all {
				sameLines(t, p.exits(exitDone), string(want))
			}
			if server.Calls() != calls {
				t.Errorf("%d calls, want %d", server.Calls(), calls)
			}
		})
	}
}

func TestRunRemovedInProgress(t *testing.T) {
	db := filepath.Join(t.TempDir(), "mirror.db")
	server := standin.Start(t, standin.Config{Delay: 5 * time.Millisecond})
	input := sums(t, 60)
	want, _ := unbroken(t, input)
	line := "run -m vllm/adder --base-url " + server.URL + " " + input + " --db"
	slow := spawn(t, line, db, "--concurrency", "1", "--rpm", "600")
	until(t, "some calls", func() bool { return server.Calls() > 10 })
	spawn(t, "runs rm last --db", db).exits(exitDone)
	if out := slow.says("was removed while this command was using it").exits(exitFailed); out != "" {
		t.Errorf("it wrote %q", out)
	}
	sameLines(t, spawn(t, line, db).exits(exitDone), string(want))
	if server.Repeats() > 1 {
		t.Errorf("%d calls were repeated, want at most the one in flight", server.Repeats())
	}
}

func TestClosedPipe(t *testing.T) {
	input := sums(t, 30)
	dir := t.TempDir()
	server := standin.Start(t, standin.Config{})
	want, calls := unbroken(t, input)
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer closed.Close()

	// Nobody reads the messages, and the work is done all the same.
	cmd := mirrorIn(t, dir, "run", input, "-o", "out.jsonl", "-m", "vllm/adder", "--base-url", server.URL)
	cmd.Stdout = closed
	cmd.Stderr = closed
	if err := cmd.Run(); err != nil || server.Calls() != calls {
		t.Fatalf("%v after %d of %d calls", err, server.Calls(), calls)
	}
	wantFile(t, filepath.Join(dir, "out.jsonl"), want)

	// Nobody reads the data, which is no fault to complain of.
	var said bytes.Buffer
	cmd = mirrorIn(t, dir, "runs", "export", "last")
	cmd.Stdout = closed
	cmd.Stderr = &said
	if err := cmd.Run(); exitStatus(err) != exitUnread || said.Len() > 0 {
		t.Errorf("%v: %s", err, &said)
	}
}

func TestInterruptWhilePostgresIsFrozen(t *testing.T) {
	t.Parallel()
	pg := postgres.Start(t, "fsync=off")
	server := standin.Start(t, standin.Config{Delay: 20 * time.Millisecond})
	for line, begun := range map[string]func(*process){
		"--base-url " + server.URL: func(*process) {
			until(t, "some calls", func() bool { return server.Calls() > 50 })
		},
		"--distribute": func(p *process) { p.says("no worker is taking") },
	} {
		db, freeze := postgres.Freezable(t, pg.Database(t))
		p := spawn(t, "run -m vllm/adder "+line, sums(t, 1000), "--db", db)
		begun(p)
		thaw := freeze()
		p.says("Waiting up to 2m0s for the store").gets(syscall.SIGINT).says("the same command").exits(exitFailed)
		thaw()
		if strings.Contains(p.said(), "gave no answer") {
			t.Error("the interrupt did not end the wait")
		}
	}
}

func TestStoppedEvalHasEveryMethod(t *testing.T) {
	db := filepath.Join(t.TempDir(), "mirror.db")
	server := standin.Start(t, standin.Config{})
	const eval = "eval -m vllm/adder --max-calls 300 --concurrency 4 --base-url"
	spawn(t, eval, server.URL, sums(t, 100), "--db", db).exits(exitFailed)
	var run struct{ Parts []any }
	shown := spawn(t, "runs show last --json --db", db).exits(exitDone)
	if err := json.Unmarshal([]byte(shown), &run); err != nil || len(run.Parts) < 5 {
		t.Fatalf("%d parts, %v", len(run.Parts), err)
	}
	for part := range run.Parts {
		spawn(t, "runs show last 2 --db", db, "--part", strconv.Itoa(part+1)).exits(exitDone)
	}
}
