package answer

// This file reads a reply that has no statement.

import (
	"slices"
	"strings"
)

// unstated reads a reply that has no statement. It is sure only if the reply is an
// answer, or has a sentence that gives one and nothing more.
func (q *query) unstated(s string) Reading {
	if r := q.label(s); r.Outcome == Sure && !q.multi {
		return r
	}
	all := sentences(s)
	switch {
	case q.multi && (all == nil || !stopsShort(s, all[len(all)-1])) && !refuses(s):
		return q.statedSet("", s)
	case q.multi, len(all) <= 2 && refuses(s):
		return invalid
	case all == nil:
		return nothing
	case q.open():
		return q.unstatedOpen(s, all)
	case q.kind == Choice && q.isList(s):
		return invalid
	}

	first, last := all[0], all[len(all)-1]
	opening := q.openingVerdict(s, all)
	if opening.Key == "" && stopsShort(s, last) || !q.closed() && q.rating() == nil && endsInStep(s) {
		return invalid
	}
	closing := q.verdict(last)
	if closing.Outcome == None && (opening.Key == "" || !q.closed()) {
		return invalid
	}

	if r := q.agreed(s, all, opening, closing); r.Key != "" {
		if len(all) == 2 && (isTitle(first) || isTitle(last)) && length(s) <= maxName { // "Loss", and below it "5"
			return r.withinFirst(s, r.Text)
		}
		return r
	}
	if q.givesUp(first, last) || len(all) > 1 && q.isOtherChoice(first) {
		return invalid
	}
	return q.guessAnywhere(all)
}

// isList reports whether s is only several choices, on one line or more.
func (q *query) isList(s string) bool {
	if len(s) > maxLabelLength {
		return false
	}
	if items, size := listAt(s); size == len(s) {
		s = strings.Join(items, ", ")
	}
	s = q.withoutScale(plain(strings.ReplaceAll(s, "\n", ", ")))
	all := q.values(s)
	return len(all) > 1 && countWords(around(s, all)) == 0 && q.guess(s, all, true).Outcome == None
}

// openingVerdict reads the first of several sentences. Unless the answer is one of a
// few, working has yet to come, and only a bare value counts.
func (q *query) openingVerdict(s string, all []string) Reading {
	first := all[0]
	switch {
	case len(all) == 1 || plans(first):
		return nothing
	case q.kind == Choice && listIn(s, 'A') != nil && !strings.HasPrefix(first, "**"):
		return q.verdict(first).asGuess() // a reply that goes through the options opens with one
	case q.closed() || q.rating() != nil:
		return q.verdict(first)
	case strings.HasSuffix(first, ":") || strings.Contains(first, "="):
		return nothing
	}
	r := q.whole(first)
	if r.Unit != "" && !strings.HasPrefix(first, "**") {
		return nothing
	}
	return r.unsureIf(r.Text == "1") // which may only number a step
}

// agreed returns the verdict of a reply, which is sure if no sentence gives another or takes it back.
func (q *query) agreed(s string, all []string, opening, closing Reading) Reading {
	given := []Reading{opening, closing}
	if q.closed() && closing.Key == "" && len(all) > 2 {
		for _, sentence := range slices.Backward(all[1 : len(all)-1]) {
			given = append(given, q.verdict(sentence))
		}
	}
	given = slices.DeleteFunc(given, func(r Reading) bool { return r.Key == "" })
	if len(given) == 0 {
		return nothing
	}

	r := given[0]
	concludes := conclusions.has(firstWord(all[len(all)-1])) || corrects(s)
	switch {
	case closing.Key != "" && (concludes || opening.Outcome != Sure && closing.Outcome == Sure):
		r = closing
	case len(all) > 1 && r != closing:
		r = r.unsureIf(corrects(s) || takesBack(all[1]) || q.labels.lengthens(r.Text, all[1]))
	}
	return r.unsureIf(slices.ContainsFunc(given, func(other Reading) bool {
		return Compare(other.Answer, r.Answer) != Same
	}))
}

