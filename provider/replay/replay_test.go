package replay_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/model/recording"
	"github.com/mirror/mirror/provider/replay"
)

const line = `{"question": "Café?\nYes?", "replies": ["a", "b"], "answer": 7}`

func open(t *testing.T, content string) (*replay.Model, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return replay.Open(path)
}

func TestWaysOfSaving(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line + "\r\n")
	for name, content := range map[string]string{
		"no final newline":   line,
		"blank lines":        "\r\n" + line + "\r\n \r\n",
		"byte order mark":    "\ufeff" + line,
		"UTF-16":             utf16,
		"decomposed accent":  strings.Replace(line, "é", "e\u0301", 1),
		"CRLF in a question": strings.Replace(line, `\nYes?`, `\r\nYes? `, 1),
		"question twice":     line + "\n" + strings.Replace(line, `"b"`, `"c", "d"`, 1),
	} {
		m, err := open(t, content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		req := mirror.Request{Question: "Café?\nYes?", Purpose: mirror.PurposeSample, Index: 1}
		reply, err := m.Complete(t.Context(), req)
		if n := m.Replies("Café?\nYes?"); reply.Text != "b" || n != 2 {
			t.Errorf("%s: got %q of %d replies, error %v; want b of 2", name, reply.Text, n, err)
		}
	}
}

func TestBadRecording(t *testing.T) {
	for content, says := range map[string]string{
		"\n":                                   "the file is empty",
		line + "\n\n" + line[:20]:              "line 3: unexpected end",
		"[" + line + "]":                       "line 1 has a JSON array as its value",
		`{"question": "Q", "replies": [18]}`:   "line 1 has a JSON number as its replies",
		`{"question": "Q", "answer": "18"}`:    "line 1 has no replies",
		`{"question": " ", "replies": ["18"]}`: "line 1 has no question",
	} {
		if _, err := open(t, content); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: error = %v, want %q", content, err, says)
		}
	}
	if _, err := replay.Open(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("absent file: error = %v", err)
	}
}

func TestNotRecorded(t *testing.T) {
	m, err := open(t, line)
	if err != nil {
		t.Fatal(err)
	}
	for says, req := range map[string]mirror.Request{
		"cannot reflect":      {Question: "Café?\nYes?", Purpose: mirror.PurposeReflect},
		"too few replies (2)": {Question: "Café?\nYes?", Purpose: mirror.PurposeSample, Index: 2},
		"does not hold":       {Question: "Tea?", Purpose: mirror.PurposeSample},
	} {
		_, err := m.Complete(t.Context(), req)
		lacking := errors.Is(err, recording.ErrNotRecorded) && errors.Is(err, mirror.ErrFatal)
		if !lacking || !strings.Contains(err.Error(), says) {
			t.Errorf("error = %v, want a fatal one that says %q", err, says)
		}
	}
}

func TestProbabilities(t *testing.T) {
	format := answer.Format{Choices: []string{"card", "card lost", "other"}}
	settings := mirror.Settings{Method: mirror.MethodDirect, Format: format}
	for _, held := range []string{
		`"probabilities": {"card": 0.75, "card lost": 0.25, "other": 0}`,
		`"replies": ["card"], "logprobs": [[{"token": "card", "logprob": 0}, ` +
			`{"token": ".", "logprob": -0.28768207245178085}]]`,
	} {
		m, err := open(t, `{"question": "Q", `+held+"}")
		if err != nil {
			t.Fatal(err)
		}
		solver, _ := mirror.New(mirror.Config{Model: m, Settings: settings})
		r, err := solver.Ask(t.Context(), "Q")
		if err != nil || r.Answer != "card" || math.Abs(r.Confidence-0.75) > 1e-9 {
			t.Errorf("%s: error %v and result %+v", held, err, r)
		}
	}
	_, err := open(t, `{"question": "Q", "probabilities": {"a": 75, "b": 25}}`)
	if err == nil || !strings.Contains(err.Error(), "more than 1") {
		t.Errorf("percentages: error = %v", err)
	}
}
