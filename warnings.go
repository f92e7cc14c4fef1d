package mirror

import (
	"fmt"
	"slices"

	"github.com/mirror/mirror/answer"
)

// resultWarnings returns, once each, what the reader of a result should know.
func (p *poll) resultWarnings() []string {
	warnings := append([]string{}, p.warnings...)
	warn := func(w string) {
		if !slices.Contains(warnings, w) {
			warnings = append(warnings, w)
		}
	}
	for _, c := range p.calls {
		for _, w := range c.Warnings {
			warn(w)
		}
		switch {
		case c.Error != "":
			warn("a call failed: " + c.Error)
		case c.Unfinished == "length" && c.Purpose == PurposeReflect:
			warn("a reflection was cut off and gave no checklist; raise the cap on tokens")
		case c.Unfinished == "length":
			warn("a reply was cut off and cast no vote; raise the cap on tokens")
		case c.Unfinished != "" && len(c.Warnings) == 0:
			warn(fmt.Sprintf("the service withheld a reply (%.40s)", c.Unfinished))
		}
	}
	switch leader, ok := p.tally.Leader(); {
	case leader.Key == noCall.Key:
		warn("the vote was for calling no tool, so the confidence says nothing of the reply's text")
	case !ok && len(warnings) == 0 && p.tally.Replies() > 0:
		warn("no reply to the question held " + p.sought())
	}
	if p.repeatsItself() {
		warn("most replies are byte-identical, so their agreement means nothing; check the temperature, and for a cache or a fixed seed on the server")
	}
	return warnings
}

// sought says what a valid reply holds.
func (p *poll) sought() string {
	switch {
	case p.tools != nil:
		return "a valid tool call"
	case p.settings.Schema != nil:
		return "JSON that follows the schema"
	case p.settings.Choices != nil:
		return "one of the choices"
	}
	return fmt.Sprintf("a readable answer of the kind %s", p.settings.Kind)
}

// repeatsItself reports whether most replies are copies of one text that is too
// long to have come up twice by chance. JSON values are meant to be identical.
func (p *poll) repeatsItself() bool {
	const long = 200
	if p.settings.Kind == answer.JSON {
		return false
	}
	copies := map[string]int{}
	for _, b := range p.ballots {
		if text := b.reply.Text; len(text) >= long {
			if copies[text]++; copies[text] > max(1, len(p.ballots)/2) {
				return true
			}
		}
	}
	return false
}
