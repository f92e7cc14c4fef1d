package answer

import "strings"

// options are the alternatives that a question lists, in order.
type options []option

type option struct{ name, text string }

// optionsOf returns the last list in a question that is lettered from A, or
// failing that, one that ends the question and is numbered from 1.
func optionsOf(question string) options {
	if list := listIn(question, 'A'); list != nil {
		return list
	}
	if list := listIn(question, 'a'); list != nil {
		return list
	}
	return listIn(question, '1')
}

// listIn finds items named first and onward, as in "(A) …", "A) …", "A. …" or
// "A: …". Only a bracket marks an item that does not start a line.
func listIn(s string, first byte) options {
	var best, list options
	from := 0 // of the last item's text
	finish := func(end int) {
		if len(list) > 0 {
			line, _, _ := strings.Cut(strings.TrimSpace(clip(s[from:end], maxStatement)), "\n")
			list[len(list)-1].text = strings.TrimRight(line, " ,;?\r")
		}
	}
	for i := 0; i+1 < len(s); i++ {
		mark := s[i+1]
		if mark != ')' && mark != '.' && mark != ':' || s[i] != first && s[i] != first+byte(len(list)) || !isAlnum(s[i]) {
			continue
		}
		start := i
		if mark == ')' && at(s, i-1) == '(' {
			start--
		}
		indent := strings.TrimRight(s[max(0, start-8):start], " \t-*")
		startsLine := indent == "" || strings.HasSuffix(indent, "\n")
		inline := first != '1' && at(s, start-1) == ' ' && (mark == ')' || first == 'A' && !isLower(at(s, start-2)) || len(list) > 0)
		if !startsLine && !inline || mark != ')' && at(s, i+2) != ' ' {
			continue
		}
		finish(start)
		if s[i] == first {
			list = nil
		}
		list = append(list, option{name: strings.ToUpper(s[i : i+1])})
		if from = i + 2; len(list) > 1 {
			best = list
		}
	}
	finish(len(s))
	return best
}

// pick returns the option of a name, which must be listed if any are.
func (list options) pick(name string) (Answer, outcome) {
	for _, o := range list {
		if o.name == name {
			return canonical(name)
		}
	}
	if len(list) == 0 && isLetter(name[0]) {
		return canonical(name)
	}
	return Answer{}, withheld
}

func (list options) numbered() bool { return len(list) > 0 && list[0].name == "1" }

var (
	choiceWords = setOf("option choice letter answer statement either indeed therefore thus clearly probably likely most")
	afterLetter = setOf("is because since as or and which with would")
)

// leadingLetter returns the option's letter that s starts with, as a capital,
// and what follows it. The words "a" and "I" and a variable are not letters.
func leadingLetter(s string) (letter, rest string) {
	s = strings.TrimLeft(skipWords(s, choiceWords), " $*\"'")
	open := run(s, func(c byte) bool { return c == '(' || c == '[' || c == '{' || c == '*' })
	c, rest := at(s, open), s[min(len(s), open+1):]
	next, w := at(rest, 0), firstWord(rest)
	switch {
	case !isLetter(c) || isAlnum(next) || next >= 0x80 && isLower(c):
	case strings.IndexByte("'-_^+=(", next) >= 0 && len(rest) > 1, next == '.' && isLetter(at(rest, 1)):
	case next == ' ' && (isLower(c) || c == 'A' || c == 'I') && isAlnum(at(rest, 1)) && !afterLetter[w]:
	case next == ' ' && at(rest, 1) == '=':
	default:
		return strings.ToUpper(string(c)), rest
	}
	return "", s
}

// leading reads the option that s starts by naming.
func (list options) leading(s string) (Answer, outcome) {
	if t := strings.TrimLeft(skipWords(s, choiceWords), "("); list.numbered() && run(t, isDigit) == 1 && !isDigit(at(t, 2)) {
		return list.pick(t[:1])
	}
	letter, rest := leadingLetter(s)
	if letter == "" {
		return Answer{}, absent
	}
	if rest, linked := cutPhrase(strings.TrimLeft(rest, ` )]*"'$`), ", or", ", and", "or", "and", ",", "/", "&"); linked {
		if other, after := leadingLetter(rest); other != "" && other != letter && !isAlnum(at(after, 1)) {
			return Answer{}, withheld
		}
	}
	return list.pick(letter)
}

