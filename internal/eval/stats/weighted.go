package stats

import "math"

// A Share estimates a proportion from rows that each stand for as many rows as their
// weight, which must be above 0. Its zero value has no rows.
type Share struct {
	// N counts the rows, and Hits those of them that were hits.
	N, Hits int

	weight, hitWeight   float64
	squares, hitSquares float64 // of the weights
}

// Add counts a row.
func (s *Share) Add(hit bool, weight float64) {
	s.N++
	s.weight += weight
	s.squares += weight * weight
	if hit {
		s.Hits++
		s.hitWeight += weight
		s.hitSquares += weight * weight
	}
}

// Interval returns the weighted share of hits. Its limits are Wilson's for an unweighted
// sample that says as much, after Korn and Graubard (1998): one with the same variance,
// and never larger than [EffectiveSize]. With weights of 1 it is [Proportion].
func (s Share) Interval() Interval {
	if unweighted := float64(s.N); s.weight == unweighted && s.squares == unweighted {
		return Proportion(s.Hits, s.N)
	}
	share := s.hitWeight / s.weight
	size := s.weight * s.weight / s.squares

	deviations := s.hitSquares*(1-share)*(1-share) + (s.squares-s.hitSquares)*share*share
	if variance := deviations / (s.weight * s.weight); variance > 0 {
		size = min(size, share*(1-share)/variance)
	}
	low, high := wilson(share*size, size)
	return Interval{Value: share, Low: low, High: high, N: s.N}
}

// Optional is Interval, or nil without rows.
func (s Share) Optional() *Interval {
	if s.N == 0 {
		return nil
	}
	return new(s.Interval())
}

// EffectiveSize returns how many unweighted rows say as much as rows with these weights (Kish 1965).
func EffectiveSize(weights []float64) float64 {
	var sum, squares float64
	for _, w := range weights {
		sum += w
		squares += w * w
	}
	if squares == 0 {
		return 0
	}
	return sum * sum / squares
}

// Resample returns about size items, in order, each as often as its share of the weights
// calls for. So a measure that takes no weights can be worked out for weighted items.
// With weights of 1 and their number as the size, it returns the same items.
func Resample[T any](items []T, weights []float64, size float64) []T {
	var total float64
	for _, w := range weights {
		total += w
	}

	sample := make([]T, 0, int(size)+1)
	var passed float64
	for i, item := range items {
		passed += weights[i]
		due := int(math.Round(passed * size / total))
		for len(sample) < due {
			sample = append(sample, item)
		}
	}
	return sample
}
