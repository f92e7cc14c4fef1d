package answer

// This file reads the text of one statement. It is sure only of a text that is an
// answer as a whole. From any other it takes a guess.

import "strings"

// stated reads the answer in a statement.
func (q *query) stated(st statement) Reading {
	switch {
	case q.multi:
		return q.statedSet(st.text, "")
	case len(st.boxes) > 1:
		return q.statedBoxes(st)
	}
	if r := q.simple(st.text); r.Outcome == Sure {
		return r
	}
	if q.open() {
		return q.statedOpen(st)
	}

	r := q.wholeButForReason(st.text)
	switch {
	case r.Outcome == Sure && (q.kind != YesNo || !refuses(st.text)):
		return r
	case r.Key != "" && r.Outcome == Unsure:
		return r
	case declines(st.text):
		return invalid
	}
	if label := q.withNoun(plain(tidy(st.text))); label.Outcome == Sure {
		return label
	}

	guess := q.guessStated(st.text)
	if r.Outcome != absent && guess.Outcome != None {
		return r
	}
	return guess
}

// simple reads the commonest statements at little cost: a whole number, or the
// letter of a listed option, and no more.
func (q *query) simple(text string) Reading {
	s := strings.TrimSuffix(strings.TrimSpace(text), ".")
	if isCanonical(s) && (q.kind == Number || q.kind == Auto && q.lettered() == nil) {
		return sure(s)
	}
	letter := strings.Trim(s, `()"`)
	if len(letter) == 1 && isUpper(letter[0]) && q.kind == Choice && q.labels == nil && q.lettered() != nil {
		return q.pick(letter)
	}
	return nothing
}

// whole reads text that is one answer and nothing more. The reading is unsure if its
// spelling can be read in two ways, None if it is impossible, and absent for any other text.
func (q *query) whole(text string) Reading {
	switch q.kind {
	case Auto:
		r, _ := q.classify(text)
		return r
	case Text:
		return textual(text)
	case Math:
		return q.withOptionKey(q.formula(text))
	case Choice:
		return q.wholeChoice(text)
	case YesNo:
		return q.wholeYesNo(plain(tidy(text)))
	case Date:
		return q.wholeDate(plain(tidy(text)))
	}
	return q.wholeNumber(plain(tidy(text)))
}

// wholeButForReason is whole, but a value may be followed by its reason.
func (q *query) wholeButForReason(text string) Reading {
	r := q.whole(text)
	if r.Outcome == Sure && r.wordsAfter() == "" {
		return r
	}

	// After yes or no, a comma leads to the reason as well. One word, such as "rarely", is none.
	if head, reason, found := strings.Cut(text, ", "); found && q.kind == YesNo && !q.qualifies(reason) {
		if reasoned := q.whole(head); reasoned.Key != "" {
			return reasoned.unsureIf(verdictsIn(reason) != nil || countWords(reason) == 1)
		}
	}
	if head, found := cutReason(text); found {
		if reasoned := q.whole(head); reasoned.Key != "" {
			return reasoned.withinFirst(text, head)
		}
	}
	return r
}

// guessStated reads a stated text that is more than an answer, or another thing.
func (q *query) guessStated(text string) Reading {
	s := q.withoutScale(plain(tidy(text)))
	all := q.values(s)
	head := firstClause(s)
	switch {
	case len(all) == 0:
		return q.unnamed(head, true)
	case q.closed() && all[0].start > len(head) && countWords(head) <= 2:
		return q.unnamed(head, true) // a label in its reason is not the one stated
	case q.isLongerName(s, all[0]):
		return invalid
	}
	return q.guess(s, all, true)
}

// unnamed reads text in which the rules find no value. They are unsure where it
// may hold one in words that they lack.
func (q *query) unnamed(s string, stated bool) Reading {
	var mayHold bool
	switch {
	case q.kind == YesNo:
		r := q.implied(sentences(s))
		if !stated || q.foreign() || r.Key != "" && countWords(s) > maxName {
			return r
		}
	case q.rating() != nil && strings.ContainsAny(s, "★⭐"):
		mayHold = true
	case q.labels != nil:
		inOtherScript := hasOtherScript(s) != hasOtherScript(q.labels.texts[0]) && countWords(s) > 0
		mayHold = inOtherScript || q.labels.resemble(s) || !stated && q.foreign() && countWords(s) > 3
	case q.kind == Choice:
		mayHold = hasOtherScript(s) || !stated && q.foreign() && countWords(s) > 3
	default:
		mayHold = q.foreign() && countWords(s) > 0 || stated && (amountWords.anyIn(s) || q.kind == Date && hasDigit(s))
	}
	if mayHold {
		return unclear
	}
	return nothing
}
