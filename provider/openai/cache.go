package openai

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/provider/internal/wire"
)

const fieldCacheOptions = "prompt_cache_options"

// A cacheMark is the field of a part that has the prompt cached up to its end.
type cacheMark struct{ name, value string }

var (
	breakpoint   = cacheMark{"prompt_cache_breakpoint", `{"mode":"explicit"}`}
	cacheControl = cacheMark{"cache_control", `{"type":"ephemeral"}`}
)

// cacheMarkOf returns the mark that a model needs. It is zero for one whose
// service finds what repeats by itself.
func cacheMarkOf(vendor, model string) cacheMark {
	switch {
	case vendor == "openai", vendor == "azure":
		return breakpoint
	case vendor == "openrouter" && strings.HasPrefix(model, "anthropic/"):
		return cacheControl
	}
	return cacheMark{}
}

// setCache marks what a long prompt shares with others, unless the caller manages the cache.
// OpenAI also writes the whole prompt to its cache, for a surcharge, unless it is told not to.
func (d *draft) setCache() {
	if d.mark.name == "" || managesCache(d.req, d.mark) {
		return
	}
	messages, size := d.mark.place(d.req)
	if size < limit.Cacheable || d.has("no cache marks", (*wire.Refusal).Invalid) {
		return
	}
	d.req.Messages = messages

	wholeRepeats := d.req.Prefix != "" && d.req.Purpose != mirror.PurposeReflect
	if d.mark == breakpoint && !wholeRepeats {
		d.fields[fieldCacheOptions] = map[string]string{"mode": "explicit"}
	}
}

func managesCache(req mirror.Request, mark cacheMark) bool {
	isMarked := func(part json.RawMessage) bool { return bytes.Contains(part, []byte(`"`+mark.name+`"`)) }
	hasMark := func(m mirror.Message) bool { return slices.ContainsFunc(m.Parts, isMarked) }
	return req.Extra[fieldCacheOptions] != nil || req.Extra[mark.name] != nil ||
		slices.ContainsFunc(req.Messages, hasMark)
}

// place returns the messages with up to two marks, each if enough comes before it: after
// the system prompt, which other questions share, and after the request's Prefix, which
// the calls of a vote share. It also returns the size of the whole prompt.
func (c cacheMark) place(req mirror.Request) (messages []mirror.Message, size int) {
	messages = slices.Clone(req.Messages)
	lastSystem := slices.IndexFunc(messages, func(m mirror.Message) bool { return !llm.IsSystem(m) }) - 1
	turn := llm.UserTurn(req.Conversation)

	size = len(req.Extra["tools"])
	for i, m := range messages {
		size += sizeOf(m)
		switch {
		case size < limit.Cacheable:
		case i == lastSystem:
			messages[i] = c.after(m, 0)
		case i == turn && req.Prefix != "":
			rest, opens := strings.CutPrefix(req.Text(), req.Prefix)
			if opens && size-len(rest) >= limit.Cacheable {
				messages[i] = c.after(m, len(rest))
			}
		}
	}
	return messages, size
}

// after returns m with a mark on its last text, of which so many bytes at the end go
// into a part of their own.
func (c cacheMark) after(m mirror.Message, unshared int) mirror.Message {
	parts := m.Parts
	if parts == nil {
		parts = []json.RawMessage{wire.TextPart(m.Content)}
	}
	for i, part := range slices.Backward(parts) {
		text := gjson.GetBytes(part, "text").Str
		if strings.TrimSpace(text) == "" {
			continue
		}
		end := max(len(text)-unshared, 0)
		if strings.TrimSpace(text[:end]) == "" || strings.TrimSpace(text[end:]) == "" {
			end = len(text) // services refuse a blank part
		}

		marked, _ := json.Marshal(map[string]any{"type": "text", "text": text[:end], c.name: json.RawMessage(c.value)})
		split := []json.RawMessage{marked}
		if end < len(text) {
			split = append(split, wire.TextPart(text[end:]))
		}
		m.Parts = slices.Concat(parts[:i], split, parts[i+1:])
		break
	}
	return m
}

// sizeOf stands for a message's tokens. An image or a document is as a rule enough to be cached.
func sizeOf(m mirror.Message) int {
	if m.Parts == nil {
		return len(m.Content)
	}
	size := 0
	for _, part := range m.Parts {
		if text := gjson.GetBytes(part, "text"); text.Exists() {
			size += len(text.Str)
		} else {
			size += limit.Cacheable
		}
	}
	return size
}
