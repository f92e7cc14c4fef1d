package answer

import "strings"

var (
	auxiliaries   = setOf("is are was were am do does did can could will would should shall has have had may might must")
	functionWords = setOf("a an the of in on at to for by with from and or that this it its s be been " +
		"is are was were do does did can could will would has have had " +
		"what which who whom whose where when how so therefore thus hence")
)

// abridge drops the middle of a long question, where a document may be: what
// guides the reading is at its start or its end.
func abridge(question string) string {
	const keep = 4 * maxStatement
	if len(question) <= 2*keep {
		return question
	}
	return question[:keep] + "\n" + question[len(question)-keep:]
}

// lastQuestion returns the last sentence of a question that asks something.
func lastQuestion(question string) string {
	s := question[max(0, len(question)-maxStatement):]
	if end := strings.LastIndexByte(s, '?'); end >= 0 {
		s = s[:end]
	}
	for s = strings.TrimSpace(s); ; {
		n := sentenceEnd(s)
		if n == len(s) {
			return s
		}
		s = strings.TrimSpace(s[n:])
	}
}

// asksYesNo reports whether a question calls for yes or no.
func asksYesNo(question string) bool {
	s := lastQuestion(question)
	if mentions(question, "yes or no", "yes/no", "true or false") {
		return true
	}
	if mentions(s, "or", "what", "which", "how") || startsWith(s, "can you", "could you", "would you", "do you know") {
		return false
	}
	return auxiliaries.has(firstWord(s)) || auxiliaries.has(firstWord(s[strings.LastIndexAny(s, ",:")+1:]))
}

func asksDate(question string) bool {
	return mentions(lastQuestion(question), "date", "when", "what day", "which day") || mentions(question, "yyyy")
}

// asksNumber reports whether a question calls for a number, or gives no reason
// to think otherwise.
func asksNumber(question string) bool {
	s := lastQuestion(question)
	switch {
	case mentions(s, "how many", "how much", "how old", "how long", "how far", "how fast", "how tall", "how high",
		"what year", "which year", "what percent", "what percentage", "what fraction", "what number", "which number"):
		return true
	case startsWith(s, "who", "where", "why", "name") || mentions(s, "what time", "what day", "what color", "what colour"):
		return false
	}
	return s == "" || mentions(s, "calculate", "compute", "solve", "total", "sum", "average", "probability", "number of", "value of") ||
		len(numerals(clip(question, maxStatement))) > 0 && (!mentions(s, "which", "who") || hasDigit(s))
}

// isDayFirst reports whether 05/01 is the fifth of January. A format that the
// question names has the last word, as the model will have followed it.
func (r *Reader) isDayFirst(question string) bool {
	if mentions(question, "dd/mm", "dd-mm", "dd.mm", "d/m/y", "d/m/yyyy", "day/month") {
		return true
	}
	return r.dayFirst && !mentions(question, "mm/dd/yyyy", "mm/dd/yy", "mm-dd-yyyy", "m/d/y", "m/d/yyyy", "month/day")
}

// stems returns the words of substance in s, cut so that most inflections meet.
func stems(s string) wordSet {
	set := wordSet{}
	for w := range words(strings.ToLower(s)) {
		if !functionWords[w] {
			for _, ending := range []string{"ing", "ed", "s", "e"} {
				if len(w) > len(ending)+2 {
					w = strings.TrimSuffix(w, ending)
				}
			}
			set[w] = true
		}
	}
	return set
}
