package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Paired counts the questions that two methods, A and B, got right.
type Paired struct {
	Both    int `json:"both"`
	OnlyA   int `json:"only_a"`
	OnlyB   int `json:"only_b"`
	Neither int `json:"neither"`
}

// Add counts one question.
func (p *Paired) Add(a, b bool) {
	switch {
	case a && b:
		p.Both++
	case a:
		p.OnlyA++
	case b:
		p.OnlyB++
	default:
		p.Neither++
	}
}

// N returns the number of questions.
func (p Paired) N() int { return p.Both + p.OnlyA + p.OnlyB + p.Neither }

// Difference returns A's accuracy less B's, with the adjusted Wald interval of
// Bonett and Price (2012). That adds one question to each kind of disagreement,
// so it keeps its width when the methods seldom or never disagree.
func (p Paired) Difference() Interval {
	n := float64(p.N())
	a := float64(p.OnlyA+1) / (n + 2)
	b := float64(p.OnlyB+1) / (n + 2)
	half := z * math.Sqrt((a+b-(a-b)*(a-b))/(n+2))
	return Interval{
		Value: float64(p.OnlyA-p.OnlyB) / max(n, 1),
		Low:   max(a-b-half, -1),
		High:  min(a-b+half, 1),
		N:     p.N(),
	}
}

// Tested returns [Paired.Difference] as a test with this p-value bears it out: unless p is
// at most [Alpha], the interval is widened to hold 0. For McNemar's p-value, corrected or
// not, the interval is then clear of 0 exactly where the test finds a difference.
func (p Paired) Tested(pValue float64) Interval {
	in := p.Difference()
	if pValue > Alpha {
		in.Low = min(in.Low, 0)
		in.High = max(in.High, 0)
	}
	return in
}

// A Stratum is one set of questions, and its weight among others.
type Stratum struct {
	Weight float64
	// Differences has a value from -1 to 1 for each question. Several trials of
	// one question are not independent, and must be given as their mean.
	Differences []float64
}

// MeanDifference returns the weighted mean of the strata's differences, whose
// weights must sum to 1. Each is adjusted as in [Paired.Difference].
func MeanDifference(strata []Stratum) Interval {
	var in Interval
	var centre, variance float64
	for _, s := range strata {
		sum := 0.0
		squares := 2.0 // of the two added questions, at 1 and -1
		for _, d := range s.Differences {
			sum += d
			squares += d * d
		}
		n := float64(len(s.Differences))
		in.Value += s.Weight * sum / max(n, 1)
		in.N += len(s.Differences)

		mean := sum / (n + 2)
		centre += s.Weight * mean
		variance += s.Weight * s.Weight * (squares/(n+2) - mean*mean) / (n + 2)
	}

	// Over many small strata, the adjustments could pull it clear of its value.
	half := z * math.Sqrt(variance)
	in.Low = max(min(centre-half, in.Value), -1)
	in.High = min(max(centre+half, in.Value), 1)
	return in
}

// McNemar returns the exact two-sided p-value for equal accuracy.
func (p Paired) McNemar() float64 {
	few, many := min(p.OnlyA, p.OnlyB), max(p.OnlyA, p.OnlyB)
	if many-few <= 1 {
		return 1
	}
	return 2 * mathext.RegIncBeta(float64(many), float64(few+1), 0.5)
}

// Needed returns about how many questions in all would show a difference of
// the observed size four times in five, in a single test at [Alpha]. It reports
// false if no difference was observed. The formula is Connor's (1987), with a
// continuity term because the test is exact.
func (p Paired) Needed() (int, bool) {
	if p.OnlyA == p.OnlyB {
		return 0, false
	}
	d := math.Abs(p.Difference().Value)
	discord := float64(p.OnlyA+p.OnlyB) / float64(p.N())
	root := (z*math.Sqrt(discord) + zPower*math.Sqrt(discord-d*d)) / d
	return int(math.Ceil(root*root + 1/d)), true
}

// Holm adjusts p-values for being tested together, and keeps their order.
// Calling those at or below [Alpha] real makes any false claim with a chance of
// at most Alpha, however the tests depend on each other.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(ps[i], ps[j]) })

	adjusted := make([]float64, len(ps))
	var highest float64
	for rank, i := range order {
		highest = max(highest, float64(len(ps)-rank)*ps[i])
		adjusted[i] = min(highest, 1)
	}
	return adjusted
}
