package vendors

import (
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/llm"
)

// certain is a log-probability that is not 0, though its probability rounds to 1.
const certain = -1e-20

// VouchForCertainty marks a sure reply of one of OpenAI's models as real, unless it is marked
// already. They list no unlikely rivals, so each of its tokens stands alone at 0. From any
// other service those are made-up values, and a vote takes them for that.
func VouchForCertainty(vendor, model string, reply *llm.Reply) {
	behindGateway := vendor == "openrouter" && strings.HasPrefix(model, "openai/")
	if vendor != "openai" && vendor != "azure" && !behindGateway {
		return
	}
	hasDoubt := func(t llm.Token) bool {
		isRival := func(other llm.Token) bool { return other.Text != t.Text }
		return t.Logprob != 0 || slices.ContainsFunc(t.Top, isRival)
	}
	if len(reply.Logprobs) == 0 || slices.ContainsFunc(reply.Logprobs, hasDoubt) {
		return
	}

	reply.Logprobs[0].Logprob = certain
	reply.Warnings = append(reply.Warnings, model+" gave an answer all of its probability, so that confidence is "+
		"saturated and does not tell sure from very sure; check it with 'mirror calibrate', or use the method self")
}
