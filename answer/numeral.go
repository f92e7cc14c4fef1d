package answer

// This file reads the digits or the English words of a number.

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// maxDigits bounds the length of a number, as written and as spelled out.
const maxDigits = 1000

// exact reads x, which is nil for a number that is too large or undefined.
func exact(x *big.Rat) Reading {
	if x == nil {
		return invalid
	}
	if x.IsInt() && x.Num().IsInt64() {
		return sure(strconv.FormatInt(x.Num().Int64(), 10))
	}
	text := expr.Format(x)
	if len(text) > maxDigits {
		return invalid
	}
	return sure(text)
}

// A numeral is a number as it is written, without its sign.
type numeral struct {
	value     *big.Rat // nil if it is too large or undefined
	length    int      // 0 for no numeral
	ambiguous bool     // it may be read in another way
}

// numeralAt reads the numeral that starts at s[i].
func (q *query) numeralAt(s string, i int) numeral {
	previous := at(s, i-1)
	switch {
	case isDigit(s[i]), s[i] == '.' && isDigit(at(s, i+1)) && !isAlnum(previous) && previous != '.':
		return q.digitsAt(clip(s[i:], 2*maxDigits))
	case isLetter(s[i]):
		n := wordsAt(s[i:])
		n.ambiguous = strings.EqualFold(s[i:i+n.length], "one") && countWords(s) > 2 // as often a pronoun
		return n
	}
	return numeral{}
}

var (
	// A point marks decimals and a comma thousands, or else the other way round.
	decimalPoint = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ ']\d{3})+)\b|\d*)` +
		`(?:\.\d+)?(?:[eE][-+]?\d+)?`)
	decimalComma = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:[. ']\d{3})+\b|\d+)(?:,\d+)?`)
	fromPoint    = strings.NewReplacer(",", "", " ", "", "'", "")
	fromComma    = strings.NewReplacer(",", ".", ".", "", " ", "", "'", "")

	powerOfTen   = regexp.MustCompile(`^ ?(?:×|x|\*|·|\\times|\\cdot) ?10\^[{(]?([-+]?\d+)[})]?`)
	fractionPart = regexp.MustCompile(`^(?: +(?:and )?(\d+))?/(\d+(?:\.\d+)?)`)
	centsPart    = regexp.MustCompile(`^ (?:dollar|euro)s?,? (?:and )?(\d\d?) cents?`)
)

// digitsAt reads the digits that s starts with, and any power of ten, repeating
// decimals, cents or fraction that go with them.
func (q *query) digitsAt(s string) numeral {
	if literal := inOtherBase(s); literal != "" {
		x, _ := new(big.Rat).SetString(literal) // which reads Go's prefixes
		return numeral{value: x, length: len(literal)}
	}

	literal, n := q.literalAt(s)
	if m := matchNear(powerOfTen, clip(s[n.length:], 24), "10^"); m != nil {
		literal += "e" + m[1]
		n.length += len(m[0])
	}
	n.value = parseDecimal(literal)
	if n.value == nil {
		return n
	}

	rest := s[n.length:]
	if after, ok := cutPhrase(rest, "...", "…", `\ldots`, `\dots`); ok {
		if x := repeating(literal); x != nil {
			return numeral{value: x, length: len(s) - len(after)}
		}
	}
	if m := matchNear(centsPart, rest, " cent"); m != nil {
		n.value.Add(n.value, big.NewRat(int64(atoi(m[1])), 100))
		return numeral{value: n.value, length: n.length + len(m[0]), ambiguous: true} // as its currency is lost
	}
	if m := matchNear(fractionPart, rest, "/"); m != nil {
		return n.withFraction(m[1], m[2], len(m[0]))
	}
	return n
}

var otherBase = regexp.MustCompile(`^0(?:[xX][0-9a-fA-F]+|b[01]+|o[0-7]+)\b`)

// inOtherBase returns the number such as 0x1F or 0b101 that s starts with, or "".
func inOtherBase(s string) string {
	if at(s, 0) != '0' {
		return ""
	}
	return otherBase.FindString(s)
}

