package kind

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/kind/wording"
)

// auto is the kind that lets the replies show how to compare them. If at least half
// are prose, all are compared as prose. Otherwise they are compared in the form that
// most have, a short answer or a record, and the others cast no vote.
type auto struct{ short }

func (k auto) Check() error {
	if err := k.checkFormat(); err != nil {
		return err
	}
	return k.checkFree()
}

func (k auto) Traits() Traits {
	t := k.short.Traits()
	t.Undecided = true
	t.Units = true
	return t
}

func (k auto) allowed(question string) string {
	if closed := k.Reader().Closed(question); closed != nil { // the question may only look closed
		return "one of " + jsonList(closed) + " if it gives one of those, and else as " + briefly
	}
	return briefly
}

func (k auto) Grade(question string, given Given, known string) (right, ok bool) {
	if given.Compared == ByFields && known != "" {
		return allRight(k.shape().Grade(given.Answer, known, given.Ungraded)), true
	}
	return k.short.Grade(question, given, known)
}

func (k auto) counter(s Setup) Counter {
	if k.format.Pattern != "" || s.Direct { // either one calls for a short answer
		return shortCounter{k}
	}
	return newAutoCounter(k, s)
}

// A form is the sort of reply that an [autoCounter] takes one for.
type form int

const (
	shortForm form = iota
	recordForm
	proseForm
)

type autoCounter struct {
	short   shortCounter
	prose   *proseCounter
	records *recordCounter
	told    bool // the prompt is ours, and asks for a short answer
}

func newAutoCounter(k auto, s Setup) autoCounter {
	return autoCounter{
		short:   shortCounter{k},
		prose:   newProseCounter(s, wholeText),
		records: records{k.base}.recordCounter(s),
		told:    !s.AsIs,
	}
}

func (c autoCounter) Read(b *Ballot) {
	c.short.Read(b)
	text := b.visible()
	outcome := b.reading.Outcome

	if a, ok := c.recordOf(b, text); ok {
		b.form = recordForm
		b.reading = answer.Reading{}
		b.vote(a)
		return
	}
	switch {
	case outcome == answer.Wordy, !c.told && outcome != answer.None && !standsFor(b):
		b.form = proseForm
		b.reading = answer.Reading{Outcome: answer.Wordy}
		b.Void()
	case !c.told && outcome == answer.None && len(strings.Fields(text)) == 1:
		// It is a label of the prompt's own, such as "unknown".
		if key := answer.TextKey(text); key != "" {
			b.vote(answer.Answer{Text: text, Key: key})
		}
	}
}

// recordOf returns the record that a reply is, if it is one.
func (c autoCounter) recordOf(b *Ballot, text string) (answer.Answer, bool) {
	// Where a short answer was asked for, [0, 1] is one, and so is the 3 of {"answer": 3}.
	const endOfKey = `":`
	isShort := b.reading.Outcome == answer.Sure && !strings.Contains(b.said.Text, endOfKey)
	if c.told && (isShort || !strings.Contains(text, endOfKey)) {
		return answer.Answer{}, false
	}
	a, ok := recordIn(text)
	return a, ok && c.records.split(a.Text).Valid() // or it has too many fields
}

func (c autoCounter) Count(ballots []*Ballot, judge Judge) Lead {
	chosen, margin := commonestForm(ballots)
	for _, b := range ballots {
		b.vote(b.said)
		if chosen == proseForm && (b.form == proseForm || b.Valid()) {
			b.Answer = b.visible()
		} else if b.form != chosen {
			b.Answer = ""
		}
	}

	counters := [...]Counter{shortForm: c.short, recordForm: c.records, proseForm: c.prose}
	l := counters[chosen].Count(ballots, judge)
	l.Firm.Margin = min(l.Firm.Margin, margin)
	return l
}

// commonestForm returns the form in which to compare ballots, and the fewest
// further replies that could change it.
func commonestForm(ballots []*Ballot) (chosen form, margin int) {
	var n [proseForm + 1]int
	for _, b := range ballots {
		if b.form == proseForm || b.said.Text != "" && !isSentence(b) {
			n[b.form]++
		}
	}
	values := n[shortForm] + n[recordForm]
	switch {
	case n[proseForm] > 0 && n[proseForm] >= values:
		return proseForm, n[proseForm] - values + 1
	case n[recordForm] > n[shortForm]:
		return recordForm, min(values-n[proseForm], n[recordForm]-n[shortForm])
	}
	return shortForm, min(max(1, values-n[proseForm]), n[shortForm]-n[recordForm]+1)
}

