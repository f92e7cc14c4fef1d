package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/table"
)

// A key is a column of known answers, or of one of their fields.
type key struct {
	*column
	spelling
	format answer.Format
	traits kind.Traits
	reader *answer.Reader
}

func newKey(c *column, f answer.Format) (*key, error) {
	reader, err := answer.NewReader(f)
	return &key{column: c, format: f, traits: kind.TraitsOf(f), reader: reader}, err
}

// keys returns the columns of known answers.
func (s *Set) keys() (keys []*key) {
	for _, f := range s.fields {
		keys = append(keys, f.key)
	}
	if s.answer != nil {
		keys = append(keys, s.answer)
	}
	return keys
}

func (s *Set) knownColumns() (list []string) {
	for _, k := range s.keys() {
		list = append(list, k.name)
	}
	return list
}

// wantsValue reports whether the answer asked for may itself be a list or an object.
func (s *Set) wantsValue() bool {
	return s.traits.Record || s.traits.Set
}

// setAnswer makes c the column of known answers.
func (s *Set) setAnswer(c *column) (err error) {
	f := s.Format
	f.Schema = record.Partial(f.Schema)
	s.answer, err = newKey(c, f)
	if err != nil {
		return err
	}
	if err := s.readClasses(s.answer); err != nil {
		return err
	}
	if s.wantsValue() || c.is(s.slots[0]) {
		return nil
	}

	if found := s.usual([][]string{aliasNames, acceptedNames}, c.is); found != nil {
		s.aliases = found[0]
	}
	// Lists of several numbers are likelier answers, such as the roots of an equation.
	single := func(c table.Cell) bool { return c.Kind == table.Nested && nested(c).Get("#").Int() == 1 }
	s.lists = s.options != nil && s.showsOptions() || c.isOneOf(acceptedNames) || s.holds(c, s.listsTexts) ||
		!s.holds(c, func(c table.Cell) bool { return !single(c) })
	if s.lists && s.holds(c, func(c table.Cell) bool { return len(aliasList(c)) > 1 }) {
		s.note("any one of the answers listed in %q counts as right; "+
			"if a whole list is the answer, use --kind json or --multi", c.name)
	}
	return nil
}

// listsTexts reports whether a cell is a list or an object with texts in it. In
// JSON, a string that spells one is just a string.
func (s *Set) listsTexts(c table.Cell) bool {
	return (c.Kind == table.Nested || !s.Layout.Objects) && strings.Contains(nested(c).Raw, `"`)
}

// aliasList returns the items of a flat list, or of the objects in which SQuAD
// and TriviaQA keep accepted answers. Any other cell is its own one item.
func aliasList(cell table.Cell) []table.Cell {
	value := nested(cell)
	switch {
	case value.Get("answer_start").Exists():
		return cellsOf(value.Get("text"))
	case value.Get("0.answer_start").Exists():
		return cellsOf(value.Get("#.text"))
	case value.Get("aliases").IsArray():
		return append(cellsOf(value.Get("value")), cellsOf(value.Get("aliases"))...)
	}

	cells := entries(cell)
	if slices.ContainsFunc(cells, func(c table.Cell) bool { return c.Kind == table.Nested }) {
		return []table.Cell{cell}
	}
	return cells
}

// accepted returns the answers that a row accepts, as it writes them.
func (s *Set) accepted(row table.Row) ([]table.Cell, error) {
	cell := s.answer.cell(s.Layout, row)
	cells := []table.Cell{cell}
	switch {
	case s.answer.is(s.slots[0]) && s.isChat(cell):
		cells[0] = s.lastReply(row, cell)
	case s.answer.is(s.slots[0]) && s.opt.AnswerColumn == "": // a plain question among chats
		cells = nil
	case s.lists || !s.wantsValue() && s.listsTexts(cell):
		cells = aliasList(cell)
	}
	cells = append(cells, typedList(s.aliases.cell(s.Layout, row), "\n|;")...)
	cells = slices.DeleteFunc(cells, table.Cell.Blank)
	if len(cells) == 0 {
		return nil, fmt.Errorf("%w in %q", errBlank, s.answer.name)
	}
	return cells, nil
}

