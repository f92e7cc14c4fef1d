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
	run.Parts[0].MinConfidence, run.Entries[0][16].Result.Abstained = 0.5, true
	tables := evaluate(t, run).Tables("classes", "confusions")
	same(t, "classes", columns(tables[0], "Class", "Known", "Given", "Precision", "Recall", "Accepted", "Of those, right"), []string{
		"spam | 1 | 0 | - | 0.0% | - | -",
		"fraud | 1 | 3 | 33.3% | 100.0% | 2 | 50.0%",
		"ham | 18 | 16 | 100.0% | 88.9% | 16 | 100.0%",
	})
	same(t, "confusions", columns(tables[1], "Known", "Given", "Rows"), []string{"ham | fraud | 2", "spam | (none) | 1"})
}

func TestOpenAnswersAreClassesOnlyIfTheyRecur(t *testing.T) {
	labels := slices.Repeat([]string{"Cat → cat", "dog → CAT", "dog → eel"}, 3)
	same(t, "labels", columns(evaluate(t, answered(t, answer.Format{Kind: answer.Text}, labels...)).Tables("classes")[0], "Class", "Given"),
		[]string{"dog | 0", "Cat | 6"})
	var sums []string
	for i := range 60 {
		sums = append(sums, fmt.Sprintf("%d → 1", i%15))
	}
	same(t, "classes among sums", len(evaluate(t, answered(t, answer.Format{}, sums...)).Results[0].Classes), 0)
}

func TestLongTablesAreBriefUnlessNamed(t *testing.T) {
	var labels, rows []string
	for label := range strings.FieldsSeq("red green blue cyan pink grey teal plum") {
		labels, rows = append(labels, label), append(rows, label+" → red")
	}
	ev := evaluate(t, answered(t, answer.Format{Choices: labels}, rows...))
	brief := ev.Tables()[1]
	same(t, "rows", []int{len(brief.Rows), len(brief.Whole.Rows), len(ev.Tables("classes")[0].Rows)}, []int{6, 8, 8})
}

func TestEachLabelOfASet(t *testing.T) {
	run := answered(t, answer.Format{Choices: []string{"red", "green", "blue"}, Multi: true},
		"red,green → green,red", "red,green → red", "red → red,blue", "blue → green")
	tables := evaluate(t, run).Tables("classes", "confusions")
	same(t, "labels", columns(tables[0], "Class", "Precision", "Recall"), []string{"blue | 0.0% | 0.0%", "green | 50.0% | 50.0%", "red | 100.0% | 100.0%"})
	same(t, "confusions", columns(tables[1], "Known", "Given"), []string{"(none) | blue", "blue | green", "green | (none)"})
}

func TestErrorsOnAScale(t *testing.T) {
	r := evaluate(t, answered(t, answer.Format{Scale: "1-5"}, "4 → 4/5", "2 → 5", "3 → 2", "1 → ?")).Results[0].Ratings
	same(t, "rated, absolute error, error, within one",
		[]float64{float64(r.MeanAbsoluteError.N), r.MeanAbsoluteError.Value, r.MeanError.Value, r.WithinOne.Value}, []float64{3, 4. / 3, 2. / 3, 2. / 3})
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
	same(t, "fields", columns(tables[0], "Field", "Questions", "Accuracy"), []string{"lines.*.n | 6 | 33.3%", "paid | 6 | 66.7%", "by.2024 | 6 | 100.0%"})
	same(t, "free, right", []any{ev.Results[0].Free, ev.Results[0].Correct}, []any{[]string{"/summary"}, 2})
	same(t, "classes", columns(tables[1], "Class", "Precision", "Recall"), []string{"paid: false | 100.0% | 50.0%", "paid: true | 50.0% | 100.0%"})
}

func TestChainIsPairedWithItsParts(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "small", evaltest.CoT, times(8, "2"))
	run.Add(t, "d", "large", evaltest.Self(3), times(8, "1 1 1"))
	run.Add(t, "d", "small", evaltest.CoT, times(8, "1"))
	run.Parts[2].Label, run.Parts[2].Then, run.Entries[2][0].Result.Escalated = "chain", &run.Parts[1].Task, true
	ev := evaluate(t, &run)
	same(t, "pairs", columns(ev.Tables("comparisons")[0], "Method", "Against"), []string{"self@3 | cot", "chain | cot", "chain | self@3"})
	same(t, "model, share handed on", []any{ev.Results[2].Model, ev.Results[2].Escalated.Value}, []any{"small, then large", 0.125})
	// Another model's vote shows nothing of what voting does, and its tokens do not compare.
	finding, _, _ := strings.Cut(strings.Join(ev.Verdict, " "), ":")
	same(t, "verdict", []any{finding, len(ev.Verdict)}, []any{"The change of method helps", 1})
}

func TestProseIsNoProof(t *testing.T) {
	run := answered(t, answer.Format{}, "1 → 1")
	same(t, "sentences on a value", len(evaluate(t, run).Verdict), 1)
	run.Entries[0][0].Result.Compared = mirror.ComparedWords
	same(t, "caveat", strings.Contains(evaluate(t, run).Verdict[1], "worded alike, not that they are true"), true)
}

func TestCheapestThatIsNotMeasurablyWorse(t *testing.T) {
	// cot is clearly worse than self@5, and self@3 by one question.
	questions := slices.Concat(times(12, "2 1 1 1 1"), times(1, "2 2 1 1 1"), times(7, "1 1 1 1 1"))
	var run evaltest.Run
	for _, settings := range []mirror.Settings{evaltest.Self(5), evaltest.Self(3), evaltest.CoT} {
		run.Add(t, "d", "m", settings, questions)
	}
	const lead = "The cheapest method that is not measurably worse than the best"
	last := func() string { verdict := evaluate(t, &run).Verdict; return verdict[len(verdict)-1] }
	same(t, "without prices", last(), lead+" is self@3: it is 5.0 points below self@5 (95% interval -19.9 to +10.8), and takes 120 tokens a question against 200.")

	run.Add(t, "d", "small", evaltest.CoT, times(20, "1"))
	for part, cost := range []float64{0.05, 0.03, 0.01, 0.0002} {
		if part == 3 {
			same(t, "with some prices", last(), lead+", of those with a price, is self@3 of m: "+
				"it is 5.0 points below self@5 of m (95% interval -19.9 to +10.8), and costs 30.00 for 1,000 questions against 50.00.")
		}
		for i := range run.Entries[part] {
			run.Entries[part][i].Result.Usage.Cost = cost
		}
	}
	same(t, "across models", last(), lead+" is cot of small: none beats its accuracy of 100.0%, and it costs 0.200 for 1,000 questions.")

	run.Entries[3] = run.Entries[3][:1]
	same(t, "choices in an unfinished run", len(evaluate(t, &run).Cheapest), 0)
}
