package kind

import (
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/vote"
)

// A Counter compares the replies of one vote.
type Counter interface {
	// Read sets what a whole reply says. It is safe for concurrent use.
	Read(*Ballot)
	// Count gives equal keys to the ballots that agree, and says who leads.
	// It is called after each reply, with all so far.
	Count([]*Ballot, Judge) Lead
}

// Setup is what a Counter must know of its vote.
type Setup struct {
	// Conversation ends with the question.
	Conversation llm.Conversation
	// AsIs says that the prompt does not ask for any form of answer.
	AsIs bool
	// Pair, if set, has the two labels that a swapped ballot means the other way round.
	Pair []string
	// Direct takes the answer from log-probabilities, and Capped says that the
	// user has limited the tokens of a reply.
	Direct, Capped bool
}

// NewCounter returns the Counter of one vote. It refuses to count an open
// question directly.
func NewCounter(k Kind, s Setup) (Counter, error) {
	c := k.counter(s)
	if s.Pair != nil {
		c = &swapCounter{Counter: c, labels: s.Pair}
	}
	if s.Direct {
		return newDirectCounter(c, k, s)
	}
	return c, nil
}

// A Lead is where a vote stands.
type Lead struct {
	// Answer leads, and Key is the tally's for the ballots that agree with it.
	Answer, Key string
	// Unit has the words that go with Answer, if that is a number, and Sentence is
	// the one that it was taken out of, if that says more.
	Unit, Sentence string
	// Winner is the reply that the result shows, and Holders are those that may stand
	// for it in a reflection. There are none until a vote is cast.
	Winner  *Ballot
	Holders []*Ballot
	// Firm is for the rule on stopping, and Support is c₁, for the confidence.
	Firm    vote.Lead
	Support float64
	Tie     bool
	// Final says that no further reply is wanted, once each voter has given one.
	Final bool
	// Unwritten says that no reply need hold Answer as it stands.
	Unwritten bool

	// Compared is empty where each reply gave one value.
	Compared Comparison
	// Agreeing counts the replies that agree with each field or label of Answer.
	Agreeing map[string]int
	// Free lists the fields of Answer that cast no vote, and Text those that were
	// compared as prose.
	Free, Text []string
	// Flipped says whether the two orders of a pair had different winners.
	Flipped *bool
	// Odds are set where the answer was taken from probabilities.
	Odds     *Odds
	Warnings []string

	// Remark, if set, tells a reflection more of how two replies differ.
	Remark func(majority, reply *Ballot) string

	// weights has each reply's part of Support, by its index, where that is not 1 or 0.
	weights map[int]float64
}

// Margin returns by how many votes the ballots with a key lead all others.
func Margin(ballots []*Ballot, key string) int {
	return leadOf(ballots, answer.Answer{Key: key}).Firm.Margin
}

// leadOf returns the lead of an answer over the others among ballots.
func leadOf(ballots []*Ballot, a answer.Answer) Lead {
	l := Lead{Answer: a.Text, Key: a.Key}
	rivals := map[string]int{}
	for _, b := range ballots {
		switch {
		case !b.Valid():
		case b.Key == a.Key:
			l.Holders = append(l.Holders, b)
		default:
			rivals[b.Key]++
			l.Firm.Second = max(l.Firm.Second, rivals[b.Key])
		}
	}
	if l.Holders != nil {
		l.Winner = l.Holders[0]
	}
	l.Firm.First = len(l.Holders)
	l.Firm.Margin = l.Firm.First - l.Firm.Second
	l.Support = float64(l.Firm.First)
	l.Tie = l.Firm.First > 0 && l.Firm.Margin == 0
	return l
}

// plurality returns the lead of the answer given most often, and of several, of
// the one seen first.
func plurality(ballots []*Ballot) Lead {
	firsts := commonest(ballots, keyOf)
	if len(firsts) == 0 {
		return Lead{}
	}
	return leadOf(ballots, answer.Answer{Text: firsts[0].Answer, Key: firsts[0].Key})
}

// commonest returns the first valid ballot of each key that most valid ballots have.
func commonest(ballots []*Ballot, key func(*Ballot) string) []*Ballot {
	var firsts []*Ballot
	counts := map[string]int{}
	most := 0
	for _, b := range ballots {
		if !b.Valid() {
			continue
		}
		k := key(b)
		if counts[k] == 0 {
			firsts = append(firsts, b)
		}
		counts[k]++
		most = max(most, counts[k])
	}
	return slices.DeleteFunc(firsts, func(b *Ballot) bool { return counts[key(b)] < most })
}

func keyOf(b *Ballot) string { return b.Key }
