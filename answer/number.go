package answer

import (
	"slices"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

var (
	qualifiers = setOf("about approximately approx around roughly exactly nearly only either equal to a total of " +
		"indeed therefore thus then just simply usd rs")
	connectives = setOf("because since as which where so but when if given")
)

// statedNumber reads the number that a statement leads with or works out.
func statedNumber(question, text string) (Answer, outcome) {
	s := plain(text)
	if declines(s) {
		return Answer{}, withheld
	}
	head := result(dropAside(firstClause(s)))
	if isFormula(head) {
		if a, o := rationalValue(tidy(head)); o != absent {
			return a, o
		}
	}
	all := numerals(head)
	if len(all) == 0 || !leads(head, all[0]) && head != s {
		head = result(s)
		all = numerals(head)
	}
	switch {
	case len(all) == 0:
		return Answer{}, absent
	case !leads(head, all[0]):
		return concludingNumber(question, head, all)
	case len(all) > 1 && (isHedge(head, all[0], all[1]) || isCompound(head, all[0], all[1])),
		isClock(head, all[0]) && !strings.HasPrefix(head[all[0].end:], ":00"):
		return Answer{}, withheld
	}
	return all[0].answer()
}

// firstClause returns s up to any reason or aside that follows the answer.
func firstClause(s string) string {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ' ':
			w := firstWord(s[i:min(len(s), i+12)])
			pause := (at(s, i-1) == ',' || at(s, i-1) == ';') && len(w) > 1 && w != "or" && w != "and"
			if depth == 0 && i > 0 && (pause || connectives[w]) {
				return strings.TrimRight(s[:i], ",;")
			}
		}
	}
	return s
}

// result returns what follows the last equals sign of s outside brackets.
func result(s string) string {
	depth, from := 0, 0
	for i := range len(s) {
		switch s[i] {
		case '(':
			depth++
		case ')':
			depth--
		case '=':
			if prev := at(s, i-1); depth <= 0 && prev != '<' && prev != '>' && prev != '!' && hasDigit(s[i:]) {
				from = i + 1
			}
		}
	}
	return s[from:]
}

// isFormula reports whether s holds arithmetic that is not yet worked out.
func isFormula(s string) bool {
	s = strings.ReplaceAll(s, "**", "")
	return strings.ContainsAny(s, `\^+×÷√π±`) || strings.Contains(s, " - ") || strings.Contains(s, " / ") ||
		strings.Contains(strings.Trim(s, "*. "), "*") || strings.Contains(s, "sqrt")
}

// rationalValue works out a formula. One that is irrational is read by any
// decimal that it is said to be near.
func rationalValue(s string) (Answer, outcome) {
	v, ok := expr.Eval(s)
	if ok && v.Rat != nil {
		return numeral{text: spell(v.Rat)}.answer()
	}
	for _, sign := range []string{`\approx`, "≈"} {
		if _, near, isNear := strings.Cut(s, sign); isNear {
			return wholeNumber(near)
		}
	}
	// Letters after a number may be a unit that was taken for variables.
	if all := numerals(s); len(all) == 1 && leads(s, all[0]) && isUnit(s[all[0].end:]) {
		return Answer{}, absent
	}
	if ok || !strings.ContainsFunc(s, func(r rune) bool { return r == ' ' || r > 0x2fff }) {
		return Answer{}, withheld
	}
	return Answer{}, absent
}

// leads reports whether only markup and words such as "about" are before n.
func leads(s string, n numeral) bool {
	for w := range words(s[:n.start]) {
		if !qualifiers.has(w) && w != "US" {
			return false
		}
	}
	return true
}

