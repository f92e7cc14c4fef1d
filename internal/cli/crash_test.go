//go:build unix

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// unbroken returns the output of a run that nothing disturbs, and its calls.
func unbroken(t *testing.T, input string) (output []byte, calls int) {
	t.Helper()
	server := standin.Start(t, standin.Config{})
	output, err := mirrorIn(t, t.TempDir(), "run", input, "-m", "vllm/adder", "--base-url", server.URL).Output()
	if err != nil {
		t.Fatal(err)
	}
	return output, server.Calls()
}

// signalAfter starts cmd, and signals it once the server has had so many calls.
func signalAfter(t *testing.T, cmd *exec.Cmd, sig os.Signal, server *standin.Server, calls int) error {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for server.Calls() < calls {
		select {
		case err := <-ended:
			t.Fatalf("the run ended before call %d: %v", calls, err)
		case <-time.After(time.Millisecond):
		}
	}
	_ = cmd.Process.Signal(sig)
	return <-ended
}

func wantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s holds %.200q (%v), want %.200q", filepath.Base(path), got, err, want)
	}
}

func TestKilledRunResumes(t *testing.T) {
	const slots, kills = 8, 6
	input := sums(t, 300)
	dir := t.TempDir()
	want, calls := unbroken(t, input)
	server := standin.Start(t, standin.Config{Delay: 5 * time.Millisecond})
	args := []string{"run", input, "-o", "out.jsonl", "-m", "vllm/adder", "--base-url", server.URL}
	args = append(args, "--concurrency", strconv.Itoa(slots))
	const old = "an earlier output\n"
	out := filepath.Join(dir, "out.jsonl")
	writeFile(t, out, old)

	for i := range kills {
		_ = signalAfter(t, mirrorIn(t, dir, args...), syscall.SIGKILL, server, 1+i*calls/(kills+1))
		wantFile(t, out, []byte(old))
	}
	if log, err := mirrorIn(t, dir, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	wantFile(t, out, want)
	if got := server.Repeats(); got > slots*kills || server.Calls()-got != calls {
		t.Errorf("%d calls of which %d repeated; want %d distinct and at most %d repeated",
			server.Calls(), got, calls, slots*kills)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*out.jsonl*")); len(left) != 1 {
		t.Errorf("files left beside the output: %v", left)
	}
}

func TestInterruptEndsCallsAndSaysHowToGoOn(t *testing.T) {
	server := standin.Start(t, standin.Config{Delay: time.Hour})
	cmd := mirrorIn(t, t.TempDir(), "run", sums(t, 5), "-m", "vllm/adder", "--base-url", server.URL)
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr

	err := signalAfter(t, cmd, os.Interrupt, server, 1)
	advised := strings.Contains(stderr.String(), "interrupted; the same command continues")
	if exitStatus(err) != exitFailed || stdout.Len() > 0 || !advised {
		t.Errorf("exit: %v\nstdout: %s\nstderr: %s", err, &stdout, &stderr)
	}
}

func TestTwoProcessesShareAStore(t *testing.T) {
	input := sums(t, 150)
	dir := t.TempDir()
	want, _ := unbroken(t, input)
	server := standin.Start(t, standin.Config{Delay: time.Millisecond})

	var both sync.WaitGroup
	for _, out := range []string{"a.jsonl", "b.jsonl"} {
		both.Go(func() {
			cmd := mirrorIn(t, dir, "run", input, "-o", out, "-m", "vllm/adder", "--base-url", server.URL)
			if log, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, log)
			}
		})
	}
	both.Wait()
	wantFile(t, filepath.Join(dir, "a.jsonl"), want)
	wantFile(t, filepath.Join(dir, "b.jsonl"), want)
}

// A limit on the size of files stands in for a full disk.
func TestFullDiskLosesNothingStored(t *testing.T) {
	const slots = 4
	input := sums(t, 300)
	dir := t.TempDir()
	want, _ := unbroken(t, input)
	server := standin.Start(t, standin.Config{})
	args := []string{"run", input, "-o", "out.jsonl", "-m", "vllm/adder", "--base-url", server.URL}
	args = append(args, "--concurrency", strconv.Itoa(slots))

	const script = `ulimit -f 1200 && exec mirror "$@"`
	cramped := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, "sh"}, args...)...)
	cramped.Dir = dir
	cramped.Env = mirrorIn(t, dir).Env
	log, err := cramped.CombinedOutput()
	if exitStatus(err) != exitFailed || !bytes.Contains(log, []byte("free some space")) || server.Calls() <= slots {
		t.Fatalf("after %d calls: %v: %s", server.Calls(), err, log)
	}
	if log, err := mirrorIn(t, dir, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	wantFile(t, filepath.Join(dir, "out.jsonl"), want)
	if got := server.Repeats(); got > slots {
		t.Errorf("%d calls were repeated, want at most the %d in flight", got, slots)
	}
}
