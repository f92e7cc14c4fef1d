//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// A served is a running mirror serve.
type served struct {
	*exec.Cmd
	url string
	log bytes.Buffer // to be read after Wait
}

func startServe(t *testing.T, args ...string) *served {
	t.Helper()
	args = append([]string{"serve", "--json", "--listen", "127.0.0.1:0"}, args...)
	s := &served{Cmd: mirrorIn(t, t.TempDir(), args...)}
	s.Stderr = &s.log
	stdout, err := s.StdoutPipe()
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Wait() })
	var ready map[string]string
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		t.Fatalf("no address (%v): %s", s.Wait(), &s.log)
	}
	s.url = ready["base_url"]
	return s
}

// ask returns the status and the body of a response, or the error in getting one.
func (s *served) ask(model, question string) string {
	body := fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":%q}]}`, model, question)
	req, _ := http.NewRequest(http.MethodPost, s.url+"/chat/completions", strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer client-key")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return fmt.Sprintf("%d %s", resp.StatusCode, data)
}

func (s *served) wantResponse(t *testing.T, model, question, want string) {
	t.Helper()
	if got := s.ask(model, question); !strings.Contains(got, want) || strings.Contains(got, "upstream-key") {
		t.Errorf("%s gave %s, want %s", model, got, want)
	}
}

func TestServeModels(t *testing.T) {
	t.Setenv("VLLM_API_KEY", "upstream-key")
	t.Setenv(clientKeyVariable, "client-key\n")
	upstream := standin.Start(t, standin.Config{})
	s := startServe(t, "-m", "vllm/steady", "--base-url", upstream.URL, "--seed", "0")
	const question = "What is 2 plus 3?"
	s.wantResponse(t, "mirror", question, `"mirror":{"answer":"5"`)
	s.wantResponse(t, "mirror", question, `"mirror":{"answer":"5"`)
	if upstream.Repeats() != 4 {
		t.Errorf("under one --seed, a second vote repeated %d of 4 calls", upstream.Repeats())
	}
	s.wantResponse(t, "mirror/stubborn", question, `"mirror":{"answer":"6"`)
	s.wantResponse(t, "stubborn", question, `200 {"choices": [`)
	s.wantResponse(t, "mirror/locked", question, "502 ")
	s.wantResponse(t, "locked", question, "502 ")

	_ = s.Process.Signal(syscall.SIGTERM)
	if err := s.Wait(); err != nil {
		t.Error(err)
	}
	log := s.log.String()
	if strings.Count(log, `"msg":"request"`) != 6 || strings.Contains(log, "-key") || strings.Contains(log, "plus") {
		t.Errorf("want six requests, and no key or prompt, in the log:\n%s", log)
	}
}

func TestServeRecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "replies.jsonl")
	if err := os.WriteFile(path, []byte(`{"question":"Q?","replies":["So the answer is 4."]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	s := startServe(t, "-m", "replay/"+path, "--method", "cot")
	s.wantResponse(t, "mirror", "Q?", `"mirror":{"answer":"4"`)
	s.wantResponse(t, "mirror", "Another?", "400 ")
	s.wantResponse(t, "mirror/replies.jsonl", "Q?", "400 ")
}

func TestServeDrains(t *testing.T) {
	// signalled returns a server that got SIGTERM during a vote, and that vote's response.
	signalled := func(delay time.Duration) (*served, chan string) {
		upstream := standin.Start(t, standin.Config{Delay: delay})
		s := startServe(t, "-m", "vllm/steady@"+upstream.URL, "--wave", "2")
		response := make(chan string, 1)
		go func() { response <- s.ask("mirror", "What is 2 plus 3?") }()
		for upstream.Calls() == 0 && len(response) == 0 {
			time.Sleep(time.Millisecond)
		}
		_ = s.Process.Signal(syscall.SIGTERM)
		return s, response
	}

	s, response := signalled(200 * time.Millisecond)
	got := <-response
	if err := s.Wait(); err != nil || !strings.Contains(got, `"samples":4`) {
		t.Errorf("the server ended with %v, and the vote with %s", err, got)
	}

	s, response = signalled(time.Hour)
	for len(response) == 0 {
		_ = s.Process.Signal(syscall.SIGTERM)
		time.Sleep(10 * time.Millisecond)
	}
	if s.Wait() == nil {
		t.Error("a server that dropped a vote exited with 0")
	}
}

func TestServeRefusals(t *testing.T) {
	t.Setenv(clientKeyVariable, " ")
	upstream := standin.Start(t, standin.Config{})
	taken := strings.TrimSuffix(strings.TrimPrefix(upstream.URL, "http://"), "/v1")
	for _, c := range []struct {
		args, words string
		status      int
	}{
		{"--listen :0", "set MIRROR_API_KEY", exitUsage},
		{"--listen 0.0.0.0:0", "set MIRROR_API_KEY", exitUsage},
		{"--listen 8080", "write it like", exitUsage},
		{"--listen " + taken, "choose another address", exitFailed},
		{"--max-samples 5", "--max-samples must be", exitUsage},
		{"--max-queue 0", "--max-queue must be", exitUsage},
		{"--max-body 0", "--max-body must be", exitUsage},
		{"--token-limit -1", "--token-limit must not", exitUsage},
	} {
		args := append([]string{"serve", "-m", "vllm/steady@" + upstream.URL}, strings.Fields(c.args)...)
		out, err := mirrorIn(t, t.TempDir(), args...).CombinedOutput()
		if exitStatus(err) != c.status || !bytes.Contains(out, []byte(c.words)) || bytes.Count(out, []byte("\n")) != 1 {
			t.Errorf("%s: %v: %s", c.args, err, out)
		}
	}
}

func TestServeTasks(t *testing.T) {
	upstream := standin.Start(t, standin.Config{})
	dir := t.TempDir()
	sum := filepath.Join(dir, "sum.yaml")
	strict := filepath.Join(dir, "strict.yaml")
	for path, text := range map[string]string{
		sum:    "model: vllm/steady@" + upstream.URL + "\ntemplate: What is {n} plus 3?",
		strict: "model: vllm/stubborn@" + upstream.URL + "\nmin-confidence: 0.9\non-abstain: error",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	several := startServe(t, "--task", sum, "--task", strict, "-n", "4")
	several.wantResponse(t, "mirror:sum", "2", `"mirror":{"answer":"5"`)
	several.wantResponse(t, "mirror:strict", "What is 2 plus 3?", `422 {"error":{"code":"abstained"`)
	several.wantResponse(t, "mirror", "What is 4 plus 4?", `"mirror":{"answer":"8"`)

	// The first vote abstains, and the second words the text in its own way.
	chain := startServe(t, "-m", "vllm/steady@"+upstream.URL,
		"--template", "What is {n} plus 10?", "--min-confidence", "0.9", "--then", sum)
	chain.wantResponse(t, "mirror", "2", `"mirror":{"answer":"5"`)
	chain.wantResponse(t, "mirror", "2", `"first":{"answer":"12"`)

	direct := startServe(t, "-m", "vllm/steady@"+upstream.URL, "--method", "direct", "--choices", "5,6")
	direct.wantResponse(t, "mirror", "What is 2 plus 3?", `"probabilities":{"5":`)

	one := startServe(t, "--task", sum)
	one.wantResponse(t, "mirror:sum", "2", `"mirror":{"answer":"5"`)
	one.wantResponse(t, "mirror", "2", `"mirror":{"answer":"5"`)
}
