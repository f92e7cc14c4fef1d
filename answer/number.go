package answer

// This file reads numbers with their signs and scales.

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// inlineMath matches a number between LaTeX's dollar signs.
var inlineMath = regexp.MustCompile(`\$(\$?[^$ ]+)\$(\D|$)`)

// wholeNumber reads plain text that is one number with its words, or a sum.
func (q *query) wholeNumber(s string) Reading {
	if !hasDigit(s) && countWords(s) > maxPhrase {
		return nothing
	}
	if strings.Count(s, "$") > 1 {
		s = inlineMath.ReplaceAllString(s, "$1$2")
	}
	s = strings.TrimSpace(q.withoutScale(s))

	// "18 (9 * 2)" and "9 * 2 = 18" each give one number twice.
	if head, aside, ok := cutAside(s); ok && hasDigit(aside) {
		if r := q.wholeNumber(head); r.Key != "" && (!evaluates(aside) || calculate(aside).Key != "") {
			return r.unsureIf(calculate(aside).Key != r.Key)
		}
	}
	if i := strings.LastIndexByte(s, '='); i > 0 {
		left, r := strings.TrimSpace(s[:i]), q.amountOrSum(strings.TrimSpace(s[i+1:]))
		if wordAt(left) == left {
			r.Answer = r.named(left)
			return r
		}
		if sum := calculate(left); sum.Key != "" {
			return r.unsureIf(sum.Key != r.Key)
		}
		return nothing
	}
	if !isSeries(s) {
		return q.amountOrSum(s)
	}
	// In a reply "32 - 3" may still be a sum, as it is no range.
	if r := calculate(s); q.reply != "" && strings.Contains(s, " ") && isDigit(at(r.Key, 0)) {
		return r.asGuess()
	}
	return nothing
}

const seriesPart = `[ $€£]*\d[\d .,%]*`

var series = regexp.MustCompile(`^(?:\(\d+\))?` + seriesPart + `(?:[-x×]` + seriesPart + `)+(?: \pL{2,})*$`)

// isSeries reports whether plain text is a range, a size or the like, such as "5-10%"
// or "2 × 4". That is no sum to work out, or it would agree with "10-15%" or "1 × 8".
func isSeries(s string) bool { return strings.ContainsAny(s, "-x×") && series.MatchString(s) }

var operator = regexp.MustCompile(`[\\^+×÷√π±]| [-/] |sqrt|[\d)] ?\* ?[\d(]|\d\(`)

func (q *query) amountOrSum(s string) Reading {
	r := q.amount(s)
	if r.Outcome != absent || !strings.ContainsAny(s, `\^+×÷√π±-/*(`) || !operator.MatchString(s) {
		return r
	}
	return calculate(s)
}

// calculate reads arithmetic. It is None if the result is no one rational number.
func calculate(s string) Reading {
	v, ok := expr.Eval(tidy(s))
	switch {
	case ok && v.Words == "" && !strings.Contains(s, "approx"):
		return exact(v.Rat)
	case !ok && !strings.Contains(s, " ") && strings.Contains(s, "^"):
		return invalid // too large
	}
	return nothing
}

// approximations may stand before a number and leave it the same.
var approximations = setOf("about approximately approx around roughly exactly a an the number total of us")

// amount reads plain text that is one number with its words.
func (q *query) amount(s string) Reading {
	inside, isBracketed := unwrap(strings.TrimSuffix(s, "!"), "(", ")")
	isPair := strings.Contains(inside, ",") && !strings.ContainsAny(inside, "$€£.")
	if isBracketed && !isPair && !strings.Contains(inside, "(") {
		return inBrackets(q.amount(inside), inside)
	}

	all := q.numbers(s)
	if len(all) == 0 {
		return nothing
	}
	m := all[0]
	if s[:m.start] == "A" { // no article, as in "A$40"
		return nothing
	}
	for w := range strings.FieldsSeq(s[:m.start]) {
		if w != "+" && strings.Trim(w, "*_~≈$") != "" && !approximations.has(strings.Trim(w, "*")) {
			return nothing
		}
	}
	if m.Outcome == None {
		return invalid
	}
	return q.withWords(m.Reading, s[m.end:])
}

// inBrackets reads a number that stands in brackets, as accounts write a sum of money below zero.
func inBrackets(r Reading, inside string) Reading {
	isMoney := currencySigns[r.UnitKey] || strings.Contains(inside, ".")
	if r.Key != "" && isMoney && r.Key[0] != '-' {
		r = negated(r)
	}
	return r.asGuess()
}

func negated(r Reading) Reading {
	x, ok := new(big.Rat).SetString(r.Key)
	if !ok {
		return r
	}
	r.Text = exact(x.Neg(x)).Text
	r.Key = r.Text
	return r
}

// numbers returns those in plain text, but for any in a name, an exponent or the
// heading of a step. Each has its sign, its scale and any currency before it.
func (q *query) numbers(s string) []mention {
	var all []mention
	for i := 0; i < len(s); {
		n := q.numeralAt(s, i)
		if n.length == 0 || isIndex(s, i) {
			i += max(1, n.length, run(s[i:], isAlnum))
			continue
		}

		m := q.complete(s, i, n)
		if last := len(all) - 1; last >= 0 {
			m.start = max(m.start, all[last].end)
			if isCompound(s[all[last].end:m.start], s[m.end:]) {
				all[last].Reading = unclear
				m.Reading = unclear
			}
		}
		all = append(all, m)
		i = m.end
	}
	return all
}

