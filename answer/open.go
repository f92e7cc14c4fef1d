package answer

// This file reads the kinds under which any text is an answer: Auto, Math and Text.
// Nothing is left over there, so the doubt is whether a text is the answer or a
// sentence around it.

import (
	"regexp"
	"strings"
)

// statedOpen reads a statement as the value that it is, or else as a sentence around a value.
func (q *query) statedOpen(st statement) Reading {
	text := tidy(st.text)
	s := plain(text)
	switch {
	case q.kind == Auto && isProgram(st.text):
		return Reading{Outcome: Wordy}
	case declines(text):
		return invalid
	}

	r := q.whole(text)
	if head, found := cutReason(text); found {
		if value := q.whole(head); isValue(value) {
			r = value.withinFirst(text, head)
		}
	}
	switch {
	case q.hedges(st, s, r):
		return invalid
	case q.kind == Auto && (!st.boxed || strings.Contains(text, "{,}")) && decimalOrList.MatchString(s):
		return r.asGuess()
	case st.restated && r == unclear && q.kind == Math:
		return textual(text) // such as "5 or more"
	case isValue(r), r.Outcome != Sure, st.restated, q.isCode(s), q.kind != Auto && st.boxed:
		return r
	}

	if value := q.valueIn(st, s); value.Key != "" || value.Outcome == None {
		return value
	}
	if !st.boxed {
		r = q.gistOf(text, r)
	}
	switch {
	case q.kind == Auto && length(r.Text) > maxPhrase:
		return Reading{Outcome: Wordy}
	case q.kind == Text || !isText(r.Answer):
		return r.unsureIf(q.kind == Text && length(r.Text) > maxPhrase)
	}
	wantsValue := q.kind == Math || q.wanted() != Text
	return r.unsureIf(wantsValue && strings.Count(r.Text, " ") > 1 || q.mayBeValue(r.Text))
}

// decimalOrList matches "3,5", which may be either.
var decimalOrList = regexp.MustCompile(`^-?[\d.]+,\d\d?$`)

// isValue reports whether r is compared by its value, and not by its words or spelling.
func isValue(r Reading) bool {
	return r.Key != "" && !isText(r.Answer) && !strings.HasPrefix(r.Key, spellingKey)
}

// valueIn reads the value in a statement that is a sentence, whose plain text is s: the
// one that it opens or ends with, or one of the kind that the question asks for.
func (q *query) valueIn(st statement, s string) Reading {
	if q.kind == Text {
		return nothing
	}
	wanted := q.kind
	if q.kind == Auto {
		wanted = q.wanted()
	}

	if f := closingFormula(st.text); f != "" && (wanted == Math || wanted == Number) && !strings.Contains(s, "(or") {
		return q.whole(f).withinFirst(st.text, f).unsureIf(!q.isFrame(strings.Replace(st.text, f, "", 1)))
	}
	if wanted != Text && wanted != Math {
		// A sentence in place of yes or no hedges, but a compound such as "3:45" is an answer.
		r := q.as(wanted).stated(st)
		isEvasive := wanted == YesNo && length(s) > 2 && !st.boxed
		switch {
		case r.Key != "" && (!isDigit(at(s, 0)) || strings.Contains(s, " ")):
			return r
		case r.Outcome <= None && isEvasive:
			return invalid
		}
	}
	if head := firstClause(tidy(st.text)); len(head) < len(tidy(st.text)) {
		if r := q.whole(head); isValue(r) {
			return r.withinFirst(st.text, head).asGuess()
		}
	}
	return nothing
}

// gistOf reads the gist of a sentence whose whole reading is r.
func (q *query) gistOf(sentence string, r Reading) Reading {
	gist := tidy(q.gist(sentence))
	if gist == sentence || gist == "" {
		return r
	}
	return q.whole(gist).withinFirst(sentence, gist).unsureIf(q.leavesOut(sentence, gist))
}

// leavesOut reports whether a sentence says more than its gist and words of the question.
func (q *query) leavesOut(sentence, gist string) bool {
	return gist != sentence && (textRemark.MatchString(sentence) || !q.isFrame(strings.Replace(sentence, gist, "…", 1)))
}

