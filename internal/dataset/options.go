package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/table"
)

// options are those of one row, in order. One that is blank keeps its letter.
type options []option

// An option's name is what the file calls it, if anything: its column or its key.
type option struct{ name, text string }

const maxOptions = 26

func letter(i int) string { return string(rune('A' + i)) }

// String lists the options with their letters, one a line.
func (list options) String() string {
	var lines []string
	for i, o := range list {
		if o.text != "" {
			lines = append(lines, letter(i)+". "+o.text)
		}
	}
	return strings.Join(lines, "\n")
}

var lettered = regexp.MustCompile(`(?s)\b[Aa][.):].*\b[Bb][.):]`)

// within reports whether a question lists the options itself.
func (list options) within(question string) bool {
	return !slices.ContainsFunc(list, func(o option) bool { return !strings.Contains(question, o.text) }) && lettered.MatchString(question)
}

// findOptions looks for columns such as A to D or choice0 to choice3, and then
// for one that holds a list.
func (s *Set) findOptions(known *column) {
	taken := func(c *column) bool { return known.is(c) || s.opt.Template == "" && s.slots[0].is(c) }
	for _, prefix := range optionPrefixes {
		for _, first := range "a01" {
			var series []*column
			for n := range maxOptions + 1 {
				suffix := letter(n)
				if first != 'a' {
					suffix = strconv.Itoa(int(first-'0') + n)
				}
				c := cmp.Or(lookup(s.Layout, prefix+suffix), lookup(s.Layout, prefix+"("+suffix+")"), lookup(s.Layout, prefix+suffix+")"))
				if c == nil || taken(c) {
					break
				}
				series = append(series, c)
			}
			// answer1 and answer2 are likelier two known answers.
			if len(series) > 1 && (first == 'a' || prefix != "" && prefix != "answer") {
				s.options = series
				return
			}
		}
	}
	if found := s.usual([][]string{optionNames}, taken); found != nil {
		s.options = found[:1]
	}
}

// showsOptions reports whether the model is to choose among a row's options, and
// was not asked for another kind of answer or in the user's own words.
func (s *Set) showsOptions() bool {
	f := s.opt.Format
	return s.opt.Template == "" && kind.TakesOptions(f)
}

var ownLetter = regexp.MustCompile(`^\(?([A-Za-z]) ?[.):]\s*`)

// optionsOf returns a row's options, or nil if it has not from 2 to 26.
func (s *Set) optionsOf(row table.Row) (list options) {
	if len(s.options) == 1 {
		list = listedOptions(s.options[0].value(s.Layout, row))
	} else {
		for _, c := range s.options {
			list = append(list, option{c.name, regular(c.value(s.Layout, row))})
		}
	}
	for len(list) > 0 && list[len(list)-1].text == "" {
		list = list[:len(list)-1]
	}
	if len(list) < 2 || len(list) > maxOptions {
		return nil
	}
	bare := slices.Clone(list)
	for i, o := range list {
		m := ownLetter.FindStringSubmatch(o.text)
		if m == nil || !strings.EqualFold(m[1], letter(i)) {
			return list
		}
		bare[i].text = o.text[len(m[0]):]
	}
	return bare
}

// listedOptions reads the options in one cell: a list of texts or of objects with
// a text and a label, an object of those two lists, or an object by label.
func listedOptions(cell table.Cell) (list options) {
	value := nested(cell)
	cells, labels := typedList(cell, "\n|;"), value.Get("label")
	switch {
	case !value.Exists() && len(cells) == 1:
		cells = splitAtLetters(cell.Text)
	case value.Get("text").IsArray():
		cells = cellsOf(value.Get("text"))
	case value.Get("0.text").Exists():
		cells, labels = cellsOf(value.Get("#.text")), value.Get("#.label")
	case value.IsObject():
		cells, labels = cellsOf(value.Get("@values")), value.Get("@keys")
	}
	for i, c := range cells[:min(len(cells), maxOptions+1)] {
		list = append(list, option{labels.Get(strconv.Itoa(i)).String(), regular(c)})
	}
	return list
}

var inlineLetter = regexp.MustCompile(`(?:^|\s*,?\s+)\(?([A-Za-z]) ?[.):]\s`)

