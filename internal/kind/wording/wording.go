// Package wording says how alike two texts are by the words that they share.
// That is agreement in wording: it knows nothing of meaning.
package wording

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Alike is the least likeness of two texts that count as one vote.
const Alike = 0.5

// apart scales the likeness of texts that differ in a way that matters, to
// keep it under Alike however much else they share.
const apart = 0.4

type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

var (
	// common are English articles, pronouns, prepositions and auxiliaries.
	common = setOf(`a an the and or but if then so than of in on at to for from by with as into about
		is are was were be been being am do does did has have had will would can could may might should
		it its this that these those he she they we you i his her their our your my him them
		who whom which what when where there here also s`)
	// denials are spelled as [tokenize] leaves them, and it turns others into "not".
	denials = setOf(`no not never none cannot nor neither nein nicht kein keine keinen keinem keiner nie niemals
		non pas jamais aucun aucune nunca ningun ninguna nao nenhum niet geen nooit inte ikke degil tidak bukan khong
		не нет нельзя никогда δεν لا ليس لم لن לא אין नहीं`)
	numerals = strings.Fields("two three four five six seven eight nine ten eleven twelve")
)

// A Text is a text made ready to compare.
type Text struct {
	tokens []string // all its words and signs, in order
	words  set      // those that say something
	code   []string // the tokens of its code
	source string   // of a question: all of it but the spaces

	// A place is two tokens, which stand together or around a denial or a name.
	pairs, denied set
	named         map[string]string
	has           set // its tokens
}

func dense(s string) string { return strings.Join(strings.Fields(s), "") }

// Question reads a question, whose words say nothing in a reply.
func Question(s string) Text { return Text{words: wordsOf(tokenize(s)), source: dense(s)} }

// Read reads a reply to a question. Of a reply with code it reads only that,
// unless the code is quoted from the question.
func Read(s string, question Text) Text {
	code := codeIn(s)
	t := Text{code: tokenizeCode(code), denied: set{}, named: map[string]string{}}
	if code != "" && !strings.Contains(question.source, dense(code)) {
		t.tokens = t.code
		t.pairs = pairs(t.tokens)
		return t
	}
	t.tokens = tokenize(s)
	t.words = wordsOf(t.tokens)
	t.pairs = pairs(t.tokens)
	t.has = setOf(strings.Join(t.tokens, " "))
	maps.DeleteFunc(t.words, func(word string, _ bool) bool { return question.words[word] })

	names := namesIn(s)
	padded := slices.Concat([]string{""}, t.tokens, []string{""})
	for i, token := range t.tokens {
		place := padded[i] + " " + padded[i+2]
		if denials[token] {
			t.denied[place] = true
		} else if names[token] || question.words[token] {
			t.named[place] = token
		}
	}
	return t
}

// Likeness returns how alike two texts are, from 0 to 1: the share of the
// shorter's words that the other has too. A number, a name or a denial that
// differs keeps them apart. So does any difference in code, where one sign may be
// all that matters, and in a text that has no words but the question's.
func Likeness(a, b Text) float64 {
	sameCode := slices.Equal(a.code, b.code)
	if sameCode && slices.Equal(a.tokens, b.tokens) && len(a.tokens) > 0 {
		return 1
	}
	if !sameCode || len(a.words) == 0 || len(b.words) == 0 {
		return apart * float64(shared(a.pairs, b.pairs)) / float64(max(len(a.pairs), len(b.pairs), 1))
	}
	likeness := float64(shared(a.words, b.words)) / float64(min(len(a.words), len(b.words)))
	if a.denies(b) || b.denies(a) {
		likeness *= apart
	}
	if hasOwnNumber(a.words, b.words) && hasOwnNumber(b.words, a.words) || namesDiffer(a, b) {
		likeness *= apart
	}
	return likeness
}

// denies reports whether t has a denial and u has none, or none in that place.
func (t Text) denies(u Text) bool {
	for place := range t.denied {
		if len(u.denied) == 0 || u.pairs[place] && !u.denied[place] {
			return true
		}
	}
	return false
}

// namesDiffer reports whether each has, in one place, a name that the other lacks.
func namesDiffer(a, b Text) bool {
	for place, name := range a.named {
		if rival := b.named[place]; rival != "" && !a.has[rival] && !b.has[name] {
			return true
		}
	}
	return false
}

// Contains reports whether s holds the words of part, together and in order, with no
// denial just before them and no other sign of money or of a bound.
func Contains(s, part string) bool {
	split := tokenize
	if code := codeIn(part); code != "" {
		split = tokenizeCode
		part = code
	}
	isOtherForm := func(word string) bool { return MayDiffer(word, part) } // as "CO" is of "Co"
	if !strings.Contains(s, part) && slices.ContainsFunc(strings.Fields(s), isOtherForm) {
		return false
	}

	words := split(part)
	if len(words) > 1 && slices.Contains([]string{"a", "an", "the"}, words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || hasOtherSign(s, part, "$€£¥₹") || hasOtherSign(s, part, "<>≤≥") {
		return false
	}

	all := split(idleDenial.ReplaceAllString(s, "$0 stop"))
	for i := range len(all) - len(words) + 1 {
		isDenied := i > 0 && all[i-1] == "not" || i > 1 && all[i-2] == "not" && common[all[i-1]]
		if !isDenied && slices.Equal(all[i:i+len(words)], words) {
			return true
		}
	}
	return false
}

// idleDenial matches one that denies nothing after it: it ends its clause, or is that of "if not for".
var idleDenial = regexp.MustCompile(`(?:\bnot|n['’]t)[.,;:!?]|\b[Ii]f not\b`)

// hasOtherSign reports whether part has one of some signs, and s only another.
func hasOtherSign(s, part, signs string) bool {
	isShared := func(sign rune) bool { return strings.ContainsRune(s, sign) && strings.ContainsRune(part, sign) }
	return strings.ContainsAny(part, signs) && strings.ContainsAny(s, signs) && !strings.ContainsFunc(signs, isShared)
}

// Count returns about how many words s has, also in a script without spaces.
func Count(s string) int {
	letters := 0
	for _, r := range s {
		if unspaced(r) {
			letters++
		}
	}
	return len(strings.Fields(s)) + letters/2
}

func shared(a, b set) (n int) {
	for word := range a {
		if b[word] {
			n++
		}
	}
	return n
}

func hasOwnNumber(a, b set) bool {
	for word := range a {
		if !b[word] && isNumber(word) {
			return true
		}
	}
	return false
}

// pairs returns each token with the one before it.
func pairs(tokens []string) set {
	s := set{}
	before := ""
	for _, token := range tokens {
		s[before+" "+token] = true
		before = token
	}
	return s
}
