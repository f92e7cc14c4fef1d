package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/evaltest"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/store"
)

// answered returns a run of one reply to each row, which is a known answer, " → " and the reply's.
func answered(t *testing.T, format answer.Format, rows ...string) *evaltest.Run {
	t.Helper()
	var questions []evaltest.Question
	for _, row := range rows {
		known, given, _ := strings.Cut(row, " → ")
		questions = append(questions, evaltest.Question{Text: "Which?", Known: known, Replies: given})
	}
	run := new(evaltest.Run)
	run.Add(t, "d", "m", mirror.Settings{Method: mirror.MethodCoT, Format: format}, questions)
	return run
}

// columns returns some columns of a table, as a line for each row.
func columns(table *eval.Table, names ...string) (lines []string) {
	for _, row := range table.Rows {
		var texts []string
		for _, name := range names {
			texts = append(texts, row[slices.Index(table.Header, name)].Text)
		}
		lines = append(lines, strings.Join(texts, " | "))
	}
	return lines
}

func TestClassesShowWhatAccuracyHides(t *testing.T) {
	rows := append(slices.Repeat([]string{"ham → ham"}, 16), "ham → fraud", "ham → fraud", "fraud → fraud", "spam → ?")
	run := answered(t, answer.Format{Choices: []string{"ham", "spam", "fraud"}}, rows...)
	run.Parts[0].MinConfidence = 0.5
	run.Entries[0][16].Result.Abstained = true
	tables := evaluate(t, run).Tables("classes", "confusions")
	classes := columns(tables[0], "Class", "Known", "Given", "Precision", "Recall", "Accepted", "Of those, right")
	same(t, "classes", classes, []string{
		"spam | 1 | 0 | - | 0.0% | - | -",
		"fraud | 1 | 3 | 33.3% | 100.0% | 2 | 50.0%",
		"ham | 18 | 16 | 100.0% | 88.9% | 16 | 100.0%",
	})
	confusions := columns(tables[1], "Known", "Given", "Rows")
	same(t, "confusions", confusions, []string{"ham | fraud | 2", "spam | (none) | 1"})
}

func TestOpenAnswersAreClassesOnlyIfTheyRecur(t *testing.T) {
	labels := slices.Repeat([]string{"Cat → cat", "dog → CAT", "dog → eel"}, 3)
	classes := evaluate(t, answered(t, answer.Format{Kind: answer.Text}, labels...)).Tables("classes")[0]
	same(t, "labels", columns(classes, "Class", "Given"), []string{"dog | 0", "Cat | 6"})

	var sums []string
	for i := range 60 {
		sums = append(sums, fmt.Sprintf("%d → 1", i%15))
	}
	same(t, "classes among sums", len(evaluate(t, answered(t, answer.Format{}, sums...)).Results[0].Classes), 0)
}

func TestLongTablesAreBriefUnlessNamed(t *testing.T) {
	var labels, rows []string
	for label := range strings.FieldsSeq("red green blue cyan pink grey teal plum") {
		labels = append(labels, label)
		rows = append(rows, label+" → red")
	}
	ev := evaluate(t, answered(t, answer.Format{Choices: labels}, rows...))
	brief := ev.Tables()[1]
	same(t, "rows", []int{len(brief.Rows), len(brief.Whole.Rows), len(ev.Tables("classes")[0].Rows)}, []int{6, 8, 8})
}

func TestEachLabelOfASet(t *testing.T) {
	run := answered(t, answer.Format{Choices: []string{"red", "green", "blue"}, Multi: true},
		"red,green → green,red", "red,green → red", "red → red,blue", "blue → green")
	tables := evaluate(t, run).Tables("classes", "confusions")
	same(t, "labels", columns(tables[0], "Class", "Precision", "Recall"), []string{
		"blue | 0.0% | 0.0%",
		"green | 50.0% | 50.0%",
		"red | 100.0% | 100.0%",
	})
	same(t, "confusions", columns(tables[1], "Known", "Given"), []string{
		"(none) | blue",
		"blue | green",
		"green | (none)",
	})
}

func TestErrorsOnAScale(t *testing.T) {
	run := answered(t, answer.Format{Scale: "1-5"}, "4 → 4/5", "2 → 5", "3 → 2", "1 → ?")
	r := evaluate(t, run).Results[0].Ratings
	same(t, "rated", r.MeanAbsoluteError.N, 3)
	same(t, "absolute error", r.MeanAbsoluteError.Value, 4./3)
	same(t, "error", r.MeanError.Value, 2./3)
	same(t, "within one", r.WithinOne.Value, 2./3)
}

