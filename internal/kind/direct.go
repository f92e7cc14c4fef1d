package kind

import (
	"math"
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/vote"
)

// ErrOpen refuses the method direct for a question that has no closed set of answers.
var ErrOpen = llm.Refuse("method", "direct needs one answer from a closed set; "+
	"give choices, a scale or the kind yesno, list options in the question, or use the method self")

// The warnings that say why the method direct took a vote.
const (
	noLogprobs = "the model gave no usable log-probabilities, so short replies were voted on; " +
		"use a model that gives them, or the method self"
	thoughtFirst = "the model thought before it answered, so its log-probabilities tell nothing " +
		"and its replies were voted on; turn its thinking off with a param such as reasoning_effort=none, " +
		"use another model, or use the method self"
	// BeginAlike is the one that depends on the question, and not on the model.
	BeginAlike = "some labels begin alike and one reply could not rank them, so short replies were voted on; " +
		"give each label a first word of its own"
)

// Odds are what the method direct makes of log-probabilities.
type Odds struct {
	// Probabilities has that of each label, unless it is too uncertain to report.
	Probabilities map[string]float64
	// Scores treat them as the shares of a vote. AnsNum is not set.
	Scores vote.Scores
}

// A directCounter takes the answer to a closed question from the probabilities
// of one reply, or from their mean over a panel and the orders of a pair. Where
// those are missing or do not name a winner, the counter that it wraps votes.
type directCounter struct {
	Counter
	kind      Kind
	capped    bool
	labels    []string
	spellings []string // of the labels, folded

	heard   map[int]bool // by seat
	masses  []mass       // of each seat's first reply, if it gave any
	unclear string       // why they cannot decide, if they cannot
}

func newDirectCounter(votes Counter, k Kind, s Setup) (Counter, error) {
	labels := k.Reader().Closed(s.Conversation.Text())
	if labels == nil {
		return nil, ErrOpen
	}
	c := &directCounter{Counter: votes, kind: k, capped: s.Capped, labels: labels, heard: map[int]bool{}}
	for _, label := range labels {
		c.spellings = append(c.spellings, fold(label))
	}
	return c, nil
}

// Logprobs returns for how many tokens c wants the log-probabilities of the next reply.
func Logprobs(c Counter) int {
	const room = 16 // for blanks, quotes and an empty thought
	direct, ok := c.(*directCounter)
	if !ok || direct.unclear != "" {
		return 0
	}
	longest := 0
	for _, label := range direct.spellings { // a token has at least a byte
		longest = max(longest, len(label))
	}
	return longest + room
}

func (c *directCounter) Count(ballots []*Ballot, judge Judge) Lead {
	if newest := ballots[len(ballots)-1]; !c.heard[newest.Seat] {
		c.heard[newest.Seat] = true
		c.hear(newest)
	}
	votes := c.Counter.Count(ballots, judge)
	mean := meanOf(c.masses, len(c.labels))
	if len(c.masses) == len(c.heard) {
		c.unclear = ""
		if !mean.ranked() {
			c.unclear = BeginAlike
		}
	}
	if c.unclear != "" {
		if len(votes.Holders) > 0 {
			votes.Warnings = append(votes.Warnings, c.unclear)
		}
		return votes
	}

	voting := valid(ballots)
	if len(voting) == 0 {
		return Lead{Final: true}
	}
	l := leadOf(ballots, label(c.labels[mean.best()]))
	l.Holders = voting
	l.Winner = voting[0]
	l.Final = true
	l.Unwritten = true // the likeliest label need not be the one that was written
	l.Flipped = votes.Flipped
	l.Warnings = votes.Warnings
	l.Odds = c.odds(mean)
	l.Tie = l.Odds.Scores.FSD < 1e-9
	return l
}

// hear weighs a reply, and has it vote for its likeliest label.
func (c *directCounter) hear(b *Ballot) {
	written := -1
	if reading := c.kind.Reader().Examine(b.Question, firstLine(b.Text)); reading.Outcome == answer.Sure {
		written = slices.Index(c.labels, reading.Key)
	}
	if b.Logprobs != nil && b.reading.Outcome == answer.Unsure { // it was not restated, and no guess may vote
		b.Void()
	}
	m, unclear := weigh(b.Reply, c.spellings, written)
	if b.Unfinished == "length" && (unclear == "" || !c.capped) {
		b.Unfinished = "" // as was asked for
	}
	if unclear != "" {
		c.unclear = unclear
		return
	}

	if m.ranked() {
		b.Void()
		if best := m.best(); m.known[best] > 0 {
			b.vote(label(c.labels[best]))
		}
	}
	if b.Swapped {
		slices.Reverse(m.known[:2])
		slices.Reverse(m.shared[:2])
	}
	c.masses = append(c.masses, m)
}

func (c *directCounter) odds(m mass) *Odds {
	// negligible is how far a probability may be understated and still be reported.
	const negligible = 0.05
	best := m.best()
	first := m.known[best]
	o := &Odds{
		Probabilities: map[string]float64{},
		Scores:        vote.Scores{Agreement: first, FSD: first, Entropy: concentration(m.known), Pairwise: 1},
	}
	for i, p := range m.known {
		if i == best || m.shared[i] <= negligible {
			o.Probabilities[c.labels[i]] = p
		}
		if i != best {
			o.Scores.FSD = min(o.Scores.FSD, first-p)
			o.Scores.Pairwise = o.Scores.Pairwise * first / (first + p)
		}
	}
	return o
}

// concentration returns the entropy score of probabilities.
func concentration(probabilities []float64) float64 {
	given := slices.DeleteFunc(slices.Clone(probabilities), func(p float64) bool { return p == 0 })
	if len(given) < 2 {
		return 1
	}
	sum := 0.0
	for _, p := range given {
		sum += p
	}
	score := 1.0
	for _, p := range given {
		score += p / sum * math.Log(p/sum) / math.Log(float64(len(given)))
	}
	return max(0, score)
}