var (
	// leadIn matches what announces the rest of a reply.
	leadIn = regexp.MustCompile("(?s)^.*So the answer is|^[^\\n{[`]*:\\s*\\n")
	// fencedJSON matches what follows the opening of a code fence, if that may be JSON.
	fencedJSON = regexp.MustCompile("(?s)^(?i:json)?\\s*([{[].*[}\\]])\\s*(?:```|$)")
)

// recordIn returns the one JSON object or array that is the point of a reply:
// most of its text, or the content of its only code fence.
func recordIn(text string) (answer.Answer, bool) {
	if !strings.ContainsAny(text, "{[") {
		return answer.Answer{}, false
	}
	switch _, fenced, hasFence := strings.Cut(text, "```"); {
	case json.Valid([]byte(text)):
	case !hasFence:
		text = leadIn.ReplaceAllString(text, "")
	default:
		match := fencedJSON.FindStringSubmatch(fenced)
		if match == nil || strings.Count(fenced, "\n```") > 1 {
			return answer.Answer{}, false
		}
		text = match[1]
	}

	r := record.Any.Reader.Examine("", text)
	isRecord := r.Outcome == answer.Sure && strings.ContainsAny(r.Text[:1], "{[")
	return r.Answer, isRecord && 2*withoutBlanks(r.Text) >= withoutBlanks(text)
}

// isText reports whether b says some words, and no number, date or the like.
func isText(b *Ballot) bool { return b.said.Key == answer.TextKey(b.said.Text) }

// isSentence reports whether b is a short sentence from which some words were
// picked. It could be a short answer or prose, so it leaves that to the others.
func isSentence(b *Ballot) bool {
	return !b.reading.Stated && isText(b) && wording.Count(b.visible()) > wording.Count(b.said.Text)
}

var (
	// reasons matches a line that ends as a sentence does, or works out a sum.
	reasons = regexp.MustCompile(`(?:[^\s.][.!?。！？][^\pL\pN|]*|[\d)}]\W*=\W*\d.*)$`)
	// assents matches a text that opens with yes or no, and givesCause one that then says why.
	assents    = regexp.MustCompile(`(?i)^\W*(?:yes|no)(?:[^\w ]| [-–—]| (?:I|you|we|it|he|she|they|there|that)\b)`)
	givesCause = regexp.MustCompile(`(?i)^\W*\w+\W+(?:because|since)\b`)
	// fieldLine matches a line such as "Name: Ann", and aside one that tells why or how surely.
	fieldLine = regexp.MustCompile(`^\W*\pL[\pL _]{0,30}\W*: *\S+(?: \S+){0,4}\s*$`)
	aside     = regexp.MustCompile(`(?i)^\W*(?:reason|expla|justif|rationale|thought|why|confiden|` +
		`note|feedback|critique|comment|analysis|evidence|probab)`)
	// answerLine matches one that the other fields only lead up to.
	answerLine = regexp.MustCompile(`(?i)^\W*(?:final )?answer\W*:`)
	// goesOn matches the end of a sentence or a line that is not a text's last.
	goesOn = regexp.MustCompile(`\pL{3}[.!?] \p{Lu}|\n`)
)

// standsFor reports whether what was read of b is what the whole reply comes to:
// it is all of it, or is stated, or is what sentences lead up to or give reasons
// for. The last value of a query, a table or a letter is only a part.
func standsFor(b *Ballot) bool {
	const brief = 3 // words, as in "Total: 84 jars"
	text := b.visible()
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	n := len(lines)
	if isForm(lines) {
		return false
	}
	if b.reading.Stated || n == 1 && wording.Count(text) <= max(brief, wording.Count(b.said.WithUnit())) {
		return true
	}
	if assents.MatchString(text) { // "Yes, of course" opens a reply, and is not its point
		return givesCause.MatchString(text) && !goesOn.MatchString(text)
	}

	if last := lines[n-1]; !reasons.MatchString(last) {
		isLedUpTo := n > 1 && (reasons.MatchString(lines[n-2]) || strings.HasSuffix(lines[n-2], ":"))
		isLetter := strings.HasSuffix(lines[0], ",") && wording.Count(lines[0]) <= brief
		return isLedUpTo && !isLetter && wording.Count(last) <= brief
	}
	opens := b.Valid() && strings.HasPrefix(strings.TrimLeft(text, "*"), b.said.Text)
	return !isText(b) || opens || !goesOn.MatchString(text)
}

// isForm reports whether lines are all fields, of which several hold a part of the answer.
func isForm(lines []string) bool {
	parts := 0
	for _, line := range lines {
		switch {
		case aside.MatchString(line):
		case fieldLine.MatchString(line):
			parts++
		default:
			return false
		}
	}
	return parts > 1 && !slices.ContainsFunc(lines, answerLine.MatchString)
}
