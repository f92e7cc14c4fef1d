package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"net/http"
	"strings"

	"github.com/mirror/mirror"
)

// completion is the part of a response that a vote needs. Thinking that a
// service sends in a field of its own is never read.
type completion struct {
	Error   any
	Choices []struct {
		Error        json.RawMessage
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content   content
			Refusal   string
			ToolCalls []struct {
				ID       string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
	}
	Usage *struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	}
}

// content is a message's text, which comes as a string, as null or in parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return err
}

// decode reads the body of a 2xx response, which may yet hold an error.
func (m *Model) decode(data []byte) (mirror.Reply, error) {
	var c completion
	switch err := json.Unmarshal(data, &c); {
	case c.Error != nil:
		return mirror.Reply{}, m.endpoint.Refusal(http.StatusOK, nil, data)
	case err != nil || len(c.Choices) == 0:
		return mirror.Reply{}, m.endpoint.Garbled(data)
	}
	choice := c.Choices[0]
	if len(choice.Error) > 0 && string(choice.Error) != "null" {
		return mirror.Reply{}, m.endpoint.Refusal(http.StatusOK, nil, choice.Error)
	}
	reply := mirror.Reply{Text: m.endpoint.Redact(string(choice.Message.Content))}
	for _, call := range choice.Message.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, mirror.ToolCall{
			ID: call.ID, Name: call.Function.Name, Arguments: m.endpoint.Redact(call.Function.Arguments),
		})
	}
	switch strings.ToLower(choice.FinishReason) {
	case "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence":
	default:
		reply.Unfinished = cmp.Or(choice.FinishReason, "unknown")
	}
	if choice.FinishReason == "" {
		reply.Warnings = append(reply.Warnings, m.name+" gave no finish reason, so its reply may be cut off and casts no vote")
	}
	if refusal := choice.Message.Refusal; refusal != "" {
		reply.Text, reply.Unfinished = cmp.Or(reply.Text, m.endpoint.Redact(refusal)), "refusal"
	}
	if c.Usage != nil {
		reply.InputTokens, reply.OutputTokens = max(c.Usage.PromptTokens, 0), max(c.Usage.CompletionTokens, 0)
		if reply.InputTokens+reply.OutputTokens == 0 && reply.Text != "" {
			reply.Warnings = append(reply.Warnings, "a reply used no tokens, so a cache may have replayed it; turn off the gateway's response cache")
		}
	}
	// Ollama drops the start of a prompt that overfills the context, whose size
	// is as a rule a power of two, and reports success.
	if n := reply.InputTokens; m.vendor == "ollama" && n >= 2048 && bits.OnesCount(uint(n)) == 1 {
		reply.Warnings = append(reply.Warnings, fmt.Sprintf("the prompt was probably cut to %d tokens; raise OLLAMA_CONTEXT_LENGTH", n))
	}
	return reply, nil
}
