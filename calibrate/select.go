package calibrate

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

const folds = 10

// split deals outcomes into folds at random, and yields for each fold the
// other outcomes and its own. Both are valid until the next.
func split(outcomes []Outcome, rng *rand.Rand) iter.Seq2[[]Outcome, []Outcome] {
	return func(yield func(train, test []Outcome) bool) {
		deck := slices.Clone(outcomes)
		rng.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		var train []Outcome
		for f := range folds {
			lo, hi := f*len(deck)/folds, (f+1)*len(deck)/folds
			train = append(append(train[:0], deck[:lo]...), deck[hi:]...)
			if !yield(train, deck[lo:hi]) {
				return
			}
		}
	}
}

// choose scores each kind of map by cross-validation, and fits the winner to
// all the outcomes. A kind must beat the best of the simpler ones to win.
func choose(outcomes []Outcome, rng *rand.Rand) (Map, []Candidate) {
	held := make([][]Outcome, len(kinds)) // by kind, every outcome as mapped without its fold
	for train, test := range split(outcomes, rng) {
		levels := levelsOf(train)
		for k, kind := range kinds {
			held[k] = appendMapped(held[k], fitMap(kind, levels), test)
		}
	}
	var candidates []Candidate
	best := 0
	for k, kind := range kinds {
		candidates = append(candidates, Candidate{kind, Brier(held[k])})
		if beats(held[k], held[best]) {
			best = k
		}
	}
	return fitMap(kinds[best], levelsOf(outcomes)), candidates
}

// beats reports whether a's Brier score is below b's, on the same questions, by
// more than half a standard error. Without the margin, luck would often replace
// a confidence that is calibrated already.
func beats(a, b []Outcome) bool {
	n := float64(len(a))
	meanWeight := totalWeight(a) / n
	gain := Brier(b) - Brier(a)
	var squares float64
	for i := range a {
		d := (b[i].loss() - a[i].loss() - gain) * a[i].weight() / meanWeight
		squares += d * d
	}
	return gain > math.Sqrt(squares/(n-1)/n)/2
}

func appendMapped(dst []Outcome, m Map, outcomes []Outcome) []Outcome {
	for _, o := range outcomes {
		o.Confidence = m.at(o.Confidence)
		dst = append(dst, o)
	}
	return dst
}

// heldOut returns every outcome as mapped by a map that was both chosen and
// fitted without its fold.
func heldOut(outcomes []Outcome, rng *rand.Rand) []Outcome {
	var held []Outcome
	for train, test := range split(outcomes, rng) {
		m, _ := choose(train, rng)
		held = appendMapped(held, m, test)
	}
	return held
}
