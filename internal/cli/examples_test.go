//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// testExamples wants workers to show each vote of a chain its examples, though their file is gone.
func testExamples(t *testing.T, db string) {
	server := standin.Start(t, standin.Config{})
	examples := sums(t, 30)
	run := "run " + sums(t, 20) + " -m vllm/adder --min-confidence 0.8 --then vllm/steady --examples " + examples
	want := spawn(t, run, "--base-url", server.URL).exits(exitDone)
	if !strings.Contains(want, `"escalated":true`) || strings.Count(want, `"examples":[`) != 20 {
		t.Fatalf("no row went on, or some had no examples:\n%s", want)
	}

	submitter := spawn(t, run, "--distribute", "--db", db).says("no worker")
	if err := os.Remove(examples); err != nil {
		t.Fatal(err)
	}
	spawn(t, "worker -m vllm/steady -m vllm/adder --base-url", server.URL, "--db", db)
	sameLines(t, submitter.exits(exitDone), want)
}

func TestServeShowsACorrectedMessageItsLabel(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Config{})
	examples := filepath.Join(t.TempDir(), "finished.csv")
	writeFile(t, examples, "message,answer\nI was charged twice,billing\nWhere is it?,delivery\n")

	s := startServe(t, "-m", "vllm/adder@"+server.URL, "--template", "Which team? {message}", "--method", "direct",
		"--choices", "billing,delivery", "--examples", examples, "--shots", "1")
	s.wantResponse(t, "mirror", "Where is it?", `"content":"delivery"`)
	s.wantResponse(t, "mirror", "Where is it?", `"examples":[2]`)
}
