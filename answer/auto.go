package answer

// This file tells which kind of value a text is, for the kind [Auto].

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// classify reads text, all of which is the answer, as the narrowest kind that
// fits. The kind is Auto for a code, and "" if there is no answer in it.
func (q *query) classify(text string) (Reading, Kind) {
	text = tidy(text)
	s := strings.TrimSpace(plain(text))
	if len(s) == 1 && isLower(s[0]) && q.lettered() == nil {
		return spelled(s, strings.ToUpper(s)), Text
	}
	if q.isCode(s) {
		return textual(text), Auto
	}

	if r := q.asLetter(text, s); r.Key != "" {
		return r, Choice
	}
	if r := q.wholeYesNo(s); r.Key != "" && verdictsIn(s) != nil || r.Outcome == Sure && q.foreign() {
		if s == "NO" && q.asksForThing() {
			r.Text = s // nitric oxide, or Norway
		}
		return r, YesNo
	}
	if r := q.as(Date).wholeDate(s); r.Outcome != absent {
		return r, Date
	}

	if !isMoment(s) {
		if r := q.asNumber(s); r.Outcome > None {
			return withTerms(r, text), Number
		}
		if r := q.asFormula(text, s); r.Key != "" {
			return r, Math
		}
	}
	if r := textual(text); r.Outcome == Sure {
		return r, Text
	}
	return nothing, ""
}

var (
	// codeNumber matches digits after a zero or many after a plus, with what may part them, and a decade.
	codeNumber = regexp.MustCompile(`^(?:0\d[\d .-]*|\+\d[\d ()-]{5,}\d|\d{3}0s)$`)
	// codeForm matches a number whose spelling would be lost: "3.10", "12E3".
	codeForm = regexp.MustCompile(`^\d+(?:\.\d*0|[eE]\d+)$`)
	// asksForCode matches a question whose answer has such a form.
	asksForCode = regexp.MustCompile(`(?i)^(?:what|which) (?:[\w-]+ )?(?:version|section|code)\b|^what is the version`)
)

// isCode reports whether s only looks like a number, as a postcode or a version does.
func (q *query) isCode(s string) bool {
	if !isDigit(at(s, 0)) && at(s, 0) != '+' || isCanonical(s) {
		return false
	}
	if inOtherBase(s) == s || codeNumber.MatchString(s) && q.dates(s) == nil {
		return true
	}
	return codeForm.MatchString(s) && (holdsBare(q.question, s) || asksForCode.MatchString(q.asking()))
}

// holdsBare reports whether text has a number as it is spelled, with no currency, unit or further digits.
func holdsBare(text, number string) bool {
	parts := strings.Split(text, number)
	for i, after := range parts[1:] {
		before := parts[i]
		last := at(before, len(before)-1)
		_, currency := cutEnding(strings.TrimRight(before, " "), "$", "€", "£", "¥", "₹", "USD", "EUR", "GBP", "INR")
		next := strings.TrimLeft(after, " ")
		unit := wordAt(next)

		inNumber := isDigit(last) || last == ',' || last == '.' || isDigit(at(after, 0))
		hasUnit := measure(unit) != "" && unit != "in" || isScale(unit) || startsWith(next, "%", "°", "$", "€", "£")
		if !inNumber && currency == "" && !hasUnit {
			return true
		}
	}
	return false
}

// asLetter reads text, which is s as plain text, as an option. Where the question lists
// none, it is unsure of a letter with a text after it.
func (q *query) asLetter(text, s string) Reading {
	if q.lettered() != nil {
		if r := q.as(Choice).wholeChoice(text); r.Key != "" {
			return r
		}
	}
	m := matchNear(namedOption, clip(s, 40), ")", "]", "ption", "hoice")
	switch {
	case len(s) == 1 && isUpper(s[0]):
		return sure(s)
	case m == nil || !isLetter(m[1][0]):
		return nothing
	}
	return sure(strings.ToUpper(m[1])).unsureIf(m[2] != "")
}

