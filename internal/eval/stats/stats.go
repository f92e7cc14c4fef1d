// Package stats holds the intervals and tests behind an evaluation. Every
// interval is two-sided at 95%, and no function returns NaN for finite input.
package stats

import (
	"math"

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

// Proportion returns k/n with its Wilson score interval. With no trials the
// value is 0 and the interval is all of 0 to 1.
func Proportion(k, n int) Interval {
	if n == 0 {
		return Interval{High: 1}
	}
	size := float64(n)
	// The interval is symmetric in successes and failures. Working each limit
	// from its own side makes it exactly 0 or 1 at the ends.
	low := func(count int) float64 {
		c := float64(count)
		return c * c / size / (c + z*z/2 + z*math.Sqrt(c*(size-c)/size+z*z/4))
	}
	return Interval{Value: float64(k) / size, Low: low(k), High: 1 - low(n-k), N: n}
}

// Mean returns the mean of xs with Student's t interval. Fewer than two values
// say nothing of the spread, and both limits are then the mean itself.
func Mean(xs []float64) Interval {
	n := float64(len(xs))
	var mean, squares, half float64
	for _, x := range xs {
		mean += x
	}
	mean /= max(n, 1)
	for _, x := range xs {
		squares += (x - mean) * (x - mean)
	}
	if df := n - 1; df > 0 {
		y := mathext.InvRegIncBeta(0.5, df/2, 1-Alpha) // t²/(df+t²) has this beta distribution
		half = math.Sqrt(df*y/(1-y)) * math.Sqrt(squares/df/n)
	}
	return Interval{Value: mean, Low: mean - half, High: mean + half, N: len(xs)}
}
