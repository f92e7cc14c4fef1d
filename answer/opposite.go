package answer

// This file holds the few English opposites that the rules know.

import (
	"regexp"
	"slices"
	"strings"
)

// poles has, for each way in which an amount may point, the stems of the words for its two ends.
var poles = [][2]wordSet{
	{
		stems("increase rise rose risen grow grew growth gain profit surplus more higher"),
		stems("decrease fall fell fallen drop dropped decline reduce reduction " +
			"loss lose lost deficit less fewer lower"),
	},
	{stems("earlier"), stems("later")},
	{stems("north"), stems("south")},
	{stems("east"), stems("west")},
	{stems("credit"), stems("debit")},
}

// directionAfter returns the sentence that s opens with if it says which way an
// amount points, as "This is a loss" does, or else "".
func directionAfter(s string) string {
	s = strings.TrimLeft(clip(s, 80), " \r\n")
	if !startsWith(s, "this is a", "that is a", "it is a", "this is an", "that is an", "it is an") {
		return ""
	}
	next := s[:sentenceEnd(s)]
	said := stems(next)
	points := func(ends [2]wordSet) bool { return ends[0].meets(said) || ends[1].meets(said) }
	if !slices.ContainsFunc(poles, points) {
		return ""
	}
	return " " + next
}

// namedUnit matches the unit in "the dose in mg is 5".
var namedUnit = regexp.MustCompile(`\bin (\pL+)[,)]?(?: is\b|:)`)

// opposes reports whether a sentence surely gives a value another sense than some words do:
// it points only the other way, or names another unit.
func opposes(words, sentence string) bool {
	if m := namedUnit.FindStringSubmatch(sentence); m != nil {
		named, given := measure(m[1]), measure(words)
		if named != "" && given != "" && named != given {
			return true
		}
	}

	these, those := stems(words), stems(sentence)
	denies := func(end, other wordSet) bool { return end.meets(these) && other.meets(those) && !end.meets(those) }
	return slices.ContainsFunc(poles, func(ends [2]wordSet) bool {
		return denies(ends[0], ends[1]) || denies(ends[1], ends[0])
	})
}
