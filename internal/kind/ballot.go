package kind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
)

// A Ballot is a reply and what it votes for.
type Ballot struct {
	llm.Reply
	// Index is the reply's place in the vote, and Seat stands for its voter and,
	// of a pair, the order that it saw.
	Index, Seat int
	// Question is as this reply was asked it, and Swapped says that it showed a
	// pair in the other order.
	Question string
	Swapped  bool

	// Answer is what it votes for as the vote stands, or "" if it is invalid. Key
	// is equal for the ballots that agree.
	Answer, Key string

	said    answer.Answer // as it was read
	kind    Kind          // that examined it, if one did
	reading answer.Reading
	form    form

	// These are of a record.
	isRecord bool
	pruned   bool           // it has keys that cast no vote
	variant  string         // tells apart records that agree but for their text fields
	freeText int            // the characters in its free fields
	calls    []llm.ToolCall // with only the arguments that vote, if that is not all
}

// TallyKey is equal for the ballots that the result shows as one answer.
func (b *Ballot) TallyKey() string { return b.Key + b.variant }

// Calls returns the tool calls that b votes for.
func (b *Ballot) Calls() []llm.ToolCall {
	if b.calls != nil {
		return b.calls
	}
	return b.ToolCalls
}

// Valid reports whether b casts a vote.
func (b *Ballot) Valid() bool { return b.Answer != "" }

// Dissents reports whether b votes, and for another answer than majority.
func (b *Ballot) Dissents(majority *Ballot) bool { return b.Valid() && b.Key != majority.Key }

// vote sets what b says. The zero Answer makes it invalid.
func (b *Ballot) vote(a answer.Answer) {
	b.said = a
	b.Answer = a.Text
	b.Key = a.Key
	b.variant = ""
}

// Void makes b invalid.
func (b *Ballot) Void() { b.vote(answer.Answer{}) }

// Warn adds a warning to the reply.
func (b *Ballot) Warn(warning string) { b.Warnings = append(slices.Clip(b.Warnings), warning) }

// examine has b vote for what the rules of a kind read in it.
func (b *Ballot) examine(k Kind) {
	b.kind = k
	b.reading = k.Reader().Examine(b.Question, b.Text)
	if b.reading.Key != "" {
		b.vote(b.reading.Answer)
	}
}

// visible returns the reply's text without its thinking.
func (b *Ballot) visible() string { return answer.Visible(b.Text) }

// Shown returns the reply as a reflection sees it.
func (b *Ballot) Shown() string {
	lines := []string{b.visible()}
	for _, c := range b.ToolCalls {
		lines = append(lines, fmt.Sprintf("Tool call: %s(%s)", c.Name, c.Arguments))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// OnlyWorking reports whether b works towards an answer and never states it.
func (b *Ballot) OnlyWorking() bool {
	text := b.visible()
	return b.kind != nil && !b.reading.Stated && (len(strings.Fields(text)) > 3 || strings.Contains(text, "="))
}

// Unsure reports whether b votes by a guess of the rules, so that its model should
// be asked what it answered.
func (b *Ballot) Unsure() bool { return b.reading.Outcome == answer.Unsure && b.Logprobs == nil }

// RestatePrompt returns the prompt that asks what an unsure reply answered, and the
// part of the reply that it shows.
func (b *Ballot) RestatePrompt() (text, part string) {
	return prompt.Restate(b.Question, b.reading.Part, b.kind.allowed(b.Question)), b.reading.Part
}

// Restate has b vote as a restatement says, and reports whether that could be read.
func (b *Ballot) Restate(restatement string) bool {
	reading := b.kind.Reader().Restated(b.Question, restatement)
	if reading.Outcome == answer.Sure {
		reading = b.kind.Reader().Reconcile(b.Question, b.reading, reading)
	}
	if reading.Outcome == answer.Unsure {
		return false
	}
	b.reading = reading
	b.Void()
	if reading.Outcome == answer.Sure {
		b.vote(reading.Answer)
	}
	return true
}

// only returns the ballots that pass a test.
func only(ballots []*Ballot, test func(*Ballot) bool) []*Ballot {
	return slices.DeleteFunc(slices.Clone(ballots), func(b *Ballot) bool { return !test(b) })
}

// valid returns the ballots that cast a vote.
func valid(ballots []*Ballot) []*Ballot { return only(ballots, (*Ballot).Valid) }
