package answer

import (
	"slices"
	"strings"
)

var (
	// nothing is the reading of a text that holds no value of the kind.
	nothing = Reading{Outcome: absent}
	// invalid is the reading of a text that hedges, declines or gives a value that is not allowed.
	invalid = Reading{Outcome: None}
	// unclear is the reading of a text that may hold an answer, at which the rules cannot guess.
	unclear = Reading{Outcome: Unsure}
)

// spelled returns the sure reading of an answer that keeps its own spelling.
func spelled(text, key string) Reading {
	return Reading{Answer: Answer{Text: text, Key: key}, Outcome: Sure}
}

// sure returns the reading of an answer whose spelling is its key.
func sure(text string) Reading { return spelled(text, text) }

// unsureIf makes a sure reading a guess, if there is cause.
func (r Reading) unsureIf(cause bool) Reading {
	if cause && r.Outcome == Sure {
		r.Outcome = Unsure
	}
	return r
}

// asGuess makes a sure reading a guess.
func (r Reading) asGuess() Reading { return r.unsureIf(true) }

// Read returns the answer that reply gives to question, and false if it gives
// none. Where the rules are unsure it returns their best guess: use
// [Reader.Examine] to tell. The question only guides the reading, and may be empty.
func (r *Reader) Read(question, reply string) (Answer, bool) {
	a := r.Examine(question, reply).Answer
	return a, a.Key != ""
}

// Examine reads a reply by rules alone, and says how sure they are.
func (r *Reader) Examine(question, reply string) Reading {
	s := Visible(reply)
	if r.pattern != nil {
		s = r.lastMatch(s)
	}
	q := r.query(question, s)

	var read Reading
	switch {
	case s == "":
	case r.kind == Prose:
		read.Outcome = Wordy
	case r.pattern == nil || r.kind == JSON:
		read, s = q.ownPart(s)
	case len(s) <= maxStatement:
		read = q.stated(boxed(unmark(s), 0))
		read.Stated = true
	}

	read = q.withSentence(q.settle(read))
	if read.Outcome == Unsure {
		read.Part = s
	}
	return read
}

// lastMatch returns the text that the pattern picks from s, if any.
func (r *Reader) lastMatch(s string) string {
	// Each match may take a pass over s, so where a long reply has many, only
	// its end is searched.
	limit := 4 + maxStatement*maxStatement/(len(s)+1)
	all := r.pattern.FindAllStringSubmatchIndex(s, limit)
	if len(all) == limit && len(s) > maxStatement {
		s = s[len(s)-maxStatement:]
		all = r.pattern.FindAllStringSubmatchIndex(s, -1)
	}

	for _, m := range slices.Backward(all) {
		if m[0] == m[1] {
			continue
		}
		for group := 2; group < len(m); group += 2 {
			if m[group] >= 0 {
				return strings.TrimSpace(s[m[group]:m[group+1]])
			}
		}
		return strings.TrimSpace(s[m[0]:m[1]])
	}
	return ""
}

// settle rereads an answer that keeps its own spelling until it reads as
// itself. The spelling may hold a further marker or wrapping, and a printed
// answer must match itself when it comes back as a known answer.
func (q *query) settle(r Reading) Reading {
	r = q.onScale(r)
	if r.Outcome == absent {
		return invalid
	}
	unit := r.wordsAfter()
	hasUnit := unit != "" && (r.Outcome == Sure || measure(unit) != "")
	if q.kind == Math && hasUnit && q.withoutReply().known(r.WithUnit()).Key != r.Key {
		r.Text += `\text{ ` + unit + "}" // as "5 m" would be a product
		r.Unit = strings.TrimSpace(strings.TrimSuffix(r.Unit, unit))
		return r
	}
	if r.Text == r.Key {
		return r
	}

	for range 4 {
		again := q.withoutReply().known(r.WithUnit()).Answer
		if again == r.Answer {
			return r
		}
		if again.Key == "" {
			break
		}
		if again.Key != r.Key {
			r = r.withinFirst(plain(r.Text), plain(again.Text)).asGuess()
		}
		r.Answer = again
	}
	return invalid
}
