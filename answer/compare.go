package answer

import "strings"

// Answer is the value read from a reply. Use [Compare] to tell whether two agree.
type Answer struct {
	// Text is the canonical spelling. For a number it is the number alone.
	Text string
	// Key is equal for two answers of one Reader if, and only if, they have the
	// same value. It is opaque, and may change between releases.
	Key string

	// Unit holds the words that go with a number, as they were written: "mg",
	// "% increase", "$ per hour". A formula keeps its words in Text.
	Unit string
	// Name is what a number is said to be the value of: the "x" of "x = 3". A formula
	// keeps that in Text too.
	Name string
	// UnitKey is equal for the spellings of all that goes with a value, such as "km/h"
	// and "kilometres per hour", and empty if nothing does. It is opaque too.
	UnitKey string
}

// WithUnit spells the answer together with its Unit and Name, as in "$20 per hour" and
// "x = 5 mg". [Reader.Known] reads that back as the same answer.
func (a Answer) WithUnit() string {
	text, unit := a.Text, a.Unit
	if first, rest, _ := strings.Cut(unit, " "); currencySigns[first] {
		digits := strings.TrimPrefix(text, "-")
		text = strings.TrimSuffix(text, digits) + first + digits
		unit = rest
	}
	if a.Name != "" {
		text = a.Name + " = " + text
	}
	if unit == "" || startsWith(unit, "%", "°", "/") {
		return text + unit
	}
	return text + " " + unit
}

// A Match says whether two answers agree.
type Match int

// The results of [Compare].
const (
	// Different answers have unlike values.
	Different Match = iota
	// Same answers differ at most in spelling, or in that one is a bare number.
	Same
	// Undecided answers are one number with unlike words, as "35 hours" and
	// "35 hours a week" are, or "x = 3" and "y = 3". Ask a model, or else take them as different.
	Undecided
)

// Compare says whether two answers of one [Reader] agree. An empty answer agrees
// with none. Units are never converted, and a bare number is the same as that
// number with any words, so two answers that match a third may not match each other.
func Compare(a, b Answer) Match {
	if a.Key == "" || a.Key != b.Key {
		return Different
	}
	fits := func(one, other string) bool { return one == other || one == "" || other == "" }
	unitOfA, detailOfA := a.cutDetail()
	unitOfB, detailOfB := b.cutDetail()
	if fits(unitOfA, unitOfB) && fits(detailOfA, detailOfB) {
		return Same
	}
	return Undecided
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
