// Package postgres runs private PostgreSQL servers for tests and benchmarks.
package postgres

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is that of every user of every server.
const Password = "open-sesame"

// A Server is a PostgreSQL server on loopback, with a folder of its own.
type Server struct {
	bin, dir string
	port     int
	settings []string
	attr     *syscall.SysProcAttr
	names    atomic.Int32 // numbers the databases and the guests

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start starts a server, which ends with the test. Settings are written as
// "fsync=off". Without PostgreSQL it skips the test, or fails it if CI is set.
func Start(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	s := &Server{bin: findPrograms(), settings: settings}
	if s.bin == "" {
		const note = "needs PostgreSQL; scripts/postgres.sh installs it"
		if os.Getenv("CI") != "" {
			tb.Fatal(note)
		}
		tb.Skip(note)
	}

	var err error
	s.dir, err = os.MkdirTemp("", "mirror-postgres-") // another user could not reach tb.TempDir
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	s.attr, err = unprivileged(s.dir)
	must(tb, err)

	must(tb, os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644))
	out, err := s.command("initdb", "--pgdata=data", "--username=mirror", "--pwfile=password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		tb.Fatalf("initdb: %v\n%s", err, out)
	}

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	s.port = free.Addr().(*net.TCPAddr).Port
	must(tb, free.Close())

	tb.Cleanup(s.crash)
	s.start(tb)
	return s
}

// findPrograms returns the folder of the server's programs, or "". It looks
// where scripts/postgres.sh does.
func findPrograms() string {
	_, here, _, _ := runtime.Caller(0)
	for _, pattern := range []string{
		"initdb",
		"/usr/lib/postgresql/*/bin/initdb",
		"/opt/homebrew/opt/postgresql*/bin/initdb",
		"/usr/local/opt/postgresql*/bin/initdb",
		filepath.Join(here, "../../../../.tools/postgres/bin/initdb"),
	} {
		found, _ := filepath.Glob(pattern)
		for _, name := range slices.Backward(append(found, pattern)) {
			if path, err := exec.LookPath(name); err == nil {
				path, _ = filepath.EvalSymlinks(path)
				return filepath.Dir(path)
			}
		}
	}
	return ""
}

// Database creates an empty database, and returns its URL.
func (s *Server) Database(tb testing.TB) string {
	tb.Helper()
	name := fmt.Sprintf("test%d", s.names.Add(1))
	Exec(tb, s.url("postgres"), "CREATE DATABASE "+name)
	return s.url(name)
}

// Guest creates a user who owns nothing, and returns the URL of a database for that user.
func (s *Server) Guest(tb testing.TB, database string) string {
	tb.Helper()
	name := fmt.Sprintf("guest%d", s.names.Add(1))
	Exec(tb, database, fmt.Sprintf("CREATE USER %s PASSWORD '%s'", name, Password))

	u, err := url.Parse(database)
	must(tb, err)
	u.User = url.UserPassword(name, Password)
	return u.String()
}

// Exec runs statements in the database at a URL, one by one on one connection.
func Exec(tb testing.TB, database string, statements ...string) {
	tb.Helper()
	must(tb, execAll(tb.Context(), database, statements...))
}

// Value returns the one value that a query gives in the database at a URL.
func Value[T any](tb testing.TB, database, query string, args ...any) T {
	tb.Helper()
	conn, err := pgx.Connect(tb.Context(), database)
	must(tb, err)
	defer conn.Close(tb.Context())

	var value T
	must(tb, conn.QueryRow(tb.Context(), query, args...).Scan(&value))
	return value
}

// Restart ends the server as a crash would, and starts it again after a pause.
func (s *Server) Restart(tb testing.TB, pause time.Duration) {
	tb.Helper()
	s.crash()
	time.Sleep(pause)
	s.start(tb)
}

// Stop ends the server, and returns the CPU time that all its processes have
// used since it last started.
func (s *Server) Stop() time.Duration {
	s.crash()
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

// start runs the server, and waits until it answers.
func (s *Server) start(tb testing.TB) {
	tb.Helper()
	args := []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}

	log, err := os.Create(filepath.Join(s.dir, "log"))
	must(tb, err)
	defer log.Close()
	cmd := s.command("postgres", args...)
	cmd.Stderr = log
	must(tb, cmd.Start())
	exited := make(chan struct{})
	s.cmd = cmd
	s.exited = exited
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()

	ctx, cancel := context.WithTimeout(tb.Context(), time.Minute)
	defer cancel()
	for execAll(ctx, s.url("postgres"), "SELECT 1") != nil {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-ctx.Done():
		}
		said, _ := os.ReadFile(log.Name())
		tb.Fatalf("PostgreSQL did not start:\n%s", said)
	}
}

// crash ends the server without a checkpoint.
func (s *Server) crash() {
	if s.cmd == nil {
		return
	}
	if s.cmd.Process.Signal(syscall.SIGQUIT) != nil {
		_ = s.cmd.Process.Kill()
	}
	<-s.exited
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = s.attr
	return cmd
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://mirror:%s@127.0.0.1:%d/%s?sslmode=disable", Password, s.port, database)
}

func execAll(ctx context.Context, database string, statements ...string) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
