package api

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
)

// An Outcome is a vote's result, and what the assistant says for it.
type Outcome struct {
	Result mirror.Result

	text, refusal string
	calls         []mirror.ToolCall
	// reasoning is the thinking behind calls, which DeepSeek wants back with their results.
	reasoning string
	// cut is the finish_reason of a reply that is not whole.
	cut string
	// blank says to give no text as "", for a caller that seldom checks for null.
	blank bool
}

// noReply is the refusal of a vote in which no reply had content. The SDKs'
// parse helpers read a refusal as "nothing to parse", and do not raise.
const noReply = "No reply held a valid answer; see mirror.warnings and mirror.stopped."

func sameID(a, b mirror.ToolCall) bool { return a.ID == b.ID }

// Outcome returns the winning reply in the form that the client asked for. If
// no reply won, it returns what a plain call would have: the first of the
// vote's calls that has content, as it came.
func (r *Request) Outcome(result mirror.Result, calls []mirror.Call) Outcome {
	reply := mirror.Reply{Text: result.Reply, ToolCalls: result.ToolCalls}
	i := slices.IndexFunc(calls, func(c mirror.Call) bool { return reflect.DeepEqual(c.ToolCalls, reply.ToolCalls) })
	if i < 0 { // the vote has removed arguments
		i = slices.IndexFunc(calls, func(c mirror.Call) bool {
			return slices.EqualFunc(c.ToolCalls, reply.ToolCalls, sameID)
		})
	}
	if i >= 0 && len(reply.ToolCalls) > 0 {
		reply.Reasoning = calls[i].Reasoning
	}
	switch {
	case result.Answer == "":
		reply, _ = PlainReply(calls)
	case r.json && len(reply.ToolCalls) > 0:
		reply.Text = ""
	case r.json && !json.Valid([]byte(reply.Text)):
		reply.Text = result.Answer
	}
	reply = r.Gauge.fill(reply, result.Confidence)
	if r.tool != "" && reply.Text != "" && reply.Unfinished != "refusal" {
		reply.Text, reply.ToolCalls = "", []mirror.ToolCall{{Name: r.tool, Arguments: reply.Text}}
	}

	o := Outcome{Result: result, text: reply.Text, blank: !r.json && !hasContent(reply)}
	switch {
	case reply.Unfinished == "length", reply.Unfinished == "content_filter":
		o.cut = reply.Unfinished
	case reply.Unfinished == "refusal", !hasContent(reply):
		o.text, o.refusal = "", cmp.Or(reply.Text, noReply)
		return o
	}
	seen := map[string]bool{"": true}
	for _, call := range reply.ToolCalls {
		if seen[call.ID] {
			call.ID = "call_" + rand.Text()
		}
		seen[call.ID] = true
		call.Arguments = cmp.Or(call.Arguments, "{}")
		o.calls, o.reasoning = append(o.calls, call), reply.Reasoning
	}
	return o
}

// Refusal returns the outcome that withholds a result's reply.
func Refusal(result mirror.Result, reason string) Outcome {
	return Outcome{Result: result, refusal: reason}
}

// PlainReply returns the first reply to the question that has content, without
// its thinking text. If none has, it returns the first, and false.
func PlainReply(calls []mirror.Call) (first mirror.Reply, ok bool) {
	var replies []mirror.Reply
	for _, c := range calls {
		if c.Error == "" && (c.Purpose == mirror.PurposeSample || c.Purpose == mirror.PurposeGuided) {
			c.Text = answer.Visible(c.Text)
			replies = append(replies, c.Reply)
		}
	}
	if len(replies) == 0 {
		return first, false
	}
	i := slices.IndexFunc(replies, hasContent)
	return replies[max(i, 0)], i >= 0
}

func hasContent(r mirror.Reply) bool { return r.Text != "" || len(r.ToolCalls) > 0 }
