package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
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
				ID           string
				Function     struct{ Name, Arguments string }
				ExtraContent json.RawMessage `json:"extra_content"`
			} `json:"tool_calls"`
		}
	}
	Usage *struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
		TotalTokens      int `json:"total_tokens"`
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

// decode reads a 2xx response, which may yet hold an error.
func (m *Model) decode(resp *wire.Response, warnings []string) (mirror.Reply, error) {
	var c completion
	switch err := json.Unmarshal(resp.Body, &c); {
	case c.Error != nil:
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	case err != nil || len(c.Choices) == 0:
		return mirror.Reply{}, m.endpoint.Garbled(resp.Body)
	}
	choice := c.Choices[0]
	if len(choice.Error) > 0 && string(choice.Error) != "null" {
		resp.Body = choice.Error
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	}
	if reason := choice.FinishReason; reason == "error" || reason == "insufficient_system_resource" {
		resp.Body = []byte("the reply ended with " + reason) // the service's fault, not the model's
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	}
	reply := mirror.Reply{Text: string(choice.Message.Content), Unfinished: wire.Unfinished(choice.FinishReason), Warnings: warnings}
	for _, call := range choice.Message.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, mirror.ToolCall{
			ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments, ExtraContent: call.ExtraContent,
		})
	}
	if refusal := choice.Message.Refusal; refusal != "" {
		reply.Text, reply.Unfinished = cmp.Or(reply.Text, refusal), "refusal"
	}
	if u := c.Usage; u != nil { // some count thinking in the total alone
		reply.InputTokens, reply.OutputTokens = u.PromptTokens, max(u.CompletionTokens, u.TotalTokens-u.PromptTokens)
	}
	// Ollama drops the start of a prompt that overfills the context, whose size
	// is as a rule a power of two, and reports success.
	if n := reply.InputTokens; m.vendor == "ollama" && n >= 2048 && bits.OnesCount(uint(n)) == 1 {
		reply.Warnings = append(reply.Warnings, fmt.Sprintf("the prompt was probably cut to %d tokens; raise OLLAMA_CONTEXT_LENGTH", n))
	}
	return m.endpoint.Vet(reply, m.name, c.Usage != nil), nil
}
