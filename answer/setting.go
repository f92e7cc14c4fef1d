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
// "Answer (in mg):", or the other fields of its object.
func (at setting) inStatement(s string, st statement) setting {
	if at.value == "" {
		at.value = st.text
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
	linkMark    = "~" // a preposition
	givenMark   = "^" // a word from elsewhere in the question
	newMark     = "+" // any other
)

var (
	// working matches what leads up to the conclusion of a sentence.
	working = regexp.MustCompile(`(?i)^(?:.*\b(?:so|therefore|thus|hence)\b)?(?:\W*(?:since|because)\b.*, )?`)
	// naming matches all up to where a sentence names its answer, and presenting has the
	// words that may then lead on to the value and say nothing of it.
	naming = regexp.MustCompile(`(?i)^(.*)\b(?:the|my|our|final|correct) \**(?:answer|label|verdict)\b` +
		`(?:\** - )?`)
	presenting = setOf("is would should must will be here as of to in within the this a we get given required " +
		"requested format box question problem")

	latexCommand = regexp.MustCompile(`\\(?:begin\{|end\{)?[a-zA-Z]+`)
	fillers      = setOf("question problem solution conclusion value amount follows")
	prepositions = setOf("in on at to for by with from")
	pronouns     = setOf("me my we us our you your he him his she her they them their")
)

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

// Within returns a, which a vote or a file gave without its Sentence, as the value of that sentence again.
func (r *Reader) Within(question, sentence string, a Answer) Answer {
	q := r.query(question, "")
	read := Reading{Answer: a}.withinFirst(sentence, a.Text)
	for _, m := range slices.Concat(q.numbers(sentence), q.dates(sentence)) {
		if m.Key == a.Key {
			read = read.within(sentence, m.start, m.end)
		}
	}
	if read.setting.value == "" {
		read.setting.before = sentence
	}
	return q.withSentence(read).Answer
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

	unit := q.wordsOf(r.Unit)
	said = lacking(unit, said)
	if len(said) > 0 {
		r.Sentence = strings.Join(strings.Fields(before+plain(at.value)+after), " ")
	}
	r.SentenceKey = strings.Join(append(said, unit...), " ")
	return r
}

// wordsOf returns the words of s that say more than that something is the answer. The
// numbers of a sum only show how it was reached.
func (q *query) wordsOf(s string) []string {
	isSum := strings.Contains(s, "=")
	if strings.Contains(s, `\`) {
		s = latexCommand.ReplaceAllString(s, " ")
	}
	var said []string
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

// sentencesDiffer reports whether the sentences around one value may give it two senses. They agree only
// where they differ in words of the question, and not by one in the place of another, as "on" for "off".
func sentencesDiffer(a, b Answer) bool {
	if saysNoMore(a, b) || saysNoMore(b, a) || a.SentenceKey == b.SentenceKey {
		return false
	}
	these, those := strings.Fields(a.SentenceKey), strings.Fields(b.SentenceKey)
	if areRivals(these, those, unitMark) || areRivals(these, those, pronounMark) {
		return true
	}
	for _, mark := range []string{pronounMark, linkMark} {
		these, those = without(mark, these), without(mark, those)
		if isVariant(these, those) {
			return true
		}
	}

	these, those = without(unitMark, these), without(unitMark, those)
	onlyThese, onlyThose := lacking(those, these), lacking(these, those)
	switch {
	case len(onlyThese) == 0 && len(onlyThose) == 0:
		return false
	case len(onlyThese) == 0:
		return addsTo(a, these, onlyThose)
	case len(onlyThose) == 0:
		return addsTo(b, those, onlyThese)
	}
	differing := append(onlyThese, onlyThose...)
	return hasAny(newMark, differing) || hasAny(givenMark, differing)
}

// saysNoMore reports whether a is a plain statement, and b is one too or has the same unit.
func saysNoMore(a, b Answer) bool {
	unitOfA, _ := a.cutDetail()
	unitOfB, _ := b.cutDetail()
	return a.Sentence == "" && (b.Sentence == "" || unitOfA == unitOfB)
}

// addsTo reports whether further words may change the sense of an answer whose own words are
// said. They do not if they are the question's, or if it has no sentence to change.
func addsTo(a Answer, said, further []string) bool {
	return a.Sentence != "" && len(said) > 0 && hasAny(newMark, further)
}

// areRivals reports whether each of two lists has a word with a mark that the other lacks.
func areRivals(these, those []string, mark string) bool {
	return hasAny(mark, lacking(those, these)) && hasAny(mark, lacking(these, those))
}

func hasAny(mark string, words []string) bool { return len(without(mark, words)) < len(words) }

func without(mark string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.HasPrefix(word, mark) })
}

// isVariant reports whether two lists of words differ in one place, or in that two
// words which are no neighbours are exchanged, as in "Tom owes Ann" and "Ann owes Tom".
func isVariant(these, those []string) bool {
	if len(these) != len(those) {
		return false
	}
	if len(these) == 1 && (startsWith(these[0], frameMark, unitMark) || startsWith(those[0], frameMark, unitMark)) {
		return false // "the total is 5", "we get 5" and "5 kg"
	}
	var places []int
	for i := range these {
		if these[i] != those[i] {
			places = append(places, i)
		}
	}
	if len(places) != 2 {
		return len(places) == 1
	}
	first, second := places[0], places[1]
	return second > first+1 && these[first] == those[second]
}

// lacking returns those of the wanted words that a list lacks.
func lacking(list, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return slices.Contains(list, word) })
}
