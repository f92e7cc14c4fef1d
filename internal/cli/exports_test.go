package cli

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// An exportCase is a file as another tool writes it, and what a run must make of it.
type exportCase struct {
	File      string
	Flags     []string
	Rows      int
	PromptHas []string `json:"prompt_has"`
	OutputHas []string `json:"output_has"`
	Reply     string
	Right     int
	OrNames   string `json:"or_names"`
}

func TestExportsOfOtherTools(t *testing.T) {
	dir, err := filepath.Abs("testdata/exports")
	if err != nil {
		t.Fatal(err)
	}
	expected, err := os.ReadFile(filepath.Join(dir, "expected.jsonl"))
	if err != nil {
		t.Fatal(err)
	}

	for line := range bytes.Lines(expected) {
		var c exportCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.File, func(t *testing.T) { c.check(t, filepath.Join(dir, c.File)) })
	}
}

var headerRowsAdvice = regexp.MustCompile(`pass --header-rows (\d+)`)

func (c exportCase) check(t *testing.T, path string) {
	url, prompts := replyingServer(t, cmp.Or(c.Reply, "So the answer is positive."))
	dir := t.TempDir()
	args := append([]string{"run", path, "-o", "out.csv", "--method", "cot", "-m", "vllm/fixed@" + url}, c.Flags...)

	said, err := mirrorIn(t, dir, args...).CombinedOutput()
	if c.OrNames == "--header-rows" {
		advice := headerRowsAdvice.FindSubmatch(said)
		if err == nil || advice == nil || prompts() != "" {
			t.Fatalf("it does not stop at the header: %s", said)
		}
		said, err = mirrorIn(t, dir, append(args, "--header-rows", string(advice[1]))...).CombinedOutput()
	}
	if err != nil {
		t.Fatalf("%v: %s", err, said)
	}

	output, err := os.ReadFile(filepath.Join(dir, "out.csv"))
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, prompts(), c.PromptHas)
	wantAll(t, string(output), c.OutputHas)

	lines, err := csv.NewReader(bytes.NewReader(output)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	right := 0
	for _, line := range lines {
		if line[slices.Index(lines[0], "mirror_correct")] == "true" {
			right++
		}
	}
	if len(lines)-1 != c.Rows || right != c.Right {
		t.Errorf("%d of %d rows are right; want %d of %d", right, len(lines)-1, c.Right, c.Rows)
	}
}

func wantAll(t *testing.T, text string, parts []string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

// replyingServer starts a model that has one reply. prompts returns all that it was asked.
func replyingServer(t *testing.T, reply string) (url string, prompts func() string) {
	var mu sync.Mutex
	var asked strings.Builder
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		for _, content := range gjson.GetBytes(body, "messages.#.content").Array() {
			asked.WriteString(content.Str)
		}

		choice := map[string]any{"message": map[string]string{"content": reply}, "finish_reason": "stop"}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{choice}})
	}))
	t.Cleanup(server.Close)

	return server.URL + "/v1", func() string {
		mu.Lock()
		defer mu.Unlock()
		return asked.String()
	}
}
