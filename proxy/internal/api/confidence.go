package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mirror/mirror"
)

// confidenceField is the field of a client's schema that the server fills.
const confidenceField = "mirror_confidence"

// ConfidenceFields are the places where a client wants the confidence: those whose
// schema has the field mirror_confidence. The model is not asked for that field, and
// whatever it writes there is dropped.
type ConfidenceFields struct {
	content bool     // the reply's own JSON
	tools   []string // the arguments of these tools
}

// findConfidenceFields sets r.Confidence, and takes the field out of the request's schemas.
func (r *Request) findConfidenceFields() {
	extra := r.Conversation.Extra
	if format, ok := r.withoutField(extra["response_format"], "json_schema.schema."); ok {
		extra["response_format"] = format
		r.Confidence.content = true
	}
	if schema, ok := r.withoutField(r.Options["schema"], ""); ok {
		r.Options["schema"] = schema
		r.Confidence.content = true
	}
	if slices.ContainsFunc(r.Conversation.Messages, spellsOutField) {
		r.Confidence.content = true
	}

	var tools []json.RawMessage
	if !bytes.Contains(extra["tools"], []byte(confidenceField)) || json.Unmarshal(extra["tools"], &tools) != nil {
		return
	}
	for i, tool := range tools {
		if without, ok := r.withoutField(tool, "function.parameters."); ok {
			tools[i] = without
			r.Confidence.tools = append(r.Confidence.tools, gjson.GetBytes(tool, "function.name").Str)
		}
	}
	extra["tools"] = encode(tools)
}

var fieldInSchema = regexp.MustCompile(`"` + confidenceField + `"\s*:\s*\{`)

// spellsOutField reports whether the text of a message has a schema with the field.
func spellsOutField(m mirror.Message) bool {
	inPart := func(part json.RawMessage) bool {
		return bytes.Contains(part, []byte(confidenceField)) &&
			fieldInSchema.MatchString(gjson.GetBytes(part, "text").Str)
	}
	return fieldInSchema.MatchString(m.Content) || slices.ContainsFunc(m.Parts, inPart)
}

// withoutField takes the field out of the schema whose keys start with the given path.
// It reports whether the schema had it.
func (r *Request) withoutField(value json.RawMessage, at string) (json.RawMessage, bool) {
	path := at + "properties." + confidenceField
	field := gjson.GetBytes(value, path)
	if !field.Exists() {
		return nil, false
	}
	if !strings.Contains(field.Get("[type,anyOf.#.type]").Raw, `"number"`) {
		const warning = confidenceField + " is not a number in the schema, so the model wrote it; " +
			"make it one to get the vote's confidence"
		r.Warnings = append(r.Warnings, warning)
		return nil, false
	}

	value, _ = sjson.DeleteBytes(value, path)
	required := gjson.GetBytes(value, at+"required").Array()
	i := slices.IndexFunc(required, func(name gjson.Result) bool { return name.Str == confidenceField })
	if i >= 0 {
		value, _ = sjson.DeleteBytes(value, at+"required."+strconv.Itoa(i))
	}
	return value, true
}

// Hide returns m, less any confidence that it makes up. A model does so where
// the prompt spells the schema out, or an earlier turn shows the field.
func (f ConfidenceFields) Hide(m mirror.Model) mirror.Model {
	if !f.content && f.tools == nil {
		return m
	}
	remove := func(record string) (string, error) { return sjson.Delete(record, confidenceField) }
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		return f.edit(reply, remove), err
	})
}

func (f ConfidenceFields) fill(reply mirror.Reply, confidence float64) mirror.Reply {
	return f.edit(reply, func(record string) (string, error) { return sjson.Set(record, confidenceField, confidence) })
}

// edit changes each record of a reply that has the field, and nothing around it.
func (f ConfidenceFields) edit(reply mirror.Reply, change func(record string) (string, error)) mirror.Reply {
	if reply.Unfinished == "length" { // its last whole object may be an inner one
		return reply
	}
	within := func(text string) string {
		start, end := lastObject(text)
		changed, err := change(text[start:end])
		if end == 0 || err != nil {
			return text
		}
		return text[:start] + changed + text[end:]
	}

	if f.content {
		reply.Text = within(reply.Text)
	}
	reply.ToolCalls = slices.Clone(reply.ToolCalls)
	for i, call := range reply.ToolCalls {
		if slices.Contains(f.tools, call.Name) {
			reply.ToolCalls[i].Arguments = within(cmp.Or(call.Arguments, "{}"))
		}
	}
	return reply
}

// lastObject returns the bounds of the last JSON object in text that is not
// within another, or zeros.
func lastObject(text string) (start, end int) {
	at := 0
	for {
		skip := strings.IndexByte(text[at:], '{')
		if skip < 0 {
			return start, end
		}
		at += skip

		dec := json.NewDecoder(strings.NewReader(text[at:]))
		err := dec.Decode(new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at += max(1, int(syntax.Offset)-1)
			continue
		}
		if err != nil {
			return start, end
		}
		start = at
		end = at + int(dec.InputOffset())
		at = end
	}
}
