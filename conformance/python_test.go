package conformance

import (
	"os"
	"os/exec"
	"testing"
)

// TestPython serves a site to test_proxy.py.
func TestPython(t *testing.T) {
	t.Parallel()
	python := os.Getenv("CONFORMANCE_PYTHON")
	if python == "" {
		t.Skip("needs a Python with the openai package in CONFORMANCE_PYTHON; the script run provides one")
	}
	s := newSite(t)
	cmd := exec.CommandContext(t.Context(), python, "test_proxy.py")
	cmd.Env = []string{"PROXY_URL=" + s.proxyURL, "PROXY_KEY=" + clientKey, "UPSTREAM_URL=" + s.upstreamURL}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
}