// answers is accepted, with each answer that points to an option replaced by it.
func (s *Set) answers(row table.Row) (cells []table.Cell, err error) {
	written, err := s.accepted(row)
	switch {
	case err == nil && s.traits.Set:
		return []table.Cell{s.labels(row, written[0])}, nil
	case err != nil || s.reading == unread:
		return written, err
	}
	for _, cell := range written {
		cells = append(cells, s.chosen(row, cell)...)
	}
	if cells == nil {
		as := "one of the options"
		if s.traits.Rated {
			as = fmt.Sprintf("an index from %d of the scale %s", s.reading.start(), s.Format.Scale)
		}
		err = fmt.Errorf("%w %.60q in %q as %s", errUnreadable, textOf(written[0]), s.answer.name, as)
	}
	return cells, err
}

// labels returns a set of labels that is written as a list, or as indexes, in
// JSON. Any other way to write one is the reader's to know.
func (s *Set) labels(row table.Row, cell table.Cell) table.Cell {
	if !nested(cell).IsArray() && s.reading < from0 {
		return table.Cell{Text: s.answer.label(cell.Value())}
	}
	labels := []string{}
	for _, item := range typedList(cell, "\n|;, ") {
		chosen := s.chosen(row, item)
		if s.reading != unread && chosen != nil {
			item = chosen[0]
		}
		labels = append(labels, s.answer.label(textOf(item)))
	}
	return table.Cell{Text: toJSON(labels)}
}

// known reads a row's known answer, and the others that it accepts. Those that
// are not of the kind asked for are left out: no reply could give them.
func (s *Set) known(item Item) (known answer.Answer, aliases []string, err error) {
	cells, err := s.answers(item.Row)
	if err != nil {
		return known, nil, err
	}
	seen := map[string]bool{}
	for _, cell := range cells {
		a, fault := s.answer.read(item.Question.Text(), cell)
		switch {
		case fault != nil:
			err = cmp.Or(err, fault)
		case known.Key == "":
			known = a
		case !seen[a.Key]:
			aliases = append(aliases, a.WithUnit())
		}
		seen[a.Key] = true
	}
	if known.Key != "" {
		err = nil
	}
	return known, aliases, err
}

// read reads one cell of the column.
func (k *key) read(question string, cell table.Cell) (answer.Answer, error) {
	if cell.Kind == toolCalls {
		return record.Any.Reader.Known("", cell.Text)
	}
	text := k.label(k.plain(func() string { return question }, cell))
	if cell.Kind == table.Date && k.traits.Date {
		text, _, _ = strings.Cut(text, "T")
	}
	missing := sheetError.MatchString(text) || placeholder.MatchString(text) && (k.numbers.active || k.dates.active)
	// A spreadsheet turns 3/4 or 1.5 into a date, which is then no number.
	misfit := cell.Kind == table.Date && k.traits.Number
	a, err := k.reader.Known(question, text)
	if err == nil && !missing && !misfit {
		return a, nil
	}
	text = strings.TrimSpace(cell.String())
	return answer.Answer{}, fmt.Errorf("%w %.60q in %q%s", errUnreadable, text, k.name, k.expected())
}

// wholeFloat matches a whole number that has decimals, as pandas writes each in a
// column with a gap.
var wholeFloat = regexp.MustCompile(`^(-?\d+)[.,]0{1,2}$`)

// whole takes the decimals off a whole number, and leaves any other text as it is.
func whole(text string) string { return wholeFloat.ReplaceAllString(text, "$1") }

// label returns the answer from a closed set that text is as a number, as 1.0 is
// the label 1, or else text.
func (k *key) label(text string) string {
	labels := k.format.Choices
	if labels == nil && k.traits.Closed {
		return whole(text)
	}
	if labels == nil || slices.Contains(labels, text) {
		return text
	}
	if i := slices.IndexFunc(labels, func(label string) bool { return whole(label) == whole(text) }); i >= 0 {
		return labels[i]
	}
	return text
}

// expected says what the column's cells are read as, to follow the name of one that is not.
func (k *key) expected() string {
	f := k.format
	switch {
	case k.traits.Set:
		return " as some of " + quoted(f.Choices) + ", or none"
	case k.traits.Rated:
		return " as a rating on the scale " + f.Scale
	case len(f.Choices) > 0:
		return " as one of " + quoted(f.Choices)
	case f.Schema != nil:
		return " as JSON that follows the schema"
	case k.traits.Undecided:
		return ""
	}
	return " as kind " + string(k.format.Kind)
}
