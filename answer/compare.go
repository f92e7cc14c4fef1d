package answer

import (
	"cmp"
	"strings"
)

// Answer is the value read from a reply. Use [Compare] to tell whether two agree.
type Answer struct {
	// Text is the canonical spelling. For a number it is the number alone.
	Text string
	// Key is equal for two answers of one Reader if, and only if, they have the
	// same value. It is opaque, and may change between releases.
	Key string

	// Unit holds the words that go with a number, as they were written: "mg",
	// "% increase", "$ per hour", or "x = cm" for "x = 3 cm". A formula keeps its words in Text.
	Unit string
	// UnitKey is equal for the spellings of all that goes with a value, such as "km/h"
	// and "kilometres per hour", and empty if nothing does. It is opaque too.
	UnitKey string

	// Sentence is the one that the value was taken out of, if that says more than the
	// value does: "Sales fell by 5%".
	Sentence string
	// SentenceKey holds the words around the value. It is opaque too.
	SentenceKey string
}

// WithUnit spells the answer together with its Unit, as in "$20 per hour" and
// "x = 5 mg". [Reader.Known] reads that back as the same answer.
func (a Answer) WithUnit() string {
	text := a.Text
	name, unit := cutName(a.Unit)
	if first, rest, _ := strings.Cut(unit, " "); currencySigns[first] {
		digits := strings.TrimPrefix(text, "-")
		text = strings.TrimSuffix(text, digits) + first + digits
		unit = rest
	}
	if name != "" {
		text = name + " = " + text
	}
	if unit == "" || startsWith(unit, "%", "°", "/") {
		return text + unit
	}
	return text + " " + unit
}

// InFull spells all that was said with the value: its Unit, and its Sentence.
func (a Answer) InFull() string {
	switch {
	case a.Sentence == "":
		return a.WithUnit()
	case strings.Contains(a.Sentence, a.Unit):
		return a.Sentence
	}
	return a.WithUnit() + " (" + a.Sentence + ")"
}

// With returns a with what it lacks of b, which agrees with it: "x = 3" with "3 cm" is "x = 3 cm".
func (a Answer) With(b Answer) Answer {
	if a.UnitKey == "" && b.UnitKey != "" {
		a.Text = b.Text
		a.Unit = b.Unit
		a.UnitKey = b.UnitKey
	}
	if a.wordsAfter() == "" && a.Text == b.Text {
		a = a.withUnit(b.wordsAfter())
	}
	if !strings.Contains(a.WithUnit(), "=") {
		name, _ := cutName(b.Unit)
		a = a.named(name)
	}
	if a.Sentence == "" {
		a.Sentence = b.Sentence
		a.SentenceKey = cmp.Or(b.SentenceKey, a.SentenceKey)
	}
	return a
}

// wordsAfter returns the Unit of a without any name.
func (a Answer) wordsAfter() string {
	_, unit := cutName(a.Unit)
	return unit
}

// cutName parts a Unit such as "x = cm" into its name, if it has one, and the rest.
func cutName(unit string) (name, rest string) {
	name, rest, found := strings.Cut(unit, " =")
	if !found {
		return "", unit
	}
	return name, strings.TrimSpace(rest)
}

// A Match says whether two answers agree.
type Match int

// The results of [Compare].
const (
	// Different answers have unlike values.
	Different Match = iota
	// Same answers differ at most in spelling, or in that one is a bare number.
	Same
	// Undecided answers differ in a way that may or may not matter. They are one value with
	// unlike words ("35 hours" and "35 hours a week", "fell by 5" and "rose by 5", "x = 3" and
	// "y = 3"), or one text but for the case or hyphen of a short form ("CO" and "Co").
	// Ask a model, or else use [Agree].
	Undecided
)

// Compare says whether two answers of one [Reader] agree. An empty answer agrees
// with none. Units are never converted, and a bare number is the same as that
// number with any words, so two answers that match a third may not match each other.
func Compare(a, b Answer) Match { return compare(a, b, sometimesCased) }

// compare is [Compare], where the case of a word of at most short letters may matter.
func compare(a, b Answer, short int) Match {
	if a.Key == "" || a.Key != b.Key {
		return Different
	}
	fits := func(one, other string) bool { return one == other || one == "" || other == "" }
	unitOfA, detailOfA := a.cutDetail()
	unitOfB, detailOfB := b.cutDetail()
	switch {
	case !fits(unitOfA, unitOfB), !fits(detailOfA, detailOfB), sentencesDiffer(a, b):
		return Undecided
	case keepsCase(a) && keepsCase(b) && !spelledAlike(a.Text, b.Text, short):
		return Undecided
	}
	return Same
}

// Agree is [Compare] for where no model can be asked, as in grading. What is undecided
// disagrees, unless it is no more than the way in which people and files often write a text:
// "RED" for "Red", or "b" and "vitamin c" all in lower case. That leaves "co" apart from "CO".
// Beside a value with no sentence, the other's counts only if it points the other way, as
// "a loss of 5" does for "5 profit".
func Agree(a, b Answer) bool {
	if a.Sentence == "" || b.Sentence == "" {
		if opposes(a.Unit, b.Sentence) || opposes(b.Unit, a.Sentence) {
			return false
		}
		a, b = a.withWordsOf(b), b.withWordsOf(a)
	}

	isLowerCase := func(s string) bool { return len(s) != oftenCased && s == strings.ToLower(s) }
	if isLowerCase(a.Text) || isLowerCase(b.Text) {
		a.Text = strings.ToLower(a.Text)
		b.Text = strings.ToLower(b.Text)
	}
	return compare(a, b, oftenCased) == Same
}

// withWordsOf returns a without its sentence, and with the words of b if that sentence has
// them all: "a loss of 4%" is "4% loss".
func (a Answer) withWordsOf(b Answer) Answer {
	said := stems(a.Sentence)
	hasAll := b.Unit != "" && strings.HasPrefix(b.UnitKey, a.UnitKey+" ")
	for word := range stems(b.Unit) {
		hasAll = hasAll && said[word]
	}
	if hasAll && len(said) > 0 {
		a.UnitKey = b.UnitKey
	}
	a.Sentence = ""
	return a
}

// A detail is something besides its unit that a value's key leaves out, and that may
// matter: the name in "x = 3", the terms of "120/80", the order of "3, 1, 2". It
// follows detailMark in a UnitKey.
const detailMark = "="

func (a Answer) cutDetail() (unitKey, detail string) {
	unitKey, detail, _ = strings.Cut(a.UnitKey, detailMark)
	return unitKey, detail
}

// withDetail returns a with a detail in place of any that it had, unless that is empty.
func (a Answer) withDetail(detail string) Answer {
	if a.Key != "" && detail != "" {
		unitKey, _ := a.cutDetail()
		a.UnitKey = unitKey + detailMark + detail
	}
	return a
}
