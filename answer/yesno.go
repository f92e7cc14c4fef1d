package answer

import (
	"regexp"
	"strings"
)

var (
	yesWords = setOf("yes true y correct affirmative oui sí si sì ja sim tak evet да так 是 是的 对 はい 예 네 نعم بله हाँ हां")
	noWords  = setOf("no false n incorrect negative nope non nein nee nej não nie hayır нет ні 否 不是 不 いいえ 아니요 " +
		"아니오 لا خیر नहीं")
)

// wholeYesNo reads plain text that is a word for yes or no.
func (q *query) wholeYesNo(s string) Reading {
	s, _ = unwrap(strings.Trim(s, "* "), "(", ")")
	s = strings.Trim(strings.TrimRight(s, "!* "), "* ")
	word := skipWords(s, adverbs) // "probably no" is still no
	switch {
	case yesWords.has(word):
		return sure("yes").unsureIf(q.mayReverse(word))
	case noWords.has(word):
		return sure("no").unsureIf(q.mayReverse(word))
	case word == "likely", word == "probably":
		return sure("yes").asGuess()
	case word == "unlikely", word == "not":
		return sure("no").asGuess()
	}
	return nothing
}

// mayReverse reports whether a word that mostly means yes or no may mean the other for this
// question, as "negative" does for "Is it negative?" and "correct" for "Is there an error?".
func (q *query) mayReverse(word string) bool {
	switch strings.ToLower(word) {
	case "true", "false":
		return q.reply != "" && asksIfFalse.MatchString(q.asking()) && !q.asks("true")
	case "correct", "incorrect":
		return q.question != "" && !q.asks("correct")
	case "negative":
		return q.asks("negative") || q.asks("positive")
	}
	return false
}

var asksIfFalse = regexp.MustCompile(`(?i)\b(?:false|untrue)(?::|$)`)

// afterNo are words that may follow the answer "no"; before others it is the
// "no" of "no record".
var afterNo = setOf("because since as but it he she they there i we you the that this not based for given in if due " +
	"and or")

// verdictsIn returns the words yes, no, true and false that plain text uses as answers.
func verdictsIn(s string) []mention {
	var all []mention
	for i := 0; i < len(s); i++ {
		end := i + run(s[i:], isLetter)
		if end-i >= len("no") && end-i <= len("false") {
			if verdict := verdictOf(strings.ToLower(s[i:end]), s[end:]); verdict != "" {
				all = append(all, mention{Reading: sure(verdict), start: i, end: end})
			}
		}
		i = end
	}
	return all
}

// verdictOf returns "yes" or "no" if a word is used as that answer before the text after, or else "".
func verdictOf(word, after string) string {
	next := firstWord(after)
	standsAlone := next == "" || afterNo.has(next)
	switch word {
	case "yes":
		return "yes"
	case "true":
		if standsAlone && !startsWith(next, "for", "in", "that") {
			return "yes"
		}
	case "false":
		if standsAlone && next != "that" {
			return "no"
		}
	case "no":
		numbers := isDigit(at(strings.TrimLeft(after, ". "), 0)) // "No. 5"
		compounds := at(after, 0) == '-' && isLetter(at(after, 1))
		if standsAlone && !numbers && !compounds {
			return "no"
		}
	}
	return ""
}

// implied guesses at sentences that say neither yes nor no. Where one clause
// repeats the question, as "So a cork would not sink" does, a negation in that
// clause makes it no.
func (q *query) implied(all []string) Reading {
	question := q.asking()
	if len(all) == 0 || question == "" || mentions(question, "not", "no", "never", "t", "than", "without") {
		return unclear
	}

	for _, sentence := range []string{all[len(all)-1], all[0]} {
		clause := firstClause(skipWords(sentence, conclusions))
		said := stems(clause)
		repeats := !mentions(sentence, "if", "whether", "unless", "depends", "possible", "evidence", "may", "might")
		for w := range stems(question) {
			repeats = repeats && said[w]
		}

		switch {
		case repeats && mentions(clause, "not", "no", "never", "cannot", "t", "unlikely", "neither"):
			return sure("no").asGuess()
		case repeats:
			return sure("yes").asGuess()
		}
	}
	return unclear
}
