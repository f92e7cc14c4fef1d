package bench

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// buildMirror builds the command, and returns its path.
func buildMirror(b *testing.B) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "mirror")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", path, "../cmd/mirror")
	if log, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, log)
	}
	return path
}
