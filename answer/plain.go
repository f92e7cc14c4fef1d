package answer

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

var (
	fonts = setOf("text textbf textit textrm textnormal texttt mathrm mathbf mathit mbox boxed")
	signs = strings.NewReplacer("−", "-", "–", "-", "’", "'", "“", `"`, "”", `"`, "。", ".", "⁄", "/",
		"\u00a0", " ", "\u202f", " ", "\u2009", " ", "½", " 1/2", "¼", " 1/4", "¾", " 3/4", "⅓", " 1/3", "⅔", " 2/3")
)

var (
	controlToken = regexp.MustCompile(`<[|｜][\w▁]+[|｜]>|<end_of_turn>|<eos>|</s>$`)
	emphasis     = regexp.MustCompile(`<(?:b|i|u|em|strong|mark|code)>([^<]+)</(?:b|i|u|em|strong|mark|code)>|\b__([^_\n]+)__\b`)
)

// unmark removes the control tokens that a server let through, such as
// <|im_end|>, and spells every emphasis as **bold**.
func unmark(s string) string {
	if strings.Contains(s, "<") && strings.Contains(s, ">") {
		s = strings.TrimSpace(controlToken.ReplaceAllString(s, ""))
	}
	if strings.Contains(s, "</") || strings.Contains(s, "__") {
		s = emphasis.ReplaceAllString(s, "**$1$2**")
	}
	return s
}

// plain returns s with wide characters made narrow and LaTeX's fonts, spacing
// and numeric fractions made plain text.
func plain(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		s = signs.Replace(width.Fold.String(s))
	}
	s = strings.ReplaceAll(s, "{,}", ",")
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	var braces []bool // for each open brace, whether it was dropped
	for i := 0; i < len(s); i++ {
		switch c := s[i]; c {
		case '{':
			braces = append(braces, false)
		case '}':
			if n := len(braces) - 1; n >= 0 {
				dropped := braces[n]
				if braces = braces[:n]; dropped {
					continue
				}
			}
		case '\\':
			name := s[i+1:][:run(s[i+1:], isLetter)]
			rest := s[i+1+len(name):]
			if top, bottom, n := numericFraction(rest); n > 0 && strings.HasSuffix(name, "frac") {
				if isDigit(at(s, i-1)) {
					out = append(out, ' ')
				}
				out = append(out, top+"/"+bottom...)
				i += len(name) + n
				continue
			}
			switch next := at(rest, 0); {
			case fonts[name] && next == '{':
				if isDigit(at(s, i-1)) && isLetter(at(rest, 1)) {
					out = append(out, ' ')
				}
				braces = append(braces, true)
				i += len(name) + 1
				continue
			case name == "left" || name == "right" || name == "displaystyle" || name == "quad":
				i += len(name)
				continue
			case name != "":
			case next == '$' || next == '%' || next == ' ':
				continue
			case next == ',' || next == ';':
				out = append(out, ' ')
				i++
				continue
			case strings.IndexByte("!()[]", next) >= 0:
				i++
				continue
			}
		}
		out = append(out, s[i])
	}
	return string(out)
}

// numericFraction reads "{3}{4}" or "34", and returns its length or 0.
func numericFraction(s string) (top, bottom string, n int) {
	var parts [2]string
	for i := range parts {
		if isDigit(at(s, n)) {
			parts[i] = s[n : n+1]
			n++
			continue
		}
		if at(s, n) != '{' {
			return "", "", 0
		}
		digits := run(s[n+1:], isDigit)
		if digits == 0 || at(s, n+1+digits) != '}' {
			return "", "", 0
		}
		parts[i] = s[n+1 : n+1+digits]
		n += digits + 2
	}
	return parts[0], parts[1], n
}