// asNumber reads plain text as a number, unless it is rather a list, as "3,5" is in
// English, or a name, as "12 Angry Men", "One Direction" and "300 BC" are.
func (q *query) asNumber(s string) Reading {
	r := q.as(Number).wholeNumber(s)
	if r.Outcome == Unsure && strings.Contains(s, ",") && !q.foreign() && !startsWith(s, "0,", "($") && evaluates(s) {
		return nothing
	}

	unit := r.wordsAfter()
	word := firstWord(unit)
	isUnit := measure(word) != "" || len(word) > 1 && measure(strings.ToLower(word)) != ""
	isCapital := isUpper(at(word, 0)) && !isUnit && !isScale(word) && !q.asks(word)
	isName := isCapital && (strings.ToUpper(word) == word || countWords(unit) > 1 || !hasDigit(s))
	isPhrase := !hasDigit(s) && startsWith(unit, "of") || startsWith(unit, "is", "are", "was") ||
		startsWith(s, "the") && !startsWith(s, "the number")
	if (isName || isPhrase) && q.wanted() != Number || r.Key == "" && s != strings.ToLower(s) && !hasDigit(s) {
		return nothing
	}
	return r
}

var slashed = regexp.MustCompile(`^([1-9]\d{0,3})/([1-9]\d{0,3})(?: \pL|$)`)

// withTerms keeps the spelling of a number such as "120/80" or "20/20", whose text may
// be two figures and no fraction. It has its value still.
func withTerms(r Reading, text string) Reading {
	m := matchNear(slashed, text, "/")
	if m == nil {
		return r
	}
	terms := m[1] + "/" + m[2]
	value := big.NewRat(int64(atoi(m[1])), int64(atoi(m[2])))
	if r.Key != expr.Format(value) {
		return r
	}

	if len(m[1]) > 1 && len(m[2]) > 1 {
		r.Text = terms
	}
	if value.String() != terms {
		r.Text = terms
		r.Answer = r.withDetail(terms)
	}
	return r
}

// numberList matches several numbers and nothing more.
var numberList = regexp.MustCompile(`^-?[\d./]+(?:(?:, ?|,? and )-?[\d./]+)+$`)

// asksForRoots reports whether the answer may well be several values in no order.
func (q *query) asksForRoots() bool {
	return mentions(q.question, "solve", "roots", "solutions", "values")
}

var sentenceLike = regexp.MustCompile(`(?:^| )\pL{4,}[ ,].*(?:^| )\pL{2,} | a \pL{4}`)

// asFormula reads text, which is s as plain text, if it has the look of mathematics.
func (q *query) asFormula(text, s string) Reading {
	if !isSymbolic(s) || isSerial(s) || sentenceLike.MatchString(font.ReplaceAllString(text, "")) {
		return nothing
	}
	if head := dropAside(text); head != text {
		return q.whole(head).asGuess()
	}

	v, ok := expr.Eval(ascii(text))
	switch {
	case ok && v.Rat != nil && v.Words == "" && v.Name == "" && len(v.Key) <= maxDigits:
		return sure(v.Key)
	case ok && numberList.MatchString(s) && !q.asksForRoots():
		r := evaluated(text, v)
		r.Answer = r.withDetail(expr.Spelling(s)) // its order may be the answer
		return r
	case ok:
		return evaluated(text, v)
	case strings.ContainsAny(s, `\^`) || isDigit(s[0]) && strings.Contains(s, "_"):
		return spelled(text, spellingKey+expr.Spelling(text))
	}
	return nothing
}

// isSerial reports whether s is a name, score or range such as "B-52", "v1.10" or
// "3-1", which only looks like arithmetic.
func isSerial(s string) bool {
	isName := isUpper(s[0]) && !strings.ContainsAny(s, `\^=+*/<>(`)
	hasTwoSlashes := strings.Count(s, "/") == 2 && strings.Trim(s, "0123456789/") == ""
	inCapitals := s[0] != '-' && run(s, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '-' }) == len(s)
	isVersion := isLetter(s[0]) && strings.Trim(s[1:], "0123456789.") == ""
	return isName || isVersion || hasTwoSlashes || inCapitals || isSeries(s)
}
