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
	case r.kind == Auto && read.Key != "" && figureAndLetter.MatchString(text):
		return spelled(text, read.Key) // the model found no amount to write out
	}
	return unclear
}

// figureAndLetter matches a name or a code that looks like an amount, such as "3M" or "4K".
var figureAndLetter = regexp.MustCompile(`^\d+[a-zA-Z]$`)

// Reconcile holds a sure restatement against the unsure reading that it restates, and gives
// it the words that it left out. The outcome is Unsure if it gives a number without the
// scale or sign that the reply spells out, as 3 for "3 dozen".
func (r *Reader) Reconcile(question string, unsure, restated Reading) Reading {
	if restated.Key == unsure.Key {
		restated.Answer = restated.With(unsure.Answer)
		return restated
	}

	q := r.query(question, unsure.Part)
	after, found := q.afterNumber(plain(unsure.Part), restated.Key)
	if !found || q.closed() || q.scale != nil {
		return restated
	}
	phrase := strings.TrimRight(phraseAt(after), " .*")
	scale, _ := scaleAt(after, false)
	mayBeUnit := measure(firstWord(after)) != "" || q.asks(scale) || hasPrefix(restated.wordsAfter(), scale)
	switch {
	case scale != "" && !mayBeUnit, mentions(phrase, "below zero"):
		return unclear
	case q.mayChange(phrase) && restated.Sentence == "":
		restated.setting = setting{value: restated.Text, after: phrase}
		return q.withSentence(restated)
	}
	return restated
}

// afterNumber returns what follows the last numeral of plain text that has a key.
func (q *query) afterNumber(s, key string) (after string, found bool) {
	for i := 0; i < len(s); {
		n := q.numeralAt(s, i)
		if n.length > 0 && exact(n.value).Key == key {
			after = s[i+n.length:]
			found = true
		}
		i += max(1, n.length, run(s[i:], isAlnum))
	}
	return after[:sentenceEnd(after)], found
}
