//go:build linux

package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// A process is a server that this program started.
type process struct {
	url     string
	cmd     *exec.Cmd
	exited  chan struct{}
	logPath string
}

// start runs a server on a free loopback port and waits until it listens.
// It inherits no variable, so it has no real key and knows no proxy.
func start(ctx context.Context, dir, name string, command func(address string) []string) (*process, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := probe.Addr().String()
	probe.Close()
	output, err := os.Create(filepath.Join(dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()

	args := command(address)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.Env = []string{
		"HOME=" + dir, "OPENAI_API_KEY=none", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1",
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{url: "http://" + address, cmd: cmd, exited: make(chan struct{}), logPath: output.Name()}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()

	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			return p, conn.Close()
		}
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-p.exited:
		case <-ctx.Done():
		}
		p.stop()
		return nil, fmt.Errorf("%s did not start:\n%s", name, p.lastWords())
	}
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// lastWords returns the end of what the process has printed.
func (p *process) lastWords() []byte {
	text, _ := os.ReadFile(p.logPath)
	return text[max(0, len(text)-1000):]
}

// usage returns the process's CPU time so far, user and system, and its peak
// resident memory in bytes.
func (p *process) usage() (cpu time.Duration, peak uint64, err error) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0, 0, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return 0, 0, err
	}
	status, err := proc.NewStatus()
	return time.Duration(stat.CPUTime() * float64(time.Second)), status.VmHWM, err
}

// shareFileLimit gives children the limit on open files that Go raised for this
// process. Otherwise a peer would run out of sockets where Go does not.
func shareFileLimit() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
}
