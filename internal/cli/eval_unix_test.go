//go:build unix

package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/standin"
)

func TestInterruptedEvalWritesWhatItHas(t *testing.T) {
	dir := t.TempDir()
	server := standin.Start(t, standin.Config{Delay: 20 * time.Millisecond})
	cmd := mirrorIn(t, dir, "eval", sums(t, 1000), "-m", "vllm/adder@"+server.URL, "--concurrency", "2",
		"--compare", "cot", "--compare", "self@3", "--report", "report.html")
	if err := signalAfter(t, cmd, os.Interrupt, server, 20); exitStatus(err) != exitFailed {
		t.Fatalf("exit: %v", err)
	}

	report, err := os.ReadFile(filepath.Join(dir, "report.html"))
	if err != nil || !bytes.Contains(report, []byte("This run is unfinished")) {
		t.Errorf("got a report of %d bytes (%v) that does not say that it is unfinished", len(report), err)
	}
}
