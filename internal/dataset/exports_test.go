package dataset

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/mirror/mirror/answer"
)

// A profile that is fitted on a file with known answers must hold for the same file without them.
func TestKnownAnswersChangeNoPrompt(t *testing.T) {
	for _, c := range []struct{ row, known, want string }{
		{"3+4?,3,4", "7", "3+4?"},
		{"What is a times b?,3,4", "12", "What is a times b?"},
		{"2+2?,3,4", "B", "2+2?\n\nA. 3\nB. 4"},
		{"q,x,y", "y", xy},
	} {
		with := first(t, csv("question,a,b,answer\n"+c.row+","+c.known, test{}))
		without := first(t, csv("question,a,b\n"+c.row, test{}))
		if with.Question.Text() != c.want || without.Question.Text() != c.want || with.Known.Key == "" {
			t.Errorf("%s: asked %q, and %q without its known answer",
				c.row, with.Question.Text(), without.Question.Text())
		}
	}

	const larger = "question,a,b,answer\nIs 3 or 4 larger?,3,4,B\n"
	choice := Options{Format: answer.Format{Kind: answer.Choice}}
	for _, c := range []test{
		csv("question,a,b,answer\nq,x,y,yes\n", test{err: "word the question with --template, as in '{question}'"}),
		csv(larger, test{err: "pass --kind choice"}),
		csv(larger, test{opt: choice, items: "Is 3 or 4 larger?\n\nA. 3\nB. 4=B"}),
	} {
		c.run(t)
	}
}

func TestRepeatedColumnsAreOneList(t *testing.T) {
	set := Options{Format: answer.Format{Multi: true, Choices: []string{"bug", "ui"}}}
	for _, c := range []test{
		csv("Comment,Comment,Comment\n<a>,,b\nc,,\n", test{
			opt: Options{Template: "? {comment}"}, items: `? ["<a>","b"]=|? c=`,
		}),
		csv("text,Labels,Labels\nq,ui,bug\nq,,ui\n", test{opt: set, items: `q=["bug","ui"]|q=["ui"]`}),
		csv("question,choices,choices\nq,x,y\n", test{items: xy + "="}),
	} {
		c.run(t)
	}
}

func TestNestedValues(t *testing.T) {
	const rows = `{'data':{'Text':'q','gold':1,'turns':[{'say':'a'},{'say':'b'}]},'a.b':{'c':2}}`
	template := func(text string) Options { return Options{Template: text} }
	for _, c := range []test{
		jsonl(rows, test{opt: template("{data.text} {a.b.c}"), items: "q 2="}),
		jsonl(rows, test{opt: template("{data.turns.1.say} {data.turns[0].say}"), items: "b a="}),
		jsonl(rows, test{opt: template("{data.turns.say}"), items: `["a","b"]=`}),
		jsonl(rows, test{opt: Options{QuestionColumn: "data.text", AnswerColumn: "data.gold"}, items: "q=1"}),
		jsonl(rows, test{opt: template("{data.text} {data.txet}"), err: `no row with "data.txet"`}),
		jsonl(`{'data':{'text':'q'}}`, test{err: "put {data.text} in --template"}),
		csv("id,data\n1,\"{\"\"text\"\":\"\"q\"\"}\"\n", test{opt: template("{data.text}"), items: "q="}),
	} {
		c.run(t)
	}
}

func TestNumbersAsLabels(t *testing.T) {
	format := func(index string, f answer.Format) Options { return Options{AnswerIndex: index, Format: f} }
	bits := answer.Format{Choices: []string{"0", "1"}}
	set := answer.Format{Choices: []string{"0", "1"}, Multi: true}
	scale := answer.Format{Scale: "1-5"}
	for _, c := range []test{
		csv("text;label\nq;0.0\nq;1,0\nq;1.00\n", test{opt: format("", bits), items: "q=0|q=1|q=1"}),
		csv("text,label\nq,1\n", test{opt: format("", answer.Format{Choices: []string{"1.0", "1.5"}}), items: "q=1.0"}),
		csv("text,label\nq,1.0\nq,\"[0.0, 1.0]\"\n", test{opt: format("", set), items: `q=["1"]|q=["0","1"]`}),
		csv("text,label\nq,0\nq,4.0\n", test{opt: format("0", scale), items: "q=1|q=5"}),
		csv("text,label\nq,1\nq,5\n", test{opt: format("1", answer.Format{Scale: "-2 to 2"}), items: "q=-2|q=2"}),
		csv("text,label\nq,5\n", test{opt: format("0", scale), items: "q=", note: "an index from 0 of the scale 1-5"}),
	} {
		c.run(t)
	}
}

// classFile returns a Parquet file of two rows, with the first and the last of some classes.
func classFile(t *testing.T, classes ...string) string {
	t.Helper()
	type row struct {
		Text  string `parquet:"text"`
		Label int    `parquet:"label"`
	}
	metadata := `{"info":{"features":{"label":{"_type":"ClassLabel","names":` + toJSON(classes) + "}}}}"
	var file bytes.Buffer
	rows := []row{{"q", 0}, {"q", len(classes) - 1}}
	if err := parquet.Write(&file, rows, parquet.KeyValueMetadata("huggingface", metadata)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestClassNames(t *testing.T) {
	labels := func(index, choices string) Options {
		return Options{AnswerIndex: index, Format: answer.Format{Choices: strings.Split(choices, ",")}}
	}
	two := classFile(t, "neg", "pos")
	three := classFile(t, "neg", "neutral", "pos")
	stars := classFile(t, "1 star", "2 stars", "3 stars")
	const named = "as the file's classes"
	for _, c := range []test{
		{content: two, items: "q=neg|q=pos", note: named},
		{content: two, opt: labels("0", "pos,neg"), items: "q=neg|q=pos", note: named},
		{content: two, opt: labels("0", "positive,negative"), items: "q=negative|q=positive", note: named},
		{content: two, opt: labels("0", "bad,good"), items: "q=bad|q=good", note: `stand for "neg", "pos"`},
		{content: two, opt: labels("", "1,0"), items: "q=0|q=1"},
		{content: two, opt: Options{AnswerIndex: "none"}, items: "q=0|q=1"},
		{content: two, opt: Options{Template: "{label}?"}, items: "neg?=|pos?="},
		{content: three, opt: labels("0", "good,bad,neutral"), err: "give --choices those names, or that order"},
		{
			content: stars, opt: Options{AnswerIndex: "0", Format: answer.Format{Scale: "1-3"}}, items: "q=1|q=3",
			note: named,
		},
	} {
		c.name = "a.parquet"
		c.run(t)
	}
}
