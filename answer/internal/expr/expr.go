// Package expr compares mathematical answers, in LaTeX or plain text, by value.
//
// Rational arithmetic is exact. Anything else is evaluated in floating point,
// with each variable set to a few fixed sample values, and compared to ten
// significant digits. The work on any input is bounded.
package expr

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// Limits on the work that one expression may take.
const (
	maxLength = 2000  // bytes
	maxDepth  = 40    // nested operands
	maxSteps  = 10000 // operands parsed, counting both readings of a ±
	maxBits   = 4096  // of an exact numerator or denominator
)

// inequality matches the signs of one. A list is read as joined by "or", so one of
// inequalities that are joined by "and" is not read.
var inequality = regexp.MustCompile(`[<>≤≥]|\\[lg]eq?\b`)

// Value is what an expression comes to.
type Value struct {
	// Key is the same for equal values. For a rational it is Format(Rat).
	Key string
	// Rat is the value if that is one rational number, and otherwise nil.
	Rat *big.Rat
	// Words are the units, and Name is what the value is of, as in "x = 3" and "x > 3".
	// Neither plays a part in the value.
	Words, Name string
}

// Eval returns the value of s, and false if s is not mathematics that this
// package knows, or is past its limits.
func Eval(s string) (Value, bool) {
	if len(s) > maxLength || strings.Contains(s, "and") && inequality.MatchString(s) {
		return Value{}, false
	}
	p := parser{tokens: lex(s)}
	v := p.collection()
	if p.failed || p.pos < len(p.tokens) {
		return Value{}, false
	}

	words := strings.Join(slices.Compact(p.words), " ")
	if v.compound == "" {
		if x := v.rational(); x != nil {
			return Value{Key: Format(x), Rat: x, Words: words, Name: p.name}, true
		}
	}
	return Value{Key: "=" + v.key(), Words: words, Name: p.name}, true
}

// Format spells x as an exact decimal, or as a reduced fraction where that
// would not end.
func Format(x *big.Rat) string {
	if places, exact := x.FloatPrec(); exact {
		return x.FloatString(places)
	}
	return x.String()
}

// Spelling returns s without what only changes its look: spaces, fonts, sizes
// of brackets, and braces around one token. It compares what Eval cannot.
func Spelling(s string) string {
	tokens := lex(s)
	var b strings.Builder
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if t.text == "{" && i+2 < len(tokens) && tokens[i+2].text == "}" {
			t = tokens[i+1]
			i += 2
		}
		b.WriteString(t.text)
		if t.class != variable && t.class != word {
			b.WriteByte(' ')
		}
	}
	return b.String()
}
