package api

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
)

// Responses reads b as a request to /v1/responses, and puts it in the terms of
// Chat Completions.
func Responses(b *Body) (Request, error) {
	echo := b.echo()
	r := b.request("max_output_tokens")
	for _, name := range []string{"previous_response_id", "conversation", "prompt"} {
		if b.has(name) {
			b.refuse(name, "needs stored state, and this server keeps none; send the whole conversation in input")
		}
	}
	var background bool
	b.take("background", &background, "true or false")
	if background {
		b.refuse("background", "needs stored state, and this server keeps none; stream the response instead")
	}
	// Chat Completions lacks these, or gives them another meaning.
	for _, name := range []string{
		"previous_response_id", "conversation", "prompt", "store", "metadata", "include", "truncation",
		"stream_options", "top_logprobs", "max_tool_calls",
	} {
		delete(b.fields, name)
	}

	var instructions string
	b.take("instructions", &instructions, "a string")
	if instructions != "" {
		r.Conversation.Messages = []mirror.Message{{Role: "system", Content: instructions}}
	}
	r.Conversation.Messages = b.input(r.Conversation.Messages)
	b.convertText()
	b.convertTools()
	var reasoning struct{ Effort string }
	b.take("reasoning", &reasoning, "an object")
	if reasoning.Effort != "" {
		b.put("reasoning_effort", reasoning.Effort)
	}

	r.Responder = &responses{envelope: b.envelope("resp_"), echo: echo}
	return b.finish(r)
}

// echo returns the request's fields that a response repeats.
func (b *Body) echo() object {
	echo := object{
		"instructions":        nil,
		"max_output_tokens":   nil,
		"metadata":            object{},
		"parallel_tool_calls": true,
		"temperature":         nil,
		"text":                object{"format": object{"type": "text"}},
		"tool_choice":         "auto",
		"tools":               []any{},
		"top_p":               nil,
	}
	for name := range echo {
		if b.has(name) {
			echo[name] = b.fields[name]
		}
	}
	return echo
}

// input appends the request's input to messages.
func (b *Body) input(messages []mirror.Message) []mirror.Message {
	input := gjson.ParseBytes(b.fields["input"])
	delete(b.fields, "input")
	switch {
	case input.Type == gjson.String:
		return append(messages, b.message("user", input))
	case input.Type == gjson.Null:
		b.refuse("input", "is missing; give a question")
	case !input.IsArray():
		b.refuse("input", "must be a string or a list of items")
	}

	history := history{messages: messages}
	for _, item := range input.Array() {
		b.addItem(&history, item)
	}
	return history.messages
}

// A history gathers the items of an input as messages.
type history struct {
	messages  []mirror.Message
	calls     []toolCall // made together, so they share the last message
	reasoning string     // behind the next calls
}

func (b *Body) addItem(h *history, item gjson.Result) {
	switch kind := cmp.Or(item.Get("type").Str, "message"); kind {
	case "message":
		role := item.Get("role").Str
		if role == "" {
			b.refuse("input", "has a message without a role; give it one")
		}
		h.messages = append(h.messages, b.message(role, item.Get("content")))
		h.calls = nil
	case "function_call":
		h.addCall(item)
	case "function_call_output":
		id, _ := splitCallID(item.Get("call_id").Str)
		m := b.message("tool", item.Get("output"))
		m.Extra = map[string]json.RawMessage{"tool_call_id": encode(id)}
		h.messages = append(h.messages, m)
		h.calls = nil
		h.reasoning = ""
	case "reasoning":
		h.reasoning = item.Get(`content.#(type=="reasoning_text").text`).Str
	case "item_reference":
		b.refuse("input", "refers to a stored item, and this server keeps none; send the item whole. "+
			"In Vercel's AI SDK, set providerOptions.openai.store to false, or use .chat()")
	default:
		const reason = "has an item of type %.40q, which a vote cannot use; send messages and function calls"
		b.refuse("input", reason, kind)
	}
}

