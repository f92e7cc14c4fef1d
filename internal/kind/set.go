package kind

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/prompt"
)

// set is the kind of any number of labels. Each label is voted on by itself: the
// answer has those that more than half of the valid replies gave, so it may be a
// set that none of them did.
type set struct{ labels }

func (k set) Traits() Traits {
	return Traits{Wants: "any of " + k.glimpse() + " (or none)", Labels: k.format.Choices, Set: true, Classes: true}
}

func (set) Prompts(direct bool) prompt.Prompts {
	return asking("the labels that apply, separated by commas, or none", direct)
}

func (k set) Demands(descriptions map[string]string) string {
	return "\n\nChoose each of these labels that applies: " + k.list(descriptions)
}

func (k set) allowed(string) string { return "an array of any of " + jsonList(k.format.Choices) }

func (k set) counter(Setup) Counter { return setCounter{k} }

type setCounter struct{ kind set }

func (c setCounter) Read(b *Ballot) { b.examine(c.kind) }

func (c setCounter) Count(ballots []*Ballot, _ Judge) Lead {
	ballots = valid(ballots)
	n := len(ballots)
	if n == 0 {
		return Lead{}
	}
	given := map[string]int{}
	for _, b := range ballots {
		for _, label := range labelsOf(b) {
			given[label]++
		}
	}

	// The set is as firm as its closest label. One that is left out needs a
	// reply more than a tie to get in.
	chosen := []string{}
	agreeing := map[string]int{}
	margin := n + 1
	tie := false
	for _, label := range c.kind.format.Choices {
		if ahead := 2*given[label] - n; ahead > 0 {
			chosen = append(chosen, label)
			agreeing[label] = given[label]
			margin = min(margin, ahead)
		} else {
			agreeing[label] = n - given[label]
			margin = min(margin, 1-ahead)
			tie = tie || ahead == 0
		}
	}

	winner, _ := record.Any.Reader.Read("", jsonList(chosen)) // spelled as a reply's is
	l := leadOf(ballots, winner)
	l.Firm.Margin = margin
	l.Tie = tie
	l.Compared = ByFields
	l.Agreeing = agreeing
	l.Remark = remarkOnLabels
	if l.Firm.First == 0 {
		l.Winner = nearest(ballots, chosen)
		l.Holders = []*Ballot{l.Winner}
		l.Unwritten = true
	}
	return l
}

// nearest returns the first ballot whose set differs from labels the least.
func nearest(ballots []*Ballot, labels []string) *Ballot {
	return slices.MinFunc(ballots, func(a, b *Ballot) int {
		return len(unshared(labelsOf(a), labels)) - len(unshared(labelsOf(b), labels))
	})
}

func remarkOnLabels(majority, reply *Ballot) string {
	if !reply.Valid() {
		return ""
	}
	return prompt.Differences("labels", unshared(labelsOf(majority), labelsOf(reply)))
}

func labelsOf(b *Ballot) []string {
	var labels []string
	_ = json.Unmarshal([]byte(b.Answer), &labels) // an invalid reply has none
	return labels
}

// unshared returns, sorted, the labels that only one of a and b has.
func unshared(a, b []string) []string {
	counts := map[string]int{}
	for _, label := range slices.Concat(a, b) {
		counts[label]++
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n > 1 })
	return slices.Sorted(maps.Keys(counts))
}
