package kind

import (
	"cmp"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/wording"
	"github.com/mirror/mirror/internal/prompt"
)

// short is the kind of a number, yes or no, an option's letter, a date, an
// expression or a short text. The answer given most often wins.
type short struct{ base }

const (
	// inFull names no sign: told to give one, a small model makes numbers negative.
	inFull  = `its full value in digits (2 thousand is 2000, two thirds is "2/3")`
	briefly = "a few of its own words or, if it is an amount, as " + inFull
)

// shortWords has the words for each short answer: in a prompt, in the prompt of a
// restatement, and to a person.
var shortWords = map[answer.Kind]struct{ asked, restated, typed string }{
	answer.Auto:   {"the answer", briefly, "a short answer"},
	answer.Text:   {"the answer", briefly, "a short text"},
	answer.Number: {"the number", inFull, "a number"},
	answer.YesNo:  {"yes or no", briefly, "yes or no"},
	answer.Choice: {"the letter of your choice", "the letter of the option", "an option's letter"},
	answer.Date:   {"the date", `a string of the form "YYYY-MM-DD"`, "a date such as 2026-03-31"},
	answer.Math:   {`the result in \boxed{}`, "a string that holds the final expression alone", "an expression"},
}

func (k short) Traits() Traits {
	t := Traits{Wants: shortWords[k.format.Kind].typed, Classes: true, Plurality: true}
	switch k.format.Kind {
	case answer.YesNo:
		t.Closed = true
		t.Labels = []string{"yes", "no"}
	case answer.Choice:
		t.Closed = true
		t.Lettered = true
	case answer.Text:
		t.Text = true
	case answer.Number:
		t.Number = true
	case answer.Date:
		t.Date = true
		t.Classes = false
	case answer.Math:
		t.Expression = true
		t.Classes = false
	}
	return t
}

func (k short) Prompts(direct bool) prompt.Prompts {
	return asking(shortWords[k.format.Kind].asked, direct)
}

func (k short) allowed(question string) string {
	if closed := k.Reader().Closed(question); closed != nil {
		return "one of " + jsonList(closed)
	}
	return shortWords[k.format.Kind].restated
}

func (k short) Grade(question string, given Given, known string) (right, ok bool) {
	switch {
	case known == "":
		return false, false
	case given.Compared == ByWords:
		return wording.Contains(given.Answer, known), true
	case given.Answer == "" || given.Answer == known:
		return given.Answer == known, true
	}
	want, err := k.Reader().Known(question, known)
	if err != nil {
		return false, false
	}
	got, err := k.Reader().Known(question, given.Answer)
	return err == nil && got.Key == want.Key, true
}

func (k short) counter(Setup) Counter { return shortCounter{k} }

// A shortCounter compares the one value that its kind reads from each reply.
type shortCounter struct{ kind Kind }

func (c shortCounter) Read(b *Ballot) { b.examine(c.kind) }

func (c shortCounter) Count(ballots []*Ballot) Lead {
	split := splitByUnit(valid(ballots))
	l := plurality(ballots)
	for _, b := range split {
		if b.Key != l.Key && b.said.Text == b.said.Key {
			b.Answer += " " + b.Key[len(b.said.Key+unitMark):] // or two of the votes would read alike
		}
	}
	l.warnOfCopies(ballots)
	return l
}

const unitMark = "\x00"

// splitByUnit gives unlike keys to the ballots that state one number in unlike
// units, and returns them. A bare number joins the unit seen first.
func splitByUnit(ballots []*Ballot) []*Ballot {
	first := map[string]string{}
	mixed := map[string]bool{}
	for _, b := range ballots {
		if unit := b.reading.Unit; unit != "" {
			number := b.said.Key
			first[number] = cmp.Or(first[number], unit)
			mixed[number] = mixed[number] || unit != first[number]
		}
	}

	split := only(ballots, func(b *Ballot) bool { return mixed[b.said.Key] })
	for _, b := range split {
		b.Answer = b.said.Text
		b.Key = b.said.Key + unitMark + cmp.Or(b.reading.Unit, first[b.said.Key])
	}
	return split
}
