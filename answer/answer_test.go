package answer_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mirror/mirror/answer"
)

func TestKnown(t *testing.T) {
	var (
		auto   answer.Format
		number = answer.Format{Kind: answer.Number}
		rating = answer.Format{Scale: "1-5"}
		labels = answer.Format{Choices: []string{"Spam", "Ham"}}
		set    = answer.Format{Choices: []string{"x", "ham", "spam"}, Multi: true}
	)
	for _, c := range []struct {
		format      answer.Format
		known, want string
	}{
		{auto, "She sells 9 eggs.\nThe answer is near.\n#### 1,800", "1800"},
		{auto, "False", "no"},
		{auto, "(b)", "B"},
		{auto, "5 g", "5 g"},
		{auto, "-$20.00 per hour", "-$20 per hour"},
		{auto, "02134", "02134"},
		{auto, "5 or more", "5 or more"},
		{auto, "Yes, with changes", "Yes, with changes"},
		{auto, "(45.00)", "-45"},
		{auto, "03.04.2021", "2021-04-03"},
		{answer.Format{Kind: answer.Number, Pattern: "x=(.*)"}, "18.0", "18"},
		{number, "5g", "5 g"},
		{number, "5 or more", `the known answer "5 or more" is not a number`},
		{number, "Apollo 11", `the known answer "Apollo 11" is not a number`},
		{number, " ", "the known answer is empty"},
		{answer.Format{Kind: answer.YesNo}, "#### true", "yes"},
		{answer.Format{Kind: answer.YesNo}, "yes, but late", `the known answer "yes, but late" is not yes or no`},
		{answer.Format{Kind: answer.Choice}, "b", "B"},
		{answer.Format{Kind: answer.Date}, "2021-05-01 00:00:00", "2021-05-01"},
		{rating, "4/5", "4"},
		{rating, "6", `the known answer "6" is not a rating from 1 to 5`},
		{set, "spam|Ham", `["ham","spam"]`},
		{set, "spam / ham", `["ham","spam"]`},
		{set, "spam; eggs", `the known answer "spam; eggs" is not a list of the choices`},
		{answer.Format{Kind: answer.Math}, `So it is $\boxed{\frac12}$.`, `\frac12`},
		{answer.Format{Kind: answer.Text}, "Stop. Look. Listen", "Stop. Look. Listen"},
		{labels, "SPAM", "Spam"},
		{labels, "spam-like", `the known answer "spam-like" is not one of the choices`},
	} {
		a, err := newReader(t, c.format).Known("", c.known)
		got := a.WithUnit()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("Known(%q) = %s, want %s", c.known, got, c.want)
		}
	}
}

func TestCompare(t *testing.T) {
	r := newReader(t, answer.Format{})
	for pair, want := range map[[2]string]answer.Match{
		{"5 mg", "5 milligrams"}:        answer.Same,
		{"5 mg", "5"}:                   answer.Same,
		{"5 mg", "5 g"}:                 answer.Undecided,
		{"5 MB", "5 Mb"}:                answer.Undecided,
		{"35 hours", "35 hours a week"}: answer.Undecided,
		{"5 mg", "6 mg"}:                answer.Different,
		{"1 kg", "1000 g"}:              answer.Different,
		{"02134", "2134"}:               answer.Different,
		{"", ""}:                        answer.Different,
	} {
		a, _ := r.Known("", pair[0]) // an error leaves it empty
		b, _ := r.Known("", pair[1])
		if answer.Compare(a, b) != want || answer.Compare(b, a) != want {
			t.Errorf("Compare(%v, %v) = %d, want %d", a, b, answer.Compare(a, b), want)
		}
	}
}

func TestInfer(t *testing.T) {
	numbers := strings.Repeat("7|", 20)
	for sample, want := range map[string]answer.Kind{
		"":                         answer.Auto,
		"1|0|x\n#### 2.5|$3|1/2":   answer.Number,
		numbers + "n/a":            answer.Number,
		numbers + `\sqrt{2}`:       answer.Math,
		`\frac12|(1,2)|4|Evelyn|B`: answer.Math,
		"true|False||yes":          answer.YesNo,
		"A|(b)|c":                  answer.Choice,
		"05/01/2021|1 May 2021":    answer.Date,
		`{"a":1}|["b"]`:            answer.JSON,
		"Paris|Apollo 11|1984":     answer.Text,
		numbers + "02134":          answer.Auto,
		"yes|12|B":                 answer.Auto,
	} {
		if got := answer.Infer(strings.Split(sample, "|")); got != want {
			t.Errorf("Infer(%q) = %s, want %s", sample, got, want)
		}
	}
}

func TestVisible(t *testing.T) {
	for reply, want := range map[string]string{
		" a < b ":                               "a < b",
		"a <think>b</think>c<THINK>d</THINK> e": "a c e",
		"<think>a<think>b</think>c</think>d":    "d",
		"a</think>b":                            "b",
		"a<thinking>b":                          "a",
	} {
		if got := answer.Visible(reply); got != want {
			t.Errorf("Visible(%q) = %q, want %q", reply, got, want)
		}
	}
}