// named reads the one option that a sentence singles out, as in "(B)",
// "option B" or "it is B".
func (list options) named(s string) (a Answer, o outcome) {
	for i := range len(s) {
		if !isUpper(s[i]) || isAlnum(at(s, i-1)) || isAlnum(at(s, i+1)) {
			continue
		}
		before, after := s[max(0, i-16):i], s[i+1:min(len(s), i+24)]
		lead := lastWord(strings.TrimRight(before, "(*:\" "))
		bracketed := at(after, 0) == ')' && !isAlnum(at(s, i-2)) || at(after, 0) == ')' && at(s, i-1) == ' '
		chosen := pickWords.has(lead) && (s[i] != 'A' && s[i] != 'I' || !isLower(at(after, 1)) || afterLetter[firstWord(after)])
		praised := startsWith(after, " is correct", " is the correct", " is the best", " is the answer", " is right")
		rejected := lead == "not" || startsWith(strings.TrimLeft(after, ")* "), "is not", "is incorrect", "is wrong", "is false", "does not")
		if rejected || !bracketed && !chosen && !praised && (at(s, i-1) != '*' || at(after, 0) != '*') {
			continue
		}
		if next, picked := list.pick(s[i : i+1]); picked == found {
			if _, alone := list.leading(s[i:min(len(s), i+24)]); alone == withheld || o == found && next != a {
				return Answer{}, withheld
			}
			a, o = next, found
		}
	}
	return a, o
}

var pickWords = setOf("option choice answer letter is be pick choose select with")

// spelled reads an option given by its text alone.
func (list options) spelled(s string) (a Answer, o outcome) {
	if len(list) == 0 {
		return a, o
	}
	key := fold(tidy(s))
	number, isNumber := wholeNumber(s)
	for _, opt := range list {
		same := key != "" && fold(tidy(opt.text)) == key
		if same {
			return canonical(opt.name)
		}
		if n, _ := wholeNumber(opt.text); isNumber == found && n == number {
			if o != absent {
				return Answer{}, absent
			}
			a, o = canonical(opt.name)
		}
	}
	return a, o
}

// quoted reads the one option whose text a sentence holds.
func (list options) quoted(sentence string) (Answer, outcome) {
	texts := make([]string, len(list))
	for i, o := range list {
		texts[i] = tidy(plain(o.text))
	}
	if i, o := indexLabels(texts).only(tokenize(sentence)); o == found {
		return canonical(list[i].name)
	}
	return Answer{}, absent
}

func (list options) stated(text string) (Answer, outcome) {
	s := plain(text)
	if a, o := list.leading(s); o == found {
		return a, o
	} else if spelled, ok := list.spelled(text); ok == found {
		return spelled, ok
	} else if o == withheld {
		return a, o
	}
	if startsWith(skipWords(s, choiceWords), "none", "neither", "not", "both", "all") {
		return Answer{}, withheld
	}
	if a, o := list.named(s); o != absent {
		return a, o
	}
	return list.quoted(s)
}

// unstated reads the option that a reply closes or opens with.
func (list options) unstated(s string) (Answer, outcome) {
	first, last := plain(firstSentence(s)), plain(lastSentence(s))
	if len(s) <= maxStatement && sentenceEnd(s) == len(s) {
		if _, rest := leadingLetter(first); firstWord(rest) == "" {
			return list.stated(s)
		}
	}
	if a, o := list.named(last); o != absent {
		return a, o
	}
	// A reply that goes through the options also opens with one, but goes on to B.
	if _, rest := leadingLetter(first); rest != first && firstWord(rest) == "" && optionsOf(s) == nil {
		if a, o := list.leading(first); o == found {
			return a, o
		}
	}
	if letter, rest := leadingLetter(last); letter != "" && firstWord(rest) == "" && optionsOf(s) == nil {
		return list.pick(letter)
	}
	if a, o := list.quoted(last); o != absent {
		return a, o
	}
	if a, o := list.named(first); o == found && optionsOf(s) == nil {
		return a, o
	}
	return Answer{}, absent
}
