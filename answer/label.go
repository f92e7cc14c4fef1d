package answer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	maxLabels      = 10000
	maxLabelLength = 500 // bytes
)

// labels finds a fixed set of texts in prose.
type labels struct {
	texts   []string
	byKey   map[string]int // of the tokens, joined by spaces
	opens   map[string]int // the most tokens in a label that starts with this one
	letters bool           // every label is one letter
}

func newLabels(choices []string) (*labels, error) {
	if len(choices) > maxLabels {
		return nil, fmt.Errorf("there are %d choices: keep to %d", len(choices), maxLabels)
	}
	for _, c := range choices {
		if len(c) > maxLabelLength {
			return nil, fmt.Errorf("the choice %q… is too long: keep it to %d bytes", clip(c, 40), maxLabelLength)
		}
		if strings.TrimSpace(c) == "" {
			return nil, errors.New("one of the choices is empty: remove it, or the stray comma")
		}
	}
	l := indexLabels(slices.Clone(choices))
	for i, c := range choices {
		if first := l.byKey[labelKey(c)]; first != i {
			return nil, fmt.Errorf("the choices %q and %q read the same: remove or rename one", choices[first], c)
		}
	}
	return l, nil
}

func indexLabels(texts []string) *labels {
	l := &labels{texts: texts, byKey: map[string]int{}, opens: map[string]int{}, letters: true}
	for i, text := range slices.Backward(texts) {
		l.byKey[labelKey(text)] = i
		if tokens := tokenize(clip(text, maxLabelLength)); len(tokens) > 0 {
			l.opens[tokens[0]] = max(l.opens[tokens[0]], len(tokens))
		}
		l.letters = l.letters && len(text) == 1 && isLetter(text[0])
	}
	return l
}

// labelKey is the same for the spellings of one label. A label that is all
// markup, such as "**", has only one.
func labelKey(text string) string {
	if tokens := tokenize(text); len(tokens) > 0 {
		return strings.Join(tokens, " ")
	}
	return strings.TrimSpace(text)
}

