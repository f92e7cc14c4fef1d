package answer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror/answer"
)

// A readCase is a row of testdata, whose README describes it.
type readCase struct {
	answer.Format
	Fault, Outcome  string
	Question, Reply string
	Answer, Unit    *string
	Replies         []string
	Same            bool
}

func readCases(tb testing.TB) []readCase {
	files, err := filepath.Glob("testdata/*.jsonl")
	if err != nil || len(files) == 0 {
		tb.Fatalf("found no cases: %v", err)
	}

	var all []readCase
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var c readCase
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				tb.Fatalf("%s: %v", file, err)
			}
			all = append(all, c)
		}
	}
	return all
}

func newReader(tb testing.TB, f answer.Format) *answer.Reader {
	tb.Helper()
	r, err := answer.NewReader(f)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// examine reads a reply, and checks that its answer matches itself as a known answer.
func examine(t *testing.T, r *answer.Reader, question, reply string) answer.Reading {
	t.Helper()
	got := r.Examine(question, reply)
	if got.Key == "" {
		return got
	}
	printed := got.Text
	if got.Outcome == answer.Sure {
		printed = got.WithUnit()
	}
	known, err := r.Known(question, printed)
	if known.Key != got.Key || got.Outcome == answer.Sure && known.UnitKey != got.UnitKey {
		t.Errorf("%.200q reads as %q, which as a known answer is %q, %v", reply, got.Answer, known, err)
	}
	return got
}

var outcomes = map[string]answer.Outcome{
	"none": answer.None, "sure": answer.Sure, "unsure": answer.Unsure, "wordy": answer.Wordy,
}

// unmet returns what a case wants and a reading lacks, or "". The cases of a fault
// may be left to a model, but never be sure of another answer.
func (c readCase) unmet(got answer.Reading) string {
	isLeftToModel := c.Fault != "" && c.Outcome == "" && got.Outcome == answer.Unsure
	switch {
	case c.Outcome != "" && got.Outcome != outcomes[c.Outcome]:
		return "the outcome " + c.Outcome
	case c.Answer == nil && (got.Text != "" || c.Outcome == "" && got.Outcome != answer.None):
		return "none"
	case c.Answer != nil && got.Text != *c.Answer && !isLeftToModel:
		return *c.Answer
	case c.Unit != nil && got.Unit != *c.Unit:
		return "the unit " + *c.Unit
	}
	return ""
}

func TestCases(t *testing.T) {
	for _, c := range readCases(t) {
		r := newReader(t, c.Format)
		if c.Replies != nil {
			checkAgreement(t, r, c)
			continue
		}
		got := examine(t, r, c.Question, c.Reply)
		if want := c.unmet(got); want != "" {
			t.Errorf("%s: %q reads as %v, want %s", c.Kind, c.Reply, got, want)
		}
	}
}

// checkAgreement checks that the replies of a case all agree, or that no two do.
func checkAgreement(t *testing.T, r *answer.Reader, c readCase) {
	t.Helper()
	var earlier []answer.Answer
	for _, reply := range c.Replies {
		a := examine(t, r, c.Question, reply).Answer
		if a.Key == "" {
			t.Errorf("%s: %q is invalid", c.Kind, reply)
		}
		for _, b := range earlier {
			if (answer.Compare(a, b) == answer.Same) != c.Same {
				t.Errorf("%s: %q gives %v beside %v: want same = %v", c.Kind, reply, a, b, c.Same)
			}
		}
		earlier = append(earlier, a)
	}
}
