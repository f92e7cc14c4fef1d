package kind

import (
	"strconv"
	"sync"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/wording"
	"github.com/mirror/mirror/internal/prompt"
)

// prose is the kind of a whole reply. The reply most like the others in its words
// wins, and those that are alike to it count as votes for it.
type prose struct{ base }

func (prose) Traits() Traits { return Traits{Wants: "a short answer", Prose: true} }

func (prose) Prompts(bool) prompt.Prompts { return prompt.Plain() }

func (prose) allowed(string) string { return briefly }

// Grade takes prose for right if it holds the words of the known answer, together and in order.
func (prose) Grade(_ string, given Given, known string) (right, ok bool) {
	return wording.Contains(given.Answer, known), known != ""
}

func (prose) counter(s Setup) Counter { return newProseCounter(s, (*Ballot).visible) }

type proseCounter struct {
	question func() wording.Text // few votes under auto need it
	textOf   func(*Ballot) string
	passages []*passage
	of       map[*Ballot]*passage
}

// A passage is one reply among those compared.
type passage struct {
	wording.Text
	likeness map[*passage]float64 // to each other one
	sum      float64              // of those
	kin      *passage             // the earliest that it is alike to, and that is alike to none before
	key      string
}

// winnersKey is that of the replies that are alike to the winner.
const winnersKey = "prose"

func newProseCounter(s Setup, textOf func(*Ballot) string) *proseCounter {
	question := sync.OnceValue(func() wording.Text { return wording.Question(s.Conversation.Text()) })
	return &proseCounter{question: question, textOf: textOf, of: map[*Ballot]*passage{}}
}

func (c *proseCounter) Read(b *Ballot) { b.vote(answer.Answer{Text: b.visible()}) }

func (c *proseCounter) Count(ballots []*Ballot) Lead {
	const rounding = 1e-9
	voting := valid(ballots)
	if len(voting) == 0 {
		return Lead{}
	}
	for _, b := range voting {
		if c.of[b] == nil {
			c.add(b)
		}
	}
	winner := voting[0]
	for _, b := range voting {
		if c.of[b].sum > c.of[winner].sum+rounding {
			winner = b
		}
	}

	best := c.of[winner]
	tie := false
	for _, b := range voting {
		p := c.of[b]
		if best.likeness[p] >= wording.Alike {
			b.Key = winnersKey
		} else {
			b.Key = p.kin.key
			tie = tie || p.sum > best.sum-rounding
		}
	}

	l := leadOf(voting, answer.Answer{Text: winner.Answer, Key: winnersKey})
	backers := only(l.Holders, func(b *Ballot) bool { return b != winner })
	l.Holders = []*Ballot{winner}
	l.Support = 1 + best.sum
	l.Tie = tie
	l.Compared = ByWords
	if len(backers) > 1 && !c.anyAlike(backers) {
		l.Warnings = append(l.Warnings, "the replies that are like the winner are unlike each other, "+
			"so it may say very little, or several things; read them")
	}
	if wording.Code(winner.Answer) == "" { // code is meant to be identical
		l.warnOfCopies(ballots)
	}
	return l
}

// add compares a new reply with each before it.
func (c *proseCounter) add(b *Ballot) {
	p := &passage{Text: wording.Read(c.textOf(b), c.question()), key: "prose " + strconv.Itoa(b.Index)}
	p.kin = p
	p.likeness = map[*passage]float64{p: 1}
	for _, q := range c.passages {
		likeness := wording.Likeness(p.Text, q.Text)
		p.likeness[q] = likeness
		q.likeness[p] = likeness
		p.sum += likeness
		q.sum += likeness
		if likeness >= wording.Alike && q.kin == q && p.kin == p {
			p.kin = q
		}
	}
	c.passages = append(c.passages, p)
	c.of[b] = p
}

// anyAlike reports whether any two of ballots are alike.
func (c *proseCounter) anyAlike(ballots []*Ballot) bool {
	for i, a := range ballots {
		for _, b := range ballots[:i] {
			if c.of[a].likeness[c.of[b]] >= wording.Alike {
				return true
			}
		}
	}
	return false
}
