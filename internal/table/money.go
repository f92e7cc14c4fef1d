package table

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/currency"
)

var (
	// formatToken matches a part of a number format. It captures the text that the
	// part shows, if it is quoted, escaped or a currency.
	formatToken = regexp.MustCompile(`(?s)"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(?i:general)|.`)
	// currencySymbol matches a symbol alone, such as €.
	currencySymbol = regexp.MustCompile(`\p{Sc}`)
	// currencySign matches a symbol, or a currency that is usually written in letters.
	currencySign = regexp.MustCompile(`\p{Sc}|^(?i:kr|zł|ft|kč|lei|s?fr|rs?|rp|rm|tl|kn|din|лв|руб|р|грн|元|円|원)\.?$`)
)

// asMoney writes a number with the currency that its format shows, grouped as the
// format says and with at least its decimals. It reports false for any other format.
func asMoney(number, format string) (string, bool) {
	before, pattern, after := splitFormat(format)
	if pattern == "" || strings.Contains(before+after, "%") {
		return "", false
	}
	if strings.HasSuffix(pattern, ",") {
		before, after = withoutScale(before, after)
	}
	if !isCurrency(before, format) {
		before = ""
	}
	if !isCurrency(after, format) {
		after = ""
	}
	if before == "" && after == "" {
		return "", false
	}

	if f, err := strconv.ParseFloat(number, 64); err == nil && strings.Contains(number, ".") {
		number = Round(f)
	}
	digits, negative := strings.CutPrefix(number, "-")
	whole, decimals, _ := strings.Cut(digits, ".")
	wholePattern, decimalPattern, _ := strings.Cut(pattern, ".")
	if strings.Contains(wholePattern, ",") {
		for i := len(whole) - 3; i > 0; i -= 3 {
			whole = whole[:i] + "," + whole[i:]
		}
	}
	decimals += strings.Repeat("0", max(strings.Count(decimalPattern, "0")-len(decimals), 0))

	amount := strings.TrimSpace(before + strings.TrimSuffix(whole+"."+decimals, ".") + after)
	if negative {
		amount = "-" + amount
	}
	return amount, true
}

// withoutScale returns the sides of a format that shows thousands or millions, less the
// word that says so, as in "M€". The number is written in full, so that word would be false.
func withoutScale(before, after string) (string, string) {
	side := &after
	if strings.TrimSpace(after) == "" {
		side = &before
	}
	if sign := currencySymbol.FindString(*side); sign != "" {
		*side = sign
	}
	return before, after
}

// splitFormat returns the pattern of digits in a format for positive numbers, and
// the text that it shows on each side.
func splitFormat(format string) (before, pattern, after string) {
	for _, m := range formatToken.FindAllStringSubmatch(format, -1) {
		token := m[0]
		shown := m[1] + m[2] + m[3]
		if len([]rune(token)) == 1 {
			shown = token
		}

		switch {
		case token == ";":
			return before, pattern, after
		case strings.Trim(token, "0#?,.") == "" || strings.EqualFold(token, "general"):
			pattern += token
			after = ""
		case pattern == "":
			before += shown
		default:
			after += shown
		}
	}
	return before, pattern, after
}

// isCurrency reports whether some text of a format names a currency.
func isCurrency(text, format string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return false
	}
	_, err := currency.ParseISO(text)
	isCode := err == nil && text == strings.ToUpper(text)
	return isCode || currencySign.MatchString(text) || strings.Contains(format, "[$"+text)
}
