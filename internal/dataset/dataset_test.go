package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/testenv"
)

func open(t *testing.T, name, content string, opt Options) (*Set, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Open(path, nil, opt)
	if err == nil {
		t.Cleanup(func() { s.Close() })
	}
	return s, err
}

// A test gives either its items, as "question=known|…", or part of an error.
type test struct {
	name, content string
	opt           Options
	items, err    string
	note          string // part of the notes; if empty, there are none
}

func (c test) run(t *testing.T) {
	t.Helper()
	s, err := open(t, c.name, c.content, c.opt)
	if err != nil || c.err != "" {
		if err == nil || c.err == "" || !strings.Contains(err.Error(), c.err) {
			t.Errorf("%q: got error %v; want %q", c.content, err, c.err)
		}
		return
	}
	var items []string
	known := 0
	for item, err := range s.Items() {
		if err != nil || item.Index != len(items) {
			t.Fatalf("%q: item %d: %v", c.content, item.Index, err)
		}
		items = append(items, item.Question.Text()+"="+item.Known.Text)
		known += min(len(item.Known.Key), 1)
	}
	got := strings.Join(items, "|")
	if got != c.items || s.Len != len(items) || s.Known != known {
		t.Errorf("%q: got %q (Len %d, Known %d); want %q", c.content, got, s.Len, s.Known, c.items)
	}
	notes := strings.Join(s.Notes, "\n")
	if !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
		t.Errorf("%q: got notes %q; want %q", c.content, notes, c.note)
	}
}

var eval = Options{NeedKnown: true, Infer: true}

func TestColumns(t *testing.T) {
	for _, c := range []test{
		{content: " QUESTION ,Gold_Answer\n a ,1\n", items: "a=1"},
		{content: "text,question,label,answer\na,b,1,2\n", items: "b=2"},
		{content: "question\n\"a\r\nb\"\n", items: "a\nb="},
		{
			content: "Quiz\nFrage;Lösung\na;1\n", opt: Options{QuestionColumn: "frage", AnswerColumn: "LÖSUNG"},
			items: "a=1", note: "line 2: took this as the header",
		},
		{content: "question,answer\na,1\n", opt: Options{AnswerColumn: "none"}, items: "a="},
		{content: "question,choices\na,b\n", items: "a=", note: `not "choices"`},
		{content: "question,answer\na,1\nTotal,1\n", items: "a=1|Total=1", note: "line 3: \"Total\" is asked"},
		{content: "question,answer\na,1\n,2\n", opt: Options{Limit: 1}, items: "a=1"},
		{
			name: "a.jsonl", content: `{"question":"a"}{"Question":"b","answer":true}`, items: "a=|b=yes",
			note: "1 of 2 rows",
		},
		{content: "text,message\na,b\n", err: `in "text" or in "message"; choose with --question-column`},
		{content: "text,label,gold\na,b,c\n", err: "choose with --answer-column"},
		{content: "question,question\na,b\nc,\n", items: `["a","b"]=|c=`},
		{content: "id,frage\n1,a\n", err: `among "id", "frage"`},
		{content: "Why?\nHow?\n", err: "a header or a question"},
		{
			content: "question\na\n", opt: Options{AnswerColumn: "gold"},
			err: `no column "gold", which --answer-column names`,
		},
		{
			content: "id,question\n1,a\n2,\n3, \n", items: "a=|=|=",
			note: `line 3: no question in "question" (likewise line 4)`,
		},
		{
			content: "answer,question\n1,a\n2,\n3, \n", opt: eval,
			err: `line 3: no question in "question" (likewise line 4)`,
		},
		{
			content: "question\nabcd\n", opt: Options{MaxQuestion: 3},
			err: "line 2: the question is over the limit of 3 bytes",
		},
		{content: "question,id\n", err: "no rows below it"},
		{name: "a.json", content: `{"data":[{"question":"a"}]}`, err: "save that list alone"},
		{content: "question\na\n\u200b\n\x1a", items: "a="},
		{content: "", err: "has no rows"},
		{name: "a.jsonl", content: `{"prompt":[{"role":"user"}]}`, err: "a list or an object"},
	} {
		if c.name == "" {
			c.name = "a.csv"
		}
		c.run(t)
	}
}

