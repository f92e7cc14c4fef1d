package answer

import (
	"encoding/json"
	"iter"
	"strings"
)

const (
	maxStatement  = 4096 // bytes of a stated answer, and of the end of a reply that states none
	maxStatements = 32   // looked at in one reply
)

// A statement is a place where a reply says what its answer is.
type statement struct {
	text   string   // the answer, and perhaps the rest of its sentence
	parts  []string // of a list of boxes, whose last is the text
	lead   string   // its sentence up to the word "answer"
	marker int      // where in the reply the marker is
	start  int      // where in the reply the text is
	boxed  bool     // the text is in a box, a tag or quotes, and so is all answer
	final  bool     // the wording leaves no doubt that this is the reply's answer
}

func (st statement) end() int { return st.start + len(st.text) }

// statements yields the statements of s, last first.
func statements(s string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		for i, seen := len(s)-1, 0; i >= 0 && seen < maxStatements; i-- {
			var st statement
			var ok bool
			switch s[i] {
			case '\\':
				if c := at(s, i+1); c == 'b' || c == 'f' {
					st, ok = boxesAt(s, i)
				}
			case '#':
				st, ok = hashesAt(s, i)
			case 'a', 'A':
				if at(s, i+1)|0x20 == 'n' && hasPrefix(s[i:], "answer") {
					st, ok = answerAt(s, i)
				} else if at(s, i+1) == 'n' {
					st, ok = phraseAt(s, i)
				}
			case 'r', 'R', 'c', 'C', 'b', 'B':
				if !isLetter(at(s, i-1)) {
					st, ok = phraseAt(s, i)
				}
			case "答"[0], "О"[0]:
				st, ok = phraseAt(s, i)
			}
			if !ok {
				continue
			}
			seen++
			if st.marker = i; st.start > 0 && !yield(st) {
				return
			}
		}
	}
}

// hashesAt reads "#### 18", which unlike a heading ends the reply or holds a
// number alone.
func hashesAt(s string, i int) (statement, bool) {
	rest, ok := strings.CutPrefix(s[i:], "####")
	if !ok || at(rest, 0) == '#' {
		return statement{}, false
	}
	line, after, _ := strings.Cut(clip(rest, maxStatement), "\n")
	if after != "" && strings.Trim(line, "0123456789,.-$ \r") != "" {
		return statement{}, false
	}
	return statement{text: line, start: i + len("####"), boxed: true, final: true}, true
}

var phrases = []string{
	"correct option is", "correct choice is", "correct option:", "correct choice:", "best option is", "best choice is",
	"respuesta es", "respuesta:", "resposta é", "resposta:", "réponse est", "réponse :", "réponse:",
	"risposta è", "risposta:", "antwort ist", "antwort lautet", "antwort:", "ответ:",
	"答案是", "答案为", "答案為", "答案：", "答案:", "答えは",
}

// phraseAt reads the markers that lack the English word "answer".
func phraseAt(s string, i int) (statement, bool) {
	for _, p := range phrases {
		if s[i]|0x20 != p[0]|0x20 {
			continue
		}
		if rest, ok := cutPhrase(s[i:], p); ok {
			return sentenceAt(s, len(s)-len(rest)), true
		}
	}
	return statement{}, false
}

var copulas = []string{"is", "would be", "should be", "must be", "will be"}

// answerAt reads the markers made of the word "answer", which is at s[i].
func answerAt(s string, i int) (statement, bool) {
	before := s[max(0, i-32):i]
	rest := clip(s[i+len("answer"):], maxStatement)
	end := i + len("answer") + len(rest)
	switch {
	case at(rest, 0) == '>':
		if open := strings.LastIndexByte(before, '<'); open < 0 || at(before, open+1) == '/' {
			return statement{}, false
		}
		text, _, _ := strings.Cut(rest[1:], "</")
		return statement{text: strings.TrimSpace(text), start: end - len(rest) + 1, boxed: true, final: true}, true
	case strings.HasPrefix(rest, `":`), strings.HasPrefix(rest, `" :`), strings.HasPrefix(rest, `':`):
		_, value, _ := strings.Cut(rest, ":")
		return statement{text: fieldValue(value), start: end - len(value), boxed: true, final: true}, true
	case at(rest, 0) == '(' && !strings.HasPrefix(rest, "(s)"):
		text, _, _ := strings.Cut(rest[1:], ")")
		return statement{text: text, start: end - len(rest) + 1, boxed: true, final: true}, true
	}

	rest = strings.TrimLeft(rest, "* ")
	rest, _ = cutPhrase(rest, "choice ", "option ", "here ")
	if startsWith(rest, "to", "for") { // the answer to the question "…" is
		if n := copulaIndex(clip(rest, 300)); n > 0 {
			rest = rest[n:]
		}
	}
	rest, ok := cutPhrase(rest, copulas...)
	if ok && (at(rest, 0) == '"' || at(rest, 0) == '`' || at(rest, 0) == '\'') {
		return statement{}, true // the marker is quoted, not used
	}
	if !ok {
		if rest, ok = cutPhrase(rest, ":", "=", "：", "}:", "} ="); !ok && !isHeading(before, rest) {
			return statement{}, false
		}
	}
	st := sentenceAt(s, end-len(rest))
	st.lead = openSentence(s[max(0, i-maxPhrase):i])
	st.final = hasSuffix(before, "so the ") || hasSuffix(before, "final ")
	return st, true
}

