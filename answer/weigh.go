package answer

// This file chooses among the statements of a reply.

import (
	"regexp"
	"slices"
	"strings"
)

// read reads the statement of s that counts, or else the conclusion of s.
func (q *query) read(s string) Reading {
	s = strings.TrimSpace(s)
	if q.kind == Auto && q.lettered() != nil { // which may be the parts of a task, and no options
		if r := q.as(Choice).read(s); r.Outcome != absent {
			return r
		}
	}

	all := q.statements(s)
	if len(all) == 0 {
		return q.unstated(s)
	}
	last := all[len(all)-1]
	if len(all) == 1 && !last.boxed && last.topic == answers && q.isBlank(last) {
		return invalid // it stops at "So the answer is"
	}

	// A placeholder that closes the reply is no part of it.
	from := max(0, last.marker-len(last.lead))
	runsOn := len(all) > 1 && slices.ContainsFunc(all[:len(all)-1], func(st statement) bool { return st.end > from })
	if q.isPlaceholder(last) && strings.Trim(s[last.end:], " \r\n.*}") == "" && !runsOn {
		return q.readStatements(s[:from], all[:len(all)-1])
	}
	return q.readStatements(s, all)
}

// readStatements reads s by those of its statements that may give an answer.
func (q *query) readStatements(s string, all []statement) Reading {
	all = slices.DeleteFunc(all, func(st statement) bool {
		return q.isPlaceholder(st) || st.headsWorking(s) || q.isRemark(st)
	})

	for _, t := range q.topicOrder(all) {
		r := q.weigh(s, all, t)
		if r.Outcome != absent {
			r.Stated = true
			return r.unsureIf(q.answersOtherwise(s, all, t, r))
		}
	}

	// It may state something else than an answer, such as a label that is not allowed.
	for _, st := range all {
		endsReply := st.firm && st.topic == answers && strings.Trim(s[st.end:], " \n$\\])") == ""
		if !endsReply && (!q.closed() || !st.firm && countWords(st.text) > 3) {
			continue
		}
		if !st.firm || st.isBox(s) {
			before := strings.TrimRight(s[:max(0, st.marker-len(st.lead))], " \n:$\\[(")
			if r := q.unstated(before + "."); r.Key != "" && (r.Outcome == Sure || q.opensWith(before, r)) {
				return r.asGuess()
			}
		}
		return Reading{Outcome: absent, Stated: true}
	}
	return q.unstated(s)
}

// opensWith reports whether the first sentence of s gives the answer of r.
func (q *query) opensWith(s string, r Reading) bool {
	return q.closed() && q.verdict(s[:sentenceEnd(s)]).Key == r.Key
}

// topicOrder returns the topics in the order in which they may hold the answer.
func (q *query) topicOrder(all []statement) []topic {
	has := func(t topic, firm bool) bool {
		return slices.ContainsFunc(all, func(st statement) bool { return st.topic == t && (st.firm || !firm) })
	}
	switch {
	case has(scores, false) && q.rating() != nil:
		return []topic{scores, answers, verdicts}
	case has(answers, true):
		return []topic{answers, verdicts, scores}
	}
	return []topic{verdicts, scores, answers}
}

// answersOtherwise reports whether a reply gives another answer than r outside its
// statements on topic t: beside a score that nobody asked for, or as its first sentence.
func (q *query) answersOtherwise(s string, all []statement, t topic, r Reading) bool {
	other := nothing
	switch {
	case t == scores && q.rating() == nil:
		other = q.weigh(s, all, answers)
	case q.closed() && !q.multi:
		head := clip(s, 40)
		if end := sentenceEnd(head); end < len(head) && end <= all[0].marker {
			other = q.whole(s[:end])
		}
	}
	return other.Key != "" && other.Key != r.Key
}