func (h *history) addCall(item gjson.Result) {
	id, extra := splitCallID(item.Get("call_id").Str)
	called := function{Name: item.Get("name").Str, Arguments: item.Get("arguments").String()}
	h.calls = append(h.calls, toolCall{ID: id, Type: "function", Function: called, ExtraContent: extra})

	if n := len(h.messages); n == 0 || h.messages[n-1].Role != "assistant" {
		h.messages = append(h.messages, mirror.Message{Role: "assistant"})
	}
	last := &h.messages[len(h.messages)-1]
	last.Extra = map[string]json.RawMessage{"content": encode(nil), "tool_calls": encode(h.calls)}
	if h.reasoning != "" {
		last.Extra["reasoning_content"] = encode(h.reasoning)
	}
}

// message converts a content, which is a string or a list of parts.
func (b *Body) message(role string, content gjson.Result) mirror.Message {
	m := mirror.Message{Role: role, Content: content.Str}
	switch {
	case content.IsArray():
		for _, part := range content.Array() {
			m.Parts = append(m.Parts, encode(b.part(part)))
		}
	case content.Type != gjson.String && content.Raw != "null":
		b.refuse("input", "has a content that is neither a string nor a list of parts")
	}
	return m
}

// part converts one part of a content.
func (b *Body) part(part gjson.Result) object {
	field := func(name string) string { return part.Get(name).Str }
	kind := field("type")
	switch {
	case kind == "input_text", kind == "output_text", kind == "refusal":
		return object{"type": "text", "text": cmp.Or(field("text"), field("refusal"))}
	case kind == "input_image" && field("image_url") != "":
		image := object{"url": field("image_url"), "detail": cmp.Or(field("detail"), "auto")}
		return object{"type": "image_url", "image_url": image}
	case kind == "input_file" && field("file_data") != "":
		return object{"type": "file", "file": object{"filename": field("filename"), "file_data": field("file_data")}}
	}
	b.refuse("input", "has a part of type %.40q that a vote cannot use; "+
		"send input_text, input_image with image_url, or input_file with file_data", kind)
	return nil
}

// A flat is a typed object of the Responses API. Chat Completions has the same
// fields, but nests all except the type under the type's name.
type flat map[string]json.RawMessage

func (f flat) is(kind string) bool { return string(f["type"]) == `"`+kind+`"` }

func (f flat) nest(kind string) object {
	inner := flat{}
	for name, value := range f {
		if name != "type" && given(value) {
			inner[name] = value
		}
	}
	return object{"type": kind, kind: inner}
}

func (b *Body) convertText() {
	var text struct {
		Format    flat
		Verbosity string
	}
	b.take("text", &text, "an object")
	switch {
	case text.Format.is("json_schema"):
		b.put("response_format", text.Format.nest("json_schema"))
	case text.Format.is("json_object"):
		b.put("response_format", text.Format)
	case text.Format != nil && !text.Format.is("text"):
		b.refuse("text.format", "must have the type text, json_object or json_schema")
	}
	if text.Verbosity != "" {
		b.put("verbosity", text.Verbosity)
	}
}

func (b *Body) convertTools() {
	var tools []flat
	b.take("tools", &tools, "a list of objects")
	if len(tools) == 0 {
		delete(b.fields, "tool_choice") // Chat Completions refuses these without tools
		delete(b.fields, "parallel_tool_calls")
		return
	}

	nested := make([]object, len(tools))
	for i, tool := range tools {
		if !tool.is("function") {
			b.refuse("tools", "may hold only functions in a vote; leave out the others")
		}
		nested[i] = tool.nest("function")
	}
	b.put("tools", nested)

	var named flat
	if json.Unmarshal(b.fields["tool_choice"], &named) == nil && named != nil {
		if !named.is("function") {
			b.refuse("tool_choice", "must be auto, none, required or one function")
		}
		b.put("tool_choice", named.nest("function"))
	}
}
