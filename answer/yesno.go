package answer

import "strings"

var (
	verdicts = setOf("yes no true false")
	// afterNo are words that may follow the answer "no"; before others it is
	// the "no" of "no record".
	afterNo   = setOf("because since as but it he she they there i we you the that this not based for given in if due and or")
	negations = setOf("not no never cannot t neither nor unlikely non")
)

// verdictAt reads the yes or no that s starts with, and returns what follows.
func verdictAt(s string) (verdict, rest string) {
	w := s[:run(s, isLetter)]
	rest = s[len(w):]
	switch strings.ToLower(w) {
	case "yes", "true":
		return "yes", rest
	case "false":
		return "no", rest
	case "no":
		next := firstWord(rest)
		if (next == "" || afterNo.has(next)) && !isDigit(at(strings.TrimLeft(rest, ". "), 0)) && (at(rest, 0) != '-' || !isLetter(at(rest, 1))) {
			return "no", rest
		}
	}
	return "", s
}

// offersBoth reports whether rest, which follows a verdict, goes on "or no".
func offersBoth(rest string) bool {
	rest, linked := cutPhrase(strings.TrimLeft(rest, ` "'*`), "or", "and", "/")
	return linked && verdicts.has(firstWord(strings.TrimLeft(rest, ` "'*`)))
}

func opposite(verdict string) string {
	if verdict == "yes" {
		return "no"
	}
	return "yes"
}

// leadingYesNo reads the verdict that s opens with.
func leadingYesNo(s string) (Answer, outcome) {
	verdict, rest := verdictAt(skipWords(strings.TrimLeft(s, " $([#"), adverbs))
	switch {
	case verdict == "":
		return Answer{}, absent
	case offersBoth(rest):
		return Answer{}, withheld
	}
	return canonical(verdict)
}

// lastYesNo reads the last verdict in a sentence.
func lastYesNo(s string) (a Answer, o outcome) {
	for i := 0; i < len(s); i++ {
		if !isLetter(s[i]) || isLetter(at(s, i-1)) {
			continue
		}
		verdict, rest := verdictAt(s[i:])
		if verdict == "" {
			continue
		}
		if offersBoth(rest) {
			return Answer{}, withheld
		}
		if c := s[i] | 0x20; (c == 't' || c == 'f') && firstWord(rest) != "" && !connectives.has(firstWord(rest)) {
			continue // "a true story"
		}
		if lastWord(s[:i]) == "not" || hasSuffix(s[:i], "n't ") {
			verdict = opposite(verdict)
		}
		a, o = canonical(verdict)
	}
	return a, o
}

func statedYesNo(text string) (Answer, outcome) {
	s := plain(text)
	if a, o := leadingYesNo(s); o != absent {
		return a, o
	}
	switch strings.ToLower(tidy(s)) {
	case "y", "correct", "likely", "probably", "是", "是的", "oui", "sí", "ja", "sim", "да":
		return canonical("yes")
	case "n", "incorrect", "not", "unlikely", "probably not", "likely not", "否", "不是", "non", "nein", "não", "нет":
		return canonical("no")
	}
	if declines(s) {
		return Answer{}, withheld
	}
	return lastYesNo(s)
}

// unstatedYesNo reads the verdict that a reply closes or opens with, or else a
// conclusion that repeats the question as a statement.
func unstatedYesNo(question, s string) (Answer, outcome) {
	first, last := plain(firstSentence(s)), plain(lastSentence(s))
	if startsWith(last, "so", "therefore", "thus", "hence") || len(last) < len("**false**.") {
		if a, o := statedYesNo(last); o == found {
			return a, o
		}
	}
	if a, o := leadingYesNo(first); o != absent {
		return a, o
	}
	for _, sentence := range []string{last, first} {
		if a, o := lastYesNo(sentence); o != absent {
			return a, o
		}
	}
	if a, o := restatedYesNo(question, last); o != absent {
		return a, o
	}
	return restatedYesNo(question, first)
}

var doubts = setOf("if whether may might could unclear unknown uncertain depends depend depending possible " +
	"impossible difficult information evidence record known clear determine specified but however although while")

// restatedYesNo reads "So a cork would not sink" as no to "Would a cork sink?".
// Every word of substance in the question must come back.
func restatedYesNo(question, sentence string) (Answer, outcome) {
	question = lastQuestion(question)
	if !asksYesNo(question) || negations.in(question) || doubts.in(sentence) {
		return Answer{}, absent
	}
	said := stems(sentence)
	for stem := range stems(question) {
		if !said[stem] {
			return Answer{}, absent
		}
	}
	if negations.in(sentence) {
		return canonical("no")
	}
	return canonical("yes")
}
