package answer

// This file tells whether the case and the hyphens of two texts with one key are only spelling.
// They are in ordinary words. In a short form, such as "CO" or "AB-CD", they may be the meaning.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most letters in a word whose capitals may make it another word. They often do in
// "CO" and "Co", and seldom in "RED" and "Red", though "SAT" is not "Sat".
const (
	oftenCased     = 2
	sometimesCased = 3
)

var fileName = regexp.MustCompile(`^[\w-]+\.[a-z]{1,4}$`)

// keepsCase reports whether a has a Text whose case its key leaves out: words, or a lone letter.
func keepsCase(a Answer) bool { return isText(a) || isOption(a) && strings.EqualFold(a.Text, a.Key) }

// spelledAlike reports whether two texts with one key differ in spelling alone, where
// a short form has at most so many letters.
func spelledAlike(one, other string, short int) bool {
	if one == other || isMoment(one) || isMoment(other) {
		return true
	}
	these, _ := pieces(tidy(one))
	those, _ := pieces(tidy(other))
	if len(these) != len(those) || hasPartingDot(tidy(one)) != hasPartingDot(tidy(other)) {
		return false
	}

	caseCounts := !shouts(these) && !shouts(those)
	if caseCounts && fileName.MatchString(one) {
		return slices.Equal(these, those)
	}
	isAlone := !strings.Contains(one, " ")
	for i, this := range these {
		that := those[i]
		if caseCounts && !casedAlike(this.text, that.text, short, isAlone) {
			return false
		}
		if this.hyphenated != that.hyphenated {
			joined := []piece{these[i-1], this, those[i-1], that}
			if !slices.ContainsFunc(joined, isOrdinary) {
				return false
			}
		}
	}
	return true
}

// commonInitials are abbreviations whose closing dot may have gone with the full stop of a sentence.
var commonInitials = setOf("u.s u.s.a u.k e.u u.n d.c l.a n.y a.m p.m a.d b.c")

// hasPartingDot reports whether s holds letters whose dots may part them, as in "A.B" and "a.b.c". Those of
// "J.K. Rowling" or "N.A.S.A" are an abbreviation's.
func hasPartingDot(s string) bool {
	return slices.ContainsFunc(initials.FindAllString(s, -1), func(dotted string) bool {
		dots := strings.Count(dotted, ".")
		isAcronym := dots > 2 || dots == 2 && dotted == strings.ToUpper(dotted)
		return !isAcronym && !strings.HasSuffix(dotted, ".") && !commonInitials.has(dotted)
	})
}

// shouts reports whether a text is all in capitals, longer words too, so that its case tells nothing.
func shouts(all []piece) bool {
	hasLower := func(p piece) bool { return strings.ContainsFunc(p.text, unicode.IsLower) }
	isLong := func(p piece) bool { return utf8.RuneCountInString(wordAt(p.text)) > sometimesCased }
	return !slices.ContainsFunc(all, hasLower) && slices.ContainsFunc(all, isLong)
}

// isOrdinary reports whether p is a word of three letters or more, in lower case but for its first.
func isOrdinary(p piece) bool {
	_, size := utf8.DecodeRuneInString(p.text)
	return utf8.RuneCountInString(p.text) >= 3 && !strings.ContainsFunc(p.text[size:], unicode.IsUpper)
}

// casedAlike reports whether two words that differ at most in case are surely one word.
func casedAlike(one, other string, short int, isAlone bool) bool {
	isCommon := functionWords.has(one) || foreignWords.has(one) || abbreviations.has(one)
	switch {
	case one == other:
		return true
	case !strings.EqualFold(one, other): // "Maße" and "Masse"
		return strings.ToUpper(one) == one || strings.ToUpper(other) == other
	case isAlone && len(one) > 1 && (yesWords.has(one) || noWords.has(one)) && !strings.EqualFold(one, "si"):
		return true
	case utf8.RuneCountInString(one) > short: // "CoCl" is not "COCl", nor "getName" "getname"
		inLowerCase := isLower(one[0]) && isLower(other[0])
		return !inLowerCase && (!hasInnerCapital(one) || !hasInnerCapital(other))
	case isCommon && !isAlone:
		return one[1:] == other[1:]
	}
	return isOrdinary(piece{text: one}) && isOrdinary(piece{text: other})
}
