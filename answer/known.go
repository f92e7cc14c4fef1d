package answer

import (
	"errors"
	"fmt"
	"strings"
)

// Known reads a known answer to question as a data file holds it: a bare value
// such as "18", "False", "(b)" or `\frac12`, or a worked solution that ends in
// "#### 18" or a box. Its Key compares with those from [Reader.Read]. The
// format's Pattern does not apply.
func (r *Reader) Known(question, text string) (Answer, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Answer{}, errors.New("the known answer is empty")
	}
	a, o := r.known(abridge(question), text)
	if o == found {
		return a, nil
	}
	if short := clip(text, 60); short != text {
		text = short + "…"
	}
	return Answer{}, fmt.Errorf("the known answer %q is not %s", text, r.expects())
}

func (r *Reader) expects() string {
	switch {
	case r.labels != nil:
		return "one of the choices"
	case r.schema != nil:
		return "JSON that satisfies the schema"
	}
	return map[Kind]string{
		Number: "a number", YesNo: "yes or no", Choice: "the letter of an option", Date: "a date", JSON: "JSON",
		Auto: "a short answer", Math: "a short expression", Text: "a short text",
	}[r.kind]
}

func (r *Reader) known(question, text string) (Answer, outcome) {
	if r.kind == JSON {
		if a, ok := r.readJSON(text); ok {
			return a, found
		}
		return Answer{}, absent
	}
	if r.labels != nil {
		if a, o := r.labels.whole(text); o == found {
			return a, o
		}
	}
	text = bare(text)
	if len(text) > maxStatement {
		return Answer{}, withheld
	}
	switch {
	case r.labels != nil:
		return r.labels.whole(text)
	case r.kind == Number:
		if a, o := wholeNumber(text); o != absent {
			return a, o
		}
		return rationalValue(tidy(text))
	case r.kind == Choice:
		if letter, _ := leadingLetter(plain(tidy(text))); letter != "" && len(tidy(text)) <= len("(A)") {
			return canonical(letter)
		}
	case r.kind == Math:
		return letteredOptions(question).keyed(mathAnswer(text))
	case r.kind == Text:
		return textAnswer(text)
	case r.kind == Auto:
		a, kind := r.classify(question, text)
		if kind == "" {
			return Answer{}, absent
		}
		return a, found
	}
	return r.stated(question, statement{text: text, boxed: true})
}

// bare returns the answer of a worked solution, and any other text as it is.
func bare(text string) string {
	for st := range statements(text) {
		if st.parts != nil {
			return strings.Join(st.parts, ", ")
		}
		if !st.isRemark() && strings.Trim(st.text, " \t\r\n.*") != "" {
			return st.text
		}
	}
	return text
}

// Infer returns the narrowest kind that reads a sample of known answers. Up to
// a tenth of them may be unreadable, so that the caller can point at a bad row.
// Empty ones do not count. A sample of no one kind is Text if most of it is
// text, and otherwise Auto.
func Infer(known []string) Kind {
	r := Reader{kind: Auto}
	count, n := map[Kind]int{}, 0
	for _, text := range known {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		n++
		if text[0] == '{' || text[0] == '[' {
			if _, ok := r.wholeJSON(text); ok {
				count[JSON]++
			}
		}
		_, kind := r.classify("", clip(bare(text), maxStatement))
		if len(text) == 1 && isLetter(text[0]) {
			kind = Choice
		}
		count[kind]++
	}
	if n == 0 {
		return Auto
	}
	for _, kind := range []Kind{JSON, YesNo, Choice, Date, Number} {
		if n-count[kind] <= n/10 && (kind != Number || count[Math] == 0) {
			return kind
		}
	}
	switch {
	case count[Math] > 0 && 2*(count[Math]+count[Number]) > n:
		return Math
	case 2*count[Text] >= n:
		return Text
	}
	return Auto
}
