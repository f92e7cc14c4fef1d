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

// Outcome returns the winning reply in the form that the client asked for. If
// no reply won, it returns what a plain call would have: the first of the
// vote's calls that has content, as it came. If none has, abstention is the
// refusal, which the SDKs' parse helpers read as "nothing to parse".
func (r *Request) Outcome(result mirror.Result, calls []mirror.Call, abstention string) Outcome {
	reply := r.reply(result, calls)
	o := Outcome{Result: result, text: reply.Text, blank: !r.json && !hasContent(reply)}
	switch {
	case reply.Unfinished == "length", reply.Unfinished == "content_filter":
		o.cut = reply.Unfinished
	case reply.Unfinished == "refusal", !hasContent(reply):
		o.text = ""
		o.refusal = cmp.Or(reply.Text, abstention)
		return o
	}

	seen := map[string]bool{"": true}
	for _, call := range reply.ToolCalls {
		if seen[call.ID] {
			call.ID = "call_" + rand.Text()
		}
		seen[call.ID] = true
		call.Arguments = cmp.Or(call.Arguments, "{}")
		o.calls = append(o.calls, call)
		o.reasoning = reply.Reasoning
	}
	return o
}

// reply returns the reply that stands for a result.
func (r *Request) reply(result mirror.Result, calls []mirror.Call) mirror.Reply {
	reply := mirror.Reply{Text: result.Reply, ToolCalls: result.ToolCalls}
	reply.Reasoning = reasoningBehind(result.ToolCalls, calls)
	switch {
	case result.Answer == "":
		reply, _ = PlainReply(calls)
	case r.json && len(reply.ToolCalls) > 0:
		reply.Text = ""
	case r.json && !json.Valid([]byte(reply.Text)):
		reply.Text = result.Answer
	}

	reply = r.Confidence.fill(reply, result.Confidence)
	if r.tool != "" && reply.Text != "" && reply.Unfinished != "refusal" {
		reply.ToolCalls = []mirror.ToolCall{{Name: r.tool, Arguments: reply.Text}}
		reply.Text = ""
	}
	return reply
}

// reasoningBehind returns the thinking of the reply that made some tool calls.
func reasoningBehind(toolCalls []mirror.ToolCall, calls []mirror.Call) string {
	if len(toolCalls) == 0 {
		return ""
	}
	i := slices.IndexFunc(calls, func(c mirror.Call) bool { return reflect.DeepEqual(c.ToolCalls, toolCalls) })
	if i < 0 { // the vote has removed arguments
		i = slices.IndexFunc(calls, func(c mirror.Call) bool {
			return slices.EqualFunc(c.ToolCalls, toolCalls, sameID)
		})
	}
	if i < 0 {
		return ""
	}
	return calls[i].Reasoning
}

func sameID(a, b mirror.ToolCall) bool { return a.ID == b.ID }

// Refusal returns the outcome that withholds a result's reply.
func Refusal(result mirror.Result, reason string) Outcome {
	return Outcome{Result: result, refusal: reason}
}

// PlainReply returns the first reply to the question that has content, without
// its thinking text. If none has, it returns the first, and false.
func PlainReply(calls []mirror.Call) (first mirror.Reply, ok bool) {
	var replies []mirror.Reply
	for _, c := range calls {
		if c.Error == "" && c.Purpose.IsReply() {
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
