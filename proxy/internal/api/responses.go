package api

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"

	"github.com/mirror/mirror"
)

// responses is the [Responder] of the Responses API.
type responses struct {
	envelope
	echo     object
	sequence int // of the next event
}

// with returns a copy of o that has further fields.
func with(o, fields object) object {
	o = maps.Clone(o)
	maps.Copy(o, fields)
	return o
}

func (s *responses) begun() object {
	return with(s.echo, object{
		"id": s.id, "object": "response", "created_at": s.created, "model": s.model, "status": "in_progress",
		"output": []object{}, "usage": nil, "error": nil, "incomplete_details": nil, "store": false,
	})
}

func (s *responses) ended(o Outcome, items []item) object {
	output := []object{}
	for _, it := range items {
		output = append(output, it.whole)
	}
	u := usageOf(o.Result)
	usage := object{
		"input_tokens":          u.Prompt,
		"output_tokens":         u.Completion,
		"total_tokens":          u.Total,
		"input_tokens_details":  object{"cached_tokens": u.PromptDetails.Cached, "cache_write_tokens": 0},
		"output_tokens_details": object{"reasoning_tokens": u.CompletionDetails.Reasoning},
	}
	response := with(s.begun(), object{"status": "completed", "output": output, "mirror": o.Result, "usage": usage})
	if o.cut != "" {
		response["status"] = "incomplete"
		response["incomplete_details"] = object{"reason": incompleteReasons[o.cut]}
	}
	return response
}

var incompleteReasons = map[string]string{"length": "max_output_tokens", "content_filter": "content_filter"}

// extraMark parts a call's id from what its vendor wants back with the result,
// such as Gemini's thought signature. This API has no field for that, and the
// id is all that every client returns.
const extraMark = "__extra__"

func callID(call mirror.ToolCall) string {
	if !given(call.ExtraContent) {
		return call.ID
	}
	return call.ID + extraMark + base64.RawURLEncoding.EncodeToString(call.ExtraContent)
}

func splitCallID(callID string) (id string, extra json.RawMessage) {
	id, encoded, _ := strings.Cut(callID, extraMark)
	if extra, err := base64.RawURLEncoding.DecodeString(encoded); err == nil && json.Valid(extra) {
		return id, extra
	}
	return callID, nil
}

// An item is one of a response's output.
type item struct {
	whole   object
	empty   object   // the fields that differ while a stream has yet to fill it
	filling []object // the events that do
}

// itemsOf returns the items that an outcome becomes.
func itemsOf(o Outcome) []item {
	var items []item
	if o.reasoning != "" {
		items = append(items, reasoningItem(o.reasoning))
	}
	if o.refusal != "" {
		items = append(items, messageItem(object{"type": "refusal", "refusal": o.refusal}, "refusal", object{}))
	} else if o.text != "" {
		part := object{"type": "output_text", "text": o.text, "annotations": []any{}}
		items = append(items, messageItem(part, "text", object{"logprobs": []any{}}))
	}
	for _, call := range o.calls {
		items = append(items, callItem(call))
	}

	for _, it := range items {
		it.whole["status"] = "completed"
		if o.cut != "" {
			it.whole["status"] = "incomplete"
		}
	}
	return items
}

func reasoningItem(text string) item {
	content := []object{{"type": "reasoning_text", "text": text}}
	return item{whole: object{"type": "reasoning", "id": "rs_" + rand.Text(), "summary": []any{}, "content": content}}
}

// messageItem returns the message of one part, whose text is in the named field.
// The events of that text also have the fields of extra.
func messageItem(part object, field string, extra object) item {
	prefix := "response." + part["type"].(string)
	return item{
		whole: object{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "content": []object{part}},
		empty: object{"content": []any{}},
		filling: []object{
			{"type": "response.content_part.added", "content_index": 0, "part": with(part, object{field: ""})},
			with(extra, object{"type": prefix + ".delta", "content_index": 0, "delta": part[field]}),
			with(extra, object{"type": prefix + ".done", "content_index": 0, field: part[field]}),
			{"type": "response.content_part.done", "content_index": 0, "part": part},
		},
	}
}

func callItem(call mirror.ToolCall) item {
	return item{
		whole: object{
			"type":      "function_call",
			"id":        "fc_" + rand.Text(),
			"call_id":   callID(call),
			"name":      call.Name,
			"arguments": call.Arguments,
		},
		empty: object{"arguments": ""},
		filling: []object{
			{"type": "response.function_call_arguments.delta", "delta": call.Arguments},
			{"type": "response.function_call_arguments.done", "name": call.Name, "arguments": call.Arguments},
		},
	}
}

// events returns those that build the item, at an index of the output.
func (it item) events(index int) []object {
	begun := with(it.whole, it.empty)
	begun["status"] = "in_progress"

	events := []object{{"type": "response.output_item.added", "output_index": index, "item": begun}}
	for _, event := range it.filling {
		events = append(events, with(event, object{"output_index": index, "item_id": it.whole["id"]}))
	}
	return append(events, object{"type": "response.output_item.done", "output_index": index, "item": it.whole})
}

// number makes the stream's next events of objects that have a type.
func (s *responses) number(objects ...object) []Event {
	events := make([]Event, len(objects))
	for i, o := range objects {
		o["sequence_number"] = s.sequence
		s.sequence++
		events[i] = Event{Name: o["type"].(string), Data: o}
	}
	return events
}

func (s *responses) Whole(o Outcome) any { return s.ended(o, itemsOf(o)) }

func (s *responses) Opening() []Event {
	response := s.begun()
	return s.number(
		object{"type": "response.created", "response": response},
		object{"type": "response.in_progress", "response": response},
	)
}

func (s *responses) Closing(o Outcome) []Event {
	items := itemsOf(o)
	var events []object
	for i, it := range items {
		events = append(events, it.events(i)...)
	}
	response := s.ended(o, items)
	events = append(events, object{"type": "response." + response["status"].(string), "response": response})
	return s.number(events...)
}

// Failure gives the error twice: flat, as the API defines the event, and under
// "error", which is what makes the SDKs raise.
func (s *responses) Failure(e *Error) Event {
	flat := object{"type": "error", "code": e.Code, "message": e.Message, "param": nullable(e.Param)}
	return s.number(with(e.Body(), flat))[0]
}
