package answer

// This file judges the words beside a number: whether they are its unit, or may change it.

import (
	"regexp"
	"strings"
)

var (
	// amountWords are an amount, or change one that they stand beside.
	amountWords = setOf("dozen dozens half halves quarter quarters third thirds fourths fifths tenths hundredths " +
		"thousandths point hundred thousand million billion trillion grand score gross squared cubed factorial pi " +
		"none nil nothing twice double pair")
	// limitWords bound, negate or add to a number that they follow.
	limitWords = setOf("or and not no never least most max maximum min minimum tops upwards onwards ish then " +
		"plus minus negative negativo negativ below under")

	ordinalEnding = regexp.MustCompile(`^(?:st|nd|rd|th)\b`)
	// numberWords matches what may follow a number: words and the signs of units, and
	// after those a further amount, as in "miles in 2 hours".
	numberWords = regexp.MustCompile(`^(?:[\pL\pM'/%°$€£¥₹¢℃℉·() ]|\pL[-.]|\pL[23]\b|\^\{?-?\d\}?)*` +
		`(?:\pL (?:in|for|per|after|each|of|every|over) \S*\d[\pL ]*)?$`)
	degreeSign = strings.NewReplacer(`^\circ`, "°", `^{\circ}`, "°", `\degree`, "°", "*", "")
)

// withWords adds the text after a number to its reading. That is unsure if the words
// may scale, negate or bound the number, and absent if they are more than words.
func (q *query) withWords(r Reading, after string) Reading {
	if after == "" {
		return r
	}
	if startsWith(after, "!", "-", "+", "...", "…") && strings.Trim(after, "!-+.… *") == "" {
		return r.asGuess() // a factorial, a minus or a bound, or more digits
	}

	after = degreeSign.Replace(after)
	after = after[len(ordinalEnding.FindString(after)):]
	text := strings.TrimRight(strings.TrimLeft(after, " _"), " _.!")
	first := wordAt(text)
	isVariable := measure(first) == "" && (isLetter(at(after, 0)) || len(first) == 1 && !startsWith(text, "a "))
	isFormula := isVariable && !isScale(first) || first == "π" || at(text, 0) == '^'
	isBalanced := strings.Count(text, "(") == strings.Count(text, ")")
	if isFormula || !isBalanced || countWords(text) > maxPhrase || !numberWords.MatchString(text) {
		return nothing
	}

	switch {
	case r.Key == "":
		return r
	case mentions(text, "below zero"):
		return negated(r).asGuess()
	case q.mayChange(text):
		return unclear
	}
	r.Answer = r.withUnit(text)

	// "4.2m" and "12 M" may be millions, and "12.500 €" is seldom twelve and a half.
	isLength := (first == "m" || first == "mm") && (at(after, 0) == ' ' || !q.asksAmount())
	mayBeScale := isScale(first) && !isLength && !q.counts(first) && q.reply != ""
	isEuros := strings.Contains(r.UnitKey, "€")
	mayBeGrouped := isEuros && strings.Contains(r.Text, ".") && threeDecimals.MatchString(q.reply)
	isUnknown := measure(text) == "" && countWords(text) > 0 && q.foreign() && !q.echoes(text)
	return r.unsureIf(mayBeScale || mayBeGrouped || isUnknown)
}

var threeDecimals = regexp.MustCompile(`\.\d{3}\b`)

// asksAmount reports whether the question asks how many or how much, and names no length.
func (q *query) asksAmount() bool {
	return mentions(q.question, "how many", "how much") && !mentions(q.question, "meters", "metres", "m", "mm")
}

// mayChange reports whether the words after a number may scale, negate or bound it.
func (q *query) mayChange(text string) bool {
	previous := ""
	for w := range words(text) {
		w = strings.ToLower(w)
		_, isNumber := ones[w]
		isPower := (w == "squared" || w == "cubed") && measure(previous) != ""
		isMinutes := w == "min" && (previous == "" || previous == "per" || strings.Contains(text, "/"))
		switch {
		case isPower, isMinutes, previous == "" && q.counts(w):
		case limitWords[w], reservations[w], connectives[w] && w != "as" && w != "due":
			return true
		case amountWords[w] && previous == "", isNumber, tens[w] > 0, len(w) > 2 && isScale(w):
			if !q.asks(w) || isScale(w) || isNumber && previous == "to" {
				return true
			}
		}
		previous = w
	}
	return false
}

var phraseEnd = regexp.MustCompile(`[,;:(=]| (?:[$\d]|(?:and|in|on|at|to|for|by|with|from|that|than|is|are|was|were|` +
	`because|since|as|which|so|but|when|if|while)\b)`)

// phraseAt returns s, which follows a number in a sentence, up to the next pause or phrase.
func phraseAt(s string) string {
	s = clip(s, 120)
	if span := phraseEnd.FindStringIndex(s); span != nil {
		return s[:span[0]]
	}
	return s
}

// guessWords adds to a number in a sentence the words that seem to go with it: those
// up to the next pause and, if it leads a statement, those before it, as in "down 5%".
func (q *query) guessWords(s string, m mention, leads bool) Reading {
	if m.Key == "" {
		return m.Reading
	}
	after := phraseAt(s[m.end:])
	r := q.withWords(m.Reading, after)
	if r.Key == "" && !amountWords.has(firstWord(after)) && !startsWith(after, " below", " under") {
		r = m.Reading
	}
	if r.Key == "" {
		return unclear
	}

	for w := range words(s[:m.start]) {
		if leads && !functionWords.has(w) && !approximations.has(w) && !q.mayChange(w) && isLower(w[0]) && len(w) > 1 {
			r.Answer = r.withUnit(w)
		}
	}
	return r
}

// bounds make a limit of the number after them.
var bounds = []string{
	"more than", "greater than", "less than", "fewer than", "no more than", "at least", "at most", "up to",
	"over", "under", ">", "<", "≥", "≤",
}

// isBound reports whether plain text gives a limit, as "more than 12" does, where
// the question asks for none.
func (q *query) isBound(s string) bool {
	rest, ok := cutPhrase(skipWords(s, adverbs), bounds...)
	return ok && hasDigit(clip(rest, 4)) && !q.asksForBound()
}

func (q *query) asksForBound() bool {
	return mentions(q.asking(),
		"least", "most", "minimum", "maximum", "fewest", "smallest", "largest", "greatest", "up to")
}
