package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

const (
	failedNote = "A failed row counts as wrong at a score of 0, which flatters calibration."
	// EarlyNote explains the mark of [Result.Marked].
	EarlyNote = "* stopped early: the five scores compare only votes of equal size."
)

// Marked returns the method's name as it stands beside the five scores.
func (r *Result) Marked() string {
	if r.StoppedEarly {
		return r.Method + " *"
	}
	return r.Method
}

func (ev *Evaluation) accuracyTable() *Table {
	priced := slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Cost > 0 })
	columns := []string{"Questions", "Accuracy", "95% interval"}
	if priced {
		columns = append(columns, "Cost")
	}
	t := ev.newTable("Accuracy and cost", nil, append(columns, "Calls", "Tokens", "Steps", "Invalid", "Failed")...)
	t.data = ev.resultData()
	if priced {
		t.note("Cost is for " + term.Count(CostQuestions, "question") + ", in the currency of the prices.")
	}
	t.note("Calls, tokens and serial steps are per question, as if each method ran alone. " +
		"Invalid is a share of the replies.")

	for _, r := range ev.Results {
		texts := []string{term.Int(r.Questions), term.Percent(r.Accuracy), between(r.AccuracyInterval)}
		if priced {
			texts = append(texts, byCost.figure(r))
		}
		texts = append(texts, byCalls.figure(r), byTokens.figure(r), fmt.Sprintf("%.1f", r.Steps))
		texts = append(texts, term.Percent(r.Invalid), term.Int(r.Failed))

		figures := t.add(r.Key, texts...)
		figures[2].Span = &r.AccuracyInterval
		figures[len(figures)-1].link(Selection{Of: r, Filter: "failed"})
		ev.noteResult(t, r)
	}
	return t.Table
}

// noteResult adds the notes on what only some results have.
func (ev *Evaluation) noteResult(t keyedTable, r *Result) {
	modelShown := t.namesModel || r.Model == ev.Results[0].Model || strings.Contains(r.Method, r.Model)
	if !modelShown && r.Part.Then == nil {
		t.note(r.Method + " is by " + r.Model + ".")
	}
	if e := r.Escalated; e != nil {
		t.note(fmt.Sprintf("Under %s, %s of the questions went on to the second model.",
			ev.NameOf(r), term.Percent(e.Value)))
	}
	if f := r.Flipped; f != nil {
		t.note(fmt.Sprintf("For %s, the order of a pair changed the winner in %s of %s.",
			ev.NameOf(r), term.Percent(f.Value), term.Count(f.N, "question")))
	}
	if a := r.Abstention; a != nil {
		note := fmt.Sprintf("With its threshold, %s of %s answers %s of %s",
			r.Method, r.Model, term.Percent(a.Answered.Value), r.Dataset)
		if a.Wrong.N > 0 {
			note += fmt.Sprintf(", and %s of those answers are wrong (%s)",
				term.Percent(a.Wrong.Value), between(a.Wrong))
		}
		t.note(note + ".")
	}
}

// faultMark stands after a difference that rests on a fault, and faultNote explains it.
const (
	faultMark = " !"
	faultNote = "! rests on what went wrong in the run, and says nothing of the methods."
)

// setDifference fills in the two cells of a difference: its value and its interval.
func (t keyedTable) setDifference(figures []Cell, difference *stats.Interval, faulty bool) {
	figures[0] = Cell{Text: doubted(*difference), Best: difference.Sign() != 0 && !faulty}
	figures[1] = Cell{Text: span(*difference), Span: difference}
	if faulty {
		figures[0].Text += faultMark
		t.note(faultNote)
	}
}

func (ev *Evaluation) comparisonTable() *Table {
	t := ev.newTable("Differences, paired by question", []string{"Against"},
		"Points", "95% interval", "Gained", "Lost", "p", "Holm p", "To settle")
	t.Differences = true
	t.data = ev.comparisonData()
	t.note("p is from McNemar's exact test, and Holm p corrects it for the number of comparisons.")

	for _, c := range ev.Comparisons {
		_, against := c.toldOf(c.A).names()
		settle := none
		if c.wantsMore() {
			settle = roughly(*c.Needed)
		} else if c.Needed != nil {
			settle = "retest"
		}

		gained, lost := term.Int(c.Gained), term.Int(c.Lost)
		figures := t.add(c.Key, against, "", "", gained, lost, pValue(c.P), pValue(c.Holm), settle)
		t.setDifference(figures, &c.Difference, c.Faulty)
		figures[2].link(Selection{Of: c.A, Filter: "gained", Against: c.B})
		figures[3].link(Selection{Of: c.A, Filter: "lost", Against: c.B})

		if !c.Significant {
			t.note("~ may be noise. To settle is about how many questions a test of that difference alone would need.")
		}
		if c.Difference != c.all.Difference() {
			t.note("Where Holm p is above 0.05, the interval is widened to hold 0.")
		}
	}
	return t.Table
}

