package display

import (
	"fmt"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/vote"
)

// Abstention says in whole sentences why a vote abstained.
func Abstention(r mirror.Result) string {
	limit := limitOf(r)
	switch {
	case r.Error != "" && r.Samples == 0:
		return "The vote failed before any reply came."
	case r.Error != "":
		return fmt.Sprintf("The vote failed after %s, so it has no answer.", replies(r.Samples))
	case r.Samples == 0 && limit != "":
		return fmt.Sprintf("The vote abstained: it reached %s before any reply came.", limit)
	}

	var text string
	switch {
	case r.Answer == "":
		text = "The vote abstained: no reply held a valid answer."
	case !r.Uncovered:
		text = fmt.Sprintf("The vote abstained: its confidence is %.3g.", r.Confidence)
	case r.Lost > 0 && !r.Escalated: // in a chain, the calls may be the first vote's
		text = "The vote abstained: the profile's guarantee holds only if no call fails."
	default:
		text = "The vote abstained: the profile's guarantee does not hold for it. The warnings say why."
	}
	if limit != "" {
		text += fmt.Sprintf(" It reached %s after %s.", limit, replies(r.Samples))
	}
	if r.Lost > 0 {
		text += fmt.Sprintf(" %s failed.", count(r.Lost, "call"))
	}
	return text
}

// shortfall returns a further sentence, with a blank before it, that names the
// threshold which an answer fell under. It is empty if there is none.
func shortfall(r mirror.Result, c mirror.Config) string {
	switch {
	case r.Confidence < c.MinConfidence:
		return fmt.Sprintf(" An answer needs a confidence of %g.", c.MinConfidence)
	case c.Profile == nil || r.Uncovered:
		return ""
	}

	// A result that an earlier release stored may be uncovered without saying so.
	_, tooLow := c.Profile.Apply(r.Confidence)
	if tooLow || r.Calibrated || r.Escalated {
		return " The answer is under the profile's threshold."
	}
	return ""
}

// limitOf names the limit that cut a vote short, if one did.
func limitOf(r mirror.Result) string {
	switch r.Stopped {
	case vote.ReasonDeadline:
		return "its deadline"
	case vote.ReasonTokens:
		return "its token limit"
	default:
		return ""
	}
}
