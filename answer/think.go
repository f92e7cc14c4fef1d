package answer

import (
	"encoding/json"
	"strings"
)

// thinkTags are the marks that open and close thinking text, in lower case.
var thinkTags = []struct{ open, close string }{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"<seed:think>", "</seed:think>"},
	{"<|begin_of_thought|>", "<|end_of_thought|>"},
	{"<|channel|>analysis", "<|channel|>final<|message|>"},
	{"[think]", "[/think]"},
	{"◁think▷", "◁/think▷"},
}

// Visible returns reply without its thinking text, trimmed of space. Thinking
// tags may nest; a tag never opened hides all before it, and a tag never closed
// hides all after it. Tags within a reply that is one JSON value are its data.
func Visible(reply string) string {
	var kept []string
	depth, from := 0, 0
	for i := 0; i < len(reply); i++ {
		if reply[i] != '<' && reply[i] != '[' && reply[i] != "◁"[0] {
			continue
		}
		n, opens := thinkTag(reply[i:])
		switch {
		case n == 0:
			continue
		case from == 0 && json.Valid([]byte(reply)):
			return strings.TrimSpace(reply)
		case opens:
			if depth == 0 {
				kept = append(kept, reply[from:i])
			}
			depth++
		case depth == 0:
			kept = kept[:0]
		default:
			depth--
		}
		from = i + n
		i = from - 1
	}
	if depth == 0 {
		kept = append(kept, reply[from:])
	}
	return strings.TrimSpace(strings.Join(kept, ""))
}

// thinkTag returns the length of the thinking tag that s starts with, or 0.
func thinkTag(s string) (n int, opens bool) {
	for _, t := range thinkTags {
		if hasPrefix(s, t.open) {
			return len(t.open), true
		}
		if hasPrefix(s, t.close) {
			return len(t.close), false
		}
	}
	return 0, false
}
