package answer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// spellingKey starts the key of a formula that is compared by its spelling.
const spellingKey = "?"

// formula keys text by its value, or failing that by its spelling.
func (q *query) formula(text string) Reading {
	text = tidy(text)
	s := plain(text)
	if letter := strings.Trim(s, "()"); isOption(Answer{Key: letter}) {
		return spelled(text, letter)
	}
	if s != "" && inOtherBase(s) == s || isMoment(s) {
		return textual(text)
	}

	// In mathematics "5m" is a product, "5!" a factorial and "3,5" a list.
	v, isMath := expr.Eval(ascii(text))
	number := q.as(Number).wholeNumber(s)
	if isSeries(s) {
		if number.Key != "" {
			return number
		}
		return textual(text)
	}
	mayBeNumber := number.Outcome == Unsure && !strings.HasSuffix(s, "!") && (v.Rat != nil || q.foreign())
	_, _, hasAside := cutAside(s)
	if number.Key != "" && (!isMath || v.Key == number.Key || mayBeNumber || hasAside && v.Rat != nil) {
		if number.Outcome == Sure && number.wordsAfter() == "" && !hasAside {
			v.Key = number.Key
			return evaluated(text, v)
		}
		return number
	}
	if head := dropAside(text); head != text {
		return q.formula(head).asGuess()
	}

	isWord := len(text) > 1 && run(text, isLetter) == len(text) && text != "pi" && text != "infinity"
	switch {
	case isMath && !isWord && (v.Words == "" || isSymbolic(s) || hasDigit(s)):
		return evaluated(text, v)
	case !isSymbolic(s):
		return textual(text)
	}
	return spelled(text, spellingKey+expr.Spelling(text))
}

// unitSign matches a unit that is a sign, which plays no part in the value of a formula.
var unitSign = regexp.MustCompile(`\\\$|[€£¥]|[%°]$`)

// evaluated reads a formula whose value is v.
func evaluated(text string, v expr.Value) Reading {
	r := spelled(text, v.Key)
	sign := strings.TrimPrefix(unitSign.FindString(degreeSign.Replace(text)), `\`)
	r.UnitKey = unitKey(cmp.Or(v.Words, sign))
	if lookUp(topics, v.Name) == 0 {
		r.Answer = r.withDetail(nameKey(v.Name))
	}
	return r
}

var asidePattern = regexp.MustCompile(`^(.+?) [(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]( [\pL ]+)?[ .*]*$`)

// cutAside splits "18 (9 * 2)" into what is outside the bracket and what is in it.
func cutAside(s string) (head, aside string, found bool) {
	if !strings.Contains(s, " (") && !strings.Contains(s, " [") {
		return s, "", false
	}
	m := asidePattern.FindStringSubmatch(s)
	if m == nil || startsWith(m[2], "or") || strings.HasSuffix(m[1], " *") {
		return s, "", false
	}
	return tidy(m[1]) + m[3], tidy(m[2]), true
}

// dropAside returns the value in "√2 (about 1.41)": a complete value, a space and a
// bracket. A bracket that holds a further variable or root, as in "2 (x+1)", is a
// factor, and s is returned as it is.
func dropAside(s string) string {
	head, aside, found := cutAside(s)
	if !found {
		return s
	}
	value, isComplete := expr.Eval(head)
	inside, isMath := expr.Eval(aside)
	if isComplete && (!isMath || inside.Rat != nil || inside.Key == value.Key) {
		return head
	}
	return s
}

// withOptionKey gives a value that is one of the options the key of that option's letter.
func (q *query) withOptionKey(r Reading) Reading {
	if r.Key == "" || isOption(r.Answer) {
		return r
	}
	for _, o := range q.lettered() {
		if Compare(q.formula(o.text).Answer, r.Answer) == Same {
			r.Key = o.name
			break
		}
	}
	return r
}

// isSymbolic reports whether s has the look of mathematics rather than words.
func isSymbolic(s string) bool {
	if strings.ContainsAny(s, `\^=<>√∞≤≥±∪²³`) || strings.Contains(s, "π") && !hasOtherScript(s) {
		return true
	}
	return hasDigit(s) && (strings.ContainsAny(s, "+*/([{_,-") || mentions(s, "and", "or") || !strings.Contains(s, " "))
}

// In "$5 and $6" the signs are dollars, so no digit may follow a formula.
var delimited = regexp.MustCompile(`(?:\$\$?([^$]+)\$|\\[(\[]((?s:[^\\]|\\[^(\[])+)\\[)\]])[^\d$\\]*\$?\.?$`)

// closingFormula returns the part of s between LaTeX's delimiters that it ends on.
func closingFormula(s string) string {
	if !strings.ContainsAny(s, `$\`) {
		return ""
	}
	if m := delimited.FindStringSubmatch(s); m != nil {
		return m[1] + m[2]
	}
	return ""
}

func evaluates(s string) bool {
	_, ok := expr.Eval(ascii(tidy(s)))
	return ok && isSymbolic(ascii(s))
}
