package learn

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

// An Outcome is how a row came out of a review. Its answer and its label each
// list one label, or several for a set, or none.
type Outcome struct {
	// Answer is the answer that was frozen before the audit.
	Answer []string
	// Label is the reviewer's, if the row is Reviewed: in hand, taught, audited or queued.
	Label    []string
	Reviewed bool
}

// A Share is the part of a sheet, from 0 to 1, that would have a label had the reviewer labelled every row.
type Share struct {
	Label            string
	Value, Low, High float64
}

// Shares estimates the share of each of labels, in their order. Ranking is the
// one that was frozen before the audit. Audited lists the rows of the audit's
// random order, up to the first without a label.
//
// Each interval holds the true share with chance at least 1-delta, whenever and
// for whatever reason the audit ended. It is a point only if every row was reviewed.
// The value leans a little to the frozen answers, since few errors end an audit early.
func Shares(labels []string, rows []Outcome, ranking, audited []int, delta float64) []Share {
	// Only unreviewed rows are in doubt, and they lie at the top of the ranking. How
	// far down depends on the audit, so the bounds are made to hold at each of a few
	// depths at once, and the least that takes in all those rows is used.
	const depths = 8

	kept := len(ranking)
	for kept > 0 && rows[ranking[kept-1]].Reviewed {
		kept--
	}
	step := max((len(ranking)+depths-1)/depths, 1)
	top := ranking[:min((kept+step-1)/step*step, len(ranking))]

	all := countMoves(rows, func(int) bool { return true })
	inTop := members(len(rows), top)
	inKept := members(len(rows), ranking[:kept])
	inAudit := members(len(rows), audited)
	known := countMoves(rows, func(i int) bool { return inTop[i] })
	sample := countMoves(rows, func(i int) bool { return inTop[i] && inAudit[i] })
	keptSample := countMoves(rows, func(i int) bool { return inKept[i] && inAudit[i] })

	// hidden bounds how many of the top's unreviewed rows would make a move.
	hidden := func(sampled, seen, possible int) (low, high int) {
		low, high = countBounds(len(top), sample.reviewed, sampled, delta/(2*depths))
		return min(max(low-seen, 0), possible), min(max(high-seen, 1), possible)
	}

	shares := make([]Share, len(labels))
	for i, label := range labels {
		having := known.kept[label]
		inLow, inHigh := hidden(sample.in[label], known.in[label], known.unreviewed-having)
		outLow, outHigh := hidden(sample.out[label], known.out[label], having)
		// An unreviewed row outside the ranking, as in an unfinished review, may have any label.
		unranked := all.unreviewed - known.unreviewed
		low := float64(all.given[label] + having + inLow - outHigh)
		high := float64(all.given[label] + having + inHigh - outLow + unranked)

		drift := float64(keptSample.in[label]-keptSample.out[label]) / float64(cmp.Or(keptSample.reviewed, 1))
		value := float64(all.given[label]+all.kept[label]) + drift*float64(known.unreviewed)

		total := float64(cmp.Or(len(rows), 1))
		shares[i] = Share{Label: label, Value: min(max(value, low), high) / total, Low: low / total, High: high / total}
	}
	return shares
}

func members(rows int, list []int) []bool {
	is := make([]bool, rows)
	for _, i := range list {
		is[i] = true
	}
	return is
}

// moves counts, for each label, what a review did with some rows.
type moves struct {
	reviewed, unreviewed int
	kept                 map[string]int // the unreviewed rows that have it as their answer
	given                map[string]int // the reviewed rows that have it
	in, out              map[string]int // the reviewed rows that gained it, and that lost it
}

func countMoves(rows []Outcome, include func(row int) bool) moves {
	m := moves{kept: map[string]int{}, given: map[string]int{}, in: map[string]int{}, out: map[string]int{}}
	for i, r := range rows {
		if include(i) {
			m.add(r)
		}
	}
	return m
}

func (m *moves) add(r Outcome) {
	if !r.Reviewed {
		m.unreviewed++
		for _, label := range r.Answer {
			m.kept[label]++
		}
		return
	}

	m.reviewed++
	for _, label := range r.Label {
		m.given[label]++
		if !slices.Contains(r.Answer, label) {
			m.in[label]++
		}
	}
	for _, label := range r.Answer {
		if !slices.Contains(r.Label, label) {
			m.out[label]++
		}
	}
}

// countBounds bounds how many of total rows are marked, given that found of
// drawn random ones are. With chance at least 1-delta, the bounds hold after
// every draw at once.
//
// A count is ruled out when the draws are 1/delta times likelier under a
// beta-binomial prior than under that count. For the true count, this ratio is a
// nonnegative supermartingale (Waudby-Smith and Ramdas 2020). The prior expects
// few marked rows, which affects only the width.
func countBounds(total, drawn, found int, delta float64) (low, high int) {
	const a, b = 0.5, 8

	if drawn == 0 {
		return 0, total
	}
	missed := drawn - found
	prior := mathext.Lbeta(a+float64(found), b+float64(missed)) - mathext.Lbeta(a, b)
	plausible := func(count int) bool {
		likelihood := logFalling(count, found) + logFalling(total-count, missed) - logFalling(total, drawn)
		return likelihood > prior+math.Log(delta)
	}

	most := total - missed
	likeliest := min(found*(total+1)/drawn, most)
	low = found + sort.Search(likeliest-found, func(i int) bool { return plausible(found + i) })
	high = most - sort.Search(most-likeliest, func(i int) bool { return plausible(most - i) })
	return low, high
}

// logFalling returns the logarithm of n!/(n-k)!.
func logFalling(n, k int) float64 {
	whole, _ := math.Lgamma(float64(n + 1))
	rest, _ := math.Lgamma(float64(n - k + 1))
	return whole - rest
}
