// Package calibrate turns the confidence of a vote into the chance that its
// answer is right, and finds a threshold above which the error is bounded.
//
// [Fit] learns a [Profile] from questions with known answers, and
// [Profile.Apply] uses it on new ones. [ECE], [Brier], [AUROC] and
// [Reliability] measure any score between 0 and 1. Everything here is
// deterministic and calls no model.
package calibrate

import (
	"cmp"
	"math"
	"slices"
)

// An Outcome is one question with a known answer.
type Outcome struct {
	// Confidence is the score that the answer was given, from 0 to 1.
	// A question with no answer has 0.
	Confidence float64
	Correct    bool
	// Weight is how many questions this one stands for, where they were not all drawn
	// with the same chance. Zero means 1.
	Weight float64
}

// A Bin sums up the outcomes whose confidence lies in one tenth of the range.
type Bin struct {
	Confidence float64 `json:"confidence"` // the mean
	Accuracy   float64 `json:"accuracy"`
	Count      int     `json:"count"`
}

const bins = 10

// binOf returns the bin of a confidence. Bins are closed on the right, and a
// value that rounding has pushed just past an edge, like 1-0.7, stays on it.
func binOf(confidence float64) int {
	return min(max(int(math.Ceil(confidence*bins-1e-9))-1, 0), bins-1)
}

// Reliability sorts outcomes into ten equal bins and returns those that are
// not empty, lowest first. Bins are closed on the right, and 0 is in the first.
func Reliability(outcomes []Outcome) []Bin {
	all := make([]Bin, bins)
	var weights [bins]float64
	for _, o := range outcomes {
		i := binOf(o.Confidence)
		all[i].Confidence += o.weight() * o.Confidence
		all[i].Accuracy += o.weight() * o.label()
		all[i].Count++
		weights[i] += o.weight()
	}
	for i := range all {
		all[i].Confidence /= weights[i]
		all[i].Accuracy /= weights[i]
	}
	return slices.DeleteFunc(all, func(b Bin) bool { return b.Count == 0 })
}

// ECE returns the expected calibration error: the gap between accuracy and
// mean confidence in each bin of [Reliability], averaged by the bins' sizes.
// It is 0 for no outcomes. Read it beside [ECEFloor].
func ECE(outcomes []Outcome) float64 {
	var gaps [bins]float64
	for _, o := range outcomes {
		gaps[binOf(o.Confidence)] += o.weight() * (o.label() - o.Confidence)
	}
	var sum float64
	for _, gap := range gaps {
		sum += math.Abs(gap)
	}
	return sum / cmp.Or(totalWeight(outcomes), 1)
}

// ECEFloor returns the [ECE] that these confidences would show on average if
// each were the true chance of being right: what sampling alone accounts for.
// It does not look at which outcomes are correct.
func ECEFloor(outcomes []Outcome) float64 {
	var binned [bins][]float64
	var squares [bins]float64 // of the weights
	for _, o := range outcomes {
		i := binOf(o.Confidence)
		binned[i] = append(binned[i], o.Confidence)
		squares[i] += o.weight() * o.weight()
	}
	var sum float64
	for i, chances := range binned {
		typicalWeight := math.Sqrt(squares[i] / float64(max(len(chances), 1)))
		sum += typicalWeight * meanDeviation(chances)
	}
	return sum / cmp.Or(totalWeight(outcomes), 1)
}

// meanDeviation returns how far, on average, the number of successes in
// independent trials with these chances falls from its mean. It is exact up to
// a variance of 25, and past that takes the normal limit, which is within 1%.
func meanDeviation(chances []float64) float64 {
	var mean, variance float64
	for _, p := range chances {
		mean += p
		variance += p * (1 - p)
	}
	if variance > 25 {
		return math.Sqrt(2 * variance / math.Pi)
	}

	// pmf[i] is the chance of first+i successes. Negligible tails are cut off,
	// so it stays short however many trials there are.
	const negligible = 1e-14
	pmf, first := []float64{1}, 0
	for _, p := range chances {
		pmf = append(pmf, 0)
		for i := len(pmf) - 1; i > 0; i-- {
			pmf[i] += p * (pmf[i-1] - pmf[i])
		}
		pmf[0] *= 1 - p
		if pmf[0] < negligible {
			pmf, first = pmf[1:], first+1
		} else if last := len(pmf) - 1; pmf[last] < negligible {
			pmf = pmf[:last]
		}
	}
	var sum float64
	for i, mass := range pmf {
		sum += mass * math.Abs(float64(first+i)-mean)
	}
	return sum
}

// Brier returns the mean squared gap between the confidence and the truth,
// taken as 1 or 0. It is 0 for no outcomes.
func Brier(outcomes []Outcome) float64 {
	var sum float64
	for _, o := range outcomes {
		sum += o.weight() * o.loss()
	}
	return sum / cmp.Or(totalWeight(outcomes), 1)
}

// AUROC returns the chance that a right answer has a higher confidence than a
// wrong one, a tie counting as half. It reports false unless there are both.
func AUROC(outcomes []Outcome) (float64, bool) {
	var right, wrong, wins float64
	for _, l := range levelsOf(outcomes) {
		wins += l.right * (wrong + l.wrong/2)
		right += l.right
		wrong += l.wrong
	}
	if right == 0 || wrong == 0 {
		return 0, false
	}
	return wins / (right * wrong), true
}

func (o Outcome) weight() float64 { return cmp.Or(o.Weight, 1) }

func totalWeight(outcomes []Outcome) (total float64) {
	for _, o := range outcomes {
		total += o.weight()
	}
	return total
}

func (o Outcome) label() float64 {
	if o.Correct {
		return 1
	}
	return 0
}

func (o Outcome) loss() float64 {
	gap := o.Confidence - o.label()
	return gap * gap
}

// A level counts the outcomes that share one confidence. Votes have few levels.
type level struct{ confidence, right, wrong float64 }

func (l level) count() float64 { return l.right + l.wrong }

// levelsOf groups outcomes by confidence, lowest first.
func levelsOf(outcomes []Outcome) []level {
	var levels []level
	index := map[float64]int{}
	for _, o := range outcomes {
		i, ok := index[o.Confidence]
		if !ok {
			i = len(levels)
			index[o.Confidence] = i
			levels = append(levels, level{confidence: o.Confidence})
		}
		levels[i].right += o.weight() * o.label()
		levels[i].wrong += o.weight() * (1 - o.label())
	}
	slices.SortFunc(levels, func(a, b level) int { return cmp.Compare(a.confidence, b.confidence) })
	return levels
}
