// Package child supervises a server program on a loopback port.
package child

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
)

// Client calls a child directly, whatever proxy the environment names.
var Client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// FreeAddr returns a loopback address on which nothing listens now.
func FreeAddr() (*net.TCPAddr, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("no free loopback port: %w", err)
	}
	return l.Addr().(*net.TCPAddr), l.Close()
}

// A Process is a running program. On Linux it cannot outlive its parent.
type Process struct {
	name   string
	log    tail
	stop   context.CancelFunc
	done   chan struct{}
	status string
}

// Start runs a program, and waits until the URL health answers 200. The end of
// ctx ends the wait and the program; once Start has returned it has no effect.
func Start(ctx context.Context, path string, args, env []string, health string) (*Process, error) {
	life, stop := context.WithCancel(context.Background())
	p := &Process{name: filepath.Base(path), stop: stop, done: make(chan struct{})}
	cmd := exec.CommandContext(life, path, args...)
	cmd.Env = env
	cmd.Stdout = &p.log
	cmd.Stderr = &p.log
	cmd.SysProcAttr = attributes()
	cmd.WaitDelay = time.Second // then it is killed
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}

	started := make(chan error)
	go func() {
		// Linux signals a child when the thread that started it ends, so this
		// goroutine holds that thread for the child's whole life.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		defer stop()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
			p.status = cmd.ProcessState.String()
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot run %s (%w)", p.name, err)
	}

	for !healthy(ctx, health) {
		select {
		case <-p.done:
			return nil, p.Err()
		case <-ctx.Done():
			p.Stop()
			return nil, context.Cause(ctx)
		case <-time.After(25 * time.Millisecond):
		}
	}
	return p, nil
}

func healthy(ctx context.Context, url string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	resp, err := Client.Do(req)
	if err != nil {
		return false
	}
	resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

// Stop ends the program and waits for it. It may be called again.
func (p *Process) Stop() {
	p.stop()
	<-p.done
}

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Log returns the end of the program's output.
func (p *Process) Log() string { return p.log.String() }

// Err says in one line how the program ended. It is nil while it runs.
func (p *Process) Err() error {
	select {
	case <-p.done:
	default:
		return nil
	}
	if line := cause(p.Log()); line != "" {
		return fmt.Errorf("%s ended (%s): %s", p.name, p.status, line)
	}
	return fmt.Errorf("%s ended (%s)", p.name, p.status)
}

// cause returns the first complaint among the last lines of a log, since later
// ones only echo it; or else the last line.
func cause(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	for _, line := range lines[max(0, len(lines)-20):] {
		lower := strings.ToLower(line)
		if strings.Contains(line, " E ") || strings.Contains(lower, "error") || strings.Contains(lower, "failed") {
			return Quote(line)
		}
	}
	return Quote(lines[len(lines)-1])
}

// Quote makes a program's words one short line that is safe to print.
func Quote(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 64 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
