package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// CostQuestions is the number of questions whose cost is shown, as one's is too small to read.
const CostQuestions = 1000

// Priced returns the results on a data set whose cost is known in money.
func (ev *Evaluation) Priced(dataset string) []*Result {
	return slices.DeleteFunc(slices.Clone(ev.Results), func(r *Result) bool { return r.Dataset != dataset || r.Cost == 0 })
}

// A Choice is the cheapest result on a data set that is not measurably worse than the most accurate.
type Choice struct {
	Key
	Best Key `json:"best"`
	// By is what was compared: "cost", or without prices "tokens" or "calls".
	By string `json:"by"`
	// Difference is its accuracy less the best's.
	Difference stats.Interval `json:"difference"`

	sentence string
}

// A measure is one way to say what a result spends.
type measure struct {
	name   string
	of     func(*Result) float64
	write  func(float64) string
	phrase string // takes the figure
}

func (m measure) figure(r *Result) string {
	if m.of(r) == 0 {
		return none
	}
	return m.write(m.of(r))
}

func (m measure) say(r *Result) string { return fmt.Sprintf(m.phrase, m.figure(r)) }

var (
	byCost   = measure{"cost", func(r *Result) float64 { return CostQuestions * r.Cost }, term.Money, "costs %s for " + term.Count(CostQuestions, "question")}
	byTokens = measure{"tokens", func(r *Result) float64 { return r.Tokens }, func(x float64) string { return term.Int(int(math.Round(x))) }, "takes %s tokens a question"}
	byCalls  = measure{"calls", func(r *Result) float64 { return r.Calls }, func(x float64) string { return fmt.Sprintf("%.1f", x) }, "takes %s calls a question"}
)

// choose names the cheapest good result on each data set that has prices. Without
// them, only one model's methods compare, and two are compared in the verdict already.
func (ev *Evaluation) choose() (choices []*Choice) {
	if ev.Unfinished { // its results rest on different questions
		return nil
	}
	_, datasets := ev.distinct()
	for _, dataset := range datasets {
		if priced := ev.Priced(dataset); len(priced) > 1 {
			choices = append(choices, ev.cheapest(priced, byCost))
		}
	}
	if choices != nil || len(ev.models()) > 1 || len(ev.Groups) > 1 || len(ev.Results) < 3 {
		return choices
	}
	if slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Tokens == 0 }) {
		return []*Choice{ev.cheapest(ev.Results, byCalls)}
	}
	return []*Choice{ev.cheapest(ev.Results, byTokens)}
}

func (ev *Evaluation) cheapest(results []*Result, m measure) *Choice {
	results = slices.SortedStableFunc(slices.Values(results), func(a, b *Result) int { return cmp.Compare(m.of(a), m.of(b)) })
	best := slices.MaxFunc(results, func(a, b *Result) int { return cmp.Compare(a.Accuracy, b.Accuracy) })
	// The table of differences decides where it has the pair. It lacks other methods of other models.
	rivals := slices.DeleteFunc(slices.Clone(results), func(r *Result) bool { return r == best })
	family := make([]*Comparison, len(rivals))
	for i, r := range rivals {
		family[i] = newComparison(r, best)
	}
	correct(family)

	lead := "The cheapest method that is not measurably worse than the best"
	if all := slices.DeleteFunc(slices.Clone(ev.Results), func(r *Result) bool { return r.Dataset != best.Dataset }); len(all) > len(results) {
		lead += ", of those with a price,"
	}
	good := first(family, func(c *Comparison) bool {
		return !cmp.Or(ev.between(c.a, best), c).Significant && c.Difference.N > 0 && m.of(c.a) < m.of(best)
	})
	if good == nil {
		return &Choice{Key: best.Key, Best: best.Key, By: m.name, sentence: fmt.Sprintf("%s is %s%s: none beats its accuracy of %s, and it %s.",
			lead, ev.NameOf(best), caveat(results...), term.Percent(best.Accuracy), m.say(best))}
	}
	return &Choice{good.Key, best.Key, m.name, good.Difference, fmt.Sprintf("%s is %s%s: it is %s %s (95%% interval %s), and %s against %s.",
		lead, ev.NameOf(good.a), caveat(results...), distance(good.Difference.Value), ev.NameOf(best), span(good.Difference),
		m.say(good.a), m.figure(best))}
}
