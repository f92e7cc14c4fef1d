package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mirror/mirror"
)

// Unfinished returns what a service's finish reason means for
// [mirror.Reply.Unfinished]. Only a reason known to be whole lets a reply vote.
func Unfinished(reason string) string {
	whole := []string{"stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "tool_use"}
	switch lower := strings.ToLower(reason); {
	case slices.Contains(whole, lower):
		return ""
	case lower == "max_tokens", lower == "model_context_window_exceeded":
		return "length"
	case lower == "":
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

// Vet takes the endpoint's secrets out of a reply, and adds the warnings that
// hold for any service. counted says that the response reported its usage.
func (e *Endpoint) Vet(reply mirror.Reply, model string, counted bool) mirror.Reply {
	// A short key is left alone, since keyless servers are given plain words as keys.
	const shortest = 12
	reply.Text, reply.Reasoning = e.redact(reply.Text, shortest), e.redact(reply.Reasoning, shortest)
	for i := range reply.ToolCalls {
		reply.ToolCalls[i].Arguments = e.redact(reply.ToolCalls[i].Arguments, shortest)
	}
	reply.Served = e.redact(reply.Served, shortest)
	if reply.Served == model {
		reply.Served = ""
	}
	reply.InputTokens, reply.OutputTokens = max(reply.InputTokens, 0), max(reply.OutputTokens, 0)
	reply.CachedTokens = min(max(reply.CachedTokens, 0), reply.InputTokens)
	reply.CacheWriteTokens = min(max(reply.CacheWriteTokens, 0), reply.InputTokens-reply.CachedTokens)
	reply.ReasoningTokens = min(max(reply.ReasoningTokens, 0), reply.OutputTokens)
	reply.Cost = max(reply.Cost, 0)
	if reply.Unfinished == unknown {
		reply.Warnings = append(reply.Warnings, model+" gave no finish reason, so its reply may be cut off and casts no vote; check that the server sends one")
	}
	if counted && reply.InputTokens+reply.OutputTokens == 0 && reply.Text != "" {
		reply.Warnings = append(reply.Warnings, "a reply used no tokens, so a cache may have replayed it; turn off the gateway's response cache")
	}
	return reply
}
