package answer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxNesting bounds the levels of a JSON value or schema.
const maxNesting = 64

// decodeJSON decodes one whole value, with its numbers in canonical form.
func decodeJSON(s string) (any, error) {
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(s))
	if err != nil {
		return nil, err
	}
	return canonicalValue(v, 0)
}

func canonicalValue(v any, depth int) (any, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("nested more than %d deep", maxNesting)
	}
	switch v := v.(type) {
	case json.Number:
		return canonicalNumber(v)
	case []any:
		for i := range v {
			item, err := canonicalValue(v[i], depth+1)
			if err != nil {
				return nil, err
			}
			v[i] = item
		}
	case map[string]any:
		for k := range v {
			field, err := canonicalValue(v[k], depth+1)
			if err != nil {
				return nil, err
			}
			v[k] = field
		}
	}
	return v, nil
}

// canonicalNumber spells n as a plain decimal, or with an exponent where that
// would take many zeros, so that a value never grows much.
func canonicalNumber(n json.Number) (json.Number, error) {
	const maxZeros = 20
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(string(n)), "e")
	exp := 0
	if scientific {
		exp, _ = strconv.Atoi(exponent) // out of range gives the nearest int
	}
	if len(mantissa) > maxDigits || exp > maxDigits || exp < -maxDigits {
		return "", fmt.Errorf("a number has more than %d digits", maxDigits)
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	sign := mantissa[:len(mantissa)-len(unsigned)]
	whole, fraction, _ := strings.Cut(unsigned, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	exp += len(padded) - len(digits) - len(fraction)
	switch point := len(digits) + exp; {
	case digits == "":
		return "0", nil
	case len(digits) > maxDigits/2 || exp > maxDigits || exp < -maxDigits:
		return "", fmt.Errorf("a number has more than %d digits", maxDigits/2)
	case exp > maxZeros || point < -maxZeros:
		digits += "e" + strconv.Itoa(exp)
	case exp >= 0:
		digits += strings.Repeat("0", exp)
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	return json.Number(sign + digits), nil
}

// encodeJSON spells a decoded value compactly, with sorted keys.
func encodeJSON(v any) string {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(v) // what was decoded can be encoded
	return strings.TrimSuffix(b.String(), "\n")
}

// wholeJSON reads s as one value, which must satisfy the schema. It is unsure of an
// object that gives one key twice.
func (r *Reader) wholeJSON(s string) Reading {
	if !json.Valid([]byte(s)) {
		s = respell(s)
		if !json.Valid([]byte(s)) {
			return nothing
		}
	}
	v, err := decodeJSON(s)
	if err != nil {
		return invalid
	}

	text := encodeJSON(v)
	switch {
	case countKeys(text) < countKeys(s):
		return unclear
	case r.schema == nil:
		return sure(text)
	}
	if err := r.schema.Validate(v); err == nil {
		return sure(text)
	} else if r.validWithoutBlanks(v, err) {
		return sure(encodeJSON(v))
	}
	return invalid
}

// countKeys returns the number of keys in all the objects of valid JSON.
func countKeys(s string) int {
	n := 0
	inString := false
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '"':
			inString = !inString
		case s[i] == ':' && !inString:
			n++
		}
	}
	return n
}

var (
	looseToken = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(?:True|False|None)\b|,\s*[}\]]`)
	looseText  = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`, `\'`, "'", "\n", `\n`, "\r", `\r`, "\t", `\t`,
		`\_`, "_", `\*`, "*", `\#`, "#", `\-`, "-", `\.`, ".", `\$`, "$", `\&`, "&")
)

// respell turns Python's spelling, trailing commas and markdown's escapes into
// JSON. Unlike the libraries that repair JSON, it never closes or fills in what
// is missing, which would make a value of a fragment.
func respell(s string) string {
	return looseToken.ReplaceAllStringFunc(s, func(t string) string {
		switch t[0] {
		case '"', '\'':
			return `"` + looseText.Replace(t[1:len(t)-1]) + `"`
		case ',':
			return t[len(t)-1:]
		case 'N':
			return "null"
		}
		return strings.ToLower(t)
	})
}