func TestEachFieldOfARecord(t *testing.T) {
	const known = `{"paid":%v,"lines":[{"n":1},{"n":2}],"by":{"2024":7},"summary":"a"} → `
	rows := slices.Repeat([]string{
		fmt.Sprintf(known, true) + `{"paid":true,"lines":[{"n":1},{"n":2}],"by":{"2024":7},"summary":"b"}`,
		fmt.Sprintf(known, false) + `{"paid":true,"lines":[{"n":9},{"n":9}],"by":{"2024":7},"summary":"b"}`,
		fmt.Sprintf(known, false) + `{"paid":false,"lines":[{"n":1},{"n":9}],"by":{"2024":7},"summary":"b"}`,
	}, 2)
	ev := evaluate(t, answered(t, answer.Format{Kind: answer.JSON}, rows...))
	tables := ev.Tables("fields", "classes")
	same(t, "fields", columns(tables[0], "Field", "Questions", "Accuracy"), []string{
		"lines.*.n | 6 | 33.3%",
		"paid | 6 | 66.7%",
		"by.2024 | 6 | 100.0%",
	})
	same(t, "free, right", []any{ev.Results[0].Free, ev.Results[0].Correct}, []any{[]string{"/summary"}, 2})
	same(t, "classes", columns(tables[1], "Class", "Precision", "Recall"), []string{
		"paid: false | 100.0% | 50.0%",
		"paid: true | 50.0% | 100.0%",
	})
}

func TestChainIsPairedWithItsParts(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "small", evaltest.CoT, times(8, "2"))
	run.Add(t, "d", "large", evaltest.Self(3), times(8, "1 1 1"))
	run.Add(t, "d", "small", evaltest.CoT, times(8, "1"))
	run.Parts[2].Label = "chain"
	run.Parts[2].Then = &run.Parts[1].Task
	run.Entries[2][0].Result.Escalated = true

	ev := evaluate(t, &run)
	pairs := columns(ev.Tables("comparisons")[0], "Method", "Against")
	same(t, "pairs", pairs, []string{"self@3 | cot", "chain | cot", "chain | self@3"})
	same(t, "model", ev.Results[2].Model, "small, then large")
	same(t, "share handed on", ev.Results[2].Escalated.Value, 0.125)

	// Another model's vote shows nothing of what voting does, and its tokens do not compare.
	finding, _, _ := strings.Cut(strings.Join(ev.Verdict, " "), ":")
	same(t, "verdict", []any{finding, len(ev.Verdict)}, []any{"The change of second model helps", 1})
}

func TestProseIsNoProof(t *testing.T) {
	run := answered(t, answer.Format{}, "1 → 1")
	same(t, "sentences on a value", len(evaluate(t, run).Verdict), 1)
	run.Entries[0][0].Result.Compared = mirror.ComparedWords
	same(t, "caveat", strings.Contains(evaluate(t, run).Verdict[1], "worded alike, not that they are true"), true)
}

func TestWeightedRowsStandForOthers(t *testing.T) {
	// Ten doubtful rows were taught, and ten audited ones stand for the other ninety.
	taught := slices.Repeat([]string{"ham → spam", "ham → ham"}, 5)
	audited := append(slices.Repeat([]string{"ham → ham"}, 9), "spam → ham")
	unlabelled := slices.Repeat([]string{" → ham"}, 80)
	run := answered(t, answer.Format{Choices: []string{"ham", "spam"}}, slices.Concat(taught, audited, unlabelled)...)
	weight := func(e store.Entry) float64 {
		if e.Index < len(taught) {
			return 1
		}
		return 9
	}
	ev, err := eval.EvaluateSample(run.Run, run.Source, weight)
	if err != nil {
		t.Fatal(err)
	}

	r := ev.Results[0]
	same(t, "accuracy", r.Accuracy, 0.86)
	same(t, "calibration error", r.ECE["agreement"], 0.14)
	same(t, "warnings", ev.Warnings, []string{})
	if in, unweighted := r.AccuracyInterval, stats.Proportion(17, 20); in.Low >= unweighted.Low {
		t.Errorf("the interval %+v is as narrow as that of 20 random rows", in)
	}
	tables := ev.Tables("classes", "confusions")
	same(t, "classes", columns(tables[0], "Class", "Known", "Recall"), []string{"spam | 1 | 0.0%", "ham | 19 | 94.5%"})
	confusions := columns(tables[1], "Known", "Given", "Rows", "Estimated in all")
	same(t, "confusions", confusions, []string{"spam | ham | 1 | 9", "ham | spam | 5 | 5"})
	says(t, ev.Verdict, "cot gets 86.0% of 100 questions right * estimated from 20 labelled rows*")
}
