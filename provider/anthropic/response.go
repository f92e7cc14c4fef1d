package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/provider/internal/wire"
)

// message is the part of a response that a vote needs. Thinking is never read for an answer.
type message struct {
	Type    string
	Model   string
	Error   any
	Content []struct {
		Type, Text, Thinking, ID, Name string
		Input                          json.RawMessage
	}
	StopReason  string                    `json:"stop_reason"`
	StopDetails struct{ Category string } `json:"stop_details"`
	Usage       *struct {
		Input      int `json:"input_tokens"` // less those written to the cache or read from it
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
		Details    struct {
			Thinking int `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	}
}

// decode reads a 2xx response, which may yet hold an error.
func (m *Model) decode(resp *wire.Response, warnings []string) (mirror.Reply, error) {
	var msg message
	err := json.Unmarshal(resp.Body, &msg)
	switch {
	case msg.Error != nil:
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	case err != nil || msg.Type != "message" && msg.Content == nil:
		return mirror.Reply{}, m.endpoint.Garbled(resp.Body)
	}

	reply := mirror.Reply{Unfinished: wire.Unfinished(msg.StopReason), Served: msg.Model, Warnings: warnings}
	var text strings.Builder
	for _, b := range msg.Content {
		switch b.Type {
		case "text":
			text.WriteString(b.Text)
		case "thinking":
			reply.ReasoningHash += llm.HashReasoning(b.Thinking)
		case "tool_use":
			call := mirror.ToolCall{ID: b.ID, Name: b.Name, Arguments: cmp.Or(string(b.Input), "{}")}
			reply.ToolCalls = append(reply.ToolCalls, call)
		}
	}
	reply.Text = text.String()

	if u := msg.Usage; u != nil {
		reply.InputTokens = u.Input + u.CacheWrite + u.CacheRead
		reply.OutputTokens = u.Output
		reply.CachedTokens = u.CacheRead
		reply.CacheWriteTokens = u.CacheWrite
		reply.ReasoningTokens = u.Details.Thinking
	}
	if category := msg.StopDetails.Category; category != "" {
		next := "reword the question, or use another model"
		if category == "reasoning_extraction" {
			next = "use a prompt and a schema that do not ask for its reasoning"
		}
		warning := fmt.Sprintf("%s refused to reply (%.40s); %s", m.name, category, next)
		reply.Warnings = append(reply.Warnings, warning)
	}
	return m.endpoint.Vet(reply, m.name, msg.Usage != nil), nil
}
