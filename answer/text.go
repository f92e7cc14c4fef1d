package answer

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// wordsKey starts the key of an answer that is compared by its words.
const wordsKey = "'"

// isText reports whether a is compared by its words.
func isText(a Answer) bool { return strings.HasPrefix(a.Key, wordsKey) }

// TextKey returns what the spellings of a text have in common under the kind
// [Text], or "" if it is blank or all markup. All of s counts: no answer is looked for in it.
// Two texts with one key may still be [Undecided].
func TextKey(s string) string { return textual(s).Key }

// textual reads text that is compared by its words and signs.
func textual(text string) Reading {
	text = tidy(text)
	key := fold(text)
	if strings.Trim(key, ` ()[]{}"'.,:;*`) == "" {
		return nothing
	}
	if moment, ok := momentKey(key); ok {
		key = moment
	}
	return spelled(text, wordsKey+key)
}

var (
	// codeSigns matches what marks a text as code, a command or a path.
	codeSigns = regexp.MustCompile(`[\\_=]|\w\(|(?:^|\s)--?\pL|` +
		`(?:^|[\s.~:])/\S|\w/\S*[./]\w|\.[a-z]+/\w|^\w\w+/\w\w+$`)
	initials = regexp.MustCompile(`\b\pL(?:\.\pL\b)+\.?`)
	// spacedInitials matches those of "C. S. Lewis" or "T S Eliot", with the start of the name.
	spacedInitials = regexp.MustCompile(`(?i)(^| )([a-z])\.? ([a-z])\.?(?: ([a-z])\.?)?( [a-z]{3})`)
	// foldToken matches a word, a number or a sign.
	foldToken = regexp.MustCompile(`[\pL\pM]+(?:'[\pL\pM]+)*|\d+|\S`)
)

// A piece is a word, a number or a sign of a text, as it is written.
type piece struct {
	text       string
	hyphenated bool // a hyphen joins it to the word before
}

// pieces splits s, without what is surely spelling: markup, blanks, the dots of an
// abbreviation and a leading "the". Code and paths are one piece.
func pieces(s string) (all []piece, isCode bool) {
	s = norm.NFKC.String(plain(s))
	if codeSigns.MatchString(s) {
		return []piece{{text: strings.Join(strings.Fields(s), " ")}}, true
	}
	if strings.Contains(s, ".") && !strings.Contains(s, "@") {
		s = initials.ReplaceAllStringFunc(s, func(dotted string) string { return strings.ReplaceAll(dotted, ".", "") })
	}
	s = spacedInitials.ReplaceAllString(strings.ReplaceAll(s, "**", ""), "$1$2$3$4$5")

	hyphenated := false
	for _, span := range foldToken.FindAllStringIndex(s, -1) {
		t := s[span[0]:span[1]]
		afterLetter, next := isLetter(at(s, span[0]-1)), at(s, span[1])
		switch {
		case t == "-" && afterLetter && isLetter(next):
			hyphenated = true
		case t == "." && afterLetter && next == ' ', t == "!" && afterLetter && next == 0 && len(s) > 2, t == "`":
		case t == `"` && (!endsInNumber(all) || strings.Count(s, t)%2 == 0): // or it stands for inches
		default:
			all = append(all, piece{t, hyphenated})
			hyphenated = false
		}
	}
	if len(all) > 1 && hasPrefix(s, "the ") {
		all = all[1:]
	}
	return all, false
}

func endsInNumber(all []piece) bool { return len(all) > 0 && isDigit(all[len(all)-1].text[0]) }

// fold returns the pieces of s without case or hyphens. Code, paths and units keep their case.
func fold(s string) string {
	all, isCode := pieces(s)
	key := make([]string, len(all))
	for i, p := range all {
		t := p.text
		isUnit := endsInNumber(all[:i]) && (unitSymbols[t] && len(t) > 1 || t == "M" || hasInnerCapital(t))
		if !isCode && !isUnit {
			t = cases.Fold().String(t)
		}
		key[i] = t
	}
	return strings.Join(key, " ")
}

// moments has the spellings of a time of day, a day of the year and a month, each with the layout of its key.
var moments = [][2]string{
	{"3:04pm", "15 : 04"}, {"3pm", "15 : 04"},
	{"January2", "Jan 2"}, {"Jan2", "Jan 2"}, {"2January", "Jan 2"}, {"2Jan", "Jan 2"},
	{"January2006", "Jan 2006"}, {"Jan2006", "Jan 2006"},
}

// mayBeMoment matches text in lower case such as "3:30 pm", "march 5th" or "mar 2020", less any ordinal's ending.
var mayBeMoment = regexp.MustCompile(`^([\d :]+[ap] ?m)$|^([a-z]{3,9} \d+|\d+)(?: ?(?:st|nd|rd|th))?( [a-z]{3,9})?$`)

// momentKey returns what the spellings of such a text have in common.
func momentKey(s string) (string, bool) {
	if len(s) > len("september 30 th") || !hasDigit(s) {
		return "", false
	}
	m := mayBeMoment.FindStringSubmatch(s)
	if m == nil {
		return "", false
	}
	for _, layouts := range moments {
		if t, err := time.Parse(layouts[0], strings.ReplaceAll(m[1]+m[2]+m[3], " ", "")); err == nil {
			return t.Format(layouts[1]), true
		}
	}
	return "", false
}

func isMoment(s string) bool {
	_, ok := momentKey(strings.ToLower(strings.ReplaceAll(s, ".", "")))
	return ok
}

// Lengths in words, for which a script without spaces counts two characters.
const (
	maxName   = 5  // of a sentence that may be taken whole for an answer
	maxPhrase = 12 // of a stated answer that is still short
	maxBrief  = 25 // of a reply that is not yet prose
)

func length(s string) int {
	unspaced := 0
	for _, r := range s {
		if isUnspaced(r) {
			unspaced++
		}
	}
	return max(countWords(s), unspaced/2)
}

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func hasUnspaced(s string) bool { return strings.ContainsFunc(s, isUnspaced) }

var textRemark = regexp.MustCompile(`(?: because |, (?:since|as|which|who|where) | — ).*|([a-zA-Z]{2}) \([^()]*\)\.?$`)

// gist guesses at the answer in a sentence, without any remark that follows it or
// words of the question that lead up to it.
func (q *query) gist(s string) string {
	before, _, _ := strings.Cut(s, "**")
	switch marks := strings.Count(s, "**"); {
	case marks == 1 && before != "":
		s = before // the bold began with the marker
	case marks == 2 && lastBold(s) != "" && !negations.anyIn(before):
		return lastBold(s)
	}
	s = tidy(textRemark.ReplaceAllString(s, "$1"))

	// "Paris" is what "The capital of France is Paris" adds to its question.
	for _, link := range []string{" by ", " is ", " was ", " are ", " were "} {
		left, right, found := strings.Cut(s, link)
		switch {
		case found && q.echoes(left):
			right, _ = cutPhrase(right, "called ", "known as ", "named ")
			return right
		case found && q.echoes(right):
			return skipWords(left, conclusions)
		}
	}
	if predicate, ok := cutPhrase(q.asking(), "who", "what"); ok && countWords(predicate) > 1 {
		s = strings.TrimSuffix(s, predicate)
	}
	return skipWords(s, conclusions)
}
