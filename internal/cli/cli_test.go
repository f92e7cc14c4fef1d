package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mirror/mirror/internal/testenv/standin"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// TestMain puts this binary on PATH as mirror.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mirror": func() { os.Exit(Main()) }})
}

// TestTranscripts runs the scripts in testdata. Each has its own MIRROR_HOME and
// a stand-in server at $URL, which MIRROR_MODEL names. They add three commands:
//
//	exits N ARGS...  runs mirror, and wants that exit status
//	calls N          wants that many calls to the server since the last "calls"; * takes any
//	fill SHEET       labels every row of a review's sheet
func TestTranscripts(t *testing.T) {
	type state struct {
		server *standin.Server
		calls  int
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := standin.Start(cleaner(env.Defer), standin.Config{})
			env.Values["state"] = &state{server: server}
			env.Setenv("URL", server.URL)
			env.Setenv("MIRROR_MODEL", "vllm/adder@"+server.URL)
			env.Setenv("MIRROR_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("HF_HUB_OFFLINE", "1")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(exitStatus(ts.Exec("mirror", args[1:]...))); got != args[0] {
					ts.Fatalf("exit status %s, want %s", got, args[0])
				}
			},
			"fill": fill,
			"calls": func(ts *testscript.TestScript, _ bool, args []string) {
				s := ts.Value("state").(*state)
				got := s.server.Calls() - s.calls
				s.calls += got
				if args[0] != "*" && strconv.Itoa(got) != args[0] {
					ts.Fatalf("%d calls, want %s", got, args[0])
				}
			},
		},
	})
}

type cleaner func(func())

func (c cleaner) Cleanup(f func()) { c(f) }

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// mirrorIn returns the command mirror, to run in dir with its state there.
func mirrorIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "mirror", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "MIRROR_HOME="+dir)
	return cmd
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// sums writes a file of n questions that the stand-in can answer, and returns its path.
func sums(t *testing.T, n int) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("question,answer\n")
	for i := range n {
		fmt.Fprintf(&text, "What is %d plus 7?,%d\n", i, i+7)
	}
	path := filepath.Join(t.TempDir(), "sums.csv")
	writeFile(t, path, text.String())
	return path
}
