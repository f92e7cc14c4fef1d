package answer

// This file reads what a model says that an unsure reply answered.

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Restated reads what a model wrote when asked to give an unsure reply's answer
// as {"answer": …}. The outcome is None for null, Sure for an answer of the
// format, and Unsure for all else.
func (r *Reader) Restated(question, restatement string) Reading {
	var object map[string]json.RawMessage
	found := new(Reader).readJSON(Visible(restatement))
	if err := json.Unmarshal([]byte(found.Text), &object); err != nil || object["answer"] == nil {
		return unclear
	}
	value := string(object["answer"])
	if value == "null" {
		return invalid
	}

	q := r.query(question, "")
	q.isForeign.get(func() bool { return false }) // it was asked for JSON's way with numbers
	text := clip(fieldValue(value), maxStatement)

	var read Reading
	switch {
	case text == "null" && q.label(text).Outcome != Sure:
		return invalid
	case r.kind == JSON:
		read = r.wholeJSON(value)
	default:
		read = q.settle(q.stated(statement{text: text, boxed: true, restated: true}))
	}
	switch {
	case read.Outcome == Sure:
		return q.withSentence(read)
	case r.kind == Auto && read.Outcome == Unsure && length(text) <= maxPhrase:
		return textual(text) // the model found no amount to write out, as in "3M Company"
	}
	return unclear
}

// Reconcile holds a sure restatement against the unsure reading that it restates, and gives
// it the words that it left out. The outcome is Unsure if it gives a number without the
// scale, sign or bound that the reply spells out, as 3 for "3 dozen", or an answer that it made up.
func (r *Reader) Reconcile(question string, unsure, restated Reading) Reading {
	if restated.Key == unsure.Key {
		restated.Answer = restated.With(unsure.Answer)
		return restated
	}

	q := r.query(question, unsure.Part)
	end := plain(unsure.Part[max(0, len(unsure.Part)-maxStatement):])
	switch {
	case unsure.Stated && q.isMadeUp(end, restated.Answer): // any other reply may only imply its answer
		return unclear
	case q.closed(), q.scale != nil:
		return restated
	}
	at, found := q.numeralIn(end, restated.Key)
	if !found {
		return restated
	}
	at.after = strings.TrimRight(phraseAt(at.after), " .*")
	inGuess, isInGuess := q.numeralIn(plain(unsure.Text), restated.Key)

	switch {
	case q.dropsScale(at, restated.Answer), q.dropsSign(at), q.dropsBound(at):
		return unclear
	case isText(unsure.Answer) && isInGuess: // as 5 is in "a loss of 5"
		restated.setting = inGuess
	case q.mayChange(at.after):
		restated.setting = setting{value: at.value, after: at.after}
	default:
		return restated
	}
	return q.withSentence(restated)
}

// isMadeUp reports whether a reply, in plain text, names just one label or number, and nothing
// in it could lead from that to the answer a.
func (q *query) isMadeUp(s string, a Answer) bool {
	isNumber := !q.closed() && isCanonical(strings.TrimPrefix(a.Key, "-"))
	mayTurn := q.foreign() || negations.anyIn(s) || reservations.anyIn(s) || corrects(s)
	if mayTurn || q.multi || q.labels == nil && !isNumber {
		return false
	}
	all := q.values(s)
	if len(all) != 1 || all[0].Key == a.Key {
		return false
	}

	if q.labels != nil {
		own := stems(a.Text)
		return len(own) > 0 && !own.meets(stems(s+" "+all[0].Text))
	}
	written := s[all[0].start:all[0].end]
	digits := significant(written)
	mayBeWorkedOut := digits == "" || isLetter(written[len(written)-1]) ||
		amountWords.anyIn(s) || strings.ContainsAny(s, `!/^\√`)
	return !mayBeWorkedOut && digits != significant(a.Key)
}

// significant returns the digits of s, without the zeros at either end.
func significant(s string) string {
	digits := strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' }), "")
	return strings.Trim(digits, "0")
}

// numeralIn returns the last numeral of plain text that has a key, in its sentence.
func (q *query) numeralIn(s, key string) (at setting, found bool) {
	for i := 0; i < len(s); {
		n := q.numeralAt(s, i)
		end := i + n.length
		if n.length > 0 && exact(n.value).Key == key {
			at = setting{s[max(0, i-40):i], s[i:end], s[end:]}
			found = true
		}
		i += max(1, n.length, run(s[i:], isAlnum))
	}
	at.after = at.after[:sentenceEnd(at.after)]
	return at, found
}

// dropsScale reports whether a scale follows a numeral, which neither the answer a keeps nor the question
// asks for, as "in millions" and "in kΩ" do.
func (q *query) dropsScale(at setting, a Answer) bool {
	scale, _ := scaleAt(at.after, false)
	mayBeUnit := measure(firstWord(at.after)) != "" || len(scale) <= len("mil") && shortScales[scale] == 0
	if mayBeUnit || hasPrefix(a.wordsAfter(), scale) || q.asks(scale) {
		return false
	}
	previous := ""
	for w := range words(q.asking()) {
		if isScale(w) && !hasDigit(previous) || measure(w) != "" && hasPrefix(w, scale) {
			return false
		}
		previous = w
	}
	return true
}

// dropsSign reports whether a numeral is below zero, unless the question asks how far.
func (q *query) dropsSign(at setting) bool {
	sign := strings.ToLower(signAtEnd(strings.TrimSuffix(at.before, "$")))
	return sign == "minus " || mentions(at.after, "below zero") && !q.asks("below")
}

// dropsBound reports whether a numeral is a limit, as in "under 5" and "5 or more", where the question asks for none.
func (q *query) dropsBound(at setting) bool {
	isBounded := boundBefore.MatchString(at.before) || startsWith(at.after, " or more", " or less", " or fewer")
	return isBounded && !q.asksForBound()
}

// boundBefore matches a bound that opens an answer, unlike that of "it adds up to".
var boundBefore = regexp.MustCompile(`(?i)(?:^|\bis |: )\**(?:` + strings.Join(bounds, "|") + `) ?\$?$`)
