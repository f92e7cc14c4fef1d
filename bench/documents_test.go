//go:build linux

package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
)

const documentBytes = 1_000_000

// BenchmarkDocuments compares the peak memory of a run on 2,000 files of 1 MB with that of one on 200.
func BenchmarkDocuments(b *testing.B) {
	mirror := buildMirror(b)
	for b.Loop() {
		few := measureFolder(b, mirror, 200)
		many := measureFolder(b, mirror, 2000)
		b.ReportMetric(few, "MB/200-files")
		b.ReportMetric(many, "MB/2000-files")
		b.ReportMetric(many/few, "memory-ratio")
	}
}

// measureFolder returns the peak memory, in MB, of a run that sends each of so many files once.
func measureFolder(b *testing.B, mirror string, files int) float64 {
	dir := b.TempDir()
	defer os.RemoveAll(dir)
	writeScans(b, filepath.Join(dir, "scans"), files)

	var received atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		received.Add(n)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices": [{"finish_reason": "stop", "message": {"content": "So the answer is 7."}}]}`)
	}))
	defer server.Close()

	cmd := exec.CommandContext(b.Context(), mirror, "run", "scans", "-o", "out.csv", "--db", "store.db",
		"--template", "What is the total? {file}", "--method", "cot", "-m", "vllm/any", "--base-url", server.URL)
	cmd.Dir = dir
	forgetPeak()
	if log, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, log)
	}

	total := int64(files) * documentBytes
	stored, err := os.Stat(filepath.Join(dir, "store.db"))
	if err != nil || received.Load() < total {
		b.Fatalf("the server received %d of %d bytes; the store: %v", received.Load(), total, err)
	}
	b.Logf("%d files: the store takes %.3f times their size", files, float64(stored.Size())/float64(total))
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// writeScans writes files of random bytes that start as a PNG does.
func writeScans(b *testing.B, dir string, files int) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		b.Fatal(err)
	}
	random := rand.NewChaCha8([32]byte{})
	content := make([]byte, documentBytes)
	for i := range files {
		_, _ = random.Read(content)
		copy(content, "\x89PNG\r\n\x1a\n")
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.png", i)), content, 0o600); err != nil {
			b.Fatal(err)
		}
	}
}
