package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/table"
)

// roles gives the role that each name stands for, ShareGPT's included.
var roles = map[string]string{
	"system": "system", "developer": "developer", "user": "user", "human": "user", "tool": "tool",
	"assistant": "assistant", "gpt": "assistant", "model": "assistant", "bot": "assistant", "ai": "assistant",
}

func roleOf(message gjson.Result) string {
	return table.Fold(cmp.Or(message.Get("role").Str, message.Get("from").Str))
}

func contentOf(message gjson.Result) gjson.Result {
	return gjson.Parse(cmp.Or(message.Get("content").Raw, message.Get("value").Raw))
}

// isChat reports whether the question's cell is a list of messages. Text that
// spells one counts only under a name that says so: it may be there to be judged.
func (s *Set) isChat(cell table.Cell) bool {
	if s.opt.Template != "" {
		return false
	}
	spelled := strings.HasPrefix(cell.Text, "[") && s.slots[0].isOneOf(chatNames, []string{"prompt"})
	if cell.Kind != table.Nested && !spelled {
		return false
	}

	list := nested(cell)
	isMessage := func(m gjson.Result) bool { return roleOf(m) != "" && contentOf(m).Exists() }
	return list.IsArray() && slices.ContainsFunc(list.Array(), isMessage)
}

// turns splits a chat into what is asked and, if the assistant has the last
// word, that reply.
func turns(chat table.Cell) (asked []gjson.Result, reply gjson.Result) {
	asked = nested(chat).Array()
	if n := len(asked) - 1; n >= 0 && roles[roleOf(asked[n])] == "assistant" {
		return asked[:n], asked[n]
	}
	return asked, reply
}

// askChat is ask for a row of messages. Of each it keeps the fields that
// services know, and not those of a training file, such as a weight.
func (s *Set) askChat(row table.Row, chat table.Cell) (Item, error) {
	var c mirror.Conversation
	if system := s.system.cell(s.Layout, row); !system.Blank() {
		c.Messages = []mirror.Message{{Role: "system", Content: textOf(system)}}
	}
	if tools := nested(s.tools.cell(s.Layout, row)); tools.Get("0").Exists() {
		c.Extra = map[string]json.RawMessage{"tools": json.RawMessage(tools.Raw)}
	}

	asked, _ := turns(chat)
	shown := false
	for i, turn := range asked {
		m := mirror.Message{Role: roles[roleOf(turn)], Extra: map[string]json.RawMessage{}}
		if m.Role == "" {
			return Item{Row: row}, fmt.Errorf("message %d has the role %.40q; make it system, user, assistant or tool",
				i+1, roleOf(turn))
		}
		m.Content, m.Parts = readContent(contentOf(turn))
		if m.Role == "system" && m.Content == "" && m.Parts == nil {
			continue // some services refuse it
		}
		for _, name := range []string{"name", "tool_calls", "tool_call_id"} {
			if value := turn.Get(name); len(value.Array()) > 0 {
				m.Extra[name] = json.RawMessage(value.Raw)
			}
		}
		c.Messages = append(c.Messages, m)
		if m.Role == "user" {
			shown = m.Parts != nil || strings.TrimSpace(m.Content) != ""
		}
	}
	if !shown {
		return Item{Row: row}, fmt.Errorf("%w from the user in %q", errNoQuestion, s.slots[0].name)
	}
	return Item{Question: mirror.Question{Conversation: c}, IsChat: true, Row: row}, nil
}

// readContent returns a message's text and, if it has more than text, its parts.
func readContent(content gjson.Result) (text string, parts []json.RawMessage) {
	if !content.IsArray() {
		return content.String(), nil
	}
	var texts []string
	for _, part := range content.Array() {
		parts = append(parts, json.RawMessage(part.Raw))
		if part.Type == gjson.String || part.Get("text").Type == gjson.String {
			texts = append(texts, cmp.Or(part.Str, part.Get("text").Str))
		}
	}
	if len(texts) == len(parts) {
		parts = nil
	}
	return strings.Join(texts, "\n"), parts
}

// lastReply returns the known answer of a chat: the tools that its last reply
// calls, spelled as a vote on them is, or the answer in its text.
func (s *Set) lastReply(row table.Row, chat table.Cell) table.Cell {
	_, reply := turns(chat)
	if !reply.Exists() {
		return table.Cell{}
	}
	if nested(s.tools.cell(s.Layout, row)).Get("0").Exists() {
		var calls []string
		for _, call := range reply.Get("tool_calls.#.function").Array() {
			arguments, _ := record.Any.Reader.Known("", call.Get("arguments").String())
			name := toJSON(call.Get("name").Str)
			calls = append(calls, fmt.Sprintf(`{"name":%s,"arguments":%s}`, name, cmp.Or(arguments.Text, "{}")))
		}
		slices.Sort(calls)
		return table.Cell{Kind: toolCalls, Text: "[" + strings.Join(calls, ",") + "]"}
	}

	text, _ := readContent(contentOf(reply))
	if len(strings.Fields(text)) > 3 { // a sentence, not a bare value
		if a, ok := s.reader.Read(s.questionOf(row), text); ok {
			text = a.WithUnit()
		}
	}
	return table.Cell{Text: text}
}

// toolCalls is the kind of a known answer that is JSON, whatever the format.
const toolCalls table.Kind = "tool calls"
