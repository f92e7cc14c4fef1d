package kind

import (
	"strings"
	"unicode/utf8"

	"github.com/mirror/mirror/internal/llm"
)

// Repeats returns how many valid ballots are known to repeat an earlier one, and how much
// of the lead's Support they give. Greedy says that the replies were drawn at
// temperature 0, at which a voter repeats itself.
func (l Lead) Repeats(ballots []*Ballot, greedy bool) (repeats int, support float64) {
	type content struct {
		text, said, thought string
		seat                int
	}
	seen := map[content]bool{}
	for _, b := range valid(ballots) {
		c := content{text: strings.TrimSpace(b.Text), said: b.said.Text, thought: b.ReasoningHash}
		if !b.reasonsAtLength() {
			if !greedy {
				continue
			}
			c.seat = b.Seat
		}
		if seen[c] {
			repeats++
			support += l.supportOf(b)
		}
		seen[c] = true
	}
	return repeats, support
}

func (l Lead) supportOf(b *Ballot) float64 {
	switch {
	case l.weights != nil:
		return l.weights[b.Index]
	case b.Valid() && b.TallyKey() == l.Key:
		return 1
	}
	return 0
}

// reasonsAtLength reports whether the reply holds a long text besides its answer.
func (b *Ballot) reasonsAtLength() bool {
	switch {
	case b.ReasoningHash != "":
		return true
	case len(b.Text) <= llm.LongReasoning:
		return false
	case !b.isRecord:
		return utf8.RuneCountInString(b.Text)-utf8.RuneCountInString(b.Answer) > llm.LongReasoning
	}
	around := max(0, withoutBlanks(b.Text)-withoutBlanks(b.Answer)) // indenting is no reasoning
	return around+b.freeText > llm.LongReasoning
}

// withoutBlanks counts the characters of s that are not blank.
func withoutBlanks(s string) int { return utf8.RuneCountInString(strings.Join(strings.Fields(s), "")) }
