package kind

import (
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/prompt"
)

// A swapCounter exchanges two labels back in the replies that saw a pair in the
// other order, and leaves the rest to the counter that it wraps.
type swapCounter struct {
	Counter
	labels   []string
	restored int // ballots
}

func isSwapped(b *Ballot) bool  { return b.Swapped }
func isStraight(b *Ballot) bool { return !b.Swapped }

// label returns a label as an answer.
func label(text string) answer.Answer { return answer.Answer{Text: text, Key: text} }

func (c *swapCounter) Count(ballots []*Ballot, judge Judge) Lead {
	for _, b := range only(ballots[c.restored:], isSwapped) {
		if i := slices.Index(c.labels, b.Answer); i >= 0 {
			b.vote(label(c.labels[1-i]))
		}
	}
	c.restored = len(ballots)

	l := c.Counter.Count(ballots, judge)
	if len(l.Holders) == 0 {
		return l
	}
	if straight := only(l.Holders, isStraight); len(straight) > 0 {
		l.Holders = straight // their words fit the answer
		l.Winner = straight[0]
	}
	l.Remark = func(majority, reply *Ballot) string {
		return prompt.PairOrder(c.labels, majority.Swapped, reply.Swapped)
	}

	straight := plurality(only(ballots, isStraight))
	swapped := plurality(only(ballots, isSwapped))
	if straight.Answer == "" || swapped.Answer == "" {
		l.Warnings = append(l.Warnings, "only one order of the pair got a vote, so its position may have decided")
	} else {
		l.Flipped = new(straight.Key != swapped.Key && !straight.Tie && !swapped.Tie)
	}
	return l
}
