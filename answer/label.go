package answer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxLabels      = 10000
	maxLabelLength = 500 // bytes
)

// labels finds a fixed set of texts in prose.
type labels struct {
	texts   []string
	isText  map[string]bool
	byKey   map[string]int // by [labelKey]
	shared  map[int]bool   // the labels whose key a later one has too, as the options of a question may
	byNear  map[string]int // by [nearKey]
	opening map[string]int // the most tokens in a near key that starts with this one
	longest int            // the most words in a label
	letters bool           // every label is one letter
	scale   *scale         // if every label is a whole number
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
	l := &labels{
		texts:   texts,
		isText:  map[string]bool{},
		byKey:   map[string]int{},
		shared:  map[int]bool{},
		byNear:  map[string]int{},
		opening: map[string]int{},
		letters: true,
		scale:   &scale{},
	}
	for i, text := range slices.Backward(texts) {
		tokens := tokenize(plain(unmark(clip(text, maxLabelLength))))
		near := nearTokens(tokens)
		l.isText[text] = true
		key := keyOf(tokens, text)
		if later, ok := l.byKey[key]; ok && texts[later] != text {
			l.shared[i] = true
		}
		l.byKey[key] = i
		if len(near) > 0 {
			l.byNear[joinTokens(near)] = i
			l.opening[near[0].text] = max(l.opening[near[0].text], len(near))
		}
		l.longest = max(l.longest, countWords(text))
		l.letters = l.letters && len(text) == 1 && isLetter(text[0])

		if n, err := strconv.Atoi(text); err != nil || l.scale == nil {
			l.scale = nil
		} else {
			l.scale.high = max(l.scale.high, n)
		}
	}
	return l
}

// exactly returns the label that text is, sign for sign, but for a full stop and one
// pair of quotes or emphasis. It finds none if l is nil.
func (l *labels) exactly(text string) (string, bool) {
	if l == nil || len(text) > 2*maxLabelLength {
		return "", false
	}
	text = strings.TrimSpace(text)
	for _, s := range []string{text, strings.TrimSuffix(text, ".")} {
		if l.isText[s] {
			return s, true
		}
		for _, mark := range []string{"**", `"`, "`"} {
			if inside, ok := unwrap(s, mark, mark); ok && l.isText[inside] {
				return inside, true
			}
		}
	}
	return "", false
}

// whole returns the index of the label that text is, in some spelling.
func (l *labels) whole(text string) (int, bool) {
	hasMarkup := !isASCII(text) || strings.ContainsAny(text, `\<`) // which may hold words
	if !hasMarkup && countWords(text) > l.longest {
		return 0, false
	}
	i, ok := l.byKey[labelKey(text)]
	if ok && l.shared[i] { // only its very spelling tells "CO" from "Co"
		i = slices.Index(l.texts, tidy(text))
		return max(i, 0), i >= 0
	}
	return i, ok
}

// find returns the labels in plain text, the longest at each place, as read gives
// them. A near miss is unsure.
func (l *labels) find(s string, read func(label int) Reading) []mention {
	var all []mention
	tokens := nearTokens(tokenize(s))
	for len(tokens) > 0 {
		label, n := l.longestAt(tokens)
		if n == 0 {
			tokens = tokens[1:]
			continue
		}

		m := mention{start: tokens[0].start, end: tokens[n-1].end}
		if at(s, m.end) == ')' && strings.Contains(s[m.start:m.end], "(") {
			m.end++
		}
		if exact, ok := l.whole(s[m.start:m.end]); ok {
			m.Reading = read(exact)
		} else {
			m.Reading = read(label).asGuess()
		}
		if isLabelAt(s, m) {
			all = append(all, m)
		}
		tokens = tokens[n:]
	}
	return all
}

// longestAt returns the longest label that near tokens start with, and how many it takes.
func (l *labels) longestAt(tokens []token) (label, n int) {
	for n := min(len(tokens), l.opening[tokens[0].text]); n > 0; n-- {
		if label, ok := l.byNear[joinTokens(tokens[:n])]; ok {
			return label, n
		}
	}
	return 0, 0
}

// isLabelAt reports whether the words of m are used as a label, unlike those in
// "billing_error", "a cat" and "no record".
func isLabelAt(s string, m mention) bool {
	before, text, after := s[:m.start], s[m.start:m.end], s[m.end:]
	switch {
	case text == "a":
		return !isWordAt(s, m.start)
	case strings.EqualFold(text, "no"):
		return firstWord(after) == "" || afterNo.has(firstWord(after))
	case at(after, 0) == '_' && isAlnum(at(after, 1)):
		return false
	}
	inName := strings.HasSuffix(before, "_") && isAlnum(at(before, len(before)-2))
	return !inName || hasSuffix(before, "not_") || hasSuffix(before, "non_")
}

