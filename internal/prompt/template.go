package prompt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Template words a question from a row, as "Is this spam? {body}" does. The
// zero value has no text and no slots.
type Template struct {
	// Texts stand before, between and after the Slots, so there is one more of them.
	Texts, Slots []string
}

// ParseTemplate splits text at each {name}. A doubled brace stands for a brace.
func ParseTemplate(text string) (Template, error) {
	if text == "" {
		return Template{}, nil
	}
	var t Template
	var literal strings.Builder
	for {
		i := strings.IndexAny(text, "{}")
		if i < 0 {
			break
		}
		literal.WriteString(text[:i])
		text = text[i:]
		if strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "}}") {
			literal.WriteByte(text[0])
			text = text[2:]
			continue
		}

		name, rest, closed := strings.Cut(text[1:], "}")
		if text[0] == '}' || !closed || strings.Contains(name, "{") || strings.TrimSpace(name) == "" {
			const cure = "write {column} for a column, and {{ or }} for a brace"
			return Template{}, fmt.Errorf("has a stray brace at %.30q; %s", text, cure)
		}
		t.Texts = append(t.Texts, literal.String())
		t.Slots = append(t.Slots, name)
		literal.Reset()
		text = rest
	}
	if t.Slots == nil {
		return Template{}, errNoSlot
	}
	t.Texts = append(t.Texts, literal.String()+text)
	return t, nil
}

var errNoSlot = errors.New("names no column, so every row would ask the same; put a column in braces, as in {review}")

// Word returns the question for a lone text: the text itself if the template
// has worded it already, and otherwise the template filled with it. It reports
// false if that would take several texts.
func (t Template) Word(text string) (question string, ok bool) {
	hasWords := strings.TrimSpace(strings.Join(t.Texts, "")) != ""
	if t.Slots == nil || hasWords && t.Fits(text) {
		return text, true
	}
	if slices.ContainsFunc(t.Slots, func(name string) bool { return name != t.Slots[0] }) {
		return "", false
	}
	return strings.Join(t.Texts, strings.TrimSpace(text)), true
}

// Fits reports whether filling the template could have given question, but for
// blanks at its ends. Every question fits the zero Template.
func (t Template) Fits(question string) bool {
	if t.Slots == nil {
		return true
	}
	last := len(t.Slots)
	rest, begins := strings.CutPrefix(strings.TrimSpace(question), strings.TrimSpace(t.Texts[0]))
	rest, ends := strings.CutSuffix(rest, strings.TrimSpace(t.Texts[last]))
	for _, between := range t.Texts[1:last] {
		_, after, found := strings.Cut(rest, strings.TrimSpace(between))
		if !found {
			return false
		}
		rest = after
	}
	return begins && ends
}
