package llm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A Conversation is a question in its context, in the shape of OpenAI's Chat
// Completions. The question is the last text from the user. Prompts wrap that
// text alone, and all else reaches every sample unchanged.
type Conversation struct {
	Messages []Message
	// Extra holds further fields of a request, such as "tools",
	// "response_format" or "top_p". With "tools" the vote is on the tool calls,
	// and with a JSON "response_format" on the JSON value.
	Extra map[string]json.RawMessage
}

// Text returns the last text from the user, or "" if there is none.
func (c Conversation) Text() string {
	turn := UserTurn(c)
	if turn < 0 {
		return ""
	}
	m := c.Messages[turn]
	if m.Parts == nil {
		return m.Content
	}
	_, text := lastText(m.Parts)
	return text
}

// UserTurn returns the index of the user's last message, or -1.
func UserTurn(c Conversation) int {
	for i, m := range slices.Backward(c.Messages) {
		if m.Role == "user" {
			return i
		}
	}
	return -1
}

// lastText returns the last text among parts with its index, which is -1 if there is none.
func lastText(parts []json.RawMessage) (index int, text string) {
	for i, raw := range slices.Backward(parts) {
		var part struct{ Type, Text string }
		if json.Unmarshal(raw, &part) == nil && part.Type == "text" {
			return i, part.Text
		}
	}
	return -1, ""
}

// HasMedia reports whether the user's last message has parts besides its text.
func HasMedia(c Conversation) bool {
	turn := UserTurn(c)
	if turn < 0 {
		return false
	}
	parts := c.Messages[turn].Parts
	index, _ := lastText(parts)
	return len(parts) > 1 || len(parts) == 1 && index < 0
}

// WithText returns a copy of c that has text in place of [Conversation.Text].
func WithText(c Conversation, text string) Conversation {
	turn := UserTurn(c)
	if turn < 0 {
		return withTurn(c, text)
	}
	c.Messages = slices.Clone(c.Messages)
	m := &c.Messages[turn]
	if m.Parts == nil {
		m.Content = text
	} else {
		m.Parts = withLastText(m.Parts, text)
	}
	return c
}

func withTurn(c Conversation, text string) Conversation {
	c.Messages = append(slices.Clip(c.Messages), Message{Role: "user", Content: text})
	return c
}

func withLastText(parts []json.RawMessage, text string) []json.RawMessage {
	parts = slices.Clone(parts)
	index, _ := lastText(parts)
	if index < 0 {
		if text == "" { // services refuse an empty part
			return parts
		}
		index = len(parts)
		parts = append(parts, json.RawMessage(`{"type":"text"}`))
	}

	var part map[string]json.RawMessage
	_ = json.Unmarshal(parts[index], &part) // lastText found it to be an object
	part["text"], _ = json.Marshal(text)
	parts[index], _ = json.Marshal(part)
	return parts
}

// ForReflection returns a copy of c that puts a reflection's prompt last and
// lets the model answer it in free text.
func ForReflection(c Conversation, prompt string) Conversation {
	if UserTurn(c) == len(c.Messages)-1 {
		c = WithText(c, prompt)
	} else { // tool calls and their results follow the question
		c = withTurn(c, prompt)
	}

	c.Extra = maps.Clone(c.Extra)
	delete(c.Extra, "response_format")
	delete(c.Extra, "stop")
	if OffersTools(c) {
		c.Extra["tool_choice"] = json.RawMessage(`"none"`)
	}
	return c
}

// shapingFields of a request give a form to the reply to the question.
var shapingFields = []string{
	"response_format", "stop", "tools", "tool_choice", "parallel_tool_calls",
	"logit_bias", "prediction", "grammar", "json_schema", "structured_outputs",
}

// Aside returns a conversation that asks only prompt, of the model that c is put
// to. It keeps no message of c, and no field that shapes the reply: those are
// meant for another task.
func Aside(c Conversation, prompt string) Conversation {
	extra := maps.Clone(c.Extra)
	maps.DeleteFunc(extra, func(name string, _ json.RawMessage) bool {
		return slices.Contains(shapingFields, name) || strings.HasPrefix(name, "guided_")
	})
	return withTurn(Conversation{Extra: extra}, prompt)
}

// HasStop reports whether c has a string at which replies are cut.
func HasStop(c Conversation) bool {
	stop := string(c.Extra["stop"])
	return stop != "" && stop != "null" && stop != "[]"
}

// WantsJSON reports whether c asks for a JSON reply, and by which schema if any.
func WantsJSON(c Conversation) (schema json.RawMessage, ok bool) {
	raw := c.Extra["response_format"]
	if raw == nil {
		return nil, false
	}
	var format struct {
		Type       string
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	}
	if json.Unmarshal(raw, &format) != nil {
		return nil, false
	}
	return format.JSONSchema.Schema, format.Type == "json_object" || format.Type == "json_schema"
}

// Tools returns, by name, the schema of each tool that the model may call, and
// whether it must call one.
func Tools(c Conversation) (schemas map[string]json.RawMessage, required bool) {
	type tool struct {
		Function struct {
			Name       string
			Parameters json.RawMessage
		}
	}
	choice := c.Extra["tool_choice"]
	if c.Extra["tools"] == nil || string(choice) == `"none"` {
		return nil, false
	}
	var tools []tool
	if json.Unmarshal(c.Extra["tools"], &tools) != nil || len(tools) == 0 {
		return nil, false
	}

	var chosen tool
	_ = json.Unmarshal(choice, &chosen) // it names a tool, or else is a word
	schemas = map[string]json.RawMessage{}
	for _, t := range tools {
		if chosen.Function.Name == "" || chosen.Function.Name == t.Function.Name {
			schemas[t.Function.Name] = t.Function.Parameters
		}
	}
	return schemas, string(choice) == `"required"` || chosen.Function.Name != ""
}

// OffersTools reports whether the model may call a tool.
func OffersTools(c Conversation) bool {
	schemas, _ := Tools(c)
	return schemas != nil
}
