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

// reflecting returns n questions with these replies, guided replies and reflections.
func reflecting(n int, replies, guided, reflection string) []evaltest.Question {
	q := evaltest.Question{Text: "Which number?", Known: "1", Replies: replies, Guided: guided, Reflection: reflection}
	return slices.Repeat([]evaltest.Question{q}, n)
}

// checklist is a reflection that gives one.
const checklist = "They differ. <CHECKING> Count again."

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

	counts := []int{r.Questions, r.Correct, r.Unanswered, r.Failed}
	same(t, "questions, right, unanswered, failed", counts, []int{6, 3, 1, 1})
	means := []float64{r.Accuracy, r.Calls, r.Tokens, r.Steps, r.Invalid}
	same(t, "accuracy, calls, tokens, steps, invalid", means, []float64{0.5, 2, 60, 1, 3. / 9})
	same(t, "unanimous but wrong", *r.UnanimousWrong, stats.Proportion(1, 2))
	same(t, "warnings", r.Warnings, []string{
		"the run is unfinished, with results for 7 of 8 rows",
		"left out 1 row without a known answer",
		"1 of 8 rows failed, counted as wrong",
		"some votes are short of replies, after 1 failed call",
		"33.3% of the replies were cut off or held no answer; check --max-tokens and --kind",
	})
}

func TestComparisonsAreCallsAndNoReplies(t *testing.T) {
	var run evaltest.Run
	questions := []evaltest.Question{{Text: "How much?", Known: "5 mg", Replies: "5mg 5g 5mg"}}
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	same(t, "comparisons", run.Entries[0][0].Result.Comparisons, 1)

	ev := evaluate(t, &run)
	r := ev.Results[0]
	means := []float64{r.Accuracy, r.Calls, r.Tokens, r.Invalid}
	same(t, "accuracy, calls, tokens, invalid", means, []float64{1, 4, 160, 0})
	same(t, "faults", len(ev.Faults), 0)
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
	run.Entries[0] = run.Entries[0][1:]
	run.Entries[1] = slices.Delete(run.Entries[1], 2, 3)
	c := evaluate(t, &run).Comparisons[0]
	same(t, "questions, gained, lost", []int{c.Difference.N, c.Gained, c.Lost}, []int{3, 2, 0})
}

func TestReflection(t *testing.T) {
	questions := []evaltest.Question{
		{Replies: "2 1 2 1 1 1", Guided: "_ _ 1", Reflection: checklist}, // rescued, also by chance
		{Replies: "2 1 2 2 2 2", Guided: "_ _ 1", Reflection: checklist}, // rescued
		{Replies: "1 2 1 2 2 1", Guided: "_ _ 2", Reflection: checklist}, // spoiled, also by chance
		{Replies: "1 2 1 ? ? ?", Reflection: "<STOP!>"},                  // spoiled by chance alone
		{Replies: "2 3 2 2 1 1", Reflection: "Hard to say."},             // rescued by chance, though the six are wrong
	}
	for i := range questions {
		questions[i].Text = "Which number?"
		questions[i].Known = "1"
	}
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.Self(6), questions)
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	run.Add(t, "d", "m", evaltest.Mirror(3), questions)
	f := evaluate(t, &run).Reflections[0]
	same(t, "against self", f.Against, &eval.Change{Method: "self@3", Questions: 5, Rescued: 2, Spoiled: 1})
	same(t, "by chance", f.Chance, &eval.Change{Method: "self@6", Questions: 5, Rescued: 2, Spoiled: 2})
	counts := []int{f.Reflections, f.Checklists, f.NoDifference}
	same(t, "reflections, checklists, no difference", counts, []int{5, 3, 1})

	warnsOfChance := func() bool {
		notes := evaluate(t, &run).Tables("reflection")[0].Notes
		return strings.Contains(strings.Join(notes, " "), "also change by chance")
	}
	same(t, "a warning beside the count by chance", warnsOfChance(), false)

	run.Parts[0].Settings.Temperature = new(1.5)
	same(t, "chance at another temperature", evaluate(t, &run).Reflections[0].Chance, (*eval.Change)(nil))
	same(t, "a warning in place of that count", warnsOfChance(), true)
}

func TestChanceKnowsAnAnswerInAnotherSpelling(t *testing.T) {
	questions := []evaltest.Question{{Text: "How much?", Known: `\frac{1}{2}`, Replies: "3 3 0.5 3 0.5 0.5 3 3"}}
	self := evaltest.Self(8)
	self.Kind = answer.Math
	guided := evaltest.Mirror(3)
	guided.Kind = answer.Math
	var run evaltest.Run
	run.Add(t, "d", "m", self, questions)
	run.Add(t, "d", "m", guided, questions)
	same(t, "rescued by chance", evaluate(t, &run).Reflections[0].Chance.Rescued, 1)
}

func TestWastedReflectionsWarn(t *testing.T) {
	for reflection, want := range map[string][]string{
		"Hard to say.":            {"1 of 1 reflection gave no usable checklist; try another --reflector or --prompts"},
		"<STOP!>":                 {},
		"<CHECKING> Count again.": {},
	} {
		var run evaltest.Run
		run.Add(t, "d", "m", evaltest.Mirror(3), reflecting(1, "1 2 1", "", reflection))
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
		same(t, "headers", strings.Count(b.String(), `head \\`), floats)
		same(t, "rows", strings.Count(b.String(), `cell \\`), rows)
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