// hedges reports whether a statement gives several answers, a bound or a denial, which must
// not vote as one. Its plain text is s, and its whole reading r.
func (q *query) hedges(st statement, s string, r Reading) bool {
	if startsWith(s, "either ", "neither ") || mentions(s, "yes and no") {
		return true
	}
	if denied, ok := cutPhrase(s, "not "); ok && isValue(q.whole(denied)) {
		return true
	}
	if q.kind == Auto {
		isListed := func(c byte) bool { return isUpper(c) && int(c-'A') < len(q.lettered()) }
		isLetters := len(s) > 1 && run(s, isListed) == len(s) // "AC"
		if isLetters || q.isBound(s) && q.wanted() == Number {
			return true
		}
	}

	head := firstClause(s)
	if !strings.Contains(head, " or ") && !strings.Contains(head, "(or ") || r.Outcome == Unsure && r.Key == "" {
		return false
	}
	if isValue(r) || !isText(r.Answer) { // an equation may well have two roots
		hasRoots := strings.ContainsAny(s, `=<>\`) || q.asksForRoots()
		return q.kind == Auto && (q.wanted() == Number || !hasRoots)
	}
	isQuoted := !st.boxed && strings.ContainsAny(clip(st.text, 3), `"“`) && tidy(st.text) == strings.Trim(s, `"`)
	return !isQuoted && length(head) <= maxPhrase && q.valueIn(st, s).Key == ""
}

var hanNumber = regexp.MustCompile(`^[负負]?[〇零一二两三四五六七八九十百千万亿点分之]+.?$`)

// mayBeValue reports whether a text may be a value in words that the rules lack.
func (q *query) mayBeValue(s string) bool {
	isName := s != strings.ToLower(s)
	if q.foreign() {
		return hasDigit(plain(s)) || hanNumber.MatchString(s) || !isName && !hasUnspaced(s)
	}
	endsInDigit := strings.Contains(s, " ") && isDigit(s[len(s)-1])
	return hasDigit(s) && isScale(lastWord(s)) || !isName && (amountWords.anyIn(s) || endsInDigit)
}

var program = regexp.MustCompile("(?s)```.*\\w\\W+\\w+\\W+\\w|" +
	`^(?:SELECT|WITH) .*FROM|^select .*[*=;(_].*from|^select .*from.*[*=;(_]|^def |^func.*\{`)

// isProgram reports whether s is code or SQL.
func isProgram(s string) bool {
	mayBe := strings.Contains(s, "```") || startsWith(s, "select", "with", "def", "func", "function")
	return mayBe && program.MatchString(s)
}

// unstatedOpen reads a reply with no statement: the value that it is or opens with,
// or the one that it ends on if the question asks for one, or else its words.
func (q *query) unstatedOpen(s string, all []string) Reading {
	first, last := all[0], all[len(all)-1]
	isOneWord := len(s) <= maxStatement && !strings.ContainsAny(s, " \n") && !hasUnspaced(s) && !stopsShort(s, s)
	switch {
	case q.kind == Auto && isProgram(s):
		return Reading{Outcome: Wordy}
	case isOneWord, q.kind != Text && evaluates(s):
		return q.stated(statement{text: s, boxed: !decimalOrList.MatchString(s)})
	}

	if r := q.openingValue(all); r.Key != "" {
		return r
	}
	if r := q.closingValue(s, last); r.Outcome != absent {
		return r
	}

	isLong := length(s) > maxBrief
	opensWithYes := verdictsIn(firstWord(first)) != nil // though the question does not seem to ask for it
	switch {
	case declines(first) && len(all) < 4, !isLong && (declines(last) || stopsShort(s, last)):
		return invalid
	case q.kind == Auto && opensWithYes && (len(all) > 1 || strings.Contains(first, ",")) && q.question != "":
		if q.echoes(first) {
			return q.as(YesNo).verdict(first).asGuess()
		}
		return Reading{Outcome: Wordy} // such as "Yes, of course", before what was asked for
	case len(all) > 1 && isTitle(first) && length(last) > 3 && (!isLong || first[0] != '*'):
		return q.stated(boxed(first, 0)).unsureIf(corrects(s) || takesBack(all[1])) // the answer, then why
	case isLong && q.kind == Auto:
		return Reading{Outcome: Wordy}
	}

	sentence := tidy(last)
	if q.gist(last) == sentence && q.gist(first) != tidy(first) {
		sentence = tidy(first)
	}
	gist := q.gist(sentence)
	r := q.stated(boxed(clip(gist, maxLabelLength), 0))
	if gist != sentence {
		r = r.withinFirst(sentence, gist)
	}
	isOneOfSeveral := len(all) > 1 && gist == sentence
	return r.unsureIf(isLong || isOneOfSeveral || length(gist) > maxName || q.leavesOut(sentence, gist))
}

// openingValue reads the value that a reply is or, under Auto, opens with as a short sentence of its own.
func (q *query) openingValue(all []string) Reading {
	first := all[0]
	if q.kind != Auto || stopsShort(first, first) || refuses(first) {
		return nothing
	}
	isAlone := len(all) == 1 && length(first) <= maxName
	if !isAlone && (q.wanted() != Text || countWords(first) > 2 || bullet.MatchString(first+" ")) {
		return nothing
	}
	r, kind := q.classify(first)
	if kind == Text || kind == YesNo && !isAlone && q.question != "" {
		return nothing
	}
	if len(all) == 2 && isTitle(all[1]) {
		r = r.withinFirst(first+" "+all[1], first)
	}
	return r.unsureIf(!isAlone && takesBack(all[min(1, len(all)-1)]))
}

// closingValue reads the formula, or the value of the kind that the question asks for, that a reply ends on.
func (q *query) closingValue(s, last string) Reading {
	wanted := q.kind
	if q.kind == Auto {
		wanted = q.wanted()
		if wanted == Text && length(s) <= maxBrief && (q.question == "" || q.foreign()) {
			wanted = Math
		}
	}

	concludes := conclusions.has(firstWord(last))
	if f := closingFormula(last); (wanted == Math || wanted == Number) && evaluates(f) && !stopsShort(s, last) {
		r := q.stated(boxed(f, 0)).withinFirst(last, f)
		return r.unsureIf(!concludes || !q.isFrame(strings.Replace(last, f, "", 1)))
	}

	isProse := length(s) > maxBrief && !concludes && !strings.Contains(last, "=")
	switch {
	case wanted == Text:
		return nothing
	case wanted != Math:
		return q.as(wanted).unstated(s)
	case endsInStep(s):
		return invalid
	case q.kind == Auto && (!hasDigit(plain(last)) || isProse):
		return nothing // it is not plain that a number is wanted, so none is picked out of prose
	case q.kind == Auto && q.dates(plain(last)) != nil:
		return q.as(Date).unstated(s)
	}
	return q.as(Number).unstated(s)
}
