package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
)

// message is the part of a response that a vote needs. Thinking is never read.
type message struct {
	Type    string
	Model   string
	Error   any
	Content []struct {
		Type, Text, ID, Name string
		Input                json.RawMessage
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
	switch err := json.Unmarshal(resp.Body, &msg); {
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
		case "tool_use":
			reply.ToolCalls = append(reply.ToolCalls, mirror.ToolCall{ID: b.ID, Name: b.Name, Arguments: cmp.Or(string(b.Input), "{}")})
		}
	}
	reply.Text = text.String()
	if u := msg.Usage; u != nil {
		reply.InputTokens, reply.OutputTokens = u.Input+u.CacheWrite+u.CacheRead, u.Output
		reply.CachedTokens, reply.CacheWriteTokens, reply.ReasoningTokens = u.CacheRead, u.CacheWrite, u.Details.Thinking
	}
	if category := msg.StopDetails.Category; category != "" {
		next := "reword the question, or use another model"
		if category == "reasoning_extraction" {
			next = "use a prompt that does not ask for its reasoning"
		}
		reply.Warnings = append(reply.Warnings, fmt.Sprintf("%s refused to reply (%.40s); %s", m.name, category, next))
	}
	return m.endpoint.Vet(reply, m.name, msg.Usage != nil), nil
}
