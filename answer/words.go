package answer

import (
	"iter"
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A wordSet holds words in lower case.
type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

// setOfWords returns the words of any text.
func setOfWords(text string) wordSet {
	set := wordSet{}
	for w := range words(text) {
		set[strings.ToLower(w)] = true
	}
	return set
}

func (s wordSet) has(word string) bool { return lookUp(s, word) }

// lookUp is m[strings.ToLower(word)], with no allocation for a short word in ASCII.
func lookUp[T any](m map[string]T, word string) T {
	var lower [24]byte
	if len(word) > len(lower) || !isASCII(word) {
		return m[strings.ToLower(word)]
	}
	for i := range len(word) {
		lower[i] = word[i]
		if isUpper(word[i]) {
			lower[i] |= 0x20
		}
	}
	return m[string(lower[:len(word)])]
}

// meets reports whether two sets have a word in common.
func (s wordSet) meets(other wordSet) bool {
	for w := range other {
		if s[w] {
			return true
		}
	}
	return false
}

// allIn reports whether every word of text is in s.
func (s wordSet) allIn(text string) bool {
	for w := range words(text) {
		if !s.has(w) {
			return false
		}
	}
	return true
}

// anyIn reports whether any word of text is in s.
func (s wordSet) anyIn(text string) bool {
	for w := range words(text) {
		if s.has(w) {
			return true
		}
	}
	return false
}

// at returns s[i], or 0 if there is none.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }

func hasDigit(s string) bool { return run(s, func(c byte) bool { return !isDigit(c) }) < len(s) }

// run returns the length of the prefix of s whose bytes all satisfy is.
func run(s string, is func(byte) bool) (n int) {
	for n < len(s) && is(s[n]) {
		n++
	}
	return n
}

// hasPrefix and hasSuffix ignore case.
func hasPrefix(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasSuffix(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// cutPhrase removes the first of the phrases that s starts with, in any case
// and as whole words.
func cutPhrase(s string, phrases ...string) (rest string, ok bool) {
	for _, p := range phrases {
		if at(s, 0)|0x20 != p[0]|0x20 && p[0] < utf8.RuneSelf {
			continue // which is quicker to see
		}
		if hasPrefix(s, p) && (!isLetter(p[len(p)-1]) || !isLetter(at(s, len(p)))) {
			return s[len(p):], true
		}
	}
	return s, false
}

func startsWith(s string, phrases ...string) bool {
	_, ok := cutPhrase(s, phrases...)
	return ok
}

// mentions reports whether s holds any of the phrases, in any case and as
// whole words.
func mentions(s string, phrases ...string) bool {
	// Few words start as a phrase does: for each first letter, these are the second ones.
	var seconds [32]uint32
	for _, p := range phrases {
		seconds[p[0]&31] |= 1 << (at(p, 1) & 31)
		if len(p) == 1 {
			seconds[p[0]&31] = math.MaxUint32
		}
	}
	for i := range len(s) {
		mayStart := seconds[s[i]&31]>>(at(s, i+1)&31)&1 != 0
		if mayStart && isLetter(s[i]) && !isLetter(at(s, i-1)) && startsWith(s[i:], phrases...) {
			return true
		}
	}
	return false
}

// matchNear is re.FindStringSubmatch for an expression that needs one of the hints
// near the start of s. Looking for those is much the quicker.
func matchNear(re *regexp.Regexp, s string, hints ...string) []string {
	for _, hint := range hints {
		if strings.Contains(clip(s, 32), hint) {
			return re.FindStringSubmatch(s)
		}
	}
	return nil
}

// wordAt returns the letters of any script that s starts with.
func wordAt(s string) string {
	rest := strings.TrimLeftFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) })
	return s[:len(s)-len(rest)]
}

// firstWord returns the letters that s starts with, after any spaces.
func firstWord(s string) string {
	s = strings.TrimLeft(s, " ")
	return s[:run(s, isLetter)]
}

// lastWord returns the letters that s ends with, before any spaces.
func lastWord(s string) string {
	s = strings.TrimRight(s, " ")
	i := len(s)
	for isLetter(at(s, i-1)) {
		i--
	}
	return s[i:]
}

// skipWords removes the words of set, and markup, from the start of s.
func skipWords(s string, set wordSet) string {
	for {
		s = strings.TrimLeft(s, " *_:,\"'`")
		w := firstWord(s)
		if !set.has(w) || at(s, len(w)) != ' ' && at(s, len(w)) != ':' && at(s, len(w)) != ',' {
			return s
		}
		s = s[len(w):]
	}
}

func words(s string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return !isWordRune(r) })
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r))
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func countWords(s string) (n int) {
	for range words(s) {
		n++
	}
	return n
}

// A lone Greek letter is mathematics.
var otherScript = regexp.MustCompile(`[^\PL\p{Latin}\p{Greek}\p{Common}]|\p{Greek}{3}`)

func hasOtherScript(s string) bool {
	pastLatin := func(r rune) bool { return r >= 0x2b0 && unicode.IsLetter(r) }
	return strings.ContainsFunc(s, pastLatin) && otherScript.MatchString(s)
}

func isASCII(s string) bool { return run(s, func(c byte) bool { return c < utf8.RuneSelf }) == len(s) }

// clip returns at most the first n bytes of s, in whole characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// afterLast returns what follows the last sep in s, or "".
func afterLast(s, sep string) string {
	if i := strings.LastIndex(s, sep); i >= 0 {
		return s[i+len(sep):]
	}
	return ""
}

// lastBold returns the last text of s in **bold**, unless that is a heading.
func lastBold(s string) string {
	end := strings.LastIndex(s, "**")
	start := strings.LastIndex(s[:max(end, 0)], "**")
	if start < 0 || at(s, end-1) == ':' || at(s, end+2) == ':' {
		return ""
	}
	return s[start+2 : end]
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

func lastLine(s string) string { return s[strings.LastIndexByte(s, '\n')+1:] }

// unwrap returns what s holds between an opening and a closing mark, if that is not empty.
func unwrap(s, opening, closing string) (inside string, ok bool) {
	if len(s) <= len(opening)+len(closing) || !strings.HasPrefix(s, opening) || !strings.HasSuffix(s, closing) {
		return s, false
	}
	return s[len(opening) : len(s)-len(closing)], true
}
