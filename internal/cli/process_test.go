//go:build unix

package cli

import (
	"bytes"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A process is a mirror that runs beside the test.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	ended chan struct{}

	stdout bytes.Buffer // to be read once it has ended
	mu     sync.Mutex
	stderr bytes.Buffer
}

// spawn starts mirror with the words of line, and then args.
func spawn(t *testing.T, line string, args ...string) *process {
	t.Helper()
	cmd := mirrorIn(t, t.TempDir(), append(strings.Fields(line), args...)...)
	p := &process{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout = &p.stdout
	cmd.Stderr = p
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}

	go func() {
		defer close(p.ended)
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		<-p.ended
		if t.Failed() {
			t.Logf("mirror %s:\n%s", line, p.said())
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.Write(data)
}

// said returns the standard error so far.
func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

// says waits until the standard error holds a text.
func (p *process) says(text string) *process {
	p.t.Helper()
	until(p.t, "the words "+text, func() bool { return strings.Contains(p.said(), text) })
	return p
}

// gets sends a signal.
func (p *process) gets(sig syscall.Signal) *process {
	_ = p.cmd.Process.Signal(sig)
	return p
}

// exits waits for that exit status, and returns the standard output.
func (p *process) exits(status int) string {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(5 * time.Minute):
		p.t.Fatalf("%s did not end", p.cmd.Args[1])
	}
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%s: exit status %d, want %d", p.cmd.Args[1], got, status)
	}
	return p.stdout.String()
}

// until waits for a condition to be met.
func until(t *testing.T, what string, met func() bool) {
	t.Helper()
	for began := time.Now(); !met(); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func sameLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines := strings.SplitAfter(got, "\n")
	wantLines := strings.SplitAfter(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%s\nwant\n%s", i+1, gotLines[i], wantLines[i])
		}
	}
}
