package kind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/wording"
	"github.com/mirror/mirror/internal/prompt"
)

// short is the kind of a number, yes or no, an option's letter, a date, an
// expression or a short text. The answer given most often wins.
type short struct{ base }

const (
	// inFull names no sign and shows no number. Told to give a sign, a small model makes numbers
	// negative, and shown a number, it gives that for replies which never held it.
	inFull = "the number in digits (in full, and not rounded), " +
		"followed in the same string by any unit or other words that the reply puts with it"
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
		t.Units = true
	case answer.Date:
		t.Date = true
		t.Classes = false
	case answer.Math:
		t.Expression = true
		t.Units = true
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
	got.Sentence = given.Sentence
	return err == nil && answer.Agree(got, want), true
}

func (k short) counter(Setup) Counter { return shortCounter{k} }

// A shortCounter compares the one value that its kind reads from each reply.
type shortCounter struct{ kind Kind }

func (c shortCounter) Read(b *Ballot) { b.examine(c.kind) }

func (c shortCounter) Count(ballots []*Ballot, judge Judge) Lead {
	voting := valid(ballots)
	senses := map[string][]*sense{} // by the key of the value
	of := map[*Ballot]*sense{}
	for _, b := range voting {
		s := findSense(senses[b.said.Key], b, judge)
		if s == nil {
			s = &sense{key: b.said.Key}
			if n := len(senses[b.said.Key]); n > 0 {
				s.key += "\x00" + strconv.Itoa(n)
			}
			senses[b.said.Key] = append(senses[b.said.Key], s)
		}
		s.add(b.said)
		of[b] = s
		b.Answer = b.said.Text
		b.Key = s.key
	}

	l := plurality(ballots)
	for _, b := range voting {
		if b.Key != l.Key && len(senses[b.said.Key]) > 1 {
			b.Answer = of[b].among(senses[b.said.Key])
		}
	}
	if l.Winner != nil {
		fullest := of[l.Winner].fullest
		l.Answer = fullest.Text
		l.Unit = fullest.Unit
		l.Sentence = fullest.Sentence
	}
	return l
}

// A sense is one thing that replies mean by a value: 5 mg and 5 mcg are two.
type sense struct {
	key     string
	members []answer.Answer // each once
	fullest answer.Answer   // the first member, with what only later ones say
}

func (s *sense) add(a answer.Answer) {
	if slices.Contains(s.members, a) {
		return
	}
	s.members = append(s.members, a)
	s.fullest = cmp.Or(s.fullest, a).With(a)
}

// among spells s so that it reads unlike the other senses of its value.
func (s *sense) among(senses []*sense) string {
	readsAlike := func(other *sense) bool { return other != s && other.fullest.WithUnit() == s.fullest.WithUnit() }
	if slices.ContainsFunc(senses, readsAlike) {
		return s.fullest.InFull()
	}
	return s.fullest.WithUnit()
}

// admits reports whether a has this sense by rule: it says just what one member does, or agrees with all.
func (s *sense) admits(a answer.Answer) bool {
	differs := func(member answer.Answer) bool { return answer.Compare(member, a) != answer.Same }
	repeats := func(member answer.Answer) bool {
		return member.UnitKey == a.UnitKey && member.SentenceKey == a.SentenceKey && !differs(member)
	}
	return slices.ContainsFunc(s.members, repeats) || !slices.ContainsFunc(s.members, differs)
}

// findSense returns the one among the senses of a ballot's value that it has, or nil.
// It asks the judge only where the rules find none.
func findSense(senses []*sense, b *Ballot, judge Judge) *sense {
	for _, s := range senses {
		if s.admits(b.said) {
			return s
		}
	}
	for _, s := range senses[:min(len(senses), maxComparisons)] {
		if judge(s.fullest.InFull(), b.said.InFull(), b) == Same {
			return s
		}
	}
	return nil
}
