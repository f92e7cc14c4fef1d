package answer

// This file tells whether the sentences around one value may give it two senses.

import (
	"slices"
	"strings"
)

// sentencesDiffer reports whether the sentences around one value may give it two senses. They agree only
// where they differ in words of the question, and not by one in the place of another, as "on" for "off".
func sentencesDiffer(a, b Answer) bool {
	if saysNoMore(a, b) || saysNoMore(b, a) || a.SentenceKey == b.SentenceKey {
		return false
	}
	these, those := strings.Fields(a.SentenceKey), strings.Fields(b.SentenceKey)
	areOpposed := opposes(a.Sentence, b.Sentence) || opposes(b.Sentence, a.Sentence)
	if areOpposed || unitsDiffer(these, those) || pronounsDiffer(these, those) {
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
	differing := slices.Concat(onlyThese, onlyThose)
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

// unitsDiffer reports whether each of two lists of words has a unit that the other lacks.
func unitsDiffer(these, those []string) bool {
	return hasAny(unitMark, lacking(those, these)) && hasAny(unitMark, lacking(these, those))
}

var subjectPronouns = setOf("@i @we @you @he @she @they")

// pronounsDiffer reports whether two unlike lists of words open with unlike subjects, or are
// the same but for which pronouns they have.
func pronounsDiffer(these, those []string) bool {
	opens := func(words []string) bool { return len(words) > 0 && subjectPronouns[words[0]] }
	if opens(these) && opens(those) && these[0] != those[0] {
		return true
	}
	return slices.EqualFunc(these, those, func(this, that string) bool {
		return this == that || strings.HasPrefix(this, pronounMark) && strings.HasPrefix(that, pronounMark)
	})
}

func hasAny(mark string, words []string) bool { return slices.ContainsFunc(words, hasMark(mark)) }

func without(mark string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), hasMark(mark))
}

func hasMark(mark string) func(word string) bool {
	return func(word string) bool { return strings.HasPrefix(word, mark) }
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