// splitAtLetters reads options on one line, as in "A) Otter B) Heron".
func splitAtLetters(text string) (cells []table.Cell) {
	from := 0
	for _, m := range inlineLetter.FindAllStringSubmatchIndex(text, -1) {
		if n := len(cells); strings.EqualFold(text[m[2]:m[3]], letter(n)) && (n > 0 || m[0] == 0) {
			if n > 0 {
				cells[n-1].Text = text[from:m[0]]
			}
			cells, from = append(cells, table.Cell{Text: text[m[1]:]}), m[1]
		}
	}
	return cells
}

// A reading is a way in which a known answer may point to an option.
type reading int

const (
	unread reading = iota // the known answers are values of their own
	byLetter
	byText
	from0
	from1
)

var namesLetter = regexp.MustCompile(`(?is)^(?:.*(?:####|answer is:?)\s*)?(?:option|choice)?[ _]?\(?([a-z])(?:[.):]+(?:\s.*)?)?$`)

// pick returns the index of the option that a known answer points to, or -1.
func (r reading) pick(list options, known string) (i int) {
	whole := func(text string) string { return strings.TrimSuffix(text, ".0") }
	switch r {
	case byLetter:
		i = slices.IndexFunc(list, func(o option) bool { return o.name != "" && table.Fold(o.name) == table.Fold(known) })
		if m := namesLetter.FindStringSubmatch(known); i < 0 && m != nil {
			i = int(strings.ToUpper(m[1])[0] - 'A')
		}
	case byText:
		if i = slices.IndexFunc(list, func(o option) bool { return o.text == known }); i < 0 {
			i = slices.IndexFunc(list, func(o option) bool { return strings.EqualFold(whole(o.text), whole(known)) })
		}
	default:
		n, err := strconv.Atoi(whole(known))
		if i = n - int(r-from0); err != nil {
			return -1
		}
	}
	if i < 0 || i >= len(list) || list[i].text == "" {
		return -1
	}
	return i
}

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
		if picks[r] = r.pick(list, known); picks[r] >= 0 {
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

// settle learns how the known answers point to options. It reads past the limit
// on rows if those within it leave a doubt.
func (s *Set) settle() error {
	if said := map[string]reading{"0": from0, "1": from1, "none": byText}[s.opt.AnswerIndex]; said != unread || s.answer == nil || s.options == nil {
		s.reading = said
		return nil
	}
	var e evidence
	add := func(row table.Row) {
		cells, _ := s.accepted(row)
		if list := s.optionsOf(row); list != nil && cells != nil && cells[0].Text != "-1" { // -1 hides a test set's answers
			e.add(row.Line, list, regular(cells[0]))
		}
	}
	for row, err := range s.rows() {
		if err != nil {
			return err
		}
		add(row)
	}
	best, doubt := e.best()
	for ; doubt.found(); best, doubt = e.best() {
		row, err := s.in.Next()
		if err != nil {
			break
		}
		add(row)
	}
	if best == from0 && strings.HasSuffix(s.options[0].name, "0") { // choice0 says where they start
		doubt = clue{}
	}
	switch fit := 2*e.fits[best] > e.n; {
	case !s.showsOptions():
		if fit && best >= from0 {
			s.note("the known answers in %q may be indexes of options; if so, say where they start with --answer-index 0 or 1", s.answer.name)
		}
		return nil
	case !fit && e.n > 0 && len(s.options) < 4 && len(s.options[0].name) == 1: // a and b of a sum, say
		s.options = nil
		return nil
	case doubt.found() && best == byText:
		return s.fault(doubt.line, fmt.Errorf("the known answer %.40q may be an option's text or its index, and no other row settles it; pass --answer-index 0 or 1, or --answer-index none for texts", doubt.text))
	case doubt.found():
		return s.fault(doubt.line, errors.New("the known answers are indexes of options, and no row shows whether they start at 0 or 1; pass --answer-index 0 or --answer-index 1"))
	case best >= from0:
		s.note("read the known answers in %q as indexes of options, so that %d is A", s.answer.name, best-from0)
	}
	s.reading = best
	return nil
}

// chosen returns the ways to write the option that a known answer points to, the
// one that the question calls for first. It returns none if there is no such option.
func (s *Set) chosen(row table.Row, known table.Cell) []table.Cell {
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
		switch i := r.pick(list, regular(known)); {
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
