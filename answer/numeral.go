package answer

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// maxDigits bounds the length of a number, as written and as spelled out.
const maxDigits = 1000

// A numeral is a number found in plain text.
type numeral struct {
	start, end int
	text       string // canonical; "" if it is too large or divides by zero
	inWords    bool
}

func (n numeral) answer() (Answer, outcome) {
	if n.text == "" {
		return Answer{}, withheld
	}
	return canonical(n.text)
}

// numerals returns the numbers of s in order, but for those in a name or an
// exponent, such as CO2 and cm^2.
func numerals(s string) []numeral {
	var all []numeral
	for i := 0; i < len(s); {
		prev := at(s, i-1)
		switch c := s[i]; {
		case isDigit(c) || c == '.' && isDigit(at(s, i+1)) && !isAlnum(prev) && prev != '.':
			n := numeralAt(s, i)
			if script := strings.TrimRight(s[max(0, n.start-2):n.start], "{"); !strings.HasSuffix(script, "^") && (!strings.HasSuffix(script, "_") || at(s, n.end) == '_') {
				all = append(all, n)
			}
			i = n.end
		case isLetter(c):
			if n, ok := numberWordsAt(s, i); ok {
				all = append(all, n)
				i = n.end
			} else {
				i += run(s[i:], isAlnum)
			}
		default:
			i++
		}
	}
	return all
}

var currencies = []string{"$", "€", "£", "¥", "₹"}

// numeralAt reads the number whose digits start at s[i], with its sign, any
// fraction and any word such as "million".
func numeralAt(s string, i int) numeral {
	n := numeral{start: i}
	for _, c := range currencies {
		if strings.HasSuffix(s[:n.start], c) {
			n.start -= len(c)
		}
	}
	negative := false
	if prev := at(s, n.start-2); at(s, n.start-1) == '-' && !isAlnum(prev) && prev != ')' && prev != '%' && prev != '-' {
		negative = true
		n.start--
	} else if w := lastWord(s[max(0, n.start-10):n.start]); strings.EqualFold(w, "negative") {
		negative = true
		n.start = strings.LastIndex(s[:n.start], w)
	}

	literal, end := decimalAt(s, i)
	whole := run(literal, isDigit) == len(literal)
	var top, bottom string
	if at(s, end) == '/' && isDigit(at(s, end+1)) {
		top, literal = literal, "0"
		bottom, end = decimalAt(s, end+1)
	} else if cents, length := centsAt(s[end:]); length > 0 && whole {
		top, bottom = cents, "100"
		end += length
	} else if rest, ok := cutPhrase(s[end:], " and ", "  ", " "); ok && whole {
		a := run(rest, isDigit)
		if b := run(rest[min(a+1, len(rest)):], isDigit); a > 0 && at(rest, a) == '/' && (a < b || a == b && rest[:a] < rest[a+1:a+1+b]) {
			top, bottom = rest[:a], rest[a+1:a+1+b]
			end = len(s) - len(rest) + a + 1 + b
		}
	}
	scale := int64(1)
	for at(s, end) == ' ' && scale <= 1e3 {
		w := firstWord(s[end:min(len(s), end+12)])
		factor := scales[strings.ToLower(w)]
		if factor == 0 || at(s, end+1) == ' ' {
			break
		}
		scale *= factor
		end += 1 + len(w)
	}
	n.end = end

	if whole && top == "" && scale == 1 && literal[0] != '0' && len(literal) < maxDigits {
		if n.text = literal; negative {
			n.text = "-" + literal
		}
		return n
	}
	x := parseDecimal(literal)
	if top != "" {
		a, b := parseDecimal(top), parseDecimal(bottom)
		if x == nil || a == nil || b == nil || b.Sign() == 0 {
			return n
		}
		x.Add(x, a.Quo(a, b))
	}
	if x != nil {
		if negative {
			scale = -scale
		}
		n.text = spell(x.Mul(x, big.NewRat(scale, 1)))
	}
	return n
}

// centsAt reads " dollars and 50 cents", and returns its length or 0.
func centsAt(s string) (cents string, n int) {
	rest, ok := cutPhrase(s, " dollars", " dollar", " euros", " euro")
	if !ok {
		return "", 0
	}
	rest, _ = cutPhrase(rest, " and ", ", ", " ")
	cents = rest[:run(rest, isDigit)]
	if rest, ok = cutPhrase(rest[len(cents):], " cents", " cent"); !ok || cents == "" {
		return "", 0
	}
	return cents, len(s) - len(rest)
}

