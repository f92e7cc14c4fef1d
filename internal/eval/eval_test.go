package eval_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/evaltest"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/vote"
)

// scripted returns a question for each script of replies. The known answer is 1.
func scripted(scripts ...string) (questions []evaltest.Question) {
	for _, replies := range scripts {
		questions = append(questions, evaltest.Question{Text: "Which number?", Known: "1", Replies: replies})
	}
	return questions
}

func times(n int, replies string) []evaltest.Question { return slices.Repeat(scripted(replies), n) }

func evaluate(t *testing.T, run *evaltest.Run) *eval.Evaluation {
	t.Helper()
	ev, err := eval.Evaluate(run.Run, run.Source)
	if err != nil {
		t.Fatal(err)
	}
	return ev
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAgainstReference(t *testing.T) {
	type measures struct {
		Results []struct {
			Accuracy, Invalid float64
			Interval          stats.Interval `json:"accuracy_interval"`
			ECE, Brier, AUROC map[string]float64
		}
		Comparisons []struct {
			Gained, Lost int
			P            float64
			Holm         float64 `json:"p_holm"`
		}
	}
	var (
		input     struct{ Replies []string }
		got, want measures
		run       evaltest.Run
	)
	reference, err := os.ReadFile("testdata/reference.json")
	if err := errors.Join(err, json.Unmarshal(reference, &input), json.Unmarshal(reference, &want)); err != nil {
		t.Fatal(err)
	}
	run.Add(t, "d", "m", evaltest.CoT, scripted(input.Replies...))
	run.Add(t, "d", "m", evaltest.Self(3), scripted(input.Replies...))
	run.Add(t, "d", "m", evaltest.Self(10), scripted(input.Replies...))
	data, err := json.Marshal(evaluate(t, &run))
	if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil {
		t.Fatal(err)
	}
	same(t, "measures", got, want)
}

func TestSharesOnBinEdges(t *testing.T) {
	// Seven of ten must share a bin with nothing above it: there it is 0.3 too
	// low, and in the next, eight of ten is 0.8 too high.
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(10), scripted("1 1 1 1 1 1 1 2 2 2", "2 2 2 2 2 2 2 2 1 1"))
	run.Add(t, "sure", "m", evaltest.Self(2), scripted("2 2"))
	results := evaluate(t, &run).Results
	same(t, "ECE", results[0].ECE["agreement"], (0.3+0.8)/2)
	same(t, "ECE of one wrong answer at 1", results[1].ECE["agreement"], 1.0)
	same(t, "AUROC with no right answer", results[1].AUROC["agreement"], (*float64)(nil))
}

func TestNothingIsDroppedInSilence(t *testing.T) {
	questions := scripted("1 1", "2 2", "1 ?", "? ?", "! !", "1 !", "1 1", "1 1")
	questions[6].Known = ""
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(2), questions)
	run.Entries[0] = run.Entries[0][:7]
	r := evaluate(t, &run).Results[0]

	same(t, "questions, right, unanswered, failed", []int{r.Questions, r.Correct, r.Unanswered, r.Failed}, []int{6, 3, 1, 1})
	same(t, "accuracy, calls, tokens, steps, invalid", []float64{r.Accuracy, r.Calls, r.Tokens, r.Steps, r.Invalid}, []float64{0.5, 2, 60, 1, 3. / 9})
	same(t, "unanimous but wrong", *r.UnanimousWrong, stats.Proportion(1, 2))
	same(t, "warnings", r.Warnings, []string{
		"the run is unfinished, with results for 7 of 8 rows",
		"left out 1 row without a known answer",
		"1 of 8 rows failed, counted as wrong",
		"some votes are short of replies, after 1 failed call",
		"33.3% of the replies were cut off or held no answer; check --max-tokens and --kind",
	})
}

func TestNoKnownAnswers(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.CoT, []evaltest.Question{{Text: "Which?", Replies: "1"}})
	if _, err := eval.Evaluate(run.Run, run.Source); !errors.Is(err, eval.ErrNoKnown) {
		t.Errorf("got %v", err)
	}
}

func TestPairsByQuestionAcrossGaps(t *testing.T) {
	questions := scripted("1 2 2", "2 1 1", "1 1 1", "2 1 1", "2 2 2")
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.CoT, questions)
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	run.Entries[0], run.Entries[1] = run.Entries[0][1:], slices.Delete(run.Entries[1], 2, 3)
	c := evaluate(t, &run).Comparisons[0]
	same(t, "questions, gained, lost", []int{c.Difference.N, c.Gained, c.Lost}, []int{3, 2, 0})
}