func (ev *Evaluation) reflectionTable() *Table {
	t := ev.newTable("What reflection changed", []string{"Against"},
		"Rescued", "Spoiled", "By chance", "Reflections", "Checklists", "No difference")
	t.data = ev.reflectionData()

	for _, f := range ev.Reflections {
		change := []string{none, none, none}
		if c := f.Against; c != nil {
			change = []string{c.Method, term.Int(c.Rescued), term.Int(c.Spoiled)}
		}
		chance := none
		if c := f.Chance; c != nil {
			chance = term.Int(c.Rescued) + " / " + term.Int(c.Spoiled)
			t.note("By chance is rescued / spoiled between two votes of self that share no reply.")
		}
		counts := []string{chance, term.Int(f.Reflections), term.Int(f.Checklists), term.Int(f.NoDifference)}
		figures := t.add(f.Key, append(change, counts...)...)
		if f.Against == nil {
			continue
		}

		figures[0].link(Selection{Of: f.Result, Filter: "rescued"})
		figures[1].link(Selection{Of: f.Result, Filter: "spoiled"})
		if others := differencesOf(f.Result, f.Baseline).besides("method"); len(others) > 0 {
			t.note(fmt.Sprintf("%s also differs from %s in %s, so its changes are not those of reflection alone.",
				f.Method, f.Baseline.Method, others))
		}
		if f.Chance == nil && f.Result.byPlurality() {
			t.note("Answers also change by chance. To see how often, compare a self with twice the replies too.")
		}
	}
	t.note("A reflection gives a checklist, sound or not, finds no difference between its two replies, or is wasted.")
	return t.Table
}

func (ev *Evaluation) checklistTable() *Table {
	t := ev.newTable("What the checklist does", []string{"Against", "Leader"},
		"Questions", "With it", "Without", "Points", "95% interval")
	t.Differences = true
	t.data = dataHeader("baseline", "leader", "guided", "plain",
		"questions", "difference", "difference_low", "difference_high")
	t.note("These are the shares of right replies in the first wave after a checklist, " +
		"and of self's at the same places. Leader is the answer that led by then.")
	t.note("Real help is a gain where the leader was wrong, with no like loss where it was right. " +
		"~ may be noise; the intervals are not corrected for their number.")

	for _, pool := range append(ev.checklists(), ev.Pools...) {
		c := pool.Checklist
		add := func(leader string, e *Effect) {
			if e.Difference.N == 0 {
				return
			}
			guided, plain := term.Percent(e.Guided), term.Percent(e.Plain)
			figures := t.add(pool.Key, c.Method, leader, term.Int(e.Difference.N), guided, plain, "", "")
			t.setDifference(figures[3:], &e.Difference, c.Faulty)

			values := []any{c.Method, leader, e.Guided, e.Plain}
			t.data = append(t.data, dataRow(pool.Key, values, intervalData(&e.Difference)))
		}
		add("any", &c.All)
		add("right", &c.LeaderRight)
		add("wrong", &c.LeaderWrong)
	}
	return t.Table
}

func (ev *Evaluation) calibrationTable() *Table {
	t := ev.newTable("How far to trust the confidence", nil,
		"ECE", "If perfect", "Brier", "AUROC", "Unanimous", "Of those, wrong", "95% interval")
	t.data = ev.resultData()
	t.note("If perfect is the ECE that a perfectly calibrated score would show on this many questions.")

	for _, r := range ev.Results {
		var texts []string
		for _, byScore := range []map[string]float64{r.ECE, r.ECEFloor, r.Brier} {
			texts = append(texts, r.scored(decimal(byScore[Confidence])))
		}
		auroc := none
		if a := r.AUROC[Confidence]; a != nil {
			auroc = decimal(*a)
		}
		unanimous := none
		if u := r.UnanimousWrong; u != nil {
			unanimous = term.Int(u.N)
		}
		wrong, interval := share(r.UnanimousWrong)
		t.add(r.Key, append(texts, auroc, unanimous, wrong, interval)...)

		if r.ByWords > 0 {
			t.note("For prose, the confidence measures like wording only.")
		}
		if r.Failed > 0 {
			t.note(failedNote)
		}
	}
	return t.Table
}

// scored returns a figure of calibration, unless every row failed: that would look perfect.
func (r *Result) scored(figure string) string {
	if r.Failed == r.Questions {
		return none
	}
	return figure
}

func (ev *Evaluation) scoreTable() *Table {
	t := ev.newTable("ECE of the five scores", nil, paperScores...)
	t.data = ev.resultData()
	t.note("Lower is better. In brackets is what a perfectly calibrated score would show.")

	for _, r := range ev.Results {
		var texts []string
		for _, name := range paperScores {
			texts = append(texts, r.scored(fmt.Sprintf("%s (%s)", decimal(r.ECE[name]), decimal(r.ECEFloor[name]))))
		}
		t.add(Key{Dataset: r.Dataset, Model: r.Model, Method: r.Marked()}, texts...)

		if r.StoppedEarly {
			t.note(EarlyNote)
		}
		if r.Failed > 0 {
			t.note(failedNote)
		}
	}
	return t.Table
}
