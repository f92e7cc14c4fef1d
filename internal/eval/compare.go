package eval

import (
	"iter"
	"slices"

	"github.com/mirror/mirror/internal/eval/stats"
)

// A Comparison sets a result against a baseline, on the questions that both have.
type Comparison struct {
	Key
	// Baseline is the other result's method, and BaselineModel its model. One of
	// them is the same as in Key.
	Baseline      string `json:"baseline"`
	BaselineModel string `json:"baseline_model"`
	// DiffersIn names the settings in which the two tasks differ.
	DiffersIn []string `json:"differs_in"`

	// Difference is the accuracy less the baseline's. It is clear of 0 exactly if Significant.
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
	// Faulty says that the outcome rests on a fault of the run: one of the two has a
	// grave one, or the test comes out otherwise without the rows that had a fault.
	Faulty bool `json:"faulty"`

	// A is the result that Key names, and B the baseline.
	A *Result `json:"-"`
	B *Result `json:"-"`

	all, sound stats.Paired // of the questions, and of those without a fault
}

// ofModels reports whether two models are compared, and not two methods.
func (c *Comparison) ofModels() bool { return c.Method == c.Baseline }

// wantsMore reports whether it takes clearly more questions to settle the
// difference. If it is open and does not, a test of it alone would do.
func (c *Comparison) wantsMore() bool {
	const clearly = 1.25
	return c.Needed != nil && float64(*c.Needed) > clearly*float64(c.Difference.N)
}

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
		if lead == g {
			continue
		}
		for _, r := range g.Results {
			if baseline := lead.find(r.Method); baseline != nil {
				models = append(models, newComparison(r, baseline))
			}
		}
	}

	testTogether(methods)
	testTogether(models)
	ev.Comparisons = append(ev.Comparisons, slices.Concat(methods, models)...)
}

// newComparison pairs two results. It has no outcome before [testTogether].
func newComparison(a, b *Result) *Comparison {
	c := &Comparison{
		Key:           a.Key,
		Baseline:      b.Method,
		BaselineModel: b.Model,
		DiffersIn:     differencesOf(a, b).settings(),
		A:             a,
		B:             b,
	}
	for x, y := range Common(a, b) {
		c.all.Add(x.Correct, y.Correct)
		if !x.faulty && !y.faulty {
			c.sound.Add(x.Correct, y.Correct)
		}
	}
	c.Gained = c.all.OnlyA
	c.Lost = c.all.OnlyB
	c.P = c.all.McNemar()
	return c
}

// testTogether gives each of a family of comparisons its outcome, corrected for their number.
func testTogether(family []*Comparison) {
	var ps, soundPs []float64
	for _, c := range family {
		ps = append(ps, c.P)
		soundPs = append(soundPs, c.sound.McNemar())
	}
	holm := stats.Holm(ps)
	soundHolm := stats.Holm(soundPs)

	for i, c := range family {
		c.Holm = holm[i]
		c.Difference = c.all.Tested(c.Holm)
		c.Significant = c.Difference.Sign() != 0
		if needed, ok := c.all.Needed(); ok && !c.Significant {
			c.Needed = &needed
		}

		faultsDiffer := c.sound.OnlyA != c.Gained || c.sound.OnlyB != c.Lost
		faultsDecide := faultsDiffer && c.sound.Tested(soundHolm[i]).Sign() != c.Difference.Sign()
		c.Faulty = faultsDecide || c.A.hasGraveFault() || c.B.hasGraveFault()
	}
}

// between returns the comparison of two results, whichever is its baseline, or nil.
func (ev *Evaluation) between(a, b *Result) *Comparison {
	return first(ev.Comparisons, func(c *Comparison) bool { return c.A == a && c.B == b || c.A == b && c.B == a })
}

// A contest is a comparison as it is told of one of its results, the subject.
type contest struct {
	*Comparison
	subject, other *Result
	gain           stats.Interval // the subject's, in accuracy
}

func (c *Comparison) toldOf(subject *Result) contest {
	if subject == c.A {
		return contest{Comparison: c, subject: c.A, other: c.B, gain: c.Difference}
	}
	return contest{Comparison: c, subject: c.B, other: c.A, gain: c.Difference.Negated()}
}

// contest returns the contest of two results of one group.
func (ev *Evaluation) contest(subject, other *Result) contest {
	return ev.between(subject, other).toldOf(subject)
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
