package answer

import "strings"

// lastQuestion returns the last sentence of a question that asks something.
func lastQuestion(question string) string {
	s := question[max(0, len(question)-maxStatement):]
	if end := strings.LastIndexByte(s, '?'); end >= 0 {
		s = s[:end]
	}
	return openSentence(strings.TrimSpace(s))
}

// wanted returns the kind of value that the question calls for: Math if that may
// be a number or a formula, and Text if it gives no sign.
func (q *query) wanted() Kind { return q.calledFor.get(q.as(Auto).callsFor) }

func (q *query) callsFor() Kind {
	s := q.asking()
	switch {
	case mentions(q.question, "yes or no", "yes/no", "true or false"), asksYesOrNo(s):
		return YesNo
	case mentions(s, "date", "what day", "which day"), mentions(q.question, "yyyy"):
		return Date
	case mentions(s, "how many", "how much", "how old", "how long", "how far", "how fast", "how tall", "how high",
		"what year", "which year", "percent", "percentage", "fraction", "the number", "what number", "which number",
		"is larger", "is smaller", "the total", "the average"), q.rating() != nil:
		return Number
	case mentions(s, "who", "which", "where", "why", "name", "explain", "describe", "write", "summarize",
		"summarise", "list", "translate", "what time"):
		return Text
	case hasDigit(q.question), mentions(s, "calculate", "compute", "solve", "sum", "probability"):
		return Math
	}
	return Text
}

var auxiliaries = setOf("is are was were am do does did can could will would should shall has have had may might must")

// asksYesOrNo reports whether a sentence, or its last clause, opens as "Is it…" does, and is no request.
func asksYesOrNo(s string) bool {
	clause := s[strings.LastIndexAny(s, ",:")+1:]
	if !auxiliaries.has(firstWord(s)) && !auxiliaries.has(firstWord(clause)) {
		return false
	}
	asksMore := mentions(s, "or", "what", "which", "how", "can you", "could you", "do you know")
	return !asksMore && !isForeign(s, 2) // German's "was" is "what"
}

// asksForThing reports whether the question asks what or which, and speaks of no yes or no.
func (q *query) asksForThing() bool {
	s := q.asking()
	isPlain := !mentions(s, "answer") && !strings.ContainsAny(s, ",:")
	return startsWith(s, "what", "which") && isPlain && !mentions(q.question, "yes", "true")
}

// counts reports whether the question asks how many there are of a thing.
func (q *query) counts(thing string) bool {
	return thing != "" && mentions(q.asking(), "how many "+thing, "how many "+thing+"s")
}

var foreignWords = setOf("der die das und ist sind nicht wie ein eine antwort het een zijn antwoord el la los las es " +
	"son que por respuesta le les est une des et il di che sono risposta uma resposta jest odpowiedź cevap yang " +
	"adalah och er svar de vastaus jawabannya")

// isForeign reports whether s has fewer of the common words of English than of
// other languages, or none among a telling number of words.
func isForeign(s string, telling int) bool {
	var english, other, unknown int
	own := strings.ReplaceAll(clip(s, 1024), "So the answer is", "") // the prompt's words, in any language
	for w := range words(own) {
		switch {
		case len(w) == 1 || isDigit(w[0]) && isASCII(w):
		case functionWords.has(w), strings.EqualFold(w, "answer"):
			english++
		case foreignWords.has(w) || len(w) > 3 && !isASCII(w):
			other++
		case len(w) > 3 && run(w, isLower) == len(w):
			unknown++
		}
	}

	lacksEnglish := english == 0 && unknown >= telling && !strings.ContainsAny(s, `_\`)
	return other >= max(english, 1) || lacksEnglish || english < 8 && hasOtherScript(s)
}

// stem cuts a word so that most of its inflections meet.
func stem(w string) string {
	w = strings.ToLower(w)
	for _, ending := range []string{"ing", "ed", "s", "e"} {
		if len(w) > len(ending)+2 {
			w = strings.TrimSuffix(w, ending)
		}
	}
	if len(w) > 3 { // of "increased" as of "increase"
		w = strings.TrimRight(w, "s")
	}
	return w
}

// stems returns those of the words of substance in s.
func stems(s string) wordSet {
	set := wordSet{}
	for w := range words(s) {
		if !functionWords.has(w) {
			set[stem(w)] = true
		}
	}
	return set
}

// asks reports whether the question has a word, in some inflection.
func (q *query) asks(word string) bool { return q.asked()[stem(word)] }

// echoes reports whether most words of substance in s are the question's.
func (q *query) echoes(s string) bool {
	said := stems(s)
	n := 0
	for w := range said {
		if q.asked()[w] {
			n++
		}
	}
	return 2*n > len(said)
}