func TestTemplate(t *testing.T) {
	const content = "Review Text,label,note\n{label} {{,1,\n"
	for template, c := range map[string]test{
		"{{{review_text}}} {note}?": {items: "{{label} {{} ?=1"},
		"Is it { LABEL }?":          {items: "Is it 1?="}, // a column in the question is no known answer
		"Is it {note}?":             {err: `line 2: no question in "note"`},
		"Is it {reviw}?":            {err: `no column "reviw", which --template names; its columns are "Review Text"`},
		"Is it {label":              {err: "stray brace"},
		"Is it label}":              {err: "stray brace"},
		"Is it {{label}}?":          {err: "names no column"},
	} {
		c.opt.Template = template
		csv(content, c).run(t)
	}
}

func TestKnownAnswers(t *testing.T) {
	number := Options{Format: answer.Format{Kind: answer.Number}}
	date := Options{Format: answer.Format{Kind: answer.Date}}
	dayFirst := Options{Format: answer.Format{DayFirst: true}}
	labels := answer.Format{Choices: []string{"good", "None"}}
	for _, c := range []struct {
		sep, answers string // answers are split at |
		opt          Options
		want, err    string
		note         string
	}{
		{
			sep: ";", answers: "3,5|1.234,5|1.234|1,234|1\u00a0234,5|-2,5 €", opt: eval,
			want: "3.5|1234.5|1234|1.234|1234.5|-2.5",
		},
		{sep: ",", answers: "3,5|4|,5", want: "3.5|4|0.5"},
		{sep: ";", answers: "2.5|1,234|1.234", opt: eval, want: "2.5|1234|1.234"},
		{sep: ",", answers: "1,234,567|1,234", opt: eval, want: "1234567|1234"},
		{sep: ",", answers: "3.142|7", opt: eval, want: "3.142|7"},
		{sep: ",", answers: "(4)|4-|5", opt: eval, want: "-4|-4|5"},
		{sep: ",", answers: "7|1,234", err: `line 3: the known answer "1,234" has two readings, ` +
			`and no other row shows the decimal mark; write 1234 or 1.2340`},
		{sep: ";", answers: "1.234|7", err: "line 2: the known answer \"1.234\" has two readings"},
		{
			sep: ";", answers: "3,5|2.5",
			err: `line 3: the known answer "2.5" has a decimal point, but "3,5" on line 2 has a decimal comma`,
		},
		{sep: ";", answers: "3,5|2.5", opt: Options{Format: answer.Format{Kind: answer.Text}}, want: "3,5|2.5"},
		{sep: ",", answers: "44555|44198", opt: eval, want: "44555|44198", note: "if they are dates"},

		{sep: ",", answers: "01/02/2021|25/12/21", opt: eval, want: "2021-02-01|2021-12-25"},
		{sep: ";", answers: "1/2/2021|12/25/2021", want: "2021-01-02|2021-12-25"},
		{sep: ",", answers: "2021-01-02 00:00:00|2021-03-04T00:00:00Z", opt: eval, want: "2021-01-02|2021-03-04"},
		{sep: ";", answers: "01.02.2021|2021-03-04", opt: eval, want: "2021-02-01|2021-03-04"},
		{
			sep: ",", answers: "01/02/2021", opt: date, want: "2021-01-02",
			note: "line 2: read \"01/02/2021\" and dates like it with the month first",
		},
		{sep: ";", answers: "01/02/2021", opt: dayFirst, want: "2021-02-01"},
		{sep: ";", answers: "01/02/2021", err: "two readings, and no other row shows the order"},
		{
			sep: ",", answers: "25/12/2021|12/25/2021",
			err: "line 3: the known answer \"12/25/2021\" has the month first, but",
		},
		{sep: ",", answers: "01/02/2021|12/25/2021", opt: dayFirst, err: "against --day-first"},

		{
			sep: ",", answers: "1||n/a|#DIV/0!", opt: number, want: "1|||",
			note: `line 4: cannot read the known answer "n/a" in "answer" as kind number (likewise line 5)`,
		},
		{sep: ",", answers: "|", want: "|"},
		{sep: ",", answers: "|", opt: eval, err: `the column "answer" holds no known answers`},
		{sep: ",", answers: "1|", opt: eval, err: `line 3: no known answer in "answer"`},
		{sep: ",", answers: "1|NaN", opt: eval, err: "line 3: cannot read"},
		{
			sep: ",", answers: strings.Repeat("yes|no|", 10) + "maybe", opt: eval,
			err: `line 22: cannot read the known answer "maybe"`,
		},
		{sep: ",", answers: "Good|none", opt: Options{Format: labels, NeedKnown: true, Infer: true}, want: "good|None"},
		{
			sep: ",", answers: "0|1", opt: Options{Format: labels, AnswerColumn: "answer"},
			err: `as one of "good", "None"`,
		},
	} {
		content := "question" + c.sep + "answer\n"
		for a := range strings.SplitSeq(c.answers, "|") {
			content += `q` + c.sep + `"` + a + "\"\n"
		}
		test{"a.csv", content, c.opt, "q=" + strings.ReplaceAll(c.want, "|", "|q="), c.err, c.note}.run(t)
	}
	for _, c := range []test{
		{
			content: `{"question":"q","answer":"1,234"}{"question":"q","answer":0.30000000000000004}`,
			items:   "q=1234|q=0.3",
		},
		{
			content: `{"question":"DD/MM/YYYY","answer":"01/02/2021"}{"question":"MM/DD/YYYY","answer":"12/25/2021"}`,
			items:   "DD/MM/YYYY=2021-02-01|MM/DD/YYYY=2021-12-25",
		},
		{
			content: `{"question":"MM/DD/YYYY","answer":"01/02/2021"}{"question":"MM/DD/YYYY","answer":"25/12/2021"}`,
			items:   "MM/DD/YYYY=2021-02-01|MM/DD/YYYY=2021-12-25",
		},
		{content: `{"question":"q","id":1}`, err: `has no known answers: add a column "answer"`},
	} {
		c.name = "a.jsonl"
		c.opt = eval
		c.run(t)
	}
}

