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
	// UnitKey is equal for the spellings of the same words, such as "km/h" and
	// "kilometres per hour", and empty if there are none. It is opaque too.
	UnitKey string
}

// WithUnit spells the answer together with its Unit, as in "5 mg" and "$20 per hour".
// [Reader.Known] reads that back as the same answer.
func (a Answer) WithUnit() string {
	text, unit := a.Text, a.Unit
	if first, rest, _ := strings.Cut(unit, " "); currencySigns[first] {
		digits := strings.TrimPrefix(text, "-")
		text = strings.TrimSuffix(text, digits) + first + digits
		unit = rest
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
	// "35 hours a week" are. Ask a model, or else take them as different.
	Undecided
)

// Compare says whether two answers of one [Reader] agree. An empty answer agrees
// with none. Units are never converted, and a bare number is the same as that
// number with any words, so two answers that match a third may not match each other.
func Compare(a, b Answer) Match {
	switch {
	case a.Key == "" || a.Key != b.Key:
		return Different
	case a.UnitKey == b.UnitKey || a.UnitKey == "" || b.UnitKey == "":
		return Same
	}
	return Undecided
}
