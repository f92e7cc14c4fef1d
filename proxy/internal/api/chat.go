package api

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mirror/mirror"
)

// Chat reads b as a request to /v1/chat/completions.
func Chat(b *Body) (Request, error) {
	r := b.request("max_tokens", "max_completion_tokens")
	b.take("messages", &r.Conversation.Messages, "a list of objects, each with a role and a content of text or parts")
	if len(r.Conversation.Messages) == 0 {
		b.refuse("messages", "is missing; give at least one from the user")
	}
	var stream struct {
		IncludeUsage bool `json:"include_usage"`
	}
	b.take("stream_options", &stream, `an object, such as {"include_usage": true}`)

	b.peek("tools", new([]struct{}), "a list of objects")
	if b.has("functions") {
		b.refuse("functions", "cannot be voted on; use tools")
	}
	var modalities []string
	b.peek("modalities", &modalities, "a list of strings")
	if slices.Contains(modalities, "audio") {
		b.refuse("modalities", "cannot include audio in a vote; ask for text")
	}
	if string(b.fields["logprobs"]) == "true" {
		r.Warnings = append(r.Warnings, "a vote returns no logprobs; use mirror.confidence")
	}

	r.Responder = chat{b.envelope("chatcmpl-"), stream.IncludeUsage}
	return b.finish(r)
}

// chat is the [Responder] of Chat Completions.
type chat struct {
	envelope
	streamsUsage bool
}

// A completion is a whole response, or a chunk of one.
type completion struct {
	ID       string         `json:"id"`
	Object   string         `json:"object"`
	Created  int64          `json:"created"`
	Model    string         `json:"model"`
	Choices  []choice       `json:"choices"`
	Usage    *chatUsage     `json:"usage,omitempty"`
	Mirror   *mirror.Result `json:"mirror,omitempty"`
	Progress *progress      `json:"mirror_event,omitempty"`
}

type choice struct {
	Index        int       `json:"index"`
	Message      *message  `json:"message,omitempty"`
	Delta        *delta    `json:"delta,omitempty"`
	Logprobs     *struct{} `json:"logprobs"`
	FinishReason *string   `json:"finish_reason"`
}

type message struct {
	Role      string     `json:"role"`
	Content   *string    `json:"content"`
	Refusal   *string    `json:"refusal"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
	Reasoning string     `json:"reasoning_content,omitempty"`
}

// A delta is a message whose empty fields are left out.
type delta struct {
	Role      string     `json:"role,omitempty"`
	Content   *string    `json:"content,omitempty"`
	Refusal   *string    `json:"refusal,omitempty"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
	Reasoning string     `json:"reasoning_content,omitempty"`
}

type toolCall struct {
	Index        *int            `json:"index,omitempty"` // in a stream
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     function        `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`

	PromptDetails struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details,omitzero"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details,omitzero"`
}

type progress struct {
	Call   mirror.Call   `json:"call"`
	Result mirror.Result `json:"result"`
}

func usageOf(r mirror.Result) *chatUsage {
	u := &chatUsage{Prompt: r.Usage.InputTokens, Completion: r.Usage.OutputTokens}
	u.Total = u.Prompt + u.Completion
	u.PromptDetails.Cached = r.Usage.CachedTokens
	u.CompletionDetails.Reasoning = r.Usage.ReasoningTokens
	return u
}

// message returns the assistant's message and the reason that it finished.
func (c chat) message(o Outcome) (m message, finish string) {
	m = message{Role: "assistant", Content: nullable(o.text), Refusal: nullable(o.refusal), Reasoning: o.reasoning}
	finish = "stop"
	for _, call := range o.calls {
		m.ToolCalls = append(m.ToolCalls, toolCall{
			ID:           call.ID,
			Type:         "function",
			Function:     function{call.Name, call.Arguments},
			ExtraContent: call.ExtraContent,
		})
		finish = "tool_calls"
	}
	if o.blank {
		m.Content = new("")
	}
	return m, cmp.Or(o.cut, finish)
}

func (c chat) Whole(o Outcome) any {
	m, finish := c.message(o)
	return completion{
		ID: c.id, Object: "chat.completion", Created: c.created, Model: c.model,
		Choices: []choice{{Message: &m, FinishReason: &finish}}, Usage: usageOf(o.Result), Mirror: &o.Result,
	}
}

func (c chat) chunk(d delta, finish string) *completion {
	return &completion{
		ID: c.id, Object: "chat.completion.chunk", Created: c.created, Model: c.model,
		Choices: []choice{{Delta: &d, FinishReason: nullable(finish)}},
	}
}

func (c chat) Opening() []Event {
	return []Event{{Data: c.chunk(delta{Role: "assistant"}, "")}}
}

// Progress returns a chunk with an empty delta, which other clients pass over.
func (c chat) Progress(call mirror.Call, sofar mirror.Result) Event {
	sofar.Trace = nil
	chunk := c.chunk(delta{}, "")
	chunk.Progress = &progress{call, sofar}
	return Event{Data: chunk}
}

func (c chat) Closing(o Outcome) []Event {
	m, finish := c.message(o)
	m.Role = ""
	for i := range m.ToolCalls {
		m.ToolCalls[i].Index = &i
	}
	last := c.chunk(delta{}, finish)
	events := []Event{{Data: c.chunk(delta(m), "")}, {Data: last}}
	if c.streamsUsage {
		last = c.chunk(delta{}, "")
		last.Choices = []choice{}
		last.Usage = usageOf(o.Result)
		events = append(events, Event{Data: last})
	}
	last.Mirror = &o.Result
	return append(events, Event{Data: "[DONE]"})
}

func (chat) Failure(e *Error) Event { return Event{Data: e.Body()} }
