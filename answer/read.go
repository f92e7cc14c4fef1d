package answer

import (
	"encoding/json"
	"slices"
	"strings"
)

// An outcome is the result of reading one piece of text.
type outcome int

const (
	absent   outcome = iota // no value of the kind is there
	found                   // one is
	withheld                // it is hedged, impossible or too large: the reply is invalid
)

// canonical returns the answer whose spelling is its key.
func canonical(text string) (Answer, outcome) { return Answer{text, text}, found }

// Read returns the answer that reply gives to question, and false if it gives
// none. The question only guides the reading, and may be empty.
func (r *Reader) Read(question, reply string) (Answer, bool) {
	s := reply
	if r.kind != JSON || !json.Valid([]byte(reply)) { // a tag in a JSON string is data
		s = Visible(reply)
	}
	if r.pattern != nil {
		s = r.lastMatch(s)
	}
	if r.kind == JSON {
		return r.readJSON(s)
	}
	question = abridge(question)
	var a Answer
	var o outcome
	switch {
	case r.pattern == nil:
		a, o = r.findBeside(question, unmark(s))
	case len(s) <= maxStatement:
		a, o = r.stated(question, statement{text: s, boxed: true})
	}
	if o != found {
		return Answer{}, false
	}
	return r.settle(question, a)
}

// findBeside reads what is outside a <reasoning> block. Prompts ask for that
// tag, and some replies put all they say in it, so the inside is read if the
// outside has no answer. A block never closed may have been cut short, and
// counts only if it gets as far as a final statement.
func (r *Reader) findBeside(question, s string) (Answer, outcome) {
	const open, closer = "<reasoning>", "</reasoning>"
	before, inside, ok := strings.Cut(s, open)
	if !ok {
		return r.find(question, s)
	}
	end := strings.LastIndex(inside, closer)
	var after string
	if end >= 0 {
		inside, after = inside[:end], inside[end+len(closer):]
	}
	if endsFinal(before) {
		after = before + "\n" + after
	}
	if a, o := r.find(question, after); o != absent || end < 0 && !endsFinal(inside) {
		return a, o
	}
	return r.find(question, before+"\n"+inside)
}

// endsFinal reports whether the last statement of s is final, or a headline.
func endsFinal(s string) bool {
	for st := range statements(s) {
		return st.final || st.isHeadline()
	}
	return false
}

// lastMatch returns the text that the pattern picks from s, if any.
func (r *Reader) lastMatch(s string) string {
	// Each match may take a pass over s, so where a long reply has many, only
	// its end is searched.
	limit := 4 + maxStatement*maxStatement/(len(s)+1)
	all := r.pattern.FindAllStringSubmatchIndex(s, limit)
	if len(all) == limit && len(s) > maxStatement {
		s = s[len(s)-maxStatement:]
		all = r.pattern.FindAllStringSubmatchIndex(s, -1)
	}
	for _, m := range slices.Backward(all) {
		if m[0] == m[1] {
			continue
		}
		for g := 2; g < len(m); g += 2 {
			if m[g] >= 0 {
				return strings.TrimSpace(s[m[g]:m[g+1]])
			}
		}
		return strings.TrimSpace(s[m[0]:m[1]])
	}
	return ""
}

var markerWords = setOf("so therefore thus the final")

// find reads the last statement of s that holds an answer, or else the
// conclusion of what follows the last statement.
func (r *Reader) find(question, s string) (Answer, outcome) {
	from, to := -1, len(s)
	var wordy Answer // of a statement in prose, which gives way to a box before it or a value after it
	for st := range r.claims(question, s) {
		if r.isEcho(st) {
			if from < 0 && strings.Trim(s[min(st.end(), to):to], " \r\n.*}") == "" {
				to = len(trimLastWords(s[:min(st.marker, to)], markerWords))
			}
			continue
		}
		if wordy.Text != "" && !st.boxed || r.labels == nil && st.isRemark() {
			continue
		}
		if from < 0 {
			from = st.start
		}
		if st.opensWorking(s) {
			break
		}
		a, o := r.stated(question, st)
		switch {
		case o == found && r.kind != Text && !st.boxed && isWordy(a) && (r.kind == Math || !st.final):
			wordy = a
			continue
		case o != absent:
			return a, o
		case declines(st.text):
			return Answer{}, withheld
		}
		if st.final {
			break
		}
	}
	a, o := r.unstated(question, strings.TrimSpace(s[min(max(from, 0), to):to]))
	if wordy.Text != "" && (o != found || r.kind == Math || isText(a)) {
		return wordy, found
	}
	return a, o
}

// stated reads the answer in a statement.
func (r *Reader) stated(question string, st statement) (Answer, outcome) {
	switch {
	case st.parts != nil:
		return r.statedList(question, st)
	case r.labels != nil:
		return r.labels.stated(question, st.text)
	case r.kind == Number:
		return statedNumber(question, st.text)
	case r.kind == YesNo:
		return statedYesNo(st.text)
	case r.kind == Choice:
		return optionsOf(question).stated(st.text)
	case r.kind == Date:
		return statedDate(st.text, r.isDayFirst(question))
	case r.kind == Math:
		return letteredOptions(question).keyed(statedMath(st))
	case r.kind == Text:
		return statedText(question, st)
	}
	return r.statedAuto(question, st)
}

// unstated reads the answer of a reply that has no marker.
func (r *Reader) unstated(question, s string) (Answer, outcome) {
	switch {
	case r.labels != nil:
		return r.labels.unstated(question, s)
	case r.kind == Number:
		return unstatedNumber(question, s)
	case r.kind == YesNo:
		return unstatedYesNo(question, s)
	case r.kind == Choice:
		return optionsOf(question).unstated(s)
	case r.kind == Date:
		return unstatedDate(s, r.isDayFirst(question))
	case r.kind == Math:
		return letteredOptions(question).keyed(unstatedMath(question, s))
	case r.kind == Text:
		return unstatedText(question, s)
	}
	return r.unstatedAuto(question, s)
}

// settle rereads an answer that keeps its own spelling until it reads as
// itself. The spelling may hold a further marker or wrapping, and a printed
// answer must match itself when it comes back as a known answer.
func (r *Reader) settle(question string, a Answer) (Answer, bool) {
	if a.Text == a.Key || r.labels != nil {
		return a, true
	}
	for range 4 {
		again, o := r.known(question, a.Text)
		if o != found {
			break
		}
		if again == a {
			return a, true
		}
		a = again
	}
	return Answer{}, false
}
