package review

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// This file spells answers for people, who should never have to read JSON.

// words returns an answer on one line.
func (f *form) words(answer string) string {
	switch {
	case answer == "":
		return "cannot tell"
	case answer == "[]" && f.whole.Multi:
		return "no labels"
	}
	return inWords(answer)
}

// inWords returns a canonical value so that no one can misread it: a date has the name
// of its month, and a list or a record has no brackets or quotes of its own.
func inWords(value string) string {
	if date, err := time.Parse(time.DateOnly, value); err == nil {
		return date.Format("2 January 2006")
	}
	if parsed, ok := parseNested(value); ok {
		return valueInWords(parsed, "; ")
	}
	return value
}

// parseNested returns a text that is a list or an object in JSON.
func parseNested(text string) (gjson.Result, bool) {
	value := gjson.Parse(text)
	return value, (value.IsArray() || value.IsObject()) && gjson.Valid(text)
}

// valueInWords spells a JSON value, with a separator between the fields of an object.
func valueInWords(value gjson.Result, separator string) string {
	nested := func(part gjson.Result) string {
		if part.IsObject() {
			return "(" + valueInWords(part, ", ") + ")"
		}
		return valueInWords(part, ", ")
	}

	var parts []string
	switch {
	case isEmpty([]byte(value.Raw)):
		return "none"
	case value.IsBool():
		return yesOrNo(value.Bool())
	case value.Type == gjson.String:
		return value.Str
	case value.IsArray():
		for _, item := range value.Array() {
			parts = append(parts, nested(item))
		}
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, ",") }) {
			return strings.Join(parts, "; ")
		}
		return strings.Join(parts, ", ")
	case value.IsObject():
		for name, field := range value.ForEach {
			parts = append(parts, name.Str+": "+nested(field))
		}
		return strings.Join(parts, separator)
	}
	return value.Raw
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// shown fills in a side for the page.
func (f *form) shown(s side) side {
	s.Words = f.words(s.Answer)
	s.Fields = f.values(s.Answer)
	s.FieldWords = map[string]string{}
	for _, fd := range f.fields {
		if text, ok := fd.typedList(s.Fields[fd.Name]); ok {
			s.Fields[fd.Name] = text
		} else if value, ok := parseNested(s.Fields[fd.Name]); ok {
			s.FieldWords[fd.Name] = valueInWords(value, ", ")
		}
	}
	if len(f.fields) > 0 || f.whole.Multi {
		s.Reason = reasonInWords(s.Reason)
	}
	return s
}

// typedList returns a field's list in JSON with ; between its items, if it would be read back so.
func (fd field) typedList(list string) (string, bool) {
	value, ok := parseNested(list)
	if !ok || !fd.List || fd.Multi || fd.IsJSON() {
		return "", false
	}

	var items []string
	for _, item := range value.Array() {
		items = append(items, item.String())
	}
	if slices.ContainsFunc(items, func(item string) bool { return item == "" || strings.ContainsAny(item, ";|\n") }) {
		return "", false
	}
	if len(items) == 1 && strings.Contains(items[0], ",") {
		return items[0] + ";", true
	}
	return strings.Join(items, "; "), true
}

// jsonInReply matches a list or an object in a reply, and any fence around it.
var jsonInReply = regexp.MustCompile("(?s)(?:```\\w*\\s*)?([\\[{].*[\\]}])(?:\\s*```)?")

// reasonInWords returns a reply with its JSON as a line for each field.
func reasonInWords(reply string) string {
	at := jsonInReply.FindStringSubmatchIndex(reply)
	if at == nil {
		return reply
	}
	value, ok := parseNested(reply[at[2]:at[3]])
	if !ok {
		return reply
	}
	return reply[:at[0]] + valueInWords(value, "\n") + reply[at[1]:]
}
