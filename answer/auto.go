package answer

import (
	"slices"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// classify reads text, all of which is the answer, as the narrowest kind that
// fits. The kind is "" if there is no answer in it.
func (r *Reader) classify(question, text string) (Answer, Kind) {
	text = tidy(text)
	s := plain(text)
	list := letteredOptions(question)

	letter, rest := leadingLetter(s)
	alone := strings.Trim(rest, ")]}*") == ""
	switch {
	case letter == "":
	case alone && s == strings.ToLower(letter) && list == nil:
		return Answer{s, letter}, Text
	case alone, at(rest, 0) == ')' && at(rest, 1) == ' ' && (strings.Contains(s[:len(s)-len(rest)], letter) || !isSymbolic(rest)):
		return Answer{letter, letter}, Choice
	}
	if list != nil {
		if a, o := list.leading(s); o == found {
			return a, Choice
		}
		if a, o := list.spelled(text); o == found {
			return a, Choice
		}
	}
	if verdict, rest := verdictAt(s); verdict != "" && !offersBoth(rest) && (firstWord(rest) == "" || connectives[firstWord(rest)]) {
		return Answer{verdict, verdict}, YesNo
	}
	if all := dates(s, r.isDayFirst(question)); len(all) == 1 && all[0].leads(s) && !hasDigit(s[all[0].end:]) {
		if a, o := all[0].answer(); o == found {
			return a, Date
		}
	}
	if a, o := wholeNumber(text); o == found {
		return a, Number
	}
	if _, isTime := timeOfDay(strings.ToLower(strings.ReplaceAll(s, ".", ""))); isSymbolic(s) && !isCode(s) && !isTime {
		text := dropAside(text)
		v, ok := expr.Eval(text)
		switch {
		case ok && v.Rat != nil && len(v.Key) <= maxDigits:
			return Answer{v.Key, v.Key}, Math
		case ok:
			return Answer{text, v.Key}, Math
		case strings.ContainsAny(s, `\^`) || isDigit(s[0]) && strings.Contains(s, "_"):
			return Answer{text, "?" + expr.Spelling(text)}, Math
		}
	}
	if a, o := textAnswer(text); o == found {
		return a, Text
	}
	return Answer{}, ""
}

// isCode reports whether s is a name, score or range such as "B-52", "H2O" or
// "3-1", which only looks like arithmetic.
func isCode(s string) bool {
	for i := range len(s) {
		if !isUpper(s[i]) && !isDigit(s[i]) && (s[i] != '-' || i == 0) {
			return isUpper(s[0]) && !strings.ContainsAny(s, `\^=+*/<>(`) || strings.Count(s, "/") == 2 && strings.Trim(s, "0123456789/") == ""
		}
	}
	return true
}

// letteredOptions leaves out a numbered list, which under Auto may well be the
// steps of a task.
func letteredOptions(question string) options {
	if list := optionsOf(question); !list.numbered() {
		return list
	}
	return nil
}

// isSpoilt reports whether text fails as the kind that it plainly is, and so
// must not vote as another: several options, one that is not listed, or a day
// that the calendar lacks.
func (r *Reader) isSpoilt(question, text string) bool {
	s := plain(tidy(text))
	if letter, rest := leadingLetter(s); letter != "" && strings.Contains(s[:len(s)-len(rest)], letter) {
		list := letteredOptions(question)
		_, hedged := options(nil).leading(s)
		_, picked := list.pick(letter)
		listed := picked == found || slices.ContainsFunc([]string{")", ".", ":"}, func(mark string) bool {
			return strings.Contains(question, letter+mark) // out of order
		})
		if hedged == withheld && (list != nil || mentions(rest, "or")) || !listed && (rest == "" || rest[0] == ')') {
			_, o := list.spelled(text) // an option may itself read "A and B"
			return o != found
		}
	}
	if all := dates(s, false); len(all) == 1 && all[0].leads(s) {
		_, o := all[0].answer()
		return o != found
	}
	return false
}

// statedAuto reads a statement as the value that it is, or else as a sentence
// around the kind of value that the question asks for.
func (r *Reader) statedAuto(question string, st statement) (Answer, outcome) {
	if r.isSpoilt(question, st.text) {
		return Answer{}, withheld
	}
	a, kind := r.classify(question, st.text)
	s := plain(st.text)
	if all := numerals(s); kind == Math && len(all) == 2 && isHedge(s, all[0], all[1]) && mentions(question, "how many", "how much") {
		return Answer{}, withheld
	}
	if kind != Text && kind != "" {
		return a, found
	}
	if _, o := leadingYesNo(s); o == withheld || declines(s) || startsWith(s, "either") {
		return Answer{}, withheld
	}
	if list := letteredOptions(question); list != nil {
		if a, o := list.stated(st.text); o == found {
			return a, o
		}
	}
	if asksYesNo(question) {
		if a, o := statedYesNo(s); o != absent {
			return a, o
		}
		if a, o := restatedYesNo(question, s); o != absent {
			return a, o
		}
	}
	if a, o := r.valueIn(question, st.text); o != absent && strings.Contains(s, " ") {
		return a, o
	}
	return r.classified(question, gist(question, st))
}

func (r *Reader) classified(question, text string) (Answer, outcome) {
	if a, kind := r.classify(question, text); kind != "" {
		return a, found
	}
	return Answer{}, absent
}

// valueIn reads the date, formula or number that a sentence is built around.
func (r *Reader) valueIn(question, sentence string) (Answer, outcome) {
	s := plain(sentence)
	if all := dates(s, r.isDayFirst(question)); len(all) > 0 && (question == "" || asksDate(question)) {
		return statedDate(sentence, r.isDayFirst(question))
	}
	if all := formulas(sentence); len(all) > 0 {
		last := all[len(all)-1]
		if a, kind := r.classify(question, last); (kind == Math || kind == Number) && !hasDigit(afterLast(sentence, last)) {
			return a, found
		}
	}
	if asksYesNo(question) || !asksNumber(question) {
		return Answer{}, absent
	}
	if tail := afterLast(sentence, " is "); isFormula(tail) {
		if a, kind := r.classify(question, tail); kind == Math {
			return a, found
		}
	}
	a, o := numberInSentence(question, sentence)
	if o != found {
		return Answer{}, absent
	}
	all, counts := numerals(s), mentions(question, "how many", "how much")
	for i, n := range all {
		if n.text == a.Text && isQuantity(s, all, i, counts) && (!n.inWords || counts) {
			return a, found
		}
	}
	return Answer{}, absent
}

// isQuantity reports whether all[i] is an amount in its own right, and no part
// of a name ("Apollo 11"), a time or a compound ("2 hours 30 minutes").
// Where the question counts something, a capital is no sign of a name.
func isQuantity(s string, all []numeral, i int, counts bool) bool {
	n := all[i]
	adjoins := func(a, b numeral) bool {
		between := strings.Fields(s[a.end:b.start])
		if len(between) == 0 {
			return a.end == b.start
		}
		measure := subunits[strings.ToLower(strings.TrimRight(between[0], "s,"))] != ""
		return measure && (len(between) == 1 || len(between) == 2 && between[1] == "and")
	}
	if isClock(s, n) || i > 0 && adjoins(all[i-1], n) || i+1 < len(all) && adjoins(n, all[i+1]) {
		return false
	}
	before, after := s[:n.start], s[n.end:]
	unit := after[:len(after)-len(strings.TrimLeft(after, " "))+len(firstWord(after))]
	if w := lastWord(before); isUpper(at(w, 0)) && isAlnum(s[n.start]) && !qualifiers.has(w) && !functionWords.has(w) && !counts {
		return false
	}
	counted := isUnit(unit) || startsWith(unit, " to", " and") || counts && at(after, 0) == ' '
	return counted && !strings.HasSuffix(before, "-") && !startsWith(after, " a.m", " p.m")
}

// unstatedAuto reads the kind of value that the question asks for, or else the
// conclusion of the reply.
func (r *Reader) unstatedAuto(question, s string) (Answer, outcome) {
	first, last := firstSentence(s), lastSentence(s)
	if first == s {
		if r.isSpoilt(question, s) {
			return Answer{}, withheld
		}
		if a, kind := r.classify(question, s); kind != "" && (kind != Text || !strings.Contains(s, " ") && hasDigit(s)) {
			return a, found
		}
	}
	if list := letteredOptions(question); list != nil {
		if a, o := list.unstated(s); o == found {
			return a, o
		}
	}
	if asksYesNo(question) {
		return unstatedYesNo(question, s)
	}
	if refuses(last) {
		return Answer{}, withheld
	}
	if a, kind := r.classify(question, first); kind == YesNo && !mentions(question, "what", "which", "who", "how") {
		return a, found
	}
	const reach = 4 // sentences, as a check or a comment may follow the result
	n := 0
	for sentence := range closingSentences(s) {
		if a, o := r.valueIn(question, sentence); o != absent {
			return a, o
		}
		if n++; n == reach || question == "" || hasDigit(sentence) {
			break
		}
	}
	return r.classified(question, conclusion(question, s))
}
