package anthropic

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mirror/mirror"
)

type turn struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// A block is a piece of a turn. Its type says which fields it uses.
type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	Source       source          `json:"source,omitzero"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      []block         `json:"content,omitempty"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

// A source is an image or a document.
type source struct {
	Type      string `json:"type"`
	URL       string `json:"url,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	Data      string `json:"data,omitempty"`
}

func textBlock(text string) block { return block{Type: "text", Text: text} }

// addMessage translates a message. The API has two roles and one system prompt,
// so tool results speak as the user, and instructions move to the front.
func (t *translation) addMessage(m mirror.Message) error {
	blocks, err := t.content(m)
	if err != nil {
		return err
	}
	if !isNull(m.Extra["name"]) && m.Role != "tool" {
		t.ignore("name")
	}
	switch m.Role {
	case "system", "developer":
		t.System = append(t.System, blocks...)
	case "user":
		t.addTurn("user", blocks...)
	case "assistant":
		uses, err := toolUses(m.Extra["tool_calls"])
		if err != nil {
			return err
		}
		t.addTurn("assistant", append(blocks, uses...)...)
	case "tool":
		result := block{Type: "tool_result", Content: blocks}
		if decode(m.Extra["tool_call_id"], &result.ToolUseID) != nil || result.ToolUseID == "" {
			return errors.New("a tool's result has no tool_call_id")
		}
		t.addTurn("user", result)
	default:
		return fmt.Errorf("the role %.40q is unknown", m.Role)
	}
	return nil
}

// addTurn joins neighbours of one role, since the results of tools called
// together must share a turn.
func (t *translation) addTurn(role string, blocks ...block) {
	switch last := len(t.Messages) - 1; {
	case len(blocks) == 0:
	case last >= 0 && t.Messages[last].Role == role:
		t.Messages[last].Content = append(t.Messages[last].Content, blocks...)
	default:
		t.Messages = append(t.Messages, turn{role, blocks})
	}
}

// content translates a message's text or parts, less blank texts, which the API refuses.
func (t *translation) content(m mirror.Message) (blocks []block, err error) {
	add := func(b block) {
		if b.Type != "text" || strings.TrimSpace(b.Text) != "" {
			blocks = append(blocks, b)
		}
	}
	if m.Parts == nil {
		add(textBlock(m.Content))
	}
	for _, raw := range m.Parts {
		b, err := t.part(raw)
		if err != nil {
			return nil, err
		}
		add(b)
	}
	return blocks, nil
}

func (t *translation) part(raw json.RawMessage) (b block, err error) {
	var p struct {
		Type, Text, Refusal string
		ImageURL            struct{ URL, Detail string } `json:"image_url"`
		File                struct {
			Data string `json:"file_data"`
		}
		CacheControl json.RawMessage `json:"cache_control"`
	}
	if err := decode(raw, &p); err != nil {
		return b, err
	}
	switch p.Type {
	case "text", "refusal":
		b = textBlock(p.Text + p.Refusal)
	case "image_url":
		if detail := p.ImageURL.Detail; detail != "" && detail != "auto" {
			t.ignore("detail")
		}
		b.Type = "image"
		b.Source, err = parseSource(p.ImageURL.URL)
	case "file":
		b.Type = "document"
		b.Source, err = parseSource(p.File.Data)
	default:
		err = fmt.Errorf("it takes no part of type %.40q", p.Type)
	}
	b.CacheControl = p.CacheControl
	return b, err
}

// parseSource reads a web address, which the service fetches, or a data URI.
func parseSource(address string) (source, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	switch strings.ToLower(scheme) {
	case "http", "https":
		return source{Type: "url", URL: address}, nil
	case "data":
		if kind, data, ok := strings.Cut(rest, ";base64,"); ok {
			kind, _, _ = strings.Cut(strings.ToLower(kind), ";")
			kind = strings.Replace(kind, "image/jpg", "image/jpeg", 1)
			return source{Type: "base64", MediaType: kind, Data: data}, nil
		}
	}
	return source{}, errors.New("an image or a file must be a web address or a data URI in base64")
}