func TestDigestFollowsContent(t *testing.T) {
	digest := func(content string) string {
		s, err := open(t, "a.csv", content, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return s.Digest
	}
	clean := digest("question,id\nab,c\n")
	if clean != digest("\ufeffquestion;id\r\n\r\nab;c") ||
		clean == digest("question,id\na,bc\n") || clean == digest("question,nr\nab,c\n") {
		t.Error("the digest must change with the cells and columns, and with nothing else")
	}
}

func TestItemsAgain(t *testing.T) {
	s, err := Open("-", strings.NewReader("a\nb\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	got := s.Name
	for outer, outerErr := range s.Items() {
		for inner, err := range s.Items() {
			if err := errors.Join(outerErr, err); err != nil {
				t.Fatal(err)
			}
			got += " " + outer.Question.Text() + inner.Question.Text()
		}
	}
	if got != "stdin aa ab ba bb" {
		t.Errorf("got %q", got)
	}
}

func TestChangedFile(t *testing.T) {
	s, err := open(t, "a.txt", "a\n", Options{})
	if err == nil {
		err = os.WriteFile(s.path, []byte("a\nb\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, err = range s.Items() {
		break
	}
	if !strings.Contains(fmt.Sprint(err), "changed after it was checked") {
		t.Errorf("err = %v", err)
	}
}

func TestPublicDataLoads(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data"), "*", "*.jsonl"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	kinds := map[string]string{
		"gsm8k": "number", "svamp": "number", "strategyqa": "yesno",
		"banking": "text", "prose": "text", "label": "text", "stance": "text",
	}
	for _, path := range paths {
		s, err := Open(path, nil, eval)
		if err != nil {
			t.Error(err)
			continue
		}
		s.Close()
		data, _ := os.ReadFile(path)
		kind, _, _ := strings.Cut(s.Name, "-")
		if k, ok := kinds[kind]; ok {
			kind = k
		}
		rows := bytes.Count(bytes.TrimSpace(data), []byte("\n")) + 1
		if s.Known != rows || string(s.Format.Kind) != kind || s.Notes != nil {
			t.Errorf("%s: %d of %d known, kind %s, notes %q", s.Name, s.Known, rows, s.Format.Kind, s.Notes)
		}
	}
}
