package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/mirror/mirror/internal/prompt"
)

// scale is the kind of a rating. The median wins, and of two the lower.
type scale struct{ short }

func (k scale) Traits() Traits {
	const mostLabels = 11
	low, high, _ := k.Reader().Scale()
	t := Traits{Closed: true, Number: true, Rated: true, Classes: true}
	t.Wants = fmt.Sprintf("a rating from %d to %d", low, high)
	if high-low < mostLabels {
		t.Labels = k.Reader().Closed("")
	}
	return t
}

func (scale) Prompts(direct bool) prompt.Prompts { return asking("the rating", direct) }

func (k scale) Demands(map[string]string) string {
	low, high, _ := k.Reader().Scale()
	return fmt.Sprintf("\n\nGive a rating from %d to %d.", low, high)
}

func (k scale) allowed(string) string {
	low, high, _ := k.Reader().Scale()
	return fmt.Sprintf("a number from %d to %d", low, high)
}

func (k scale) counter(Setup) Counter { return scaleCounter{k} }

type scaleCounter struct{ kind scale }

func (c scaleCounter) Read(b *Ballot) { b.examine(c.kind) }

func (scaleCounter) Count(ballots []*Ballot, _ Judge) Lead {
	sorted := valid(ballots)
	n := len(sorted)
	if n == 0 {
		return Lead{}
	}
	slices.SortStableFunc(sorted, func(a, b *Ballot) int { return cmp.Compare(ratingOf(a), ratingOf(b)) })
	median := sorted[(n-1)/2]

	l := leadOf(ballots, median.said)
	below := slices.Index(sorted, l.Holders[0])
	above := n - below - len(l.Holders)
	l.Firm.Margin = min(n-2*below, n-2*above+1)
	l.Tie = sorted[n/2].Key != median.Key
	return l
}

func ratingOf(b *Ballot) float64 {
	rating, _ := strconv.ParseFloat(b.Answer, 64) // the reader gives a decimal
	return rating
}