// weigh reads the statements on a topic. It is sure only if the last two that give
// an answer give the same one, and nothing takes that back.
func (q *query) weigh(s string, all []statement, t topic) Reading {
	r := nothing
	var from statement
	for _, st := range withoutDoubles(s, all) {
		if st.topic != t {
			continue
		}
		next := q.statedIn(s, st)
		switch {
		case r.Outcome == absent:
		case next.Outcome == absent && (!st.firm || st.isBox(s)):
			continue // it describes the answer, or boxes a step
		case Compare(r.Answer, next.Answer) == Same:
			if next.UnitKey == "" && r.Outcome == Sure && r.Unit != "" {
				next.Answer = r.Answer
			}
		case r.Key == "" && st.firm && next.Outcome != absent: // the earlier one gave no rival
		case !replaces(s, st, from, next, r):
			r = r.asGuess()
			continue
		case next.Outcome == absent:
			next = invalid
		default:
			next = next.asGuess()
		}
		r = next
		from = st
	}
	return r.unsureIf(r.Outcome == Sure && (takesBack(s[from.end:]) || q.hasMore(s, from, r)))
}

// unitField matches the name of a line, a tag or a JSON field that gives a unit.
var unitField = regexp.MustCompile(`(?im)(?:^|["<*])(?:units?|currency)["*]*[:>]`)

// hasUnitField spares most texts the pattern, which is slow.
func hasUnitField(s string) bool { return strings.ContainsAny(s, ":>") && unitField.MatchString(s) }

// hasMore reports whether a part of the answer may stand outside its statement in s, which reads as
// r: a further label, the rest of a longer one, a field for its unit, or a word or two, as in "Lima\nCusco".
func (q *query) hasMore(s string, st statement, r Reading) bool {
	const maxFragment = 3 // words
	switch {
	case q.labels != nil && !q.multi:
		after := strings.TrimLeft(clip(s[st.end:], 80), " \r\n*")
		return q.labels.lengthens(r.Text, after) || startsWith(after, "and", "also") && q.values(plain(after)) != nil
	case q.closed() || q.scale != nil:
		return false
	case r.wordsAfter() == "" && hasUnitField(s[max(0, st.marker-80):min(len(s), st.end+80)]):
		return true
	case st.boxed && s[st.marker] != '#':
		return false
	}

	next := strings.TrimPrefix(strings.TrimLeft(clip(s[st.end:], 200), " \r"), "\n")
	next = strings.Trim(next[:sentenceEnd(next)], " \r*")
	word := firstWord(next)
	isOtherMatter := otherSubjects.has(word) || reasoningTags.has(word) || pleasantries.has(word) ||
		strings.ContainsAny(next, "!?<#") || strings.HasSuffix(next, ":") || sentences(next) == nil
	return !isOtherMatter && countWords(next) > 0 && countWords(next) <= maxFragment && q.whole(next).Key != r.Key
}

// withoutDoubles leaves one statement of "The answer is \boxed{4}", which holds two.
// That is the box, unless the sentence says more.
func withoutDoubles(s string, all []statement) []statement {
	kept := make([]statement, 0, len(all))
	for _, st := range all {
		last := len(kept) - 1
		if last < 0 || !st.boxed || st.marker >= kept[last].end || st.marker < kept[last].start {
			kept = append(kept, st)
			continue
		}
		outer := kept[last]
		rest := plain(s[outer.start:st.marker] + " " + s[min(st.end, outer.end):outer.end])
		if outer.boxed || !st.isBox(s) || countWords(rest) == 0 && !strings.ContainsAny(rest, "-+<>%") {
			st.lead = outer.lead + st.lead
			st.plain = !outer.boxed && st.isBox(s) && outer.isPlain(s)
			kept[last] = st
		}
	}
	return kept
}

