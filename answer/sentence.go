package answer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	abbreviations   = setOf("mr mrs ms dr prof st mt jr sr vs approx inc")
	sentenceOpeners = setOf("the this that it so thus therefore hence however but because we let note in if option " +
		"wait actually on or")
)

// sentenceEnd returns the length of the first sentence or line of s.
func sentenceEnd(s string) int {
	for i := range len(s) {
		switch s[i] {
		case '\n':
			return i
		case '.', '!', '?':
			end := i + 1 + run(s[i+1:], func(c byte) bool { return c == '*' || c == '"' })
			if at(s, end) == ' ' && opensSentence(lastWord(s[:i]), s[end:]) {
				return end
			}
		case "。"[0]:
			if strings.HasPrefix(s[i:], "。") {
				return i + len("。")
			}
		}
	}
	return len(s)
}

// opensSentence reports whether the text after a word and a full stop is a new sentence.
func opensSentence(word, after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " *"))
	isInitial := len(word) == 1 && isUpper(word[0]) && !sentenceOpeners.has(firstWord(after))
	return unicode.IsLetter(next) && !unicode.IsLower(next) && !isInitial && !abbreviations.has(word)
}

// openSentence returns the unfinished sentence that s ends with.
func openSentence(s string) string {
	s = lastLine(s) + "A" // as the next sentence would start
	for n := sentenceEnd(s); n < len(s); n = sentenceEnd(s) {
		s = s[n:]
	}
	return strings.TrimLeft(s[:len(s)-1], " ")
}

// sentences returns those in the first and the last few thousand bytes of s,
// but for mere markup and parting words.
func sentences(s string) []string {
	if len(s) > 2*maxStatement {
		_, end, _ := strings.Cut(s[len(s)-maxStatement:], " ")
		s = clip(s, maxStatement) + "\n" + end
	}

	var all []string
	for s = strings.TrimSpace(s); s != ""; {
		n := sentenceEnd(s)
		sentence := strings.TrimSpace(s[:n])
		isMarkup := strings.Trim(sentence, "\\[]()$*-_`#. ") == "" || strings.HasPrefix(sentence, "</")
		isParting := startsWith(sentence, "let me know", "i hope", "hope this", "feel free", "if you have",
			"if you need", "please", "would you like")
		if !isMarkup && !isParting {
			all = append(all, clip(sentence, maxStatement))
		}
		s = strings.TrimSpace(s[n:])
	}
	return all
}

// firstClause returns s up to any reason or remark that follows the answer.
func firstClause(s string) string {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ' ':
			if depth == 0 && i > 0 && opensClause(s[i-1], clip(s[i:], 12)) {
				return strings.TrimRight(s[:i], ",;")
			}
		}
	}
	return s
}

// opensClause reports whether s, which starts with a space after the byte previous, opens a clause.
func opensClause(previous byte, s string) bool {
	w := firstWord(s)
	isWord := len(w) > 1 || w == "I" || strings.HasPrefix(s, " a ")
	afterPause := (previous == ',' || previous == ';') && isWord && w != "or" && w != "and"
	return afterPause || connectives[w] || strings.HasPrefix(s, " —")
}
