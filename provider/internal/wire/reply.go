package wire

import (
	"encoding/json"
	"strings"

	"github.com/mirror/mirror"
)

// Unfinished returns what a service's finish reason means for
// [mirror.Reply.Unfinished]. Only a reason known to be whole lets a reply vote.
func Unfinished(reason string) string {
	switch strings.ToLower(reason) {
	case "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "tool_use":
		return ""
	case "max_tokens", "model_context_window_exceeded":
		return "length"
	case "":
		return unknown
	}
	return reason
}

const unknown = "unknown"

// Arguments are a tool call's, as JSON text. They should come in a string, but
// some servers and clients send the object itself.
type Arguments string

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = Arguments(data)
	}
	return nil
}

// The warnings that hold for any service.
const (
	noReason = " gave no finish reason, so its reply may be cut off and casts no vote; check that the server sends one"
	noTokens = "a reply used no tokens, so a cache may have replayed it; turn off the gateway's response cache"
)

// Vet takes the endpoint's secrets out of a reply, and adds the warnings that
// hold for any service. counted says that the response reported its usage.
func (e *Endpoint) Vet(reply mirror.Reply, model string, counted bool) mirror.Reply {
	// A short key is left alone, since keyless servers are given plain words as keys.
	const shortest = 12
	reply.Text = e.redact(reply.Text, shortest)
	reply.Reasoning = e.redact(reply.Reasoning, shortest)
	for i := range reply.ToolCalls {
		reply.ToolCalls[i].Arguments = e.redact(reply.ToolCalls[i].Arguments, shortest)
	}
	reply.Served = e.redact(reply.Served, shortest)
	if reply.Served == model {
		reply.Served = ""
	}

	reply.InputTokens = max(reply.InputTokens, 0)
	reply.OutputTokens = max(reply.OutputTokens, 0)
	reply.CachedTokens = min(max(reply.CachedTokens, 0), reply.InputTokens)
	reply.CacheWriteTokens = min(max(reply.CacheWriteTokens, 0), reply.InputTokens-reply.CachedTokens)
	reply.ReasoningTokens = min(max(reply.ReasoningTokens, 0), reply.OutputTokens)
	reply.Cost = max(reply.Cost, 0)

	if reply.Unfinished == unknown {
		reply.Warnings = append(reply.Warnings, model+noReason)
	}
	if counted && reply.InputTokens+reply.OutputTokens == 0 && reply.Text != "" {
		reply.Warnings = append(reply.Warnings, noTokens)
	}
	return reply
}