// labelsIn returns the labels that plain text names, or the letters under which
// the question lists them.
func (q *query) labelsIn(s string) []mention {
	if q.labels.letters {
		return q.optionsIn(s)
	}
	all := q.labels.find(s, func(i int) Reading { return sure(q.labels.texts[i]) })
	if len(all) == 0 && q.options() != nil {
		return slices.DeleteFunc(q.optionsIn(s), func(m mention) bool { return m.Outcome != Sure })
	}
	return all
}

// label reads text that is a label and no more.
func (q *query) label(text string) Reading {
	if q.labels == nil || len(text) > maxStatement {
		return nothing
	}
	if label, ok := q.labels.exactly(text); ok {
		return sure(label)
	}
	for _, s := range []string{text, strings.TrimRight(tidy(text), "!")} {
		if i, ok := q.labels.whole(s); ok {
			return sure(q.labels.texts[i])
		}
	}
	return nothing
}

// labelNouns may follow a label and leave it the same, as in "a billing issue".
var labelNouns = setOf("issue issues problem question query inquiry request ticket case matter related message " +
	"email comment post content language tone team department queue topic intent type")

// withNoun reads plain text that is a label and a noun for what labels are, as "the billing team" is.
func (q *query) withNoun(s string) Reading {
	noun := lastWord(s)
	isNoun := labelNouns.has(noun) || lookUp(topics, noun) != 0
	name, found := strings.CutSuffix(s, " "+noun)
	if q.labels == nil || !isNoun || !found || q.labels.hasWord(noun) {
		return nothing
	}
	name, _ = cutPhrase(name, "the ", "a ", "an ")
	if verdictsIn(name) != nil { // "no problem" is not no
		return nothing
	}
	return q.label(name)
}

// isLongerName reports whether the plain text of a statement is a name that only
// holds a label, as "pre-shipping" and "refund-fraud" do.
func (q *query) isLongerName(s string, m mention) bool {
	if q.labels == nil || len(m.Text) < 2 || m.Outcome != Sure || m.denied || q.foreign() {
		return false
	}
	extra := strings.Trim(s[:m.start]+s[m.end:], "-")
	isWord := len(extra) > 2 && run(extra, isLetter) == len(extra) && strings.Contains(s, "-")
	return isWord && !labelNouns.has(extra) && !negations.has(extra) && !q.labels.hasWord(extra)
}

// hasWord reports whether some label holds a word.
func (l *labels) hasWord(word string) bool {
	return slices.ContainsFunc(l.texts, func(text string) bool { return mentions(text, word) })
}

// lengthens reports whether the text after a label has all that a longer label adds
// to it, as "Subcategory: Refund" has for "Billing" and "Billing > Refund". l may be nil.
func (l *labels) lengthens(label, after string) bool {
	return l != nil && slices.ContainsFunc(l.texts, func(text string) bool {
		rest, isLonger := cutPhrase(text, label)
		return isLonger && countWords(rest) > 0 && setOfWords(after).allIn(rest)
	})
}

// opposite reads the answer that denies another, if there is one.
func (q *query) opposite(text string) Reading {
	switch {
	case q.kind == YesNo && text == "yes":
		return sure("no")
	case q.kind == YesNo:
		return sure("yes")
	}
	for _, denial := range []string{"not ", "non ", "no ", "non", "un", "in", "kein ", "nicht "} {
		if r := q.label(denial + text); r.Outcome == Sure {
			return r
		}
	}
	return nothing
}

// resemble reports whether a short text may be a label in another spelling, order or
// language, as "négatif" may be "negative".
func (l *labels) resemble(s string) bool {
	const root = 5 // letters
	said := slices.Collect(words(withoutAccents(clip(s, maxLabelLength))))
	if len(said) == 0 || len(said) > l.longest+2 || strings.ContainsAny(s, "+#*") {
		return false
	}

	said = slices.DeleteFunc(said, func(w string) bool { return w == "to" && len(said) == 3 }) // "18 to 24"

	return slices.ContainsFunc(l.texts, func(text string) bool {
		if level := strings.LastIndexAny(text, ">:/"); level > 0 && strings.EqualFold(tidy(text[level+1:]), s) {
			return true // the last part of a path
		}
		own := slices.Collect(words(withoutAccents(text)))
		isShuffled := !slices.ContainsFunc(said, func(w string) bool { return !slices.Contains(own, w) })
		isJoined := strings.TrimPrefix(strings.Join(said, ""), "non") == strings.Join(own, "")
		sharesRoot := len(own) == 1 && !strings.Contains(s, "_") && slices.ContainsFunc(said, func(w string) bool {
			return len(w) >= root && strings.HasPrefix(own[0], w[:root])
		})
		return isShuffled && len(said) == len(own) && !strings.HasSuffix(s, "-") || isJoined && len(said) != len(own) ||
			sharesRoot || len(own) == 1 && said[0] == "non"+own[0]
	})
}

// withoutAccents returns s in lower case, without the marks on its letters.
func withoutAccents(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(s))
}
