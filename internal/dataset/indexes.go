package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/table"
)

// A reading is a way in which a known answer may point to an option.
type reading int

const (
	unread reading = iota // the known answers are values of their own
	byLetter
	byText
	from0
	from1
)

var namesLetter = regexp.MustCompile(`(?is)^(?:.*(?:####|answer is:?)\s*)?` +
	`(?:option|choice)?[ _]?\(?([a-z])(?:[.):]+(?:\s.*)?)?$`)

// pick returns the index of the option that a known answer points to, or -1.
func (r reading) pick(list options, known string) int {
	i := -1
	switch r {
	case byLetter:
		i = slices.IndexFunc(list, func(o option) bool { return o.name != "" && sameName(o.name, known) })
		if m := namesLetter.FindStringSubmatch(known); m != nil && i < 0 {
			i = int(strings.ToUpper(m[1])[0] - 'A')
		}
	case byText:
		i = slices.IndexFunc(list, func(o option) bool { return o.text == known })
		if i < 0 {
			i = slices.IndexFunc(list, func(o option) bool { return strings.EqualFold(whole(o.text), whole(known)) })
		}
	case from0, from1:
		if n, err := strconv.Atoi(whole(known)); err == nil {
			i = n - r.start()
		}
	}
	if i < 0 || i >= len(list) || list[i].text == "" {
		return -1
	}
	return i
}

// start returns the first index, under from0 or from1.
func (r reading) start() int { return int(r - from0) }

// evidence is what the known answers show of their reading. Arrays are by reading.
type evidence struct {
	n      int
	fits   [from1 + 1]int
	differ [from1 + 1][from1 + 1]clue // the first answer that two readings take for different options
}

func (e *evidence) add(line int, list options, known string) {
	e.n++
	var picks [from1 + 1]int
	for r := byLetter; r <= from1; r++ {
		picks[r] = r.pick(list, known)
		if picks[r] >= 0 {
			e.fits[r]++
		}
		for other := byText; other < r; other++ {
			if picks[other] != picks[r] {
				e.differ[other][r].note(line, known)
			}
		}
	}
}

// best returns the reading that fits the most answers and, if another fits as
// many and gives other options, an answer on which they differ.
func (e *evidence) best() (best reading, doubt clue) {
	best = byLetter + reading(slices.Index(e.fits[byLetter:], slices.Max(e.fits[:])))
	for r := best + 1; r <= from1; r++ {
		if e.fits[r] == e.fits[best] {
			doubt = cmp.Or(doubt, e.differ[best][r])
		}
	}
	return best, doubt
}

// findReading learns how the known answers point to options.
func (s *Set) findReading() error {
	if s.answer == nil {
		return nil
	}
	if s.answer.classes == nil { // their names are no indexes
		s.reading = map[string]reading{"0": from0, "1": from1, "none": byText}[s.opt.AnswerIndex]
	}
	if s.reading >= from0 && s.traits.Rated {
		s.addToDigest("indexes of ratings")
	}
	if s.operands != nil {
		return s.checkOperands()
	}
	if s.reading != unread || s.options == nil {
		return nil
	}

	e, err := s.gatherEvidence()
	if err != nil {
		return err
	}
	best, doubt := e.best()
	if best == from0 && strings.HasSuffix(s.options[0].name, "0") { // choice0 says where they start
		doubt = clue{}
	}
	fits := 2*e.fits[best] > e.n

	switch {
	case !s.showsOptions():
		if fits && best >= from0 {
			s.note("the known answers in %q may be indexes of options; "+
				"if so, say where they start with --answer-index 0 or 1", s.answer.name)
		}
		return nil
	case !fits && e.n > 0 && s.mayBeOperands():
		return fmt.Errorf("%s: %s would be shown as options, but the known answers in %q are not among them; "+
			"if they are no options, word the question with --template, as in '{%s}'",
			s.title, quoted(names(s.options...)), s.answer.name, s.slots[0].name)
	case doubt.found() && best == byText:
		return s.errorAt(doubt.line, "the known answer %.40q may be an option's text or its index, "+
			"and no other row settles it; pass --answer-index 0 or 1, or --answer-index none for texts", doubt.text)
	case doubt.found():
		return s.errorAt(doubt.line, "the known answers are indexes of options, "+
			"and no row shows whether they start at 0 or 1; pass --answer-index 0 or --answer-index 1")
	case best >= from0:
		s.note("read the known answers in %q as indexes of options, so that %d is A", s.answer.name, best.start())
	}
	s.reading = best
	return nil
}

// checkOperands fails if the known answers choose among columns that are not shown as options.
func (s *Set) checkOperands() error {
	namesOperand := func(known table.Cell) bool {
		return slices.ContainsFunc(s.operands, func(c *column) bool { return sameName(c.name, known.Text) })
	}
	if s.reading == unread && !s.holds(s.answer.column, namesOperand) {
		return nil
	}
	return fmt.Errorf("%s: the known answers choose among %s, which read like numbers of the question; "+
		"to show them as options, pass --kind choice", s.title, quoted(names(s.operands...)))
}

// gatherEvidence reads the known answers, and goes on past the limit on rows while
// those so far leave a doubt.
func (s *Set) gatherEvidence() (*evidence, error) {
	const hidden = "-1" // in place of a test set's answers
	e := new(evidence)
	add := func(row table.Row) {
		cells, _ := s.accepted(row)
		list := s.optionsOf(row)
		if list != nil && cells != nil && cells[0].Text != hidden {
			e.add(row.Line, list, textOf(cells[0]))
		}
	}
	for row, err := range s.spool.rows() {
		if err != nil {
			return nil, err
		}
		add(row)
	}

	for e.inDoubt() {
		row, err := s.in.Next()
		if err != nil {
			break
		}
		add(row)
	}
	return e, nil
}

func (e *evidence) inDoubt() bool {
	_, doubt := e.best()
	return doubt.found()
}

// rating returns the point of the scale that an index means, or none if it is off the scale.
func (s *Set) rating(known table.Cell) []table.Cell {
	index, err := strconv.Atoi(whole(textOf(known)))
	if err != nil {
		return []table.Cell{known}
	}
	low, high, _ := s.reader.Scale()
	point := low + index - s.reading.start()
	if point < low || point > high {
		return nil
	}
	return []table.Cell{{Kind: table.Number, Text: strconv.Itoa(point)}}
}

// chosen returns the ways to write the option that a known answer points to, the
// one that the question calls for first. It returns none if there is no such option.
func (s *Set) chosen(row table.Row, known table.Cell) []table.Cell {
	if s.traits.Rated && s.reading >= from0 {
		return s.rating(known)
	}

	list := s.optionsOf(row)
	own := list != nil
	if !own && s.opt.AnswerIndex != "" {
		for _, label := range s.Format.Choices {
			list = append(list, option{text: label})
		}
	}
	if list == nil {
		return []table.Cell{known}
	}
	for _, r := range []reading{s.reading, byLetter, byText} {
		i := r.pick(list, textOf(known))
		switch {
		case i < 0:
		case own && s.showsOptions():
			return []table.Cell{{Text: letter(i)}}
		case own && list.within(s.questionOf(row)):
			return []table.Cell{{Text: letter(i)}, {Text: list[i].text}}
		default:
			return []table.Cell{{Text: list[i].text}}
		}
	}
	return nil
}
