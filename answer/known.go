package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Known reads a known answer to question as a data file holds it or a reviewer types
// it: a bare value such as "18", "5 g", "False", "(b)" or `\frac12`, or a worked
// solution that ends in "#### 18" or a box. Nothing is dropped from the value, so use
// [Compare] on it and an answer from [Reader.Read]. The format's Pattern does not apply.
func (r *Reader) Known(question, text string) (Answer, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Answer{}, errors.New("the known answer is empty")
	}
	if isCanonical(text) && r.scale == nil {
		if r.kind == Number || r.kind == Auto && listIn(question, 'A') == nil && listIn(question, 'a') == nil {
			return sure(text).Answer, nil
		}
	}
	if known := r.query(question, "").known(text); known.Key != "" {
		return known.Answer, nil
	}

	if len(text) > 60 {
		text = clip(text, 60) + "…"
	}
	return Answer{}, fmt.Errorf("the known answer %q is not %s", text, r.expects())
}

// isCanonical reports whether text is a short decimal in its canonical spelling,
// as most known answers are.
func isCanonical(text string) bool {
	whole, decimals, hasPoint := strings.Cut(text, ".")
	if len(text) >= 16 || whole == "" || run(whole, isDigit) < len(whole) || whole[0] == '0' && whole != "0" {
		return false
	}
	return !hasPoint || decimals != "" && run(decimals, isDigit) == len(decimals) && !strings.HasSuffix(decimals, "0")
}

func (r *Reader) expects() string {
	switch {
	case r.multi:
		return "a list of the choices"
	case r.labels != nil:
		return "one of the choices"
	case r.scale != nil:
		return fmt.Sprintf("a rating from %d to %d", r.scale.low, r.scale.high)
	case r.schema != nil:
		return "JSON that satisfies the schema"
	}
	return map[Kind]string{
		Number: "a number", YesNo: "yes or no", Choice: "the letter of an option", Date: "a date", JSON: "JSON",
		Auto: "a short answer", Math: "a short expression", Text: "a short text",
	}[r.kind]
}

// known reads text that is all answer, or a worked solution. Nobody can be asked what
// it means, so a spelling with two readings takes the likelier.
func (q *query) known(text string) Reading {
	switch q.kind {
	case Prose:
		return spelled(text, wordsKey+fold(text))
	case JSON:
		return q.readJSON(text)
	}
	if r := q.label(text); r.Outcome == Sure && !q.multi {
		return r
	}

	text = q.withoutWorking(text)
	letter := strings.Trim(text, "() ")
	switch {
	case len(text) > maxStatement:
		return invalid
	case q.multi:
		return q.knownSet(text)
	case q.labels != nil:
		return q.label(text)
	case q.kind == Choice && len(letter) == 1 && isLetter(letter[0]):
		return sure(strings.ToUpper(letter))
	case q.kind == YesNo:
		return q.wholeButForReason(text)
	}

	r := q.whole(text)
	if r == unclear && q.kind == Auto {
		return textual(text) // such as "5 or more"
	}
	return q.onScale(r)
}

// withoutWorking returns the answer of a worked solution, and any other text as it is.
func (q *query) withoutWorking(text string) string {
	for _, st := range slices.Backward(q.statements(text)) {
		if st.topic == answers && !q.isRemark(st) && strings.Trim(st.text, " \t\r\n.*") != "" {
			return st.text
		}
	}
	return text
}

// Infer returns the narrowest kind that reads a sample of known answers. Up to
// a tenth of them may be unreadable, so that the caller can point at a bad row.
// Empty ones do not count. A sample of no one kind is Text if most of it is
// text, and otherwise Auto. One with a code such as 02134 is never Number.
func Infer(known []string) Kind {
	q := (&Reader{kind: Auto}).query("", "")
	count := map[Kind]int{}
	n := 0
	for _, text := range known {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		n++
		if (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text)) {
			count[JSON]++
		}
		_, kind := q.classify(clip(q.withoutWorking(text), maxStatement))
		if len(text) == 1 && isLetter(text[0]) {
			kind = Choice
		}
		count[kind]++
	}

	fits := func(kind Kind) bool { return n-count[kind] <= n/10 }
	if n == 0 {
		return Auto
	}
	for _, kind := range []Kind{JSON, YesNo, Choice, Date} {
		if fits(kind) {
			return kind
		}
	}
	switch {
	case 2*count[Text] >= n:
		return Text
	case count[Auto] > 0:
		return Auto
	case count[Math] > 0 && 2*(count[Math]+count[Number]) > n:
		return Math
	case fits(Number):
		return Number
	}
	return Auto
}
