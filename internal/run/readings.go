package run

import (
	"fmt"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/cli/term"
)

// Readings counts how well the replies of a run were read. The zero value is
// ready to use.
type Readings struct {
	Replies  int `json:"replies"`
	Invalid  int `json:"invalid"`
	Guessed  int `json:"guessed"`
	Restated int `json:"restated"`

	unread   int // invalid or guessed
	causes   [len(cures)]int
	examples [len(cures)]string
}

// The causes of a reply that was not read for sure.
const (
	unanswered = iota
	cutOff
	guessed
)

var cures = [...]string{
	unanswered: "holds no answer that is allowed; check that --kind, --choices, --schema or --pattern " +
		"fits the replies, and that the prompt asks for one",
	cutOff: "was cut off; raise --max-tokens",
	guessed: "was guessed at; use --restate unsure with a model that can restate, " +
		`ask for replies that end with "So the answer is", or give a --pattern`,
}

// countReadings counts a result. Only one with a trace can give an example.
func (c *Readings) countReadings(r mirror.Result) {
	c.Replies += r.Samples
	c.Invalid += r.Invalid
	c.Guessed += r.Guessed
	c.Restated += r.Restated
	if r.Trace == nil {
		c.unread += min(r.Samples, r.Invalid+r.Guessed)
	}

	for _, call := range r.Trace {
		if !isReply(call) || call.First {
			continue
		}
		cause := unanswered
		switch {
		case call.Guessed:
			cause = guessed
		case call.Answer != "":
			continue
		case call.Unfinished == "length":
			cause = cutOff
		}
		c.unread++
		c.causes[cause]++
		if c.examples[cause] == "" {
			c.examples[cause] = ending(answer.Visible(call.Text))
		}
	}
}

// isReply reports whether a call brought a reply to the question itself.
func isReply(call mirror.Call) bool {
	return call.Error == "" && call.Purpose.IsReply()
}

// ending returns the end of a reply, where its answer should be, on one line.
func ending(reply string) string {
	const most = 100
	text := []rune(term.Line(reply))
	if len(text) > most {
		return "…" + string(text[len(text)-most:])
	}
	return string(text)
}

// Poor reports whether over 5% of the replies were invalid or guessed.
func (c *Readings) Poor() bool { return 20*c.unread > c.Replies }

// enoughToTell reports whether enough replies are in to warn of them before the end.
func (c *Readings) enoughToTell() bool { return c.Replies >= 20 && c.unread >= 4 }

// Warning says how many replies were invalid or guessed, with an example of the
// commonest cause and its cure.
func (c *Readings) Warning() string {
	cause := 0
	for i, n := range c.causes {
		if n > c.causes[cause] {
			cause = i
		}
	}
	share := term.Percent(float64(c.unread) / float64(c.Replies))
	return fmt.Sprintf("%s of %s (%s) were invalid or guessed. For example, “%s” %s",
		term.Int(c.unread), term.Count(c.Replies, "reply"), share, c.examples[cause], cures[cause])
}
