package answer

// This file reads a box or a tag together with the sentence that it stands in.

import (
	"regexp"
	"slices"
	"strings"
)

var anyTag = regexp.MustCompile(`</?\w+>`)

// settingOf returns the sentence around a box or a tag in s. If that is displayed on a line of its own,
// the sentence may go on in the line after, and start in the line before unless that is a finished step.
func settingOf(s string, st statement) setting {
	const reach = 200 // bytes on each side
	lead := strings.ToValidUTF8(s[max(0, st.marker-reach):st.marker], "")
	rest := clip(s[st.end:], reach)
	if !st.isBox(s) {
		lead = strings.TrimSuffix(lead, "<")
		_, rest, _ = strings.Cut(rest, ">")
	}
	if tags := anyTag.FindAllStringIndex(lead, -1); tags != nil {
		lead = lead[tags[len(tags)-1][1]:]
	}
	if word := firstWord(rest); sentenceOpeners.has(word) && isUpper(word[0]) {
		rest = ""
	}

	if later := strings.TrimLeft(rest, " \r\n$\\])*"); isLower(at(later, 0)) || at(later, 0) == '(' {
		rest = strings.ReplaceAll(rest[:len(rest)-len(later)], "\n", " ") + later
	}
	after := rest[:sentenceEnd(rest)]
	if span := remarkAfter.FindStringIndex(after); span != nil {
		after = after[:span[0]]
	}

	before := openSentence(lead)
	earlier := strings.TrimRight(lead, " \r\n$\\[(*")
	if countWords(before) == 0 && !strings.HasSuffix(earlier, ".") {
		line := openSentence(earlier)
		mayBeStep := !st.isBox(s) || strings.Contains(line, "=") || emptyStep.MatchString(line)
		if !mayBeStep || isLeftOpen(line) || countWords(after) > 0 {
			before = line + " " + strings.ReplaceAll(lead[len(earlier):], "\n", " ")
		}
	}
	return setting{before, st.text, after}
}

// isLeftOpen reports whether a line waits for a value, as "Sales fell by", "The loss:" and "Loss" do.
func isLeftOpen(line string) bool {
	isCaption := countWords(line) <= 2 && !hasDigit(line)
	return isCaption || brokenOff.MatchString(line) || functionWords.has(lastWord(line))
}

// inBox reads a box or a tag together with its sentence. It is unsure where that may change the value.
func (q *query) inBox(s string, st statement) Reading {
	r := q.stated(st)
	if r.Key == "" {
		return r
	}
	at := settingOf(s, st)
	lead := plain(at.before)
	before := strings.TrimRight(saidBefore(lead), " $*:")
	after := strings.TrimLeft(q.withoutScale(plain(at.after)), " $*")

	switch {
	case q.closed():
		r = q.choiceInBox(r, lead, after)
	case q.kind == Auto && (r.Key == "yes" || r.Key == "no"):
		r = q.as(YesNo).choiceInBox(r, lead, after)
	case isText(r.Answer): // words beside it may be more of the answer, as in "the brother of Ann"
		endsPhrase := startsWith(lastWord(before), "of", "but", "and") && !q.isFrame(before)
		r = r.unsureIf(endsPhrase || startsWith(after, "and") || !q.isFrame(phraseAt(" "+after)))
	case isCanonical(strings.TrimPrefix(r.Key, "-")):
		r = q.withUnitAfter(r, after)
	}

	if name := matchNear(loneName, lead[max(0, len(lead)-24):], "="); name != nil {
		r.Answer = q.withName(r, name[1])
	}
	if st.plain {
		at.before = ""
	}
	r.setting = at
	return r.unsureIf(q.isChangedBy(before, after) || q.deniesNext(conclusion(lead)))
}

// withName returns the answer of r as the value of a name, if it is a quantity and reads back as the same one.
func (q *query) withName(r Reading, name string) Answer {
	isQuantity := isValue(r) && !isOption(r.Answer) && (q.kind == Number || q.open())
	if !isQuantity || strings.ContainsAny(r.WithUnit(), "=<>") {
		return r.Answer
	}
	if q.withoutReply().known(name+" = "+r.Text).Key != r.Key {
		return r.Answer
	}
	return r.named(name)
}

