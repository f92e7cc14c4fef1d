package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

// TestRealModel runs the paper's loop on the smallest real model, from the
// user's own caches. That model is seldom right, so this checks the machinery.
func TestRealModel(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads and runs a model")
	}
	cmd := exec.CommandContext(t.Context(), "mirror", "ask", "-m", "local/HuggingFaceTB/SmolLM2-135M-Instruct", "--json", "--trace",
		"--paper", "--samples", "4", "--temperature", "0.7", "--max-tokens", "300", "--seed", "1",
		"--kind", "number", "Tom has 3 apples and buys 4 more. How many apples does he have?")
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if strings.Contains(log.String(), "is not installed") && os.Getenv("CI") == "" {
		t.Skipf("run 'make test' to install the runtime: %s", &log)
	}
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, &log, out)
	}
	var r mirror.Result
	if err := json.Unmarshal(out, &r); err != nil {
		t.Fatal(err)
	}
	texts := map[string]bool{}
	for _, call := range r.Trace {
		texts[call.Text] = true
		if call.Text == "" || call.InputTokens == 0 || call.OutputTokens == 0 {
			t.Errorf("a call lacks its text or its usage: %+v", call)
		}
	}
	if r.Answer == "" || r.Samples != 4 || r.Reflections == 0 || len(texts) < 3 {
		t.Errorf("want an answer from 4 varied replies and a reflection, have %s", out)
	}
}