func TestNewReaderRefuses(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a schema was fetched")
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	schema := func(format string, args ...any) answer.Format {
		return answer.Format{Schema: fmt.Appendf(nil, format, args...)}
	}
	doubling := `"0": {}`
	for i := range 40 {
		doubling += fmt.Sprintf(`, "%d": {"allOf": [{"$ref": "#/$defs/%[2]d"}, {"$ref": "#/$defs/%[2]d"}]}`, i+1, i)
	}
	for _, c := range []struct {
		format answer.Format
		want   string
	}{
		{answer.Format{Kind: "int"}, `unknown kind "int"`},
		{answer.Format{Multi: true}, "needs choices"},
		{answer.Format{Scale: "5-1"}, "the lower first"},
		{answer.Format{Scale: "1-5", Kind: answer.Date}, "takes a number"},
		{answer.Format{Pattern: "("}, "not a regular expression"},
		{answer.Format{Choices: []string{"a", ""}}, "empty"},
		{answer.Format{Choices: []string{"Spam", "spam"}}, "read the same"},
		{answer.Format{Kind: answer.Number, Choices: []string{"1"}}, "do not go with kind number"},
		{answer.Format{Kind: answer.Date, Schema: []byte("{}")}, "does not go with kind date"},
		{schema(`{`), "as JSON"},
		{schema(`{"items": {"$ref": "#/$defs/40"}, "$defs": {%s}}`, doubling), "simplify"},
		{schema(`{"type": 1}`), "not a valid JSON Schema"},
		{schema(`{"$ref": %q}`, server.URL), "never loaded"},
		{schema(`{"$schema": %q}`, server.URL), "never loaded"},
		{schema(`{"$ref": %q}`, "file://"+filepath.ToSlash(file)), "never loaded"},
		{schema("%s{}%s", strings.Repeat(`{"not":`, 100), strings.Repeat("}", 100)), "nested"},
	} {
		_, err := answer.NewReader(c.format)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("NewReader gave %q, want one line with %q", err, c.want)
		}
	}
}

func everyReader(tb testing.TB) []*answer.Reader {
	var all []*answer.Reader
	for _, f := range []answer.Format{
		{}, {Kind: answer.Number}, {Kind: answer.YesNo}, {Kind: answer.Choice}, {Kind: answer.Date, DayFirst: true},
		{Kind: answer.Math}, {Kind: answer.Text}, {Kind: answer.JSON},
		{Choices: []string{"spam", "not spam", "C++", "**"}}, {Pattern: `is (.*)`},
		{Choices: []string{"spam", "ham"}, Multi: true}, {Scale: "1-5"},
	} {
		all = append(all, newReader(tb, f))
	}
	return all
}

// Work that grew with the square of these would not end within the test's timeout.
func TestHugeReplies(t *testing.T) {
	readers := everyReader(t)
	for _, unit := range []string{
		"9", "{", `\boxed{`, "<think>", "answer is ", "A) ", "1 = ", "2^", `{"a":`, "$", "not ", "*", `\boxed{1}, `,
		"answer is the number\n", "if the answer is a\n", "<reasoning>", "<b>", "1 (", "spam, ", "- spam\n", "1 (1) ",
	} {
		huge := strings.Repeat(unit, 1<<20/len(unit))
		for _, r := range readers {
			if a := examine(t, r, huge[:1<<16], "So the answer is "+huge); len(a.Text) > 4096 {
				t.Errorf("%q repeated gave an answer of %d bytes", unit, len(a.Text))
			}
		}
	}
}

func TestPatternWithManyMatches(t *testing.T) {
	r := newReader(t, answer.Format{Kind: answer.Number, Pattern: `\d+`})
	if a := examine(t, r, "", strings.Repeat("11 ", 1<<18)+"25 it is"); a.Text != "25" {
		t.Errorf("got %q, want the last match", a.Text)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(c.Question, c.Reply+strings.Join(c.Replies, "\n"))
	}
	readers := everyReader(f)
	f.Fuzz(func(t *testing.T, question, reply string) {
		for _, r := range readers {
			a := examine(t, r, question, reply).Answer
			b, _ := r.Read(question, "<think>So the answer is 1.</think>"+reply)
			if a != b && !json.Valid([]byte(reply)) {
				t.Errorf("thinking text changed %q to %q", a, b)
			}
			_, _ = r.Known(question, reply) // must not panic
		}
	})
}

// A Reader keeps what it has worked out of recent questions, more of which than
// it has room for are read here at once.
func TestQuestionsKeepTheirOwnOptions(t *testing.T) {
	r := newReader(t, answer.Format{})
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range 300 {
				question := fmt.Sprintf("How many?\nA. %d\nB. %d", i, i+1)
				if a, _ := r.Read(question, fmt.Sprintf("So the answer is %d.", i)); a.Text != "A" {
					t.Errorf("%q: got %q, want A", question, a.Text)
				}
			}
		})
	}
	readers.Wait()
}
