package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

// askRealModel asks the smallest real model, from the user's own caches. That
// model is seldom right, so these tests check the machinery.
func askRealModel(t *testing.T, flags ...string) (r mirror.Result, notices string) {
	t.Helper()
	if testing.Short() {
		t.Skip("downloads and runs a model")
	}
	args := []string{
		"ask", "-m", "local/HuggingFaceTB/SmolLM2-135M-Instruct", "--json", "--trace",
		"--samples", "4", "--temperature", "0.7", "--max-tokens", "300", "--seed", "1",
		"--kind", "number", "Tom has 3 apples and buys 4 more. How many apples does he have?",
	}
	cmd := exec.CommandContext(t.Context(), "mirror", append(args, flags...)...)
	var log strings.Builder
	cmd.Stderr = &log

	out, err := cmd.Output()
	if strings.Contains(log.String(), "is not installed") && os.Getenv("CI") == "" {
		t.Skipf("run 'make test' to install the runtime: %s", &log)
	}
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, &log, out)
	}
	if err := json.Unmarshal(out, &r); err != nil {
		t.Fatal(err)
	}
	return r, log.String()
}

func TestTinyModelVotesWithoutReflection(t *testing.T) {
	r, notices := askRealModel(t, "--wave", "1", "--stop", "never")
	told := strings.Contains(notices, "too small to reflect, so this is a plain vote")
	if r.Samples != 4 || r.Reflections != 0 || !told {
		t.Errorf("%d replies and %d reflections, after: %s", r.Samples, r.Reflections, notices)
	}
}

func TestRealModel(t *testing.T) {
	r, notices := askRealModel(t, "--paper")
	if !strings.Contains(notices, "its checklists may be nonsense") {
		t.Errorf("no warning in: %s", notices)
	}
	texts := map[string]bool{}
	for _, call := range r.Trace {
		texts[call.Text] = true
		if call.Text == "" || call.InputTokens == 0 || call.OutputTokens == 0 {
			t.Errorf("a call lacks its text or its usage: %+v", call)
		}
	}
	if r.Answer == "" || r.Samples != 4 || r.Reflections == 0 || len(texts) < 3 {
		t.Errorf("want an answer from 4 varied replies and a reflection, have %+v", r)
	}
}
