// Package stats holds the intervals and tests behind an evaluation. Every
// interval is two-sided at 95%, and no function returns NaN for finite input.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Alpha is the level of every interval and test.
const Alpha = 0.05

const (
	z      = 1.959963984540054  // the normal quantile at 1-Alpha/2
	zPower = 0.8416212335729143 // and at 80% power
)

// An Interval is an estimate from N observations, with its limits.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	N     int     `json:"n"`
}

// Negated returns the interval of the estimate with the other sign.
func (in Interval) Negated() Interval {
	return Interval{Value: 0 - in.Value, Low: 0 - in.High, High: 0 - in.Low, N: in.N} // 0 - x is never -0
}

// Sign returns 1 if the whole interval is above 0, -1 if it is below, and 0 if it holds 0.
func (in Interval) Sign() int {
	switch {
	case in.Low > 0:
		return 1
	case in.High < 0:
		return -1
	}
	return 0
}

// Proportion returns k/n with its Wilson score interval. With no trials the
// value is 0 and the interval is all of 0 to 1.
func Proportion(k, n int) Interval {
	if n == 0 {
		return Interval{High: 1}
	}
	low, high := wilson(float64(k), float64(n))
	return Interval{Value: float64(k) / float64(n), Low: low, High: high, N: n}
}

// wilson returns the limits for so many hits in so many trials.
func wilson(hits, trials float64) (low, high float64) {
	// The interval is symmetric in hits and misses. Working each limit
	// from its own side makes it exactly 0 or 1 at the ends.
	lower := func(count float64) float64 {
		spread := z * math.Sqrt(count*(trials-count)/trials+z*z/4)
		return count * count / trials / (count + z*z/2 + spread)
	}
	return lower(hits), 1 - lower(trials-hits)
}

// Mean returns the mean of xs with Student's t interval. Fewer than two values
// say nothing of the spread, and both limits are then the mean itself.
func Mean(xs []float64) Interval {
	return WeightedMean(xs, slices.Repeat([]float64{1}, len(xs)))
}

// WeightedMean is [Mean] for values that each stand for as many rows as their weight.
// Its degrees of freedom follow from [EffectiveSize].
func WeightedMean(xs, weights []float64) Interval {
	if len(xs) == 0 {
		return Interval{}
	}
	var sum, total float64
	for i, x := range xs {
		sum += weights[i] * x
		total += weights[i]
	}
	mean := sum / total

	var squares, half float64
	for i, x := range xs {
		deviation := weights[i] * (x - mean)
		squares += deviation * deviation
	}
	size := EffectiveSize(weights)
	if freedom := size - 1; freedom > 0 {
		// t²/(freedom+t²) has this beta distribution.
		y := mathext.InvRegIncBeta(0.5, freedom/2, 1-Alpha)
		t := math.Sqrt(freedom * y / (1 - y))
		half = t * math.Sqrt(squares*size/freedom) / total
	}
	return Interval{Value: mean, Low: mean - half, High: mean + half, N: len(xs)}
}