// verdict reads a sentence that gives an answer and little else: "**24**",
// "Sentiment: neutral", "B is better", "So 29 are left". It is unsure of one that
// opens with a choice or a rating and goes on.
func (q *query) verdict(sentence string) Reading {
	if startsWith(sentence, "# ", "##") { // a heading, as "#spam" is not
		sentence = strings.TrimLeft(sentence, "# ")
	}
	if len(sentence) > 2*maxLabelLength || strings.HasSuffix(sentence, "?") || refuses(sentence) {
		return nothing
	}
	isOneOfSeveral := len(sentence) < len(q.reply)
	mayBeStep := isOneOfSeveral && strings.Contains(sentence, "=") && !conclusions.has(firstWord(sentence))
	if r := q.wholeButForReason(sentence); r.Key != "" && (r.Unit == "" || length(sentence) <= maxName) {
		return r.unsureIf(mayBeStep)
	}

	s := q.withoutScale(plain(tidy(sentence)))
	all := q.values(s)
	if len(all) == 0 {
		return nothing
	}
	if (q.closed() || q.rating() != nil) && all[0].start <= 2 && isSetOff(s[all[0].end:]) {
		return q.guess(s, all, true)
	}

	if m := all[len(all)-1]; q.isPredicate(s, m) {
		return m.Reading
	}
	m, rest := q.claim(s, all)
	if m.Key == "" || m.denied || !q.isFrame(rest) || q.foreign() && countWords(rest) > 0 {
		return nothing
	}
	return m.within(s, m.start, m.end).unsureIf(mayBeStep)
}

// isPredicate reports whether a sentence ends by saying that what the question asks
// about is the date m, as "The date a week later is 05/08/2021" does.
func (q *query) isPredicate(s string, m mention) bool {
	subject := s[:m.start]
	if q.kind != Date || strings.Trim(s[m.end:], "* ") != "" || !startsWith(lastWord(subject), "is", "was") {
		return false
	}
	hasDoubt := negations.anyIn(subject) || reservations.anyIn(subject) || mentions(q.asking(), "or")
	return !hasDoubt && q.echoes(subject)
}

// isSetOff reports whether the text after a value starts with a pause.
func isSetOff(after string) bool {
	after = strings.TrimLeft(after, `*"'`)
	return startsWith(after, ",", ":", ";", ". ", "!", ")", "]", " -", " —", " (")
}

// claim returns the one value that a sentence puts forward, and the words that stand
// around it. A number or a date that the question holds is one of those words.
func (q *query) claim(s string, all []mention) (mention, string) {
	if !q.closed() && len(all) > 1 && !q.gives(all[len(all)-1]) {
		all = slices.DeleteFunc(slices.Clone(all), q.gives)
	}
	m := all[len(all)-1]
	if len(all) > 1 || q.gives(m) && countWords(s[m.end:]) > 0 {
		return mention{}, ""
	}
	before, after := s[:m.start], s[m.end:]

	// In "Tone: neutral" and "On the whole, B is better", the words before the pause only lead in.
	if pause := strings.LastIndexAny(before, ":,"); pause >= 0 && q.closed() {
		lead := before[:pause]
		namesOther := s[pause] == ':' && otherSubjects.anyIn(lead) && !q.echoes(lead)
		if !namesOther && !negations.anyIn(lead) && !isTentative(lead) {
			before = before[pause:]
		}
	}
	if q.kind == Number {
		m.Reading = q.withWords(m.Reading, after)
	}
	if reasoned, found := cutReason(after); found {
		after = reasoned
	}
	return m, before + "…" + after
}

// givesUp reports whether a reply opens or closes by saying that it has no answer.
func (q *query) givesUp(first, last string) bool {
	findsNone := noAnswer.MatchString(last) && q.values(plain(last)) == nil
	return q.closed() && declines(first) || refuses(first) || declines(last) || findsNone
}

// isOtherChoice reports whether the sentence that opens a reply is a word or two that are no choice.
func (q *query) isOtherChoice(first string) bool {
	value := first[strings.LastIndexByte(first, ':')+1:]
	return q.kind == Choice && countWords(first) <= 3 && isTitle(value) && q.values(plain(first)) == nil && !q.foreign()
}

var pleasantries = setOf("sure okay ok certainly well let step solution hmm alright question course overview " +
	"introduction summary analysis reasoning explanation")

// isTitle reports whether a sentence is a word or two that may be an answer.
func isTitle(s string) bool {
	n := length(s)
	return n > 0 && n <= 3 && !strings.ContainsAny(s, ":#!,?") && !pleasantries.anyIn(s) && !isDigit(s[0])
}

// guessAnywhere guesses that the answer is in the last sentence that names a value.
func (q *query) guessAnywhere(all []string) Reading {
	found := nothing
	for i, sentence := range slices.Backward(all) {
		s := q.withoutScale(plain(sentence))
		values := q.values(s)
		if len(values) == 0 || strings.HasSuffix(s, "?") {
			continue
		}

		r := q.guess(s, values, false)
		isLast := i == len(all)-1
		switch {
		case isLast && r.Outcome == None && !q.closed():
			return invalid
		case isLast && q.gives(mention{Reading: r}) && isAlnum(s[len(s)-1]):
			return invalid // it breaks off among the question's own numbers
		case r.Key != "":
			return r
		case found.Outcome != Unsure:
			found = r
		}
	}
	if found.Outcome == absent {
		return q.unnamed(strings.Join(all, "\n"), false)
	}
	return found
}