// isHedge reports whether a and b, which follow one another in s, are offered
// as alternatives or as a range, and are not one amount put in two ways.
func isHedge(s string, a, b numeral) bool {
	between := strings.Fields(strings.Trim(s[a.end:b.start], "*$%, "))
	if a.text == b.text || len(between) == 0 || len(between) > 2 {
		return false
	}
	switch link := between[len(between)-1]; {
	case link == "and":
		return strings.EqualFold(lastWord(s[:a.start]), "between")
	case link != "or" && link != "to" && s[a.end:b.start] != "-":
		return false
	case len(between) == 2:
		return between[0] == firstWord(s[b.end:])
	}
	form := func(n numeral) [2]bool {
		return [2]bool{strings.Contains(s[n.start:n.end], "/"), at(s, n.end) == '%'}
	}
	return form(a) == form(b)
}

// subunits holds the start of the name of each measure's next smaller one.
var subunits = map[string]string{
	"year": "month", "month": "day", "week": "day", "day": "hour", "hour": "min", "minute": "sec",
	"feet": "in", "foot": "in", "pound": "ounce", "dollar": "cent", "euro": "cent",
}

// isCompound reports whether a and b are the parts of one amount, as in
// "2 hours and 30 minutes", which neither gives alone.
func isCompound(s string, a, b numeral) bool {
	if a.end >= b.start {
		return false
	}
	unit := strings.TrimSuffix(strings.TrimSpace(s[a.end:b.start]), " and")
	smaller, ok := subunits[strings.TrimRight(unit, "s,")]
	return ok && strings.HasPrefix(firstWord(s[b.end:]), smaller)
}

// isClock reports whether n is part of a time or ratio, such as 3:45.
func isClock(s string, n numeral) bool {
	return at(s, n.end) == ':' && isDigit(at(s, n.end+1)) || at(s, n.start-1) == ':' && isDigit(at(s, n.start-2))
}

// unstatedNumber reads the last sentence that holds a number, in digits if
// there is one.
func unstatedNumber(question, s string) (Answer, outcome) {
	var inWords Answer
	first := true
	for sentence := range closingSentences(s) {
		if first && declines(sentence) {
			return Answer{}, withheld
		}
		first = false
		a, o := numberInSentence(question, sentence)
		if o != absent && hasDigit(plain(sentence)) {
			return a, o
		}
		if inWords.Text == "" && o == found {
			if inWords = a; a.Text != "1" { // "one" is as often a pronoun
				return a, o
			}
		}
	}
	if inWords.Text != "" && strings.Count(s, " ") < 12 {
		return inWords, found
	}
	return Answer{}, absent
}

func numberInSentence(question, sentence string) (Answer, outcome) {
	if bold := lastBold(sentence); hasDigit(bold) {
		return statedNumber(question, bold)
	}
	s := plain(sentence)
	if tail := result(s); tail != s || !strings.Contains(s, " ") {
		if all := numerals(tail); len(all) <= 1 || isFormula(tail) || len(numerals(firstClause(tail))) == len(all) {
			return statedNumber(question, tail)
		}
		s = tail
	}
	return concludingNumber(question, s, numerals(s))
}

// concludingNumber picks the answer among the numbers of a sentence. It
// prefers digits to words, a new number to one that the question gave, a count
// of what was asked for, and the main clause to an aside; then it takes the last.
func concludingNumber(question, s string, all []numeral) (Answer, outcome) {
	all = slices.DeleteFunc(all, func(n numeral) bool {
		w := lastWord(s[:n.start])
		return w == "not" || strings.EqualFold(w, "step") || at(s, n.start-1) == ':' && isClock(s, n)
	})
	if len(all) == 0 {
		return Answer{}, absent
	}
	for i := 1; i < len(all); i++ {
		if strings.TrimSpace(s[all[i-1].end:all[i].start]) != "to" && isHedge(s, all[i-1], all[i]) {
			return Answer{}, withheld
		}
	}
	prefer := func(good func(numeral) bool) {
		if len(all) > 1 && slices.ContainsFunc(all, good) {
			all = slices.DeleteFunc(all, func(n numeral) bool { return !good(n) })
		}
	}
	prefer(func(n numeral) bool { return !n.inWords })
	prefer(func(n numeral) bool { return lastWord(s[:n.start]) != "than" })
	prefer(func(n numeral) bool { return strings.Count(s[:n.start], "(") <= strings.Count(s[:n.start], ")") })
	if len(all) > 1 {
		given := map[string]bool{}
		for _, n := range numerals(plain(clip(question, maxStatement))) {
			given[n.text] = true
		}
		prefer(func(n numeral) bool { return !given[n.text] })
		if counted := firstWord(afterLast(strings.ToLower(lastQuestion(question)), "how many ")); counted != "" {
			prefer(func(n numeral) bool { return strings.EqualFold(firstWord(s[n.end:]), counted) })
		}
	}
	prefer(func(n numeral) bool { return !mentions(s[:n.start], "because", "since", "which is", "leaving", "or") })
	n := all[len(all)-1]
	if slices.ContainsFunc(numerals(s), func(m numeral) bool { return isCompound(s, m, n) || isCompound(s, n, m) }) {
		return Answer{}, withheld
	}
	return n.answer()
}

