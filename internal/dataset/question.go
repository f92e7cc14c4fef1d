package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/table"
)

// word returns the text or the chat that a row asks.
func (s *Set) word(row table.Row) (Item, error) {
	item := Item{Row: row}
	cells := make([]table.Cell, len(s.slots))
	for i, c := range s.slots {
		cells[i] = s.slotCell(c, row)
	}

	switch {
	case !slices.ContainsFunc(cells, func(c table.Cell) bool { return !c.Blank() }):
		return item, fmt.Errorf("%w in %s", errNoQuestion, quoted(names(s.slots...)))
	case s.opt.Template != "":
		item.Question = mirror.NewQuestion(s.fill(cells))
		item.Question.Swapped = s.swapped(cells)
	case s.isChat(cells[0]) && !s.documents.is(s.slots[0]):
		return s.askChat(row, cells[0])
	case cells[0].Kind == table.Nested && (s.Layout.Objects || len(s.slots[0].indexes) == 1):
		return item, fmt.Errorf("%q holds a list or an object, not text; "+
			"name another column with --question-column, or send it as JSON with --template", s.slots[0].name)
	default:
		item.Question = mirror.NewQuestion(s.surround(row, textOf(cells[0])))
	}
	return item, nil
}

func (s *Set) maxQuestion() int { return cmp.Or(max(s.opt.MaxQuestion, 0), table.MaxCell) }

// fill puts cells in the template's slots, and stops once it is too long. Braces
// in a cell are text.
func (s *Set) fill(cells []table.Cell) string {
	var b strings.Builder
	for i, text := range s.wording.Texts {
		b.WriteString(text)
		if i < len(cells) && b.Len() <= s.maxQuestion() {
			b.WriteString(textOf(cells[i]))
		}
	}
	return b.String()
}

// surround puts a row's passages before its question and its options after it,
// unless the question holds them already.
func (s *Set) surround(row table.Row, question string) string {
	var parts []string
	for _, c := range s.passages {
		for _, cell := range entries(c.cell(s.Layout, row)) {
			text := textOf(cell)
			if isText(cell) && !strings.Contains(question, text) {
				parts = append(parts, text)
			}
		}
	}
	parts = append(parts, question)
	list := s.optionsOf(row)
	if s.showsOptions() && list != nil && !list.within(question) {
		parts = append(parts, list.String())
	}
	return strings.Join(parts, "\n\n")
}

// questionOf returns a row's question, or "" if it has none.
func (s *Set) questionOf(row table.Row) string {
	item, _ := s.ask(row)
	return item.Question.Text()
}

// textOf returns a cell's text with its line ends and the space around it made
// regular, so that how a file was saved changes no prompt.
func textOf(c table.Cell) string { return lineEnds.Replace(strings.TrimSpace(c.String())) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