// spell returns the canonical text of x, or "" if that is too long.
func spell(x *big.Rat) string {
	if text := expr.Format(x); len(text) <= maxDigits {
		return text
	}
	return ""
}

// decimalAt returns the decimal at s[i], without its separators, and its end.
func decimalAt(s string, i int) (literal string, end int) {
	end = i + run(s[i:], isDigit)
	if sep := at(s, end); end > i && end-i <= 3 && s[i] != '0' && (sep == ',' || sep == ' ') {
		for at(s, end) == sep && run(s[end+1:], isDigit) == 3 && (sep == ',' || at(s, end+4) != '/') {
			end += 4
		}
		if lakh := s[end:]; sep == ',' && end-i <= 2 && run(lakh[1:], isDigit) == 2 && at(lakh, 3) == ',' && run(lakh[4:], isDigit) == 3 {
			end += len(",00,000")
		}
	}
	if at(s, end) == '.' && isDigit(at(s, end+1)) {
		end += 1 + run(s[end+1:], isDigit)
	}
	if at(s, end)|0x20 == 'e' {
		e := end + 1
		if at(s, e) == '-' || at(s, e) == '+' {
			e++
		}
		if isDigit(at(s, e)) {
			end = e + run(s[e:], isDigit)
		}
	}
	return strings.ReplaceAll(strings.ReplaceAll(s[i:end], ",", ""), " ", ""), end
}

// parseDecimal returns nil for a literal past maxDigits.
func parseDecimal(literal string) *big.Rat {
	if e := strings.IndexAny(literal, "eE"); e >= 0 {
		if exp, err := strconv.Atoi(literal[e+1:]); err != nil || exp > maxDigits || exp < -maxDigits {
			return nil
		}
	}
	if len(literal) > maxDigits {
		return nil
	}
	x, _ := new(big.Rat).SetString(literal)
	return x
}

var (
	scales     = map[string]int64{"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
	smallWords = map[string]int64{
		"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
		"ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16,
		"seventeen": 17, "eighteen": 18, "nineteen": 19, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50,
		"sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
	}
	partWords = map[string]int64{
		"half": 2, "third": 3, "thirds": 3, "quarter": 4, "fourth": 4, "fourths": 4, "fifth": 5, "fifths": 5,
		"sixth": 6, "sixths": 6, "eighth": 8, "eighths": 8, "tenth": 10, "tenths": 10,
	}
)

// numberWordsAt reads a number in English words, such as "two hundred and
// forty-one" or "two thirds".
func numberWordsAt(s string, i int) (numeral, bool) {
	n := numeral{start: i, end: i, inWords: true}
	var total, group int64
	room, ceiling, parts := int64(100), int64(1e13), int64(1) // the next word must be under room, a scale under ceiling
	for j := i; parts == 1; j++ {
		w := strings.ToLower(s[j:][:run(s[j:], isLetter)])
		small, isSmall := smallWords[w]
		j += len(w)
		switch scale := scales[w]; {
		case isSmall && small < room:
			if group, room = group+small, 0; small >= 20 && small%10 == 0 {
				room = 10
			}
		case n.end == i:
			return n, false
		case scale == 100 && 0 < group && group < 100:
			group, room = group*100, 100
		case scale > 100 && scale < ceiling && group > 0:
			total, group, room, ceiling = total+group*scale, 0, 100, scale
		case total == 0 && group < partWords[w]:
			parts = partWords[w]
		case w == "and" && room == 100 && at(s, j) == ' ':
			continue
		default:
			j = n.end
			room = -1
		}
		if n.end = j; room < 0 || at(s, j) != ' ' && at(s, j) != '-' {
			break
		}
	}
	x := big.NewRat(total+group, parts)
	if strings.HasPrefix(s[n.end:], " and a half") {
		x.Add(x, big.NewRat(1, 2))
		n.end += len(" and a half")
	}
	if w := lastWord(s[max(0, i-10):i]); strings.EqualFold(w, "negative") {
		x.Neg(x)
		n.start = strings.LastIndex(s[:i], w)
	}
	n.text = spell(x)
	return n, true
}
