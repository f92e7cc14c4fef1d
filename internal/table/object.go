package table

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// A member is a key and its value in a JSON object, both as they were written.
type member struct{ key, value string }

// members iterates over a valid, compact JSON object without decoding it.
func members(object string) iter.Seq[member] {
	return func(yield func(member) bool) {
		for rest := object[1:]; len(rest) > 1; {
			k := stringEnd(rest)
			if k+1 >= len(rest) {
				return
			}
			n, _ := valueEnd(rest[k+1:])
			if !yield(member{rest[:k], rest[k+1 : k+1+n]}) {
				return
			}
			rest = rest[min(k+n+2, len(rest)):]
		}
	}
}

// stringEnd returns the length of the JSON string that starts s.
func stringEnd(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(s)
}

// valueEnd returns the length and the depth of the JSON value that starts s.
func valueEnd(s string) (n, deepest int) {
	for depth := 0; n < len(s); n++ {
		switch c := s[n]; {
		case c == '"':
			n += stringEnd(s[n:]) - 1
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case depth == 0 && (c == ',' || c == '}'):
			return n, deepest
		case c == '}' || c == ']':
			depth--
		}
	}
	return n, deepest
}

func (m member) name() string { return unquote(m.key) }

func (m member) cell() Cell {
	switch {
	case m.value == "" || m.value == "null":
		return Cell{}
	case m.value[0] == '"':
		return Cell{Text: unquote(m.value)}
	case m.value[0] == '{' || m.value[0] == '[':
		return Cell{Kind: Nested, Text: m.value}
	case m.value == "true" || m.value == "false":
		return Cell{Kind: Bool, Text: m.value}
	}
	return Cell{Kind: Number, Text: m.value}
}

// unquote decodes a valid JSON string.
func unquote(s string) (text string) {
	if len(s) >= 2 && !strings.Contains(s, `\`) {
		return s[1 : len(s)-1]
	}
	_ = json.Unmarshal([]byte(s), &text)
	return text
}

// encode appends v to buf as JSON, leaving <, > and & readable.
func encode(buf *bytes.Buffer, v any) error {
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	buf.Truncate(buf.Len() - 1) // the newline
	return nil
}

// quote appends text to buf as a JSON string.
func quote(buf *bytes.Buffer, text string) { _ = encode(buf, text) }
