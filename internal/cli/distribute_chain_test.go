//go:build unix

package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// testChain wants workers to hand rows on, in the second task's words, and to price them.
func testChain(t *testing.T, db string) {
	server := standin.Start(t, standin.Config{})
	second := filepath.Join(t.TempDir(), "second.yaml")
	writeFile(t, second, "model: vllm/steady\ntemplate: 'Add 100 to {answer}.'")
	run := "run " + sums(t, 20) + " -m vllm/adder --min-confidence 0.8" +
		" --price adder=1000,0 --price steady=0,1000 --then " + second

	spawn(t, "worker -m vllm/steady -m vllm/adder --base-url", server.URL, "--db", db)
	got := spawn(t, run, "--distribute", "--db", db).says("went on to the second").says("costing").exits(exitDone)
	if !strings.Contains(got, `"escalated":true`) || !strings.Contains(got, `"cost":0.16`) {
		t.Errorf("no row went on, or none was priced:\n%s", got)
	}
	sameLines(t, got, spawn(t, run, "--base-url", server.URL).exits(exitDone))
}
