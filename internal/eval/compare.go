package eval

import (
	"iter"

	"github.com/mirror/mirror/internal/eval/stats"
)

// A Comparison sets a result against a baseline, on the questions that both have.
type Comparison struct {
	Key
	// Baseline is the other result's method, and BaselineModel its model. One of
	// them is the same as in Key.
	Baseline      string `json:"baseline"`
	BaselineModel string `json:"baseline_model"`

	// Difference is the accuracy less the baseline's.
	Difference stats.Interval `json:"difference"`
	// Gained counts the questions that only the method got right, and Lost those
	// that only the baseline did.
	Gained int `json:"gained"`
	Lost   int `json:"lost"`
	// P is from McNemar's exact test. Holm is P corrected for all comparisons of
	// methods in the evaluation, or for all those of models.
	P    float64 `json:"p"`
	Holm float64 `json:"p_holm"`
	// Significant is false where, by Holm, the difference may be noise.
	Significant bool `json:"significant"`
	// Needed is about how many questions would settle a difference of this size
	// in a single test. It is nil where that is settled, or the difference is 0.
	Needed *int `json:"questions_needed"`

	a, b *Result
}

// ofModels reports whether two models are compared, and not two methods.
func (c *Comparison) ofModels() bool { return c.Method == c.Baseline }

// wantsMore reports whether it takes clearly more questions to settle the
// difference. If it is open and does not, a test of it alone would do.
func (c *Comparison) wantsMore() bool { return c.Needed != nil && 4**c.Needed > 5*c.Difference.N }

// compare sets each method against those before it in its group, and each model
// against the first on its data set, method by method.
func (ev *Evaluation) compare() {
	var methods, models []*Comparison
	for _, g := range ev.Groups {
		for i, baseline := range g.Results {
			for _, r := range g.Results[i+1:] {
				methods = append(methods, newComparison(r, baseline))
			}
		}
		lead := first(ev.Groups, func(other *Group) bool { return other.Dataset == g.Dataset })
		for _, r := range g.Results {
			if baseline := lead.find(r.Method); baseline != nil && lead != g {
				models = append(models, newComparison(r, baseline))
			}
		}
	}
	for _, family := range [][]*Comparison{methods, models} {
		correct(family)
		ev.Comparisons = append(ev.Comparisons, family...)
	}
}

func newComparison(a, b *Result) *Comparison {
	pair := pairUp(a, b)
	c := &Comparison{
		Key: a.Key, Baseline: b.Method, BaselineModel: b.Model, a: a, b: b,
		Difference: pair.Difference(), Gained: pair.OnlyA, Lost: pair.OnlyB, P: pair.McNemar(),
	}
	if needed, ok := pair.Needed(); ok {
		c.Needed = &needed
	}
	return c
}

// correct judges a family of comparisons together.
func correct(family []*Comparison) {
	ps := make([]float64, len(family))
	for i, c := range family {
		ps[i] = c.P
	}
	for i, p := range stats.Holm(ps) {
		c := family[i]
		if c.Holm, c.Significant = p, p <= stats.Alpha; c.Significant {
			c.Needed = nil
		}
	}
}

// between returns the comparison of two results, whichever is its baseline.
func (ev *Evaluation) between(a, b *Result) *Comparison {
	return first(ev.Comparisons, func(c *Comparison) bool { return c.a == a && c.b == b || c.a == b && c.b == a })
}

func pairUp(a, b *Result) (pair stats.Paired) {
	for x, y := range Common(a, b) {
		pair.Add(x.Correct, y.Correct)
	}
	return pair
}

// Common yields the rows of a and b for each question that both have.
func Common(a, b *Result) iter.Seq2[Row, Row] {
	return func(yield func(Row, Row) bool) {
		rest := b.Rows
		for _, row := range a.Rows {
			for len(rest) > 0 && rest[0].Index < row.Index {
				rest = rest[1:]
			}
			if len(rest) > 0 && rest[0].Index == row.Index && !yield(row, rest[0]) {
				return
			}
		}
	}
}
