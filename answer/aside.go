package answer

import (
	"iter"
	"slices"
	"strings"
)

// claims yields the statements of reply, last first, but for the asides that
// follow an answer and leave it standing.
func (r *Reader) claims(question, reply string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		var held []statement // perhaps asides: that depends on what is before them
		release := func() bool {
			for _, st := range held {
				if !yield(st) {
					return false
				}
			}
			held = nil
			return true
		}
		for st := range statements(reply) {
			if len(held) > 0 && !r.isEcho(st) && !r.isComment(st) && !st.isSupposed() && !st.opensWorking(reply) {
				if a, o := r.stated(question, st); o != absent {
					held = slices.DeleteFunc(held, func(later statement) bool {
						return !r.displaces(question, later, st, a, reply[st.start:max(st.start, later.start)])
					})
				}
			}
			switch {
			case r.isEcho(st) || r.isComment(st) || st.isSupposed() || st.isProse():
				held = append(held, st)
			case !release() || !yield(st):
				return
			}
		}
		release()
	}
}

// displaces reports whether later takes the place of the earlier statement,
// whose answer is a. The text between them may announce a correction.
func (r *Reader) displaces(question string, later, earlier statement, a Answer, between string) bool {
	if r.isEcho(later) || r.isComment(later) {
		return false
	}
	between = between[max(0, len(between)-maxStatement):]
	corrects := mentions(between, "wait", "actually", "oops", "hmm", "no,", "correction", "a mistake", "an error", "reconsider", "second thought")
	b, o := r.stated(question, later)
	switch {
	case later.isSupposed():
		return corrects || isWordy(a) && !earlier.final && o == found && !isText(b)
	case declines(later.text):
		return true
	case o == absent || !isText(a) && (isText(b) || b.Text != b.Key && later.describes()): // words against a value
		return !later.describes() && (later.isHeadline() || corrects && !isWordy(b))
	}
	return corrects || later.isHeadline() || !later.describes()
}

var (
	remarks = setOf("correct right wrong incorrect reasonable consistent valid accurate helpful clear based " +
		"rounded given expressed supported verified confirmed derived obtained found calculated determined")
	adverbs = setOf("indeed also therefore thus then clearly definitely certainly probably likely most simply " +
		"actually still just obviously")
)

// isRemark reports whether st, as in "this answer is correct", gives no answer
// even if no other statement does.
func (st statement) isRemark() bool {
	return !st.boxed && !st.final && remarks.has(firstWord(skipWords(st.text, adverbs)))
}

// isComment reports whether st judges or bounds an answer.
func (r *Reader) isComment(st statement) bool {
	s := skipWords(st.text, adverbs)
	comments := remarks.has(firstWord(s)) ||
		startsWith(s, "less than", "more than", "greater than", "smaller than", "larger than", "at most", "at least", "unchanged", "the same")
	return comments && !st.boxed && !r.isLabel(st.text)
}

// isProse reports whether st opens with an ordinary word.
func (st statement) isProse() bool {
	w := firstWord(st.text)
	return !st.boxed && isLower(at(w, 0)) && !verdicts[w]
}

// describes reports whether st says what the answer is like, as "an integer"
// and "in metres" do.
func (st statement) describes() bool {
	s := skipWords(st.text, adverbs)
	return startsWith(s, "a ", "an ", "in ", "not ", "between ", "within ", "below ", "above ", "under ", "over ", "divisible ") &&
		!startsWith(s, "a total", "in fact") && !mentions(s, "but")
}

// isHeadline reports whether st opens its sentence with "So the answer" or "Answer".
func (st statement) isHeadline() bool {
	switch strings.ToLower(strings.Trim(st.lead, " *#")) {
	case "", "final", "so the", "so, the", "so the final":
		return true
	}
	return false
}

var (
	conditions  = setOf("if unless whether otherwise suppose might")
	determiners = setOf("that the this my our your final")
	disclaimers = setOf("verify verifying check checking ensure ensuring wrong incorrect common tempting naive previous earlier")
)

// isSupposed reports whether the sentence of st does not assert it, but has it
// in brackets, under a condition, as a thing to check or as a mistake.
func (st statement) isSupposed() bool {
	lead := strings.TrimRight(st.lead, " *")
	if hasSuffix(lead, "so the") {
		return false
	}
	if strings.Count(lead, "(") > strings.Count(lead, ")") || conditions.in(lead) {
		return true
	}
	lead = trimLastWords(lead, determiners)
	return disclaimers.has(lastWord(lead)) || hasSuffix(lead, "make sure") || hasSuffix(lead, "made sure")
}

var slotWords = setOf("the your final answer alone number label date letter of choice result in boxed insert here")

// isEcho reports whether st is blank, or only repeats the words with which a
// prompt stands in for the answer: "the number", "<answer>", "...".
func (r *Reader) isEcho(st statement) bool {
	s := strings.Trim(st.text, " \t\r\n.…*_\"`")
	if s == "" {
		return true
	}
	if !startsWith(s, "the", "your", "<", "[", "{") || strings.ContainsAny(s, ",:") {
		return false
	}
	named := false
	for w := range words(s) {
		if !slotWords.has(w) {
			return false
		}
		named = !determiners.has(w) || named
	}
	return named && !r.isLabel(s)
}

func (r *Reader) isLabel(text string) bool {
	if r.labels == nil {
		return false
	}
	_, o := r.labels.whole(firstClause(text))
	return o == found
}
