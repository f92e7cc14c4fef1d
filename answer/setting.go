package answer

// This file keeps the sentence that a value was taken out of. The rules do not know what its
// words mean. They only see that two sentences say unlike things, which a model must then compare.

import (
	"regexp"
	"slices"
	"strings"
)

// A setting is a value as it stands in its sentence.
type setting struct{ before, value, after string }

// within returns r as the value s[start:end] of a sentence s.
func (r Reading) within(s string, start, end int) Reading {
	if r.Key != "" {
		r.setting = setting{s[:start], s[start:end], s[end:]}
	}
	return r
}

// withinFirst returns r as the first such value in a sentence.
func (r Reading) withinFirst(sentence, value string) Reading {
	start := strings.Index(sentence, value)
	if start < 0 {
		return r
	}
	return r.within(sentence, start, start+len(value))
}

// inStatement extends the setting of a value by the rest of its statement in s: the words of
// "Answer (in mg):", a direction that follows, or the other fields of its object.
func (at setting) inStatement(s string, st statement) setting {
	if at.value == "" {
		at.value = st.text
	}
	if st.end < len(s) && !st.boxed {
		at.after += directionAfter(s[st.end:])
	}
	switch {
	case st.boxed:
		at.after += fieldsBeside(s, st)
	case !st.isPlain(s):
		at.before = lastClause(st.lead) + s[st.marker:st.start] + at.before
	}
	return at
}

// isPlain reports whether the words that open st in s only say that a value follows, in any language.
func (st statement) isPlain(s string) bool {
	marker := s[st.marker:st.start]
	leadsUp := assertions.allIn(st.lead) || st.topic == answers && hasOtherScript(marker)
	return leadsUp && countWords(marker) <= 2 && !strings.Contains(marker, "(")
}

// In a SentenceKey, these start each word that is not plainly one of the sentence that asks.
const (
	unitMark    = "#" // a unit of measure, the thing that the question counts, or the letter of "plan B"
	pronounMark = "@" // a pronoun
	frameMark   = "=" // one of the frameWords
	linkMark    = "~" // a preposition, or a word of a reason
	givenMark   = "^" // a word from elsewhere in the question
	newMark     = "+" // any other
)

var (
	// working matches what leads up to the conclusion of a sentence.
	working = regexp.MustCompile(`(?i)^.*\b(?:so|therefore|thus|hence)\b`)
	// naming matches all up to where a sentence names its answer, and presenting has the
	// words that may then lead on to the value and say nothing of it.
	naming = regexp.MustCompile(`(?i)^(.*)\b(?:the|my|our|final|correct) \**(?:answer|label|verdict)\b` +
		`(?:\** - )?`)
	presenting = setOf("is would should must will be here as of to in within the this a we get given required " +
		"requested format box question problem")

	// otherValue matches one that a sentence gives to a variable, beside its answer.
	otherValue = regexp.MustCompile(`\b([a-zA-Z]) ?= ?(-?[\d./]*\d)\$? ?(?:,|and\b|or\b|\.?$)`)

	latexCommand = regexp.MustCompile(`\\(?:begin\{|end\{)?[a-zA-Z]+`)
	fillers      = setOf("question problem solution conclusion value amount follows required desired")
	prepositions = setOf("in on at to for by with from")
	pronouns     = setOf("me my we us our you your he him his she her they them their")
)

// solversVoice has the words, as a SentenceKey has them, of "we get" and "this gives us", which only present a value.
var solversVoice = []string{"@we", "@us", "@our", "@i", "@my", "@you", "=get", "=giv"}

// conclusion returns the plain text before a value, less the working that leads up to it.
func conclusion(before string) string { return before[len(working.FindString(before)):] }

// saidBefore returns what the plain text before a value says of that value. A plain
// statement says nothing, whatever leads up to it: "After checking, the correct answer is".
func saidBefore(before string) string {
	before = conclusion(before)
	rest := before[len(naming.FindString(before)):]
	if rest != before && presenting.allIn(rest) {
		return rest[len(strings.TrimRightFunc(rest, func(r rune) bool { return !isWordRune(r) })):]
	}
	return rest
}

// withSentence gives the answer of r the words around its value. One of a closed set has
// none: the rules are unsure of it where other words may matter.
func (q *query) withSentence(r Reading) Reading {
	at := r.setting
	r.setting = setting{}
	isChoice := q.closed() || q.scale != nil || r.Key == "yes" || r.Key == "no" || isOption(r.Answer)
	isAlone := at.before == "" && at.after == "" && r.Unit == ""
	if r.Key == "" || isChoice || isAlone {
		return r
	}

	before, after := plain(at.before), plain(at.after)
	lead := saidBefore(before)
	said := q.wordsOf(lead)
	last := lastWord(strings.TrimRight(lead, " $*"))
	if startsWith(last, "to", "by", "from") {
		said = slices.DeleteFunc(said, func(word string) bool { return word == q.marked(last) })
		said = append(said, newMark+stem(last)) // "sales fell to 5" is not "they fell by 5"
	}
	unreasoned, _ := cutReason(after)
	said = append(said, q.wordsOf(unreasoned)...)
	for _, word := range q.wordsOf(after[len(unreasoned):]) {
		said = append(said, linkMark+word)
	}

	unit := q.wordsOf(r.Unit)
	said = lacking(unit, said)
	if hasAny(pronounMark, said) && len(lacking(solversVoice, said)) == 0 {
		said = nil
	}
	if len(said) > 0 {
		r.Sentence = strings.Join(strings.Fields(before+plain(at.value)+after), " ")
	}
	r.SentenceKey = strings.Join(append(said, unit...), " ")
	return r
}

// wordsOf returns the words of s that say more than that something is the answer. The
// numbers of a sum only show how it was reached, unlike that of "x = 1 and".
func (q *query) wordsOf(s string) []string {
	isSum := strings.Contains(s, "=")
	if strings.Contains(s, `\`) {
		s = latexCommand.ReplaceAllString(s, " ")
	}
	var said []string
	if isSum {
		for _, m := range otherValue.FindAllStringSubmatch(s, -1) {
			said = append(said, newMark+m[1]+"="+m[2])
		}
	}
	for w := range words(s) {
		switch {
		case pronouns.has(w), w == "I":
			said = append(said, pronounMark+strings.ToLower(w))
		case len(w) == 1 && isUpper(w[0]) && !isSum:
			said = append(said, unitMark+w)
		case !isFiller(w) && (!isSum || !isDigit(w[0])):
			said = append(said, q.marked(w))
		}
	}
	return said
}

// isFiller reports whether a word tells nothing of a value. A lone letter is a variable of the working.
func isFiller(w string) bool {
	isVariable := len(w) == 1 && isLetter(w[0]) && !unitSymbols[w]
	leadsUp := assertions.has(w) && w != "right" || adverbs.has(w) || approximations.has(w)
	isGrammar := functionWords.has(w) && !prepositions.has(w)
	return isVariable || leadsUp || isGrammar || fillers.has(w) || lookUp(topics, w) != 0
}

// marked returns a word as a SentenceKey has it.
func (q *query) marked(word string) string {
	switch {
	case prepositions.has(word):
		return linkMark + stem(word)
	case measure(word) != "":
		return unitMark + measure(word)
	case q.counts(word):
		return unitMark + stem(word)
	case frameWords.has(word) && word != "left" && word != "right":
		return frameMark + stem(word)
	case q.requested()[stem(word)]:
		return stem(word)
	case q.asks(word):
		return givenMark + stem(word)
	}
	return newMark + stem(word)
}
