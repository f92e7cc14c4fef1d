package answer

import (
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// textKey starts the key of an answer that is compared by its words.
const textKey = "'"

var wrappers = [][2]string{
	{"**", "**"}, {"*", "*"}, {"__", "__"}, {"_", "_"}, {"`", "`"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"«", "»"}, {"「", "」"},
	{"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`},
}

// tidy removes the markup, quotes and full stop around an answer.
func tidy(s string) string {
	for range 16 {
		before := s
		s = strings.TrimRight(strings.TrimSpace(s), ".,;:")
		s = strings.TrimSuffix(s, "。")
		for _, w := range wrappers {
			if len(s) <= len(w[0])+len(w[1]) || !strings.HasPrefix(s, w[0]) || !strings.HasSuffix(s, w[1]) {
				continue
			}
			if inside := s[len(w[0]) : len(s)-len(w[1])]; !strings.Contains(inside, w[1]) {
				s = inside
			}
		}
		if strings.Count(s, "**") == 1 { // the other half went with the marker
			s = strings.TrimSuffix(strings.TrimPrefix(s, "**"), "**")
		}
		if at(s, 0) == '\\' {
			name := firstWord(s[1:])
			if group := s[min(len(s), 1+len(name)):]; fonts[name] && at(group, 0) == '{' && closingBrace(group) == len(group)-1 {
				s = group[1 : len(group)-1]
			}
		}
		if s == before {
			break
		}
	}
	return s
}

var articles = setOf("a an the")

// fold returns the words and symbols of s without case, Latin accents,
// punctuation or a leading article.
func fold(s string) string {
	s = cases.Fold().String(norm.NFKD.String(plain(s)))
	var b strings.Builder
	var base rune
	for i, r := range s {
		numeric := isDigit(at(s, i+1)) && (isDigit(at(s, i-1)) || !isLetter(at(s, i-1)) && (r == '-' || r == '.'))
		grade := r == '-' && i == len(s)-1
		switch {
		case unicode.IsMark(r) && unicode.Is(unicode.Latin, base):
			continue
		case !numeric && (r == '.' || r == '\''):
		case !numeric && !grade && unicode.IsPunct(r) && !strings.ContainsRune("#%&@", r), r == '`':
			b.WriteByte(' ')
		default:
			b.WriteRune(r)
		}
		base = r
	}
	fields := strings.Fields(b.String())
	if len(fields) > 1 && articles[fields[0]] {
		fields = fields[1:]
	}
	return strings.Join(fields, " ")
}

func textAnswer(text string) (Answer, outcome) {
	text = tidy(text)
	key := fold(text)
	if key == "" {
		return Answer{}, absent
	}
	if clock, ok := timeOfDay(key); ok {
		key = clock
	}
	return Answer{text, textKey + key}, found
}

// timeOfDay reads folded text such as "3:30 pm" or "3pm" by the 24-hour clock.
func timeOfDay(s string) (string, bool) {
	if isDigit(at(s, 0)) && strings.HasSuffix(s, "m") {
		for _, layout := range []string{"3:04pm", "3pm"} {
			if t, err := time.Parse(layout, strings.ReplaceAll(s, " ", "")); err == nil {
				return t.Format("15:04"), true
			}
		}
	}
	return "", false
}

// isText reports whether a is compared by its words.
func isText(a Answer) bool { return strings.HasPrefix(a.Key, textKey) }

// isWordy reports whether a is a phrase, and no value.
func isWordy(a Answer) bool {
	return isText(a) && strings.Contains(a.Text, " ")
}

func statedText(question string, st statement) (Answer, outcome) {
	return textAnswer(gist(question, st))
}

// gist returns the answer in a statement, without any reason that follows it
// or words of the question that lead up to it.
func gist(question string, st statement) string {
	s := st.text
	if st.boxed {
		return s
	}
	if end := strings.Index(s, "**"); end > 0 && strings.Count(s, "**") == 1 {
		s = s[:end] // the bold began with the marker
	} else if bold := lastBold(s); bold != "" && strings.Count(s, "**") == 2 {
		return bold
	}
	for _, reason := range []string{" because ", ", since ", ", as ", ", which ", ", who ", ", where ", " — "} {
		s, _, _ = strings.Cut(s, reason)
	}
	if s = tidy(s); strings.HasSuffix(s, ")") {
		if aside := strings.LastIndex(s, " ("); aside > 1 && isLetter(s[aside-1]) && isLetter(s[aside-2]) {
			s = s[:aside]
		}
	}
	if answer := completion(question, s); answer != "" {
		return answer
	}
	return s
}

// completion returns what a sentence adds to the question that it repeats:
// "Paris" from "The capital of France is Paris", or the other way round.
func completion(question, sentence string) string {
	asked := stems(lastQuestion(question))
	share := func(s string) float64 { // of its words that the question has
		said, n := stems(s), 0
		for stem := range said {
			if asked[stem] {
				n++
			}
		}
		return float64(n) / float64(max(len(said), 1))
	}
	for _, link := range []string{" by ", " is ", " was ", " are ", " were "} {
		left, right, ok := strings.Cut(sentence, link)
		if !ok {
			continue
		}
		switch l, r := share(left), share(right); {
		case l >= 0.5 && l > r:
			right, _ = cutPhrase(right, "called ", "known as ", "named ")
			return right
		case r >= 0.5 && r > l:
			return skipWords(left, sentenceLinks)
		}
	}
	if predicate, ok := cutPhrase(lastQuestion(question), "who", "what"); ok && strings.Count(predicate, " ") > 1 {
		if s := tidy(sentence); hasSuffix(s, predicate) {
			return skipWords(s[:len(s)-len(predicate)], sentenceLinks)
		}
	}
	return ""
}

var sentenceLinks = setOf("so therefore thus hence that")

// maxPhrase is the most bytes of an unmarked sentence that can be an answer.
const maxPhrase = 200

// conclusion returns the words in which a reply with no marker answers.
func conclusion(question, s string) string {
	first, last := firstSentence(s), lastSentence(s)
	if refuses(first) || declines(last) && strings.Contains(last, " ") {
		return ""
	}
	for _, sentence := range []string{last, first} {
		if lastBold(sentence) != "" || completion(question, sentence) != "" {
			return gist(question, statement{text: sentence})
		}
	}
	if first = strings.TrimSpace(first); strings.Count(first, " ") < 3 && strings.Count(last, " ") >= 3 && !strings.ContainsAny(first, ":#!") && !isDigit(at(first, 0)) && !fillerReplies.in(first) {
		return first // the answer, then why
	}
	if len(last) > maxPhrase {
		return ""
	}
	return gist(question, statement{text: skipWords(last, sentenceLinks)})
}

var fillerReplies = setOf("sure okay ok certainly well let step solution hmm alright")

func refuses(s string) bool {
	return strings.Contains(s, " ") && declines(s) || startsWith(plain(s), "i'm sorry", "i'm not sure", "i'm unable", "i apologize", "i do not have", "i don't have")
}

func unstatedText(question, s string) (Answer, outcome) {
	return textAnswer(conclusion(question, s))
}