var (
	opensJSON = regexp.MustCompile(`^(?:\{\s*(?:["'}“#]|/[/*]|[\pL\w][\pL\w -]*:|$)|` +
		`\[\s*(?:["'{[\]\d-]|\.\.\.,|(?i:true|false|null|none)|$))`)
	// continuation matches what follows a part of a larger value, and keyed what precedes one.
	continuation = regexp.MustCompile(`^[}\]]*,\s*(?:["']\w+["']:|\w+=|\{)`)
	keyed        = regexp.MustCompile(`(?:":|(?:\w\(|, )\w+=|(?:^|\n)[a-z_]+: .*\n *[a-z_]+:|\},\s*) *$`)
	citation     = regexp.MustCompile(`^\[[\d\s,-]*\]$|^\{\s*\}$`)
)

// readJSON reads the value that s is, or else the one that stands most apart
// from its prose. It is unsure if another stands apart too, or the prose corrects it or declines.
func (r *Reader) readJSON(s string) Reading {
	whole := s
	if block, ok := strings.CutPrefix(s, "```"); ok {
		whole = strings.TrimSuffix(strings.TrimPrefix(block, "json"), "```")
	}
	if found := r.wholeJSON(whole); found.Outcome != absent {
		return found
	}

	best := invalid
	bestRank := -1
	inDoubt := declines(s)
	for i, seen := 0, 0; i < len(s) && seen < maxValues; i++ {
		if s[i] != '{' && s[i] != '[' || !opensJSON.MatchString(clip(s[i:], 256)) {
			continue
		}
		seen++
		end, closed := endOfJSON(s, i)
		rank := rankJSON(s[:i], s[i:end], s[end:])
		found := invalid
		if closed && !isPart(s[:i], s[end:]) {
			found = r.wholeJSON(s[i:end])
		}
		if found.Outcome == absent {
			found = unclear
		}

		isRival := found.Key != "" && best.Key != "" && found.Key != best.Key
		inDoubt = inDoubt || isRival && min(rank, bestRank) >= setApart
		switch {
		case rank > bestRank, rank == bestRank && (best.Key == "" || !closed):
			best = found.unsureIf(takesBack(clip(s[end:], 200)) || noAnswer.MatchString(s[max(0, i-200):i]))
			bestRank = rank
		case rank == bestRank && isRival:
			if !mentions(s[max(0, i-80):i], "example", "e.g", "schema", "format", "template", "if", "would") {
				best = found
			}
			best = best.asGuess()
		}
		i = end - 1
	}
	return best.unsureIf(inDoubt)
}

// isPart reports whether the text around a value is the rest of a larger one,
// which is broken or in another notation.
func isPart(before, after string) bool {
	before = before[max(0, len(before)-200):]
	key := lastWord(strings.TrimRight(before, ": "))
	return keyed.MatchString(before) && topics[key] == 0 && key != "json" || continuation.MatchString(after)
}

const (
	maxValues = 1000 // looked at in one reply
	setApart  = 2    // the rank of a value that opens a line or is introduced
)

// rankJSON says how likely value is to be the answer, by what stands around it.
// A "[2]" or "{}" within a sentence is never.
func rankJSON(before, value, after string) (rank int) {
	before = strings.TrimRight(before, " \t`*")
	after = strings.TrimLeft(after, " \t\r`*.")
	isAfterVerb := lastWord(before) == "is" || lastWord(before) == "are"
	opensLine := before == "" || strings.HasSuffix(before, "\n") || hasSuffix(before, "```json")
	introduced := strings.HasSuffix(before, ":") || strings.HasSuffix(before, ">") || isAfterVerb
	endsLine := after == "" || after[0] == '\n' || after[0] == '<'
	switch {
	case citation.MatchString(value) && (!opensLine && !introduced || !endsLine):
		return -2
	case citation.MatchString(value) && !opensLine && !strings.Contains(value, ","):
		return 0
	case before == "" || opensLine && endsLine:
		return 3
	case opensLine || introduced:
		return setApart
	}
	return 1
}

// endOfJSON returns the index after the bracket that closes s[i], or else the
// end of s: the parts of a broken value are not the answer.
func endOfJSON(s string, i int) (end int, closed bool) {
	var quote byte
	for depth := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' && !isLetter(at(s, i-1)):
			quote = c
		case c == '{' || c == '[' || c == '(':
			depth++
		case c == '}' || c == ']' || c == ')': // the last for an interval in prose, [0, 1)
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(s), false
}
