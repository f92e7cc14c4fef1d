package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

func (ev *Evaluation) accuracyTable() *Table {
	t := ev.newTable("Accuracy and cost", "Questions", "Accuracy", "95% interval", "Calls", "Tokens", "Steps", "Invalid", "Failed")
	t.data = ev.resultData()
	priced := slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Cost > 0 })
	if priced {
		t.Header = slices.Insert(t.Header, t.Labels+3, "Cost")
	}
	t.note(priced, "Cost is for "+term.Count(CostQuestions, "question")+", in the currency of the prices.")
	t.note(true, "Calls, tokens and serial steps are per question, as if each method ran alone. Invalid is a share of the replies.")
	for _, r := range ev.Results {
		texts := []string{term.Int(r.Questions), term.Percent(r.Accuracy), between(r.AccuracyInterval)}
		if priced {
			texts = append(texts, byCost.figure(r))
		}
		figures := t.add(r.Key, append(texts, byCalls.figure(r), byTokens.figure(r), fmt.Sprintf("%.1f", r.Steps), term.Percent(r.Invalid), term.Int(r.Failed))...)
		figures[2].Span = &r.AccuracyInterval
		t.note(!t.model && r.Model != ev.Results[0].Model && r.Part.Then == nil && !strings.Contains(r.Method, r.Model), r.Method+" is by "+r.Model+".")
		if e := r.Escalated; e != nil {
			t.note(true, fmt.Sprintf("Under %s, %s of the questions went on to the second model.", ev.NameOf(r), term.Percent(e.Value)))
		}
		if f := r.Flipped; f != nil {
			t.note(true, fmt.Sprintf("For %s, the order of a pair changed the winner in %s of %s.", ev.NameOf(r), term.Percent(f.Value), term.Count(f.N, "question")))
		}
		if a := r.Abstention; a != nil {
			wrong := ""
			if a.Wrong.N > 0 {
				wrong = fmt.Sprintf(", and %s of those answers are wrong (%s)", term.Percent(a.Wrong.Value), between(a.Wrong))
			}
			t.note(true, fmt.Sprintf("With its threshold, %s of %s answers %s of %s%s.", r.Method, r.Model, term.Percent(a.Answered.Value), r.Dataset, wrong))
		}
	}
	return t.Table
}

func (ev *Evaluation) comparisonTable() *Table {
	t := ev.newTable("Differences, paired by question", "Against", "Points", "95% interval", "Gained", "Lost", "p", "Holm p", "To settle")
	t.Labels, t.Differences = t.Labels+1, true
	t.data = ev.comparisonData()
	t.note(true, "p is from McNemar's exact test, and Holm p corrects it for the number of comparisons.")
	for _, c := range ev.Comparisons {
		against, settle := c.Baseline, none
		if c.ofModels() {
			against = c.BaselineModel
		}
		if c.wantsMore() {
			settle = roughly(*c.Needed)
		} else if c.Needed != nil {
			settle = "retest"
		}
		figures := t.add(c.Key, against, doubted(c.Difference.Value, c.Significant), span(c.Difference),
			term.Int(c.Gained), term.Int(c.Lost), pValue(c.P), pValue(c.Holm), settle)
		figures[0].Best, figures[1].Span = c.Significant, &c.Difference
		t.note(!c.Significant, "~ may be noise. To settle is about how many questions a test of that difference alone would need.")
	}
	return t.Table
}

func (ev *Evaluation) reflectionTable() *Table {
	t := ev.newTable("What reflection changed", "Against", "Rescued", "Spoiled", "By chance", "Reflections", "Checklists", "No difference")
	t.Labels++
	t.data = ev.reflectionData()
	for _, f := range ev.Reflections {
		against, rescued, spoiled, chance := none, none, none, none
		if c := f.Against; c != nil {
			against, rescued, spoiled = c.Method, term.Int(c.Rescued), term.Int(c.Spoiled)
		}
		if c := f.Chance; c != nil {
			chance = term.Int(c.Rescued) + " / " + term.Int(c.Spoiled)
		}
		t.add(f.Key, against, rescued, spoiled, chance, term.Int(f.Reflections), term.Int(f.Checklists), term.Int(f.NoDifference))
		t.note(f.Chance != nil, "By chance is rescued / spoiled between two votes of self that share no reply.")
		t.note(f.Chance == nil && f.Against != nil && f.Result.byPlurality(), "Answers also change by chance. To see how often, compare a self with twice the replies too.")
	}
	t.note(true, "A reflection gives a checklist, sound or not, finds no difference between its two replies, or is wasted.")
	return t.Table
}

func (ev *Evaluation) calibrationTable() *Table {
	t := ev.newTable("How far to trust the confidence", "ECE", "If perfect", "Brier", "AUROC", "Unanimous", "Of those, wrong", "95% interval")
	t.data = ev.resultData()
	t.note(true, "If perfect is the ECE that a perfectly calibrated score would show on this many questions.")
	for _, r := range ev.Results {
		auroc, unanimous, wrong, interval := none, none, none, none
		if a := r.AUROC[Confidence]; a != nil {
			auroc = decimal(*a)
		}
		if u := r.UnanimousWrong; u != nil {
			unanimous, wrong, interval = term.Int(u.N), term.Percent(u.Value), between(*u)
		}
		t.add(r.Key, r.scored(decimal(r.ECE[Confidence])), r.scored(decimal(r.ECEFloor[Confidence])), r.scored(decimal(r.Brier[Confidence])),
			auroc, unanimous, wrong, interval)
		t.note(r.ByWords > 0, "For prose, the confidence measures like wording only.")
		t.note(r.Failed > 0, failedNote)
	}
	return t.Table
}

const failedNote = "A failed row counts as wrong at a score of 0, which flatters calibration."

// scored returns a figure of calibration, unless every row failed: that would look perfect.
func (r *Result) scored(figure string) string {
	if r.Failed == r.Questions {
		return none
	}
	return figure
}

// five are the paper's scores.
var five = Scores[:5]

// EarlyNote explains the mark of [Result.Marked].
const EarlyNote = "* stopped early: the five scores compare only votes of equal size."

// Marked returns the method's name as it stands beside the five scores.
func (r *Result) Marked() string {
	if r.StoppedEarly {
		return r.Method + " *"
	}
	return r.Method
}

func (ev *Evaluation) scoreTable() *Table {
	t := ev.newTable("ECE of the five scores", five...)
	t.data = ev.resultData()
	t.note(true, "Lower is better. In brackets is what a perfectly calibrated score would show.")
	for _, r := range ev.Results {
		var texts []string
		for _, name := range five {
			texts = append(texts, r.scored(fmt.Sprintf("%s (%s)", decimal(r.ECE[name]), decimal(r.ECEFloor[name]))))
		}
		t.add(Key{r.Dataset, r.Model, r.Marked()}, texts...)
		t.note(r.StoppedEarly, EarlyNote)
		t.note(r.Failed > 0, failedNote)
	}
	return t.Table
}

func between(in stats.Interval) string { return fmt.Sprintf("%.1f to %.1f", 100*in.Low, 100*in.High) }

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

func pValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return decimal(p)
}
