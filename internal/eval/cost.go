package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// CostQuestions is the number of questions whose cost is shown, as one's is too small to read.
const CostQuestions = 1000

// margin is the most accuracy that a choice may give up, at the low end of its interval.
const margin = 0.05

// Priced returns the results on a data set whose cost is known in money.
func (ev *Evaluation) Priced(dataset string) []*Result {
	return filter(ev.Results, func(r *Result) bool { return r.Dataset == dataset && r.Cost > 0 })
}

// A Choice is the cheapest result on a data set that is not measurably worse than the
// most accurate. There is one only if its intervals show it to be within 5 points of every other.
type Choice struct {
	Key
	Best Key `json:"best"`
	// By is what was compared: "cost", or without prices "tokens" or "calls".
	By string `json:"by"`
	// Difference is its accuracy less the best's.
	Difference stats.Interval `json:"difference"`
}

// An expense is one way to say what a result spends.
type expense struct {
	name   string
	of     func(*Result) float64
	write  func(float64) string
	phrase string // takes the figure
}

var (
	byCost = expense{
		name:   "cost",
		of:     func(r *Result) float64 { return CostQuestions * r.Cost },
		write:  term.Money,
		phrase: "costs %s for " + term.Count(CostQuestions, "question"),
	}
	byTokens = expense{
		name:   "tokens",
		of:     func(r *Result) float64 { return r.Tokens },
		write:  whole,
		phrase: "takes %s tokens a question",
	}
	byCalls = expense{
		name:   "calls",
		of:     func(r *Result) float64 { return r.Calls },
		write:  func(x float64) string { return fmt.Sprintf("%.1f", x) },
		phrase: "takes %s calls a question",
	}
)

func (e expense) figure(r *Result) string {
	if e.of(r) == 0 {
		return none
	}
	return e.write(e.of(r))
}

func (e expense) say(r *Result) string { return fmt.Sprintf(e.phrase, e.figure(r)) }

// choose looks for the cheapest good result on each data set that has prices. Without
// them, only one model's methods compare, and two are compared in the findings already.
func (ev *Evaluation) choose() {
	if ev.Unfinished { // its results rest on different questions
		return
	}
	hasPrices := false
	for _, dataset := range ev.datasets() {
		if priced := ev.Priced(dataset); len(priced) > 1 {
			hasPrices = true
			ev.chooseAmong(priced, byCost)
		}
	}

	switch {
	case hasPrices || len(ev.models()) > 1 || len(ev.Groups) > 1 || len(ev.Results) < 3:
	case slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Tokens == 0 }):
		ev.chooseAmong(ev.Results, byCalls)
	default:
		ev.chooseAmong(ev.Results, byTokens)
	}
}

// chooseAmong adds the choice among two or more results on one data set, or else a
// finding that says why there is none.
func (ev *Evaluation) chooseAmong(results []*Result, by expense) {
	find := func(format string, args ...any) { ev.Findings = append(ev.Findings, fmt.Sprintf(format, args...)) }
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *Result) int { return cmp.Compare(by.of(a), by.of(b)) })
	best := slices.MaxFunc(results, byAccuracy)

	pick := best
	var loss stats.Interval
	challenges := ev.contests(best, results)
	for _, c := range challenges {
		if c.gain.Sign() == 0 && by.of(c.other) < by.of(best) {
			pick = c.other
			loss = c.gain.Negated()
			break
		}
	}

	rivals := ev.contests(pick, results)
	if slices.ContainsFunc(slices.Concat(challenges, rivals), func(c contest) bool { return c.Faulty }) {
		find("No method can be called the cheapest good one on %s: that would rest on what went wrong in the run.",
			best.Dataset)
		return
	}
	worst := slices.MinFunc(rivals, func(a, b contest) int { return cmp.Compare(a.gain.Low, b.gain.Low) })
	if worst.gain.Low < -margin {
		find("There are too few questions to choose a method: %s %s and is %s, so it may be over %.0f points worse.",
			ev.NameOf(pick), by.say(pick), standing(worst.gain, ev.NameOf(worst.other)), 100*margin)
		return
	}

	ev.Cheapest = append(ev.Cheapest, &Choice{Key: pick.Key, Best: best.Key, By: by.name, Difference: loss})
	claim := "The cheapest method that is not measurably worse than the best"
	if all := filter(ev.Results, func(r *Result) bool { return r.Dataset == best.Dataset }); len(all) > len(results) {
		claim += ", of those with a price,"
	}
	claim += " is " + ev.NameOf(pick) + caveat(results...)
	if pick == best {
		find("%s: none beats its accuracy of %s, and it %s.", claim, term.Percent(best.Accuracy), by.say(best))
	} else {
		find("%s: it is %s, and %s against %s.", claim, standing(loss, ev.NameOf(best)), by.say(pick), by.figure(best))
	}
}

// contests sets subject against each of the other results, in their order. The table of
// differences decides where it has the pair. It lacks other methods of other models.
func (ev *Evaluation) contests(subject *Result, results []*Result) []contest {
	var family []*Comparison
	for _, other := range results {
		if other != subject {
			family = append(family, newComparison(subject, other))
		}
	}
	testTogether(family)

	var contests []contest
	for _, c := range family {
		contests = append(contests, cmp.Or(ev.between(c.A, c.B), c).toldOf(subject))
	}
	return contests
}