func TestReflection(t *testing.T) {
	const checklist = "They differ. <CHECKING> Count again."
	questions := []evaltest.Question{
		{Replies: "2 1 2 1 1 1", Guided: "_ _ 1", Reflection: checklist}, // rescued, also by chance
		{Replies: "2 1 2 2 2 2", Guided: "_ _ 1", Reflection: checklist}, // rescued
		{Replies: "1 2 1 2 2 1", Guided: "_ _ 2", Reflection: checklist}, // spoiled, also by chance
		{Replies: "1 2 1 ? ? ?", Reflection: "<STOP!>"},                  // spoiled by chance alone
		{Replies: "2 3 2 2 1 1", Reflection: "Hard to say."},             // rescued by chance, though the six are wrong
	}
	for i := range questions {
		questions[i].Text, questions[i].Known = "Which number?", "1"
	}
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(6), questions)
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	run.Add(t, "d", "m", evaltest.Mirror(3), questions)
	f := evaluate(t, &run).Reflections[0]
	same(t, "against self", f.Against, &eval.Change{Method: "self@3", Questions: 5, Rescued: 2, Spoiled: 1})
	same(t, "by chance", f.Chance, &eval.Change{Method: "self@6", Questions: 5, Rescued: 2, Spoiled: 2})
	same(t, "reflections, checklists, no difference", []int{f.Reflections, f.Checklists, f.NoDifference}, []int{5, 3, 1})

	warnsOfChance := func() bool {
		return strings.Contains(strings.Join(evaluate(t, &run).Tables("reflection")[0].Notes, " "), "also change by chance")
	}
	same(t, "a warning beside the count by chance", warnsOfChance(), false)

	run.Parts[0].Settings.Temperature = new(1.5)
	same(t, "chance at another temperature", evaluate(t, &run).Reflections[0].Chance, (*eval.Change)(nil))
	same(t, "a warning in place of that count", warnsOfChance(), true)
}

func TestChanceKnowsAnAnswerInAnotherSpelling(t *testing.T) {
	questions := []evaltest.Question{{Text: "How much?", Known: `\frac{1}{2}`, Replies: "3 3 0.5 3 0.5 0.5 3 3"}}
	self, reflecting := evaltest.Self(8), evaltest.Mirror(3)
	self.Kind, reflecting.Kind = answer.Math, answer.Math
	var run evaltest.Run
	run.Add(t, "d", "m", self, questions)
	run.Add(t, "d", "m", reflecting, questions)
	same(t, "rescued by chance", evaluate(t, &run).Reflections[0].Chance.Rescued, 1)
}

func TestVerdict(t *testing.T) {
	gain := func(gained, lost int) []evaltest.Question {
		return slices.Concat(times(gained, "2 1 1"), times(lost, "1 2 2"), times(20-gained-lost, "1 1 1"))
	}
	for want, sets := range map[string][][]evaltest.Question{
		"Voting helps: self@3 gets 100.0% of 20 questions right, 30.0 points above cot, for 3.0 calls a question against 1.0.":                                                         {gain(6, 0)},
		"Voting hurts: self@3 gets 70.0% of 20 questions right, 30.0 points below cot,":                                                                                                {gain(0, 6)},
		"Voting shows no clear effect: self@3 gets 90.0% of 20 questions right, level with cot, for 3.0 calls a question against 1.0; the true gap may be from -21.8 to +21.8 points.": {gain(2, 2)},
		"10.0 points above cot, for 3.0 calls a question against 1.0; that may be noise, and a true gap of this size would take about ":                                                {gain(3, 1)},
		// Alone, six to none is significant at p = 0.03. Tested twice, it is not.
		"Voting shows no clear effect in any one of 2 cases: on average self@3 is 15.0 points above cot (95% interval ": {gain(6, 0), gain(0, 0)},
		"Voting helps in 1 and hurts in 1 of 3 cases, and is unclear in 1: on average self@3 is 5.0 points above cot (": {gain(10, 0), gain(0, 8), gain(1, 0)},
	} {
		var run evaltest.Run
		for i, questions := range sets {
			run.Add(t, string(rune('a'+i)), "m", evaltest.CoT, questions)
			run.Add(t, string(rune('a'+i)), "m", evaltest.Self(3), questions)
		}
		if got := evaluate(t, &run).Verdict; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestVerdictDoesNotDependOnTheOrderOfMethods(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(3), times(8, "2 1 1"))
	run.Add(t, "d", "m", evaltest.CoT, times(8, "2 1 1"))
	same(t, "verdict", evaluate(t, &run).Verdict, []string{
		"Voting helps: self@3 gets 100.0% of 8 questions right, 100.0 points above cot, for 3.0 calls a question against 1.0.",
	})
}

func TestMeanGainCountsAQuestionOnce(t *testing.T) {
	// A second model that does just the same on the same questions is no more evidence.
	questions := slices.Concat(times(6, "2 1 1"), times(14, "1 1 1"))
	var run evaltest.Run
	for _, model := range []string{"a", "b"} {
		run.Add(t, "d", model, evaltest.CoT, questions)
		run.Add(t, "d", model, evaltest.Self(3), questions)
	}
	ev := evaluate(t, &run)
	same(t, "interval of one", ev.Tables("comparisons")[0].Rows[0][4].Text, "+4.8 to +49.7")
	same(t, "verdict", ev.Verdict, []string{"Voting shows no clear effect in any one of 2 cases: " +
		"on average self@3 is 30.0 points above cot (95% interval +4.8 to +49.7), for 3.0 calls a question against 1.0."})
}

func TestFailedRowsAreNoFinding(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.CoT, times(8, "! 1 1"))
	run.Add(t, "d", "m", evaltest.Self(3), times(8, "! 1 1"))
	ev := evaluate(t, &run)
	finding, _, _ := strings.Cut(ev.Verdict[0], ":")
	same(t, "finding", finding, "Voting helps, with 8 failed rows counted as wrong")
	for _, table := range ev.Tables("calibration", "scores") {
		same(t, "ECE with no reply", table.Rows[0][1].Text, "-")
	}
}

