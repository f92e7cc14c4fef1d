package learn

import (
	"math"
	"slices"
)

// The signals that speak for a label as a row's answer.
const (
	isVote      = iota // it won the vote
	voteShare          // its share of the vote
	voteLog            // the logarithm of that, which tells small shares apart
	isColumn           // the column under check has it
	isOther            // it stands for all the labels that are no candidates
	nearVotes          // its share of the nearest rows' votes, or labels where they have them
	nearLog            // the logarithm of that
	nearLabels         // the reviewer gave it to the nearest rows
	nearColumns        // that column has it in the nearest rows
	textScore          // what the labelled rows' texts add to the signals above
	signalCount
)

// ownSignals is the number of signals, at the start of the list, that owe nothing to other rows.
const ownSignals = nearVotes

// signals holds a value, or a weight, for each signal.
type signals [signalCount]float32

// A candidate is a label that a row may have. The label none stands for all others.
type candidate struct {
	label   int32
	signals signals
}

// maxCandidates bounds the work for a row, however many labels there are.
const maxCandidates = 8

// A gatherer collects the signals of one row after another.
type gatherer struct {
	*Learner
	given []int32 // the reviewer's label for each group
	// instead lists, for each label, those most often given where it won the vote, with their counts.
	instead [][]entry

	byLabel []signals
	seen    []int32
}

func (l *Learner) newGatherer(given []int32) *gatherer {
	counts := map[[2]int32]float32{}
	for g, label := range given {
		vote := l.rows[l.groups[g].rows[0]].vote
		if label != none && vote != none && label != vote {
			counts[[2]int32{vote, label}]++
		}
	}

	instead := make([][]entry, len(l.labels))
	for vote := range instead {
		instead[vote] = make([]entry, 0, 3)
	}
	for pair, count := range counts {
		e := entry{pair[1], count}
		if belongs(instead[pair[0]], e) {
			instead[pair[0]] = insert(instead[pair[0]], e)
		}
	}
	return &gatherer{Learner: l, given: given, instead: instead, byLabel: make([]signals, len(l.labels))}
}

// candidates appends the likeliest labels of a row to list. A row's own label has
// no part in its signals, so a labelled row shows how the others will fare.
func (g *gatherer) candidates(list []candidate, r row) []candidate {
	g.addOwn(r)
	g.addNeighbours(r)

	best := make([]entry, 0, maxCandidates)
	for _, label := range g.seen {
		s := &g.byLabel[label]
		e := entry{label, 9*(s[isVote]+s[isColumn]) + s[voteShare] + s[nearVotes] + s[nearLabels] + s[nearColumns]}
		if belongs(best, e) {
			best = insert(best, e)
		}
	}
	for _, e := range best {
		s := g.byLabel[e.id]
		s[voteLog] = softLog(s[voteShare])
		s[nearLog] = softLog(s[nearVotes])
		list = append(list, candidate{e.id, s})
	}
	if len(best) < len(g.labels) {
		list = append(list, candidate{none, signals{isOther: 1}})
	}

	for _, label := range g.seen {
		g.byLabel[label] = signals{}
	}
	g.seen = g.seen[:0]
	return list
}

func (g *gatherer) addOwn(r row) {
	g.add(r.vote, isVote, 1)
	g.add(r.column, isColumn, 1)
	for _, e := range r.support {
		g.add(e.id, voteShare, e.weight)
	}

	// These labels are candidates even if no signal speaks for them.
	switch {
	case len(g.labels) <= maxCandidates:
		for label := range g.labels {
			g.add(int32(label), voteShare, 0)
		}
	case r.vote != none:
		for _, e := range g.instead[r.vote] {
			if e.weight > 1 || e.id != g.given[r.group] {
				g.add(e.id, voteShare, 0)
			}
		}
	}
}

func (g *gatherer) addNeighbours(r row) {
	neighbours := g.groups[r.group].neighbours
	// The totals start above 0, so that a few distant rows say little.
	total := float32(0.01)
	labelled := float32(0.1)
	for _, n := range neighbours {
		total += n.weight * n.weight
		if g.given[n.id] != none {
			labelled += n.weight * n.weight
		}
	}

	for _, n := range neighbours {
		weight := n.weight * n.weight
		other := g.rows[g.groups[n.id].rows[0]]
		g.add(other.column, nearColumns, weight/total)
		g.add(g.given[n.id], nearLabels, weight/labelled)
		if g.given[n.id] != none {
			g.add(g.given[n.id], nearVotes, weight/total)
			continue
		}
		for _, e := range other.support {
			g.add(e.id, nearVotes, e.weight*weight/total)
		}
	}
}

func (g *gatherer) add(label int32, signal int, value float32) {
	if label == none {
		return
	}
	if !slices.Contains(g.seen, label) {
		g.seen = append(g.seen, label)
	}
	g.byLabel[label][signal] += value
}

// softLog is a logarithm that takes 0 to 0 and 1 to 1.
func softLog(share float32) float32 {
	const scale = 100
	return float32(math.Log1p(scale*float64(share)) / math.Log1p(scale))
}