// replaces guesses whether a statement, read as next, is meant to replace an earlier one, read as r.
func replaces(s string, st, earlier statement, next, r Reading) bool {
	between := s[min(earlier.end, st.start):st.start]
	switch {
	case r.Key == "":
		return st.firm || next.Key != "" && (r.Outcome != None || isAsserted(st.lead))
	case isOption(r.Answer) && st.isBox(s) && !earlier.boxed && !corrects(between):
		return false // the box holds the value behind a letter
	case !st.firm && (next.Key == "" || isText(next.Answer) && !isText(r.Answer)):
		return declines(st.text)
	case !earlier.firm && isText(r.Answer) && isValue(next):
		return true
	case corrects(between), mentions(st.lead, "final", "overall") && !earlier.firm:
		return true
	case strings.Contains(between, "?") && !opensTurn(s):
		return false // the model may have made that question up
	}
	return st.firm || isAsserted(st.lead) && (!earlier.firm || next.Outcome == Sure && isValue(next))
}

// statedIn reads a statement together with what stands around it in s.
func (q *query) statedIn(s string, st statement) Reading {
	after := s[st.end:]
	if isDoubted(st.lead) {
		return invalid
	}

	var r Reading
	switch top, _, isRatio := strings.Cut(st.text, "/"); {
	case q.multi && !st.boxed:
		r = q.statedSet(st.text, after)
	case isRatio && st.topic == scores && q.rating() == nil:
		r = q.stated(statement{text: top}).asGuess() // "Score: 4/5" is hardly 0.8
	case st.isBox(s), st.boxed && at(s, st.marker-1) == '<':
		r = q.inBox(s, st)
	default:
		st.text += q.furtherChoices(st, after)
		r = q.stated(st)
		r.setting = r.setting.inStatement(s, st)
	}
	isDenial := r.Outcome == None && startsWith(st.text, "not") && !declines(st.text)
	if isDenial && q.values(plain(clip(after, 200))) != nil {
		return unclear // "The answer is not 12. It is 15."
	}
	if st.boxed {
		return r.unsureIf(isTentative(lastClause(st.lead)) || suppositions.anyIn(st.lead))
	}
	return r.unsureIf(!isAsserted(st.lead))
}

// furtherChoices returns the choices that stand alone on the lines after a statement, as the rest of a list.
func (q *query) furtherChoices(st statement, after string) (list string) {
	after, onNextLine := strings.CutPrefix(after, "\n")
	if !onNextLine || q.kind != Choice || st.boxed {
		return ""
	}
	for line := range strings.Lines(clip(after, maxStatement/2)) {
		r := q.whole(line)
		if r.Outcome != Sure {
			break
		}
		list += ", " + r.Text
	}
	return list
}

// isBlank reports whether st holds only markup.
func (q *query) isBlank(st statement) bool {
	return strings.Trim(st.text, " \t\r\n*") == "" && q.label(st.text).Outcome != Sure
}

var placeholderWords = setOf("the your final answer alone number label labels date letter of choice result in " +
	"boxed insert here rating")

// isPlaceholder reports whether st is blank, or only repeats the words with which a
// prompt stands in for the answer: "the number", "<answer>", "...".
func (q *query) isPlaceholder(st statement) bool {
	s := strings.Trim(st.text, " \t\r\n.…*_\"`")
	echoes := startsWith(s, "the ", "your ", "<", "[", "{") && countWords(s) > 0 && placeholderWords.allIn(s)
	return (s == "" || echoes) && q.label(st.text).Outcome != Sure
}

var remarks = setOf("correct right wrong incorrect reasonable consistent valid accurate helpful clear based " +
	"unchanged rounded given expressed supported verified confirmed derived obtained found calculated determined")

// isRemark reports whether st, as in "this answer is correct", judges an answer and gives none.
func (q *query) isRemark(st statement) bool {
	judges := remarks.has(firstWord(skipWords(st.text, adverbs)))
	return judges && (!st.firm || !st.boxed && hasSuffix(st.lead, "the ")) && q.label(st.text).Outcome != Sure
}

// headsWorking reports whether st, as in "Answer: To find the total, first…",
// only heads the reasoning that comes after it in s.
func (st statement) headsWorking(s string) bool {
	if st.boxed || st.topic != answers || strings.TrimSpace(s[st.end:]) == "" {
		return false
	}
	return plans(st.text) || strings.HasSuffix(strings.TrimSpace(st.text), ":")
}