// isIndex reports whether the number at s[i] is an exponent, a subscript or that of a step.
func isIndex(s string, i int) bool {
	before := strings.TrimRight(s[max(0, i-6):i], "{-")
	isSubscript := strings.HasSuffix(before, "_") && len(before) > 1 && before[len(before)-2] != ' '
	return isDigit(s[i]) && (strings.HasSuffix(before, "^") || hasSuffix(before, "step ") || isSubscript)
}

// isCompound reports whether two numbers are the parts of one amount, as in "3:45" and
// "2 hours 30 minutes", by the text between and after them.
func isCompound(between, after string) bool {
	if between == ":" {
		return true
	}
	unit := strings.Trim(strings.TrimSuffix(between, " and "), " ,")
	first, second := measure(unit), measure(firstWord(after))
	return first != "" && first != "in" && second != "" && first != second
}

// complete extends the numeral at s[i] by its sign, its currency and its scale.
func (q *query) complete(s string, i int, n numeral) mention {
	m := mention{start: i, end: i + n.length}
	x := n.value
	if x == nil {
		return m
	}

	before, currency := cutEnding(s[:i], "$", "€", "£", "¥", "₹", "$ ", "€ ", "USD ", "EUR ", "GBP ", "INR ")
	m.start = len(before)
	if currency == "$" && at(s, m.end) == '$' {
		currency = "" // the signs are LaTeX's
		m.end++
	}
	sign := signAtEnd(before)
	if sign != "" {
		m.start -= len(sign)
		x.Neg(x)
	}
	if strings.HasPrefix(s[m.end:], " and a half") {
		x.Add(x, big.NewRat(int64(1|x.Sign()), 2))
		m.end += len(" and a half")
	}

	doubt := n.ambiguous || sign != "" && sign != "-" && sign != "negative "
	for range 2 { // "5 hundred thousand"
		word, size := scaleAt(s[m.end:], currency != "")
		if size == 0 || scales[word] == 0 && q.counts(word) {
			break
		}
		m.end += size
		factor := max(scales[strings.TrimSuffix(word, "s")], shortScales[word])
		if factor == 0 {
			m.Reading = unclear
			return m
		}
		x.Mul(x, big.NewRat(factor, 1))
		doubt = doubt || scales[word] == 0
	}

	m.Reading = exact(x).unsureIf(doubt)
	m.Answer = m.withUnit(currency)
	return m
}

// cutEnding removes the first of the endings that s has, in any case, and returns it as written.
func cutEnding(s string, endings ...string) (before, ending string) {
	for _, ending := range endings {
		if hasSuffix(s, ending) {
			return s[:len(s)-len(ending)], s[len(s)-len(ending):]
		}
	}
	return s, ""
}

// signAtEnd returns the minus that s ends with, in a sign or a word, unless that subtracts or is a dash.
func signAtEnd(s string) string {
	before, sign := cutEnding(s, "-", "negative ", "minus ", "moins ", "menos ", "минус ", "负", "負", "- ", "—")
	if sign == "" {
		return ""
	}
	previous := at(before, len(before)-1)
	word := strings.ToLower(lastWord(before))
	afterNumber := isDigit(at(before, len(before)-2)) || tens[word]+ones[word] > 0
	isDash := (sign == "- " || sign == "—") && before != ""
	if isAlnum(previous) || previous == ')' || previous == '%' || sign != "-" && afterNumber || isDash {
		return ""
	}
	return sign
}

var (
	// shortScales give a guess; other words for a scale give none.
	shortScales = map[string]int64{
		"k": 1e3, "grand": 1e3, "m": 1e6, "mn": 1e6, "mm": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, "mrd": 1e9,
		"t": 1e12, "tn": 1e12, "trn": 1e12, "dozen": 12, "lakh": 1e5, "lakhs": 1e5, "crore": 1e7, "crores": 1e7,
		"millionen": 1e6, "millones": 1e6, "万": 1e4, "亿": 1e8, "億": 1e8,
	}
	otherScale = regexp.MustCompile(`^(?:.*illion|[mbt]r?il+(?:[ij]?[oaóõh]|$)|(?:thou|tys|tis|cr|lacs?|bln)$|` +
		`mille|mila|ml[nd]|tausend|tsd|duizend|тыс|млн|млрд|миллио|миллиа|[十百千万萬亿億兆만억천]|` +
		`ألف|مليون|लाख|हज|करोड़|ribu|juta)`)
)

func isScale(word string) bool {
	word = strings.ToLower(word)
	if scales[strings.TrimSuffix(word, "s")] > 0 || shortScales[word] > 0 {
		return true
	}
	return word != "" && measure(word) == "" && otherScale.MatchString(word)
}

// scaleAt returns the word for a scale that s starts with, in lower case, and its length
// in s. A letter is a scale after money, but "5 m" is a length and "0.5 M" may be molar.
func scaleAt(s string, isMoney bool) (word string, size int) {
	rest := strings.TrimLeft(s, " *$-")
	word = wordAt(rest)
	isSpaced := len(rest) < len(s)
	mayBeUnit := word == "m" || word == "mm" || len(word) == 1 && word != "k" && isSpaced
	if !isScale(word) || mayBeUnit && !isMoney {
		return "", 0
	}
	return strings.ToLower(word), len(s) - len(rest) + len(word)
}
