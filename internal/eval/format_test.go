package eval_test

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/evaltest"
)

// awkward is an evaluation whose names are markup in every format.
func awkward(t *testing.T) *eval.Evaluation {
	var run evaltest.Run
	for _, data := range []string{"=1+1", "a|b_<i>\x1b[2J\n\\input{x}&50%"} {
		run.Add(t, data, "m", evaltest.CoT, scripted("2 1 1", "1 1 1", "2 2 2"))
		run.Add(t, data, "m", evaltest.Self(3), scripted("2 1 1", "1 1 1", "2 2 2"))
	}
	return evaluate(t, &run)
}

func TestNamesStayText(t *testing.T) {
	ev := awkward(t)
	var text, markdown, latex strings.Builder
	err := errors.Join(
		ev.WriteText(term.NewScreen(&text), ev.Tables()),
		ev.WriteMarkdown(&markdown, ev.Tables()),
		ev.WriteLaTeX(&latex, ev.Tables()),
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		got         string
		want, never []string
	}{
		{
			got:   text.String(),
			want:  []string{"a|b_<i>"},
			never: []string{"\x1b"},
		},
		{
			got:   markdown.String(),
			want:  []string{`a\|b\_\<i\>`, "| m | self@3 | **66.7** | **66.7** |"},
			never: []string{"\x1b", "a|b", "<i>"},
		},
		{
			got:   latex.String(),
			want:  []string{`\textbackslash{}input\{x\}\&50\%`, `m & self@3 & \textbf{66.7} & \textbf{66.7} \\`},
			never: []string{"\x1b", `\input`, "b_"},
		},
	} {
		for _, want := range c.want {
			if !strings.Contains(c.got, want) {
				t.Errorf("lacks %q:\n%s", want, c.got)
			}
		}
		for _, never := range c.never {
			if strings.Contains(c.got, never) {
				t.Errorf("holds %q:\n%s", never, c.got)
			}
		}
	}
}

func TestCSV(t *testing.T) {
	ev := awkward(t)
	read := func(name string) [][]string {
		var b strings.Builder
		err := eval.WriteCSV(&b, ev.Tables(name)[0])
		records, readErr := csv.NewReader(strings.NewReader(b.String())).ReadAll() // which wants rows of one length
		if err := errors.Join(err, readErr); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return records
	}
	for _, name := range eval.TableNames {
		if slices.Contains(slices.Concat(read(name)...), "=1+1") {
			t.Errorf("%s holds a formula", name)
		}
	}
	records := read("accuracy")
	same(t, "data set", records[1][0], "'=1+1")
	same(t, "accuracy", records[1][slices.Index(records[0], "accuracy")], "0.3333333333333333")
}

func TestPaperSetsMirrorAgainstSelfOfEqualCost(t *testing.T) {
	questions := times(2, "1 2 1 1 2 1")
	always := evaltest.Mirror(3)
	always.Reflect = mirror.ReflectAlways
	var run evaltest.Run
	for _, settings := range []mirror.Settings{evaltest.CoT, evaltest.Self(3), evaltest.Self(6), always} {
		run.Add(t, "d", "m", settings, questions)
	}
	var methods []string
	for _, row := range evaluate(t, &run).Tables("paper-ece")[0].Rows {
		methods = append(methods, row[2].Text)
	}
	same(t, "rivals", methods, []string{"self@6", "mirror@3"})
}
