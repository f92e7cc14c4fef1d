package kind

import (
	"cmp"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/llm"
)

func hasSchema(f answer.Format) bool { return len(f.Schema) > 0 && string(f.Schema) != "null" }

// Resolve returns f with the Kind that its other fields imply, if it names none.
func Resolve(f answer.Format) answer.Format {
	f.Kind = cmp.Or(f.Kind, answer.Auto)
	if f.Kind == answer.Auto && f.Schema != nil {
		f.Kind = answer.JSON
	}
	return f
}

// Sought says what a valid reply in a conversation holds, for a message.
func Sought(f answer.Format, c llm.Conversation) string {
	switch {
	case llm.OffersTools(c):
		return "a valid tool call"
	case f.Schema != nil:
		return "JSON that follows the schema"
	case f.Choices != nil:
		return "one of the choices"
	}
	return "a readable answer of the kind " + string(f.Kind)
}

// FormatFor returns the format that a conversation asks for in place of a task's:
// JSON, if it has a response_format or offers tools.
func FormatFor(c llm.Conversation) (f answer.Format, ok bool) {
	schema, wantsJSON := llm.WantsJSON(c)
	return answer.Format{Kind: answer.JSON, Schema: schema}, wantsJSON || llm.OffersTools(c)
}

// Narrows reports whether f asks for anything but any JSON value or any answer at all.
func Narrows(f answer.Format) bool {
	kind := Resolve(f).Kind
	return f.Choices != nil || f.Pattern != "" || f.Schema != nil || kind != answer.Auto && kind != answer.JSON
}

// TakesOptions reports whether an answer may be the letter of one of a question's options.
func TakesOptions(f answer.Format) bool {
	kind := Resolve(f).Kind
	lettered := len(f.Choices) == 0 || strings.EqualFold(f.Choices[0], "A")
	return lettered && (kind == answer.Auto || kind == answer.Choice)
}

// Mismatch says in what two formats give answers that cannot be compared with
// each other, as in "another schema", or returns "" if they can.
func Mismatch(a, b answer.Format) string {
	a = Resolve(a)
	b = Resolve(b)
	bothNamed := a.Kind != answer.Auto && b.Kind != answer.Auto
	switch {
	case len(unshared(a.Choices, b.Choices)) > 0:
		return "other choices"
	case !record.SameSchema(a.Schema, b.Schema):
		return "another schema"
	case a.Multi != b.Multi, a.Scale != b.Scale, b.Kind == answer.Prose, bothNamed && a.Kind != b.Kind:
		return "another kind of answer"
	}
	return ""
}
