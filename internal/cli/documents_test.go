//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// testDocuments wants workers to send each vote of a chain its attachments, though their folder is gone.
func testDocuments(t *testing.T, db string) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "a.pdf"), "%PDF-1.4 \x00\xff")
	writeFile(t, filepath.Join(dir, "b.gif"), "GIF89a")
	writeFile(t, filepath.Join(dir, "c.md"), "3 and 4")
	writeFile(t, filepath.Join(dir, "d.zip"), "PK\x03\x04\x00\x00")

	server := standin.Start(t, standin.Config{})
	run := "run " + dir + " -m vllm/adder --method cot --min-confidence 0.8 --then vllm/steady"
	want := spawn(t, run, "--base-url", server.URL).exits(exitFailed)
	calls := server.Calls()

	submitter := spawn(t, run, "--distribute", "--db", db).says("no worker")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	spawn(t, "worker -m vllm/steady -m vllm/adder --base-url", server.URL, "--db", db)
	sameLines(t, submitter.exits(exitFailed), want)
	if server.Repeats() != calls || server.Calls() != 2*calls {
		t.Errorf("the worker made %d calls, and %d as they are made without workers; want %d of each",
			server.Calls()-calls, server.Repeats(), calls)
	}
}
