package dataset

import (
	"cmp"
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
	absent := func(o option) bool { return !strings.Contains(question, o.text) }
	return !slices.ContainsFunc(list, absent) && lettered.MatchString(question)
}

// findOptions looks for columns such as A to D or choice0 to choice3, and then
// for one that holds a list. It does not look at the known answers, so a file is
// asked alike with them and without.
func (s *Set) findOptions(known *column) {
	taken := func(c *column) bool { return known.is(c) || s.opt.Template == "" && s.slots[0].is(c) }
	s.options = s.findSeries(taken)
	if found := s.usual([][]string{optionNames}, taken); found != nil && s.options == nil {
		s.options = found[:1]
	}
	if s.showsOptions() && !s.traits.Lettered && s.areOperands() {
		s.operands = s.options
		s.options = nil
	}
}

// findSeries returns the columns that have one name with a letter or a number, if
// there are several.
func (s *Set) findSeries(taken func(*column) bool) []*column {
	from1 := func(n int) string { return strconv.Itoa(n + 1) }
	for _, prefix := range optionPrefixes {
		suffixes := []func(int) string{letter, strconv.Itoa, from1}
		if prefix == "" || prefix == "answer" { // answer1 and answer2 are likelier two known answers
			suffixes = suffixes[:1]
		}
		for _, suffix := range suffixes {
			var series []*column
			for n := range maxOptions + 1 {
				c := s.optionColumn(prefix, suffix(n))
				if c == nil || taken(c) {
					break
				}
				series = append(series, c)
			}
			if len(series) > 1 {
				return series
			}
		}
	}
	return nil
}

func (s *Set) optionColumn(prefix, suffix string) *column {
	l := s.Layout
	return cmp.Or(lookup(l, prefix+suffix), lookup(l, prefix+"("+suffix+")"), lookup(l, prefix+suffix+")"))
}

// mayBeOperands reports whether the options are two or three columns that are
// named by a letter alone, as the a and b of a sum may be.
func (s *Set) mayBeOperands() bool {
	return 1 < len(s.options) && len(s.options) < 4 && len(s.options[0].name) == 1
}

var wordOrNumber = regexp.MustCompile(`\pL+|\d+(\.\d+)?`)

// areOperands reports whether the columns that were taken for options are a part
// of the question: in most rows they hold numbers, each of which it has or names.
func (s *Set) areOperands() bool {
	if !s.mayBeOperands() {
		return false
	}
	rows := 0
	for _, row := range s.sample {
		question := textOf(s.slots[0].cell(s.Layout, row))
		words := wordOrNumber.FindAllString(strings.ToLower(question), -1)
		isOption := func(o option) bool {
			digits := strings.TrimSuffix(strings.TrimPrefix(o.text, "-"), ".0")
			mentioned := slices.Contains(words, digits) || slices.Contains(words, strings.ToLower(o.name))
			return !isNumber(o.text) || !mentioned
		}
		if list := s.optionsOf(row); list != nil && !slices.ContainsFunc(list, isOption) && !list.within(question) {
			rows++
		}
	}
	return 2*rows > len(s.sample)
}

// showsOptions reports whether the model is to choose among a row's options, and
// was not asked for another kind of answer or in the user's own words.
func (s *Set) showsOptions() bool {
	return s.opt.Template == "" && kind.TakesOptions(s.opt.Format)
}

var ownLetter = regexp.MustCompile(`^\(?([A-Za-z]) ?[.):]\s*`)

// optionsOf returns a row's options, or nil if it has not from 2 to 26.
func (s *Set) optionsOf(row table.Row) (list options) {
	if len(s.options) == 1 {
		list = listedOptions(s.options[0].cell(s.Layout, row))
	} else {
		for _, c := range s.options {
			list = append(list, option{c.name, textOf(c.cell(s.Layout, row))})
		}
	}
	for len(list) > 0 && list[len(list)-1].text == "" {
		list = list[:len(list)-1]
	}
	if len(list) < 2 || len(list) > maxOptions {
		return nil
	}

	// Options that have their letters already lose them.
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
	cells := typedList(cell, "\n|;")
	labels := value.Get("label")
	switch {
	case !value.Exists() && len(cells) == 1:
		cells = splitAtLetters(cell.Text)
	case value.Get("text").IsArray():
		cells = cellsOf(value.Get("text"))
	case value.Get("0.text").Exists():
		cells = cellsOf(value.Get("#.text"))
		labels = value.Get("#.label")
	case value.IsObject():
		cells = cellsOf(value.Get("@values"))
		labels = value.Get("@keys")
	}
	for i, c := range cells[:min(len(cells), maxOptions+1)] {
		list = append(list, option{labels.Get(strconv.Itoa(i)).String(), textOf(c)})
	}
	return list
}

var inlineLetter = regexp.MustCompile(`(?:^|\s*,?\s+)\(?([A-Za-z]) ?[.):]\s`)

// splitAtLetters reads options on one line, as in "A) Otter B) Heron".
func splitAtLetters(text string) (cells []table.Cell) {
	from := 0
	for _, m := range inlineLetter.FindAllStringSubmatchIndex(text, -1) {
		n := len(cells)
		if !strings.EqualFold(text[m[2]:m[3]], letter(n)) || n == 0 && m[0] > 0 {
			continue
		}
		if n > 0 {
			cells[n-1].Text = text[from:m[0]]
		}
		from = m[1]
		cells = append(cells, table.Cell{Text: text[from:]})
	}
	return cells
}
