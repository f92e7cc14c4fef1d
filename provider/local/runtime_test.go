//go:build unix

package local

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestRuntimeScript checks that scripts/runtime.sh installs where Open looks.
func TestRuntimeScript(t *testing.T) {
	const (
		conda = `while [ "$1" != --prefix ]; do shift; done
			mkdir -p "$2/bin" && for p in llama-server ollama; do echo '#!/bin/sh' >"$2/bin/$p"; chmod +x "$2/bin/$p"; done`
		curl = `while [ "$1" != --output ]; do shift; done
			mkdir b1 && echo '#!/bin/sh' >b1/llama-server && chmod +x b1/llama-server && tar -cf "$2" b1`
	)
	script, err := filepath.Abs("../../scripts/runtime.sh")
	must(t, err)
	for name, test := range map[string]struct {
		fakes map[string]string
		want  string // the server's path under runtime
	}{
		"conda":       {map[string]string{"conda": conda, "curl": "exit 1"}, "llama.cpp/bin/llama-server"},
		"archive":     {map[string]string{"curl": curl}, "llama.cpp/llama-server"},
		"conda fails": {map[string]string{"conda": "exit 1", "curl": curl}, "llama.cpp/llama-server"},
		"all fail":    {map[string]string{"curl": "exit 1"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			bin, dir := t.TempDir(), t.TempDir()
			for command := range strings.FieldsSeq("uname mkdir rm mktemp tar find head mv dirname chmod") {
				path, err := exec.LookPath(command)
				must(t, err)
				must(t, os.Symlink(path, filepath.Join(bin, command)))
			}
			for command, body := range test.fakes {
				must(t, os.Chmod(write(t, filepath.Join(bin, command), "#!/bin/sh\n"+body), 0o755))
			}
			t.Setenv("PATH", bin)
			t.Setenv("MIRROR_LLAMA_SERVER", "")
			run := func() (string, error) {
				cmd := exec.CommandContext(t.Context(), script)
				cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + bin, "MIRROR_HOME=" + dir}
				out, err := cmd.CombinedOutput()
				return string(out), err
			}
			out, err := run()
			if test.want == "" {
				if left, _ := os.ReadDir(filepath.Join(dir, "runtime")); err == nil || len(left) > 0 {
					t.Errorf("%v, leaving %v: %s", err, left, out)
				}
				return
			}
			if p, _ := llamaServer.find(dir); err != nil || p.path != filepath.Join(dir, "runtime", test.want) {
				t.Errorf("found %q after %v: %s", p.path, err, out)
			}
			if out, err := run(); err != nil || strings.Contains(out, "installing llama.cpp") {
				t.Errorf("second run: %v: %s", err, out)
			}
		})
	}
}