func TestUnfinishedVerdictKeepsToCommonQuestions(t *testing.T) {
	questions := slices.Concat(times(8, "2 1 1"), times(2, "2 2 2"))
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	run.Add(t, "d", "m", evaltest.CoT, questions)
	run.Entries[1] = run.Entries[1][:8]
	ev := evaluate(t, &run)
	same(t, "unfinished", ev.Unfinished, true)
	same(t, "verdict", ev.Verdict, []string{
		"Voting helps so far: self@3 gets 100.0% of 8 questions right, 100.0 points above cot, for 3.0 calls a question against 1.0.",
	})
}

func TestWastedReflectionsWarn(t *testing.T) {
	for reflection, want := range map[string][]string{
		"Hard to say.":            {"1 of 1 reflection gave no usable checklist; try another --reflector or --prompts"},
		"<STOP!>":                 {},
		"<CHECKING> Count again.": {},
	} {
		var run evaltest.Run
		run.Add(t, "d", "m", evaltest.Mirror(3), []evaltest.Question{{Text: "Which number?", Known: "1", Replies: "1 2 1", Reflection: reflection}})
		same(t, reflection, evaluate(t, &run).Results[0].Warnings, want)
	}
}

func TestLongLaTeXTableGoesOnInAnotherFloat(t *testing.T) {
	for rows, floats := range map[int]int{0: 1, 40: 1, 41: 2, 96: 3} {
		table := &eval.Table{Header: []string{"head"}, Rows: slices.Repeat([][]eval.Cell{{{Text: "cell"}}}, rows)}
		var b strings.Builder
		if err := new(eval.Evaluation).WriteLaTeX(&b, []*eval.Table{table}); err != nil {
			t.Fatal(err)
		}
		same(t, "headers, rows", []int{strings.Count(b.String(), `head \\`), strings.Count(b.String(), `cell \\`)}, []int{floats, rows})
	}
}

func TestModels(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "vllm/a@http://localhost:1", evaltest.CoT, times(8, "2"))
	run.Add(t, "d", "vllm/a@http://localhost:2", evaltest.CoT, times(8, "2"))
	run.Add(t, "d", "vllm/b@http://localhost:1", evaltest.CoT, times(8, "1"))
	var got [][]any
	for _, c := range evaluate(t, &run).Comparisons {
		got = append(got, []any{c.Model, c.BaselineModel, c.Gained, c.Significant})
	}
	same(t, "comparisons", got, [][]any{
		{"vllm/a@http://localhost:2", "vllm/a@http://localhost:1", 0, false},
		{"vllm/b", "vllm/a@http://localhost:1", 8, true},
	})
}

func TestEarlyStopIsMarkedAndWinsNothing(t *testing.T) {
	questions := scripted("1 1 1 1 1 1", "2 2 2 2 1 1")
	early := evaltest.Self(6)
	early.Stop = vote.Beta
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(4), questions)
	run.Add(t, "d", "m", evaltest.Self(6), questions)
	run.Add(t, "d", "m", early, questions)
	tables := evaluate(t, &run).Tables("scores", "paper-ece")

	same(t, "marked", tables[0].Rows[2][0].Text, "self@6,stop=beta *")
	same(t, "note", slices.Contains(tables[0].Notes, eval.EarlyNote), true)
	var wins []string
	for _, row := range tables[1].Rows {
		wins = append(wins, row[2].Text+" "+row[len(row)-1].Text)
	}
	same(t, "wins", wins, []string{"self@4 1", "self@6 4"})
}