// tokenize splits s into words and signs, in lower case and without markup. A
// hyphen or underscore between words is a space.
func tokenize(s string) []string {
	var tokens []string
	s = strings.ToLower(plain(s))
	s = strings.ReplaceAll(s, "n't", " not")
	start := -1
	for i, r := range s + " " {
		inWord := (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if inWord || r == '.' && isDigit(at(s, i-1)) && isDigit(at(s, i+1)) {
			if start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			tokens, start = append(tokens, s[start:i]), -1
		}
		joins := r == '-' && isAlnum(at(s, i-1)) && isAlnum(at(s, i+1))
		if !joins && !unicode.IsSpace(r) && !strings.ContainsRune("*_`\"'()[]{}", r) {
			tokens = append(tokens, string(r))
		}
	}
	return tokens
}

// A mention is a label found among tokens.
type mention struct{ label, start, end int }

var fillers = setOf("a an the really very be considered as at all necessarily")

// mentions returns the labels that tokens assert, the longest at each place.
// A denied label counts only if its denial is a label too.
func (l *labels) mentions(tokens []string) []mention {
	var all []mention
	for i := 0; i < len(tokens); i++ {
		for end := min(len(tokens), i+l.opens[tokens[i]]); end > i; end-- {
			key := strings.Join(tokens[i:end], " ")
			label, ok := l.byKey[key]
			if !ok {
				continue
			}
			if key == "no" && end < len(tokens) && isLetter(tokens[end][0]) && !afterNo[tokens[end]] {
				break
			}
			j := i - 1
			for j >= 0 && i-j < 4 && fillers[tokens[j]] {
				j--
			}
			if j >= 0 && (negations[tokens[j]] || tokens[j] == "than") {
				if label, ok = l.byKey["not "+key]; !ok {
					label, ok = l.byKey["non "+key]
				}
			}
			if ok {
				all = append(all, mention{label, i, end})
			}
			i = end - 1
			break
		}
	}
	return all
}

var (
	links      = setOf("or and / & ,")
	hedgeWords = setOf("a an the maybe perhaps possibly")
)

// offered reports whether b is an alternative to a, as in "spam or ham", and
// not a word in the reason for it.
func offered(tokens []string, a, b mention) bool {
	between := slices.DeleteFunc(slices.Clone(tokens[a.end:b.start]), hedgeWords.has)
	if a.label == b.label || len(between) == 0 || slices.ContainsFunc(between, func(t string) bool { return !links[t] }) {
		return false
	}
	opensClause := b.end < len(tokens) && isLetter(tokens[b.end][0]) && !links[tokens[b.end]] && !connectives[tokens[b.end]] // "billing, the account was charged"
	return !opensClause || slices.Contains(between, "or") || slices.Contains(between, "/")
}

// only returns the label that tokens assert, if there is just one.
func (l *labels) only(tokens []string) (int, outcome) {
	all := l.mentions(tokens)
	if len(all) == 0 {
		return 0, absent
	}
	if slices.ContainsFunc(all, func(m mention) bool { return m.label != all[0].label }) {
		return 0, withheld
	}
	return all[0].label, found
}

func (l *labels) answer(label int, o outcome) (Answer, outcome) {
	if o != found {
		return Answer{}, o
	}
	return canonical(l.texts[label])
}

// whole reads text that is a label and no more.
func (l *labels) whole(text string) (Answer, outcome) {
	if len(text) <= maxStatement {
		for _, s := range []string{text, tidy(text)} {
			if label, ok := l.byKey[labelKey(s)]; ok {
				return l.answer(label, found)
			}
		}
	}
	return Answer{}, absent
}

// lettered turns the letter of an option into a label: that letter, or the
// option's text.
func (l *labels) lettered(list options, read func(string) (Answer, outcome), s string) (Answer, outcome) {
	a, o := read(s)
	if o != found {
		return Answer{}, o
	}
	if i := slices.IndexFunc(list, func(opt option) bool { return opt.name == a.Text }); i >= 0 && !l.letters {
		return l.whole(list[i].text)
	}
	if a, o = l.whole(a.Text); o != found {
		return Answer{}, withheld
	}
	return a, o
}

func (l *labels) stated(question, text string) (Answer, outcome) {
	if a, o := l.whole(text); o == found {
		return a, o
	}
	if list := optionsOf(question); l.letters {
		return l.lettered(list, list.stated, text)
	} else if a, o := l.lettered(list, list.leading, plain(text)); o == found {
		return a, o
	}
	tokens := tokenize(text)
	all := l.mentions(tokens)
	if len(all) > 0 && all[0].start == 0 {
		if len(all) > 1 && offered(tokens, all[0], all[1]) {
			return Answer{}, withheld
		}
		return l.answer(all[0].label, found)
	}
	if label, o := l.only(tokenize(firstClause(text))); o == found {
		return l.answer(label, o)
	}
	return l.answer(l.only(tokens))
}

// unstated reads a label that has the last or first sentence to itself, or
// else the only one that the last sentence, or the first, asserts.
func (l *labels) unstated(question, s string) (Answer, outcome) {
	first, last := firstSentence(s), lastSentence(s)
	for _, text := range []string{s, last, last[strings.LastIndexByte(last, ':')+1:], first, first[strings.LastIndexByte(first, ':')+1:]} {
		if a, o := l.whole(text); o == found {
			return a, o
		}
	}
	if list := optionsOf(question); l.letters {
		return l.lettered(list, list.unstated, s)
	}
	if declines(first) || declines(last) {
		return Answer{}, withheld
	}
	for _, text := range []string{last, firstClause(last), first, firstClause(first)} {
		if label, o := l.only(tokenize(text)); o == found {
			return l.answer(label, o)
		}
	}
	return Answer{}, absent
}