// literalAt returns the digits that s starts with as Go would write them, and their
// numeral without its value. In a known answer, which has no reply, a point marks decimals.
func (q *query) literalAt(s string) (string, numeral) {
	digits := run(s, isDigit)
	mark := at(s, digits)
	if mark != 'e' && mark != 'E' && (strings.IndexByte(",. '", mark) < 0 || !isDigit(at(s, digits+1))) {
		return s[:digits], numeral{length: digits}
	}

	point, comma := decimalPoint.FindString(s), decimalComma.FindString(s)
	if len(comma) > len(point) {
		return fromComma.Replace(comma), numeral{length: len(comma), ambiguous: true}
	}
	fitsBoth := len(point) == len(comma) && strings.ContainsAny(point, ".,") && strings.Count(point, ",") < 2
	n := numeral{length: len(point)}
	n.ambiguous = fitsBoth && q.reply != "" && q.foreign() && !hasUnspaced(q.question+q.reply)
	if n.ambiguous && (!isASCII(q.question) || foreignWords.anyIn(q.question+" "+q.reply)) {
		return fromComma.Replace(comma), n
	}
	return fromPoint.Replace(point), n
}

// withFraction extends n by the text of a fraction of some size: "/4", or " 1/4" with a top of its own.
func (n numeral) withFraction(top, bottom string, size int) numeral {
	whole, above, below := n.value, parseDecimal(top), parseDecimal(bottom)
	if top == "" {
		whole = new(big.Rat)
		above = n.value
	} else if above != nil && below != nil && above.Cmp(below) >= 0 {
		return n // two numbers, and no mixed one
	}

	n.length += size
	n.value = nil
	if above != nil && below != nil && below.Sign() != 0 {
		n.value = whole.Add(whole, above.Quo(above, below))
	}
	return n
}

// repeating returns the value of a decimal that goes on for ever, as 0.333… and 0.1818…
// do, or nil if its last digits show no period.
func repeating(literal string) *big.Rat {
	_, decimals, _ := strings.Cut(literal, ".")
	for size := 1; size <= 6 && 2*size <= len(decimals); size++ {
		period := decimals[len(decimals)-size:]
		if strings.HasSuffix(decimals, strings.Repeat(period, max(2, 4-size*size))) {
			v, _ := expr.Eval(literal + `\overline{` + period + "}")
			return v.Rat
		}
	}
	return nil
}

// parseDecimal returns nil for a literal past maxDigits.
func parseDecimal(literal string) *big.Rat {
	if e := strings.IndexAny(literal, "eE"); e >= 0 {
		exponent, err := strconv.Atoi(literal[e+1:])
		if err != nil || exponent > maxDigits || exponent < -maxDigits {
			return nil
		}
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return new(big.Rat).SetInt64(n)
	}
	if len(literal) > maxDigits {
		return nil
	}
	x, _ := new(big.Rat).SetString(literal)
	return x
}

// numbered gives each word the value of its place, from a first one.
func numbered(first int64, words string) map[string]int64 {
	values := map[string]int64{}
	for i, w := range strings.Fields(words) {
		values[w] = first + int64(i)
	}
	return values
}

var (
	ones = numbered(0, "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "+
		"fifteen sixteen seventeen eighteen nineteen")
	tens         = numbered(2, "twenty thirty forty fifty sixty seventy eighty ninety")
	denominators = numbered(2, "half third quarter fifth sixth seventh eighth ninth tenth")
	scales       = map[string]int64{"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
)

// wordsAt reads the number in English words that s starts with, such as "two
// hundred and forty-one" or "two thirds".
func wordsAt(s string) numeral {
	var total, group int64 // of the finished groups of three digits, and of the open one
	room := int64(100)     // the next word must be under this
	ceiling := int64(1e13) // and the next scale under this
	length := 0
	for i := 0; i <= len(s); i++ {
		w := s[i:][:run(s[i:], isLetter)]
		i += len(w)
		one := lookUp(ones, w)
		scale := lookUp(scales, w)

		switch {
		case (one > 0 || strings.EqualFold(w, "zero")) && one < room:
			group += one
			room = 0
		case lookUp(tens, w) > 0 && room == 100:
			group += 10 * lookUp(tens, w)
			room = 10
		case length == 0:
			return numeral{}
		case scale == 100 && 0 < group && group < 100:
			group *= 100
			room = 100
		case scale > 100 && scale < ceiling && group > 0:
			total += group * scale
			group = 0
			room = 100
			ceiling = scale
		case total == 0 && group < lookUp(denominators, strings.TrimSuffix(w, "s")):
			return numeral{value: big.NewRat(group, lookUp(denominators, strings.TrimSuffix(w, "s"))), length: i}
		case w == "and" && room == 100 && at(s, i) == ' ':
			continue
		default:
			return numeral{value: big.NewRat(total+group, 1), length: length}
		}

		length = i
		if at(s, i) != ' ' && at(s, i) != '-' {
			break
		}
	}
	return numeral{value: big.NewRat(total+group, 1), length: length}
}
