package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/cli"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/internal/testenv/browser"
)

// evalRecording evaluates a recording at 1 and 10 replies in a new store, and
// returns the path of the report.
func evalRecording(b *testing.B, path string) string {
	dir := b.TempDir()
	report := filepath.Join(dir, "report.html")
	args := []string{
		"eval", path, "-m", "replay/" + path,
		"--compare", "cot", "--compare", "self@10",
		"--db", filepath.Join(dir, "mirror.db"), "--report", report,
	}
	var stderr strings.Builder
	if status := cli.Run(b.Context(), args, nil, io.Discard, &stderr); status != 0 {
		b.Fatalf("exit status %d: %s", status, &stderr)
	}
	return report
}

// BenchmarkEvalRecording evaluates 995 questions, report included.
func BenchmarkEvalRecording(b *testing.B) {
	path := testenv.Shared(b, "data/pools/choice-exams-gpt-3.5.jsonl")
	for b.Loop() {
		evalRecording(b, path)
	}
	if each := b.Elapsed() / time.Duration(b.N); each > 3*time.Second {
		b.Errorf("took %v; the target is under 3 s", each)
	}
}

// BenchmarkEvalReportOpens loads, in Chromium, the report of 10,000 questions
// with ten replies of 500 bytes each, and opens a question.
func BenchmarkEvalReportOpens(b *testing.B) {
	var recording bytes.Buffer
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 10_000 {
		replies := make([]string, 10)
		skill := rng.Float64() + 0.3
		for j := range replies {
			given := i
			if rng.Float64() > skill {
				given += 1 + rng.IntN(2)
			}
			replies[j] = fmt.Sprintf("%sSo the answer is %d.", strings.Repeat("One more step is taken. ", 20), given)
		}
		question := fmt.Sprintf("%sWhat is %d?", strings.Repeat("Some context. ", 20), i)
		row := map[string]any{"question": question, "answer": i, "replies": replies}
		if err := json.NewEncoder(&recording).Encode(row); err != nil {
			b.Fatal(err)
		}
	}
	path := filepath.Join(b.TempDir(), "large.jsonl")
	if err := os.WriteFile(path, recording.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	report := evalRecording(b, path)
	info, err := os.Stat(report)
	if err != nil {
		b.Fatal(err)
	}
	slowest := 0.0
	for b.Loop() {
		page := browser.Open(b, "file://"+filepath.ToSlash(report))
		page.Wait(`document.querySelector("#filter-wrong").click() ?? true`)
		page.Wait(`document.querySelector(".question summary").click() ?? true`)
		page.Wait(`document.querySelector(".call")`)
		slowest = max(slowest, browser.Eval[float64](page, "performance.now()")) // since the page began to load
	}
	b.ReportMetric(slowest, "ms-to-open")
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	if slowest > 3000 {
		b.Errorf("took %.0f ms; the target is under 3 s", slowest)
	}
}
