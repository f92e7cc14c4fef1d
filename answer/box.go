package answer

import (
	"slices"
	"strings"
)

// maxListedBox is the most bytes from the start of one box in a list to the next.
const maxListedBox = 256

// boxAt reads \boxed{…}.
func boxAt(s string, i int) (statement, bool) {
	rest, ok := cutPhrase(s[i:], `\boxed`, `\fbox`)
	if !ok {
		return statement{}, false
	}
	rest = strings.TrimLeft(rest, " ")
	st := statement{start: len(s) - len(rest), boxed: true, final: true}
	rest = clip(rest, maxStatement)
	if at(rest, 0) != '{' {
		st.text, _, _ = strings.Cut(firstSentence(rest), "$")
	} else if end := closingBrace(rest); end > 0 {
		st.text = rest[1:end]
		st.start++
	}
	return st, true
}

// boxesAt reads the box at s[i] together with those before it that are joined
// to it only by "and", "or" or a comma. Each may be named, as in "x = \boxed{2}".
func boxesAt(s string, i int) (statement, bool) {
	st, ok := boxAt(s, i)
	if !ok || st.text == "" {
		return st, ok
	}
	var parts []string
	for box := st; len(parts) < maxStatements; {
		from := max(0, i-maxListedBox)
		before, name := cutName(s[from:i])
		parts = append(parts, name+box.text)
		j := strings.LastIndex(before, `\boxed{`)
		if j < 0 {
			break
		}
		i = from + j
		if box, _ = boxAt(s, i); box.text == "" || box.end() >= from+len(before) || !isLink(s[box.end()+1:from+len(before)]) {
			break
		}
	}
	if parts = slices.Compact(parts); len(parts) > 1 {
		slices.Reverse(parts)
		st.parts = parts
	}
	return st, true
}

// cutName removes the "x = " or "x_1 = " that s ends with.
func cutName(s string) (before, name string) {
	before, ok := strings.CutSuffix(strings.TrimRight(s, " "), "=")
	before = strings.TrimRight(strings.TrimRight(before, " "), "_0123456789")
	if n := len(before) - 1; ok && len(lastWord(before)) == 1 && isLetter(before[n]) {
		return s[:n], s[n:]
	}
	return s, ""
}

var spacing = strings.NewReplacer(" ", "", "\r", "", "\n", "", "$", "", "*", "", `\qquad`, "")

// isLink reports whether s, but for markup, is "and", "or" or a comma.
func isLink(s string) bool {
	switch spacing.Replace(plain(s)) {
	case ",", "and", "or", ",and", ",or":
		return true
	}
	return false
}

// statedList reads several boxes as the one answer that they all are, or else
// as a list, if the kind has lists.
func (r *Reader) statedList(question string, st statement) (Answer, outcome) {
	var distinct []string
	var last Answer
	seen := map[string]bool{}
	for _, part := range st.parts {
		a, o := r.stated(question, statement{text: part, boxed: true})
		if o != found {
			return Answer{}, withheld
		}
		if _, name := cutName(part[:strings.IndexByte(part, '=')+1]); !seen[name+a.Key] {
			seen[name+a.Key] = true
			distinct = append(distinct, part)
		}
		last = a
	}
	list := strings.Join(distinct, ", ")
	switch {
	case len(distinct) == 1:
		return last, found
	case len(list) > maxStatement:
	case r.kind == Math, r.kind == Text, r.kind == Auto && !mentions(question, "how many", "how much"):
		if a, o := r.stated(question, statement{text: list, boxed: true}); a.Key != last.Key && (r.kind != Auto || a.Key != a.Text) {
			return a, o
		}
	}
	return Answer{}, withheld
}