var (
	gluedUnits   = setOf("cm mm km kg mg ml lb lbs oz ft mph kph hr hrs min sec gb mb kb m g h s st nd rd th")
	notUnits     = setOf("am pm bc bce or and to pi squared cubed factorial plus minus")
	prepositions = setOf("in for per after each of every over")
	unitPowers   = strings.NewReplacer("^2", "", "^3", "", "^{2}", "", "^{3}", "", "/", " ", "²", "", "³", "")
)

// wholeNumber reads text that is one number and its unit, and no name, time or
// formula.
func wholeNumber(text string) (Answer, outcome) {
	s := plain(tidy(text))
	if strings.Contains(s, "=") {
		if v, ok := expr.Eval(s); ok && v.Rat == nil {
			return Answer{}, absent // an equation, and no sum worked out
		}
	}
	s = result(dropAside(firstClause(s)))
	if aside := strings.Index(s, " ("); aside > 0 && !isFormula(s) {
		s = s[:aside]
	}
	all := numerals(s)
	if len(all) == 0 || !leads(s, all[0]) || strings.ContainsAny(s[:all[0].start], `\√±<>≤≥[{-`) {
		return Answer{}, absent
	}
	n, unit := all[0], s[all[0].end:]
	if len(all) > 1 {
		// "60 miles in 2 hours" is 60, but "2 hours 30 minutes" is not 2.
		if unit = s[n.end:all[1].start]; !prepositions.has(lastWord(unit)) || len(strings.Fields(unit)) < 2 {
			return Answer{}, absent
		}
	}
	if !isUnit(unit) || n.inWords && startsWith(unit, " of") {
		return Answer{}, absent
	}
	return n.answer()
}

// isUnit reports whether s, which follows a number, says only what it counts.
func isUnit(s string) bool {
	for _, power := range []string{`^\circ`, `^{\circ}`} {
		s = strings.Replace(s, power, "°", 1)
	}
	s = strings.TrimRight(s, " *$.!)")
	if at(s, 0) == '-' && len(firstWord(s[1:])) < 3 {
		return false
	}
	if glued := s[:run(s, isLetter)]; glued != "" {
		ordinal := glued == "st" || glued == "nd" || glued == "rd" || glued == "th"
		if !gluedUnits.has(glued) || ordinal && s != glued {
			return false
		}
	}
	w := firstWord(s)
	if isUpper(at(w, 0)) && len(w) > 3 || notUnits.has(w) || startsWith(strings.TrimSpace(s), "a.m", "p.m", "b.c") {
		return false
	}
	if len(w) == 1 && strings.ContainsAny(w, "xyzabnie") && strings.Count(s, " ") < 2 {
		return false
	}
	if w != "" {
		s = unitPowers.Replace(s)
	}
	return !strings.ContainsAny(s, `0123456789\^_+*/=<>:&√π²³×{}`) && !strings.Contains(s, " - ")
}
