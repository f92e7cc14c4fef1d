package answer

import (
	"bytes"
	"encoding/json"
	"fmt"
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

func canonicalValue(v any, depth int) (_ any, err error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("nested more than %d deep", maxNesting)
	}
	switch v := v.(type) {
	case json.Number:
		return canonicalNumber(v)
	case []any:
		for i := range v {
			if v[i], err = canonicalValue(v[i], depth+1); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for k := range v {
			if v[k], err = canonicalValue(v[k], depth+1); err != nil {
				return nil, err
			}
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

// wholeJSON reads s as one value that satisfies the schema.
func (r *Reader) wholeJSON(s string) (Answer, bool) {
	v, err := decodeJSON(s)
	if err != nil || r.schema != nil && r.schema.Validate(v) != nil {
		return Answer{}, false
	}
	text := encodeJSON(v)
	return Answer{text, text}, true
}

// readJSON reads the value that is all of s, or fills its last code block, or
// else the last object in it. An array in prose comes last, as it may be a
// mere citation such as [1].
func (r *Reader) readJSON(s string) (Answer, bool) {
	if json.Valid([]byte(s)) {
		return r.wholeJSON(s)
	}
	if block := lastCodeBlock(s); json.Valid([]byte(block)) {
		return r.wholeJSON(block)
	}
	var object, array string
	for i := 0; i < len(s); i++ {
		if s[i] != '{' && s[i] != '[' {
			continue
		}
		if rest := strings.TrimLeft(s[i+1:], " \t\r\n"); s[i] == '{' && !strings.HasPrefix(rest, `"`) && !strings.HasPrefix(rest, "}") {
			continue // a brace of prose or of LaTeX
		}
		end := endOfJSON(s, i)
		if end < 0 {
			break // the parts of a broken value are not the answer
		}
		switch v := s[i:end]; {
		case !json.Valid([]byte(v)):
		case strings.Contains(v, "{"):
			object = v
		default:
			array = v
		}
		i = end - 1
	}
	if object == "" {
		return r.wholeJSON(array)
	}
	return r.wholeJSON(object)
}

// lastCodeBlock returns the inside of the last fenced block of s, if any.
func lastCodeBlock(s string) string {
	end := strings.LastIndex(s, "```")
	start := strings.LastIndex(s[:max(end, 0)], "```")
	if start < 0 {
		return ""
	}
	block := s[start+3 : end]
	if hasPrefix(block, "json") {
		return block[len("json"):]
	}
	return block
}

// endOfJSON returns the index after the bracket that closes s[i], or -1.
func endOfJSON(s string, i int) int {
	depth, quoted := 0, false
	for ; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']' || c == ')': // the last for an interval in prose, [0, 1)
			if depth--; depth == 0 {
				return i + 1
			}
		case c == '(':
			depth++
		}
	}
	return -1
}