var (
	// loneName matches the "x =" that a text ends with, unless that ends a longer formula.
	loneName = regexp.MustCompile(`(?:^|[\pL,:]{2} )[ $]*([a-zA-Z]) *=[ $*]*$`)
	// changeBefore and changeAfter match the signs and words that make another value of one next to them.
	changeBefore = regexp.MustCompile(`(?i)(?:[-−]|(?:^|[^-=])>|[€£¥₹<≤≥≠±√×/^↑↓▲▼]|\\(?:[lgn]eq?|pm|times)|` +
		`\b(?:minus|negative|all but|than|least|most|over|under|above|below|up to|half of|twice))$`)
	changeAfter = regexp.MustCompile(`(?i)^(?:[+/^×?↑↓▲▼]|\.?\d|- ?\d|\\(?:times|cdot|pi|sqrt)|` +
		`,? ?(?:or|at least|at most|below zero|and a half|but|unless)\b)`)
)

// isChangedBy reports whether the plain text around a box may bound or add to its value.
func (q *query) isChangedBy(before, after string) bool {
	change := changeBefore.FindString(before[max(0, len(before)-16):])
	return change != "" && !q.asks(change) || changeAfter.MatchString(after)
}

// deniesNext reports whether the plain text before a box may deny its value.
func (q *query) deniesNext(before string) bool {
	before = strings.TrimRight(before, " $*:")
	denials := []string{"not", "t", "never", "cannot"}
	return mentions(before, denials...) && mentions(lastClause(before), denials...) &&
		!mentions(q.asking(), denials...)
}

// choiceInBox weighs a boxed choice by the plain text around it, whose words no model will compare.
func (q *query) choiceInBox(r Reading, before, after string) Reading {
	before = conclusion(before)
	if m := naming.FindStringSubmatch(before); m != nil && assertions.allIn(lastClause(m[1])) && isAsserted(m[1]) {
		before = saidBefore(before)
	}
	before = strings.TrimRight(before, " $*:") + " "
	if q.isDenied(before, after) && !q.multi {
		return invalid
	}
	after, _ = cutReason(after)
	around := before + " … " + after

	isRival := func(m mention) bool {
		return m.Outcome == Sure && !m.denied && m.Key != r.Key && !strings.Contains(r.Text, encodeJSON(m.Text))
	}
	isLonger := q.labels != nil && startsWith(after, ">", "#", ":")
	isSetAside := otherSubjects.has(lastWord(before)) || q.isDenied(before, after)
	isInDoubt := reservations.anyIn(around) || isDoubted(before) && !q.asks("not")
	return r.unsureIf(isLonger || isSetAside || isInDoubt || slices.ContainsFunc(q.values(around), isRival))
}

// withUnitAfter adds to the reading of a boxed number the words after the box, if they
// start with a unit. If they start with a scale, it is unsure whether the answer has that.
func (q *query) withUnitAfter(r Reading, after string) Reading {
	word := wordAt(after)
	switch {
	case r.Outcome != Sure:
		return r
	case isScale(word) && measure(word) == "":
		return r.asGuess()
	case !startsWith(after, "%", "°") && (measure(word) == "" || word == "in"):
		return r
	}

	worded := q.withWords(r, " "+phraseAt(after))
	if worded.Key == "" {
		return r.asGuess()
	}
	worded.Text = worded.Key
	return worded
}

// remark matches the start of a name for how an answer was reached, or how sure it is.
const remark = `(?i:why|reason|expla|justif|thought|think|step|note|comment|work|calcul|method|approach|` +
	`confiden|certain|uncertain|sure)`

var (
	// shortField matches a field of a JSON object that holds a word or two.
	shortField  = regexp.MustCompile(`"(\w+)" *: *(?:"([^"\n]{1,24})"|(true|false))`)
	remarkField = regexp.MustCompile(`(?:^|_)` + remark)
	remarkAfter = regexp.MustCompile(`[<( ]` + remark + `\w*[>:]`)
)

// fieldsBeside returns the short fields around a statement in s that may be a part of its answer.
func fieldsBeside(s string, st statement) string {
	var beside strings.Builder
	for _, m := range shortField.FindAllStringSubmatch(s[max(0, st.marker-200):min(len(s), st.end+200)], -1) {
		name, value := m[1], m[2]+m[3]
		isOtherMatter := otherSubjects.anyIn(name) || reasoningTags.anyIn(name) || remarkField.MatchString(name)
		if !isOtherMatter && lookUp(topics, name) != st.topic && countWords(value) <= 2 {
			beside.WriteString(", " + name + ": " + value)
		}
	}
	return beside.String()
}
