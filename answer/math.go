package answer

import (
	"strings"

	"github.com/mirror/mirror/answer/internal/expr"
)

// mathAnswer keys text by its value, or failing that by its spelling.
func mathAnswer(text string) (Answer, outcome) {
	text = dropAside(tidy(text))
	if letter, rest := leadingLetter(plain(text)); letter != "" && strings.Trim(rest, ")") == "" && strings.Contains(text, letter) {
		return Answer{text, letter}, found
	}
	prose := len(text) > 1 && run(text, isLetter) == len(text) && text != "pi" && text != "infinity"
	if v, ok := expr.Eval(text); ok && !prose {
		return Answer{text, v.Key}, found
	}
	if a, o := wholeNumber(text); o == found {
		return Answer{text, a.Key}, found
	}
	if !isSymbolic(plain(text)) {
		return textAnswer(text)
	}
	return Answer{text, "?" + expr.Spelling(text)}, found
}

// dropAside returns the value in "18 (9 * 2)" or "29 (rolls)": a complete value,
// a space and a bracket. A bracket that holds a further variable or root, as in
// "2 (x+1)", is a factor, and s is returned as it is.
func dropAside(s string) string {
	end := strings.LastIndexAny(s, ")]")
	open := openingBracket(s, end)
	if at(s, open-1) != ' ' || strings.Trim(s[end+1:], " .*") != "" && (at(s, end+1) != ' ' || !isUnit(s[end+1:])) {
		return s
	}
	head, aside := tidy(s[:open]), tidy(s[open+1:end])
	value, ok := expr.Eval(head)
	if !ok {
		return s
	}
	isWord := gluedUnits.has(aside) || len(aside) > 2 && run(aside, isLetter) == len(aside)
	if v, ok := expr.Eval(aside); ok && !isWord && v.Rat == nil && v.Key != value.Key {
		return s
	}
	return head
}

// openingBracket returns the index of the bracket that s[end] closes, or -1.
func openingBracket(s string, end int) int {
	depth := 0
	for i := end; i >= 0; i-- {
		switch s[i] {
		case ')', ']':
			depth++
		case '(', '[':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// keyed gives a value that is one of the options the key of that option's letter.
func (list options) keyed(a Answer, o outcome) (Answer, outcome) {
	if o != found || len(a.Key) == 1 && isUpper(a.Key[0]) {
		return a, o
	}
	for _, opt := range list {
		if value, _ := mathAnswer(opt.text); value.Key == a.Key {
			return Answer{a.Text, opt.name}, found
		}
	}
	return a, o
}

// isSymbolic reports whether s has the look of mathematics rather than words.
func isSymbolic(s string) bool {
	if strings.ContainsAny(s, `\^=<>√π∞≤≥±∪²³`) {
		return true
	}
	return hasDigit(s) && (strings.ContainsAny(s, "+*/([{_,-") || mentions(s, "and", "or") || !strings.Contains(s, " "))
}

// formulas returns the parts of s between LaTeX's delimiters.
func formulas(s string) []string {
	var all []string
	for i := 0; i < len(s); i++ {
		for _, d := range wrappers[len(wrappers)-4:] {
			rest, ok := strings.CutPrefix(s[i:], d[0])
			if !ok || at(s, i-1) == '\\' {
				continue
			}
			// In "$5 and $6" the signs are dollars.
			if inside, after, ok := strings.Cut(rest, d[1]); ok && !isDigit(at(after, 0)) {
				all = append(all, inside)
				i = len(s) - len(after) - 1
			}
			break
		}
	}
	return all
}

func statedMath(st statement) (Answer, outcome) {
	if st.boxed {
		return mathAnswer(st.text)
	}
	if declines(st.text) {
		return Answer{}, withheld
	}
	s := dropAside(tidy(firstClause(st.text)))
	if _, ok := expr.Eval(s); !ok {
		if all := formulas(s); len(all) > 0 {
			s = all[len(all)-1]
		}
	}
	return mathAnswer(s)
}

// unstatedMath reads a reply that is one expression, or else its last formula
// or number.
func unstatedMath(question, s string) (Answer, outcome) {
	if _, ok := expr.Eval(tidy(s)); ok && !refuses(s) || !strings.ContainsAny(s, " \n") && len(s) <= maxStatement {
		return mathAnswer(s)
	}
	for sentence := range closingSentences(s) {
		if refuses(sentence) {
			return Answer{}, withheld
		}
		if all := formulas(sentence); len(all) > 0 && !hasDigit(sentence[strings.LastIndex(sentence, all[len(all)-1])+len(all[len(all)-1]):]) {
			return mathAnswer(all[len(all)-1])
		}
		for _, tail := range []string{sentence, afterLast(sentence, " is "), afterLast(sentence, " are "), afterLast(sentence, "=")} {
			if _, ok := expr.Eval(tidy(tail)); ok && isSymbolic(tail) {
				return mathAnswer(tail)
			}
		}
		if hasDigit(sentence) {
			return numberInSentence(question, sentence)
		}
	}
	return unstatedText(question, s)
}

// afterLast returns what follows the last sep in s, or "".
func afterLast(s, sep string) string {
	if i := strings.LastIndex(s, sep); i >= 0 {
		return s[i+len(sep):]
	}
	return ""
}