// openSentence returns the unfinished sentence that s ends with.
func openSentence(s string) string {
	s = s[strings.LastIndexByte(s, '\n')+1:]
	for n := sentenceEnd(s); n < len(s); n = sentenceEnd(s) {
		s = s[n:]
	}
	return s
}

// copulaIndex returns the index of the first "is" in the line that is not
// between quotes, or -1.
func copulaIndex(s string) int {
	quoted := false
	for i := 0; i < len(s) && s[i] != '\n'; i++ {
		switch {
		case s[i] == '"':
			quoted = !quoted
		case quoted:
		case s[i] == '.' || s[i] == ',':
			return -1
		case s[i] == ' ' && startsWith(s[i+1:], copulas...):
			return i + 1
		}
	}
	return -1
}

// isHeading reports whether "Answer" or "Final answer" has a line to itself.
func isHeading(before, after string) bool {
	if c := at(after, 0); c != '\n' && c != '\r' {
		return false
	}
	lead := strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], "#* ")
	return lead == "" || strings.EqualFold(lead, "final")
}

// fieldValue returns the value that follows a key of a JSON object.
func fieldValue(s string) string {
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(s)).Decode(&raw) != nil {
		line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
		return strings.Trim(line, `"',} `)
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return strings.ReplaceAll(text, "\f", `\f`) // a \frac that was not escaped
}

// sentenceAt returns the sentence or the displayed formula that follows a
// marker, which ends at s[i].
func sentenceAt(s string, i int) statement {
	window := clip(s[i:], maxStatement)
	rest, _ := cutPhrase(strings.TrimLeft(window, " "), "as follows")
	rest = strings.TrimLeft(rest, " \t\r\n:*}>")
	rest = strings.TrimPrefix(rest, "：")
	if fenced, ok := strings.CutPrefix(rest, "```"); ok {
		_, rest, _ = strings.Cut(fenced, "\n")
	}
	if strings.Contains(window[:len(window)-len(rest)], "\n") {
		if strings.HasPrefix(rest, "1. ") || startsWith(rest, "step") {
			return statement{} // the steps follow, not the answer
		}
		rest = strings.TrimPrefix(rest, "- ")
	}
	st := statement{start: i + len(window) - len(rest)}
	for _, d := range [][2]string{{`\[`, `\]`}, {"$$", "$$"}} {
		if inside, ok := strings.CutPrefix(rest, d[0]); ok {
			st.text, _, _ = strings.Cut(inside, d[1])
			return st
		}
	}
	n := sentenceEnd(rest)
	if n < len(rest) || i+len(window) == len(s) {
		st.text = rest[:n]
	} else {
		st.text = clip(rest, maxStatement/2) // endless, and too long for a value
	}
	return st
}

// opensWorking reports whether st, as in "Answer: To find the total, first…",
// only heads the reasoning of reply.
func (st statement) opensWorking(reply string) bool {
	more := strings.TrimSpace(reply[min(len(reply), st.end()):]) != ""
	w := firstWord(st.text)
	return more && !st.boxed && len(w) > 1 && !verdicts.has(w) && !choiceWords.has(w) &&
		(strings.HasSuffix(strings.TrimSpace(st.text), ":") || !st.final && strings.Count(st.text, " ") >= 8)
}

// declines reports whether s starts by saying that there is no answer.
func declines(s string) bool {
	s = skipWords(s, declineLead)
	return startsWith(s, "unknown", "unclear", "uncertain", "undetermined", "indeterminate", "inconclusive", "n/a",
		"cannot", "can't", "can not", "unable", "don't know", "do not know", "not sure", "not known", "not possible to",
		"not enough", "not determinable", "impossible to", "insufficient", "sorry", "depends", "as an ai")
}

var declineLead = setOf("that it is i am we there the answer still currently also unfortunately")
