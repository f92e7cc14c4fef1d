package dataset

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/mirror/mirror/internal/table"
)

// shown returns the columns that go into a prompt.
func (s *Set) shown() []*column {
	columns := slices.Concat([]*column{s.system, s.tools, s.documents}, s.passages, s.slots)
	if s.showsOptions() {
		columns = append(columns, s.options...)
	}
	return slices.DeleteFunc(columns, func(c *column) bool { return c == nil })
}

// shows reports whether a prompt holds a column, or a part of it.
func (s *Set) shows(c *column) bool {
	return slices.ContainsFunc(s.shown(), func(other *column) bool { return other.indexes[0] == c.indexes[0] })
}

// showsMoney reports whether a row's prompt holds a number with its format's currency.
func (s *Set) showsMoney(row table.Row) bool {
	return s.Layout.Sheet != "" && slices.ContainsFunc(s.shown(), func(c *column) bool {
		cell := c.cell(s.Layout, row)
		return cell.String() != cell.Value()
	})
}

var (
	someWord = regexp.MustCompile(`\pL\pL|\S \S+ \S`)
	idName   = regexp.MustCompile(`(?i:^|[^a-z])(?i:id|idx|uid|uuid|guid|qid)$|[a-z]I[dD]$`)
)

// isText reports whether a cell has words or a formula, and is no number, date or truth value.
func isText(c table.Cell) bool {
	return (c.Kind == table.Text || c.Kind == table.Nested) && someWord.MatchString(c.Text)
}

// describeShown says what the model sees, if that is more than the user named, and
// which columns of text it does not.
func (s *Set) describeShown() string {
	hasOptions := func(row table.Row) bool { return s.optionsOf(row) != nil }
	if s.showsOptions() && s.options != nil && !slices.ContainsFunc(s.sample, hasOptions) {
		s.note("the model sees %q but not %q, which is no list of 2 to %d options; to show it both, use --template",
			s.slots[0].name, s.options[0].name, maxOptions)
		return ""
	}

	seen := names(s.shown()...)
	if unseen := quoted(s.unseen()); unseen != "" {
		return fmt.Sprintf("%s: the model sees %s but not %s; to show it more, use --template",
			s.title, quoted(seen), unseen)
	}
	if len(seen) > 1 && s.opt.Template == "" && s.system == nil && s.tools == nil {
		return fmt.Sprintf("%s: the model sees %s; to word the question otherwise, use --template",
			s.title, quoted(seen))
	}
	return ""
}

// unseen names the columns of text that are neither shown nor known answers.
func (s *Set) unseen() []string {
	const mostColumns = 200
	var unseen []*column
	for _, name := range s.Layout.Columns[:min(len(s.Layout.Columns), mostColumns)] {
		c := lookup(s.Layout, name)
		ours := s.Layout.IsResult(name) || name == "replies" // of a recording
		known := slices.ContainsFunc(s.keys(), func(k *key) bool { return k.indexes[0] == c.indexes[0] }) ||
			s.aliases.is(c) || c.isOneOf(answerNames[0])
		if !ours && !known && !s.shows(c) && !idName.MatchString(c.name) && s.holds(c, isText) {
			unseen = append(unseen, c)
		}
	}
	return names(unseen...)
}
