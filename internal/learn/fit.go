package learn

import "slices"

// A guess is the learner's answer for a row, with the chance that it is wrong.
type guess struct {
	label int32
	doubt float64
}

// fit learns from the label given to each group, and returns a guess for every
// row. A labelled row's guess is made without its label.
//
// It also reports whether other rows help, by explaining the labels clearly better
// than each row's own vote and column do. If not, they have no part in the guesses.
func (l *Learner) fit(given []int32) (guesses []guess, helps bool) {
	// Each further weight has to gain a nat, as in Akaike's criterion.
	const clearGain = float64(signalCount - ownSignals)

	gatherer := l.newGatherer(given)
	examples := gatherer.examples()
	weights := fitWeights(firstWeights, signalCount, examples)
	text := l.fitText(examples, weights)
	weights = fitWeights(weights, signalCount, examples)

	own := fitWeights(weights, ownSignals, examples)
	helps = own.loss(examples)-weights.loss(examples) >= clearGain
	if !helps {
		weights = own
	}

	guesses = make([]guess, len(l.rows))
	var candidates []candidate
	for i, r := range l.rows {
		if given[r.group] != none {
			continue
		}
		candidates = gatherer.candidates(candidates[:0], r)
		text.score(r, candidates)
		guesses[i] = choose(candidates, weights)
	}
	for _, ex := range examples {
		for _, i := range l.groups[ex.row.group].rows {
			guesses[i] = choose(ex.candidates, weights)
		}
	}
	return guesses, helps
}

// examples returns an example for each labelled group, in the order of the seed.
func (g *gatherer) examples() []example {
	var examples []example
	var candidates []candidate
	for _, group := range g.order {
		label := g.given[group]
		if label == none {
			continue
		}

		r := g.rows[g.groups[group].rows[0]]
		candidates = g.candidates(candidates[:0], r)
		right := slices.IndexFunc(candidates, func(c candidate) bool { return c.label == label || c.label == none })
		examples = append(examples, example{row: r, label: label, candidates: slices.Clone(candidates), right: right})
	}
	return examples
}

// choose returns the likeliest of a row's candidates.
func choose(candidates []candidate, weights signals) guess {
	best := guess{label: none, doubt: 1}
	if len(candidates) == 0 {
		return best
	}

	var buffer [maxCandidates + 1]float64
	for i, chance := range weights.chances(buffer[:0], candidates) {
		label := candidates[i].label
		if label != none && (best.label == none || 1-chance < best.doubt) {
			best = guess{label: label, doubt: 1 - chance}
		}
	}
	return best
}
