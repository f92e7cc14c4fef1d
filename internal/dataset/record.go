package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/table"
)

// A field is one whose known values are in a column.
type field struct {
	record.Field
	key *key // reads its value or, for a list, each item
}

func newField(f record.Field, c *column, dayFirst bool) (field, error) {
	f.Format.DayFirst = dayFirst
	k, err := newKey(c, f.Format)
	return field{f, k}, err
}

// findFields looks for columns that are named as the schema's fields.
func (s *Set) findFields() error {
	for _, f := range record.Fields(s.Format.Schema) {
		c := lookup(s.Layout, f.Name())
		if c == nil || s.shows(c) {
			continue
		}
		read, err := newField(f, c, s.Format.DayFirst)
		if err != nil {
			return err
		}
		if err := s.readClasses(read.key); err != nil {
			return err
		}
		s.fields = append(s.fields, read)
	}
	if s.fields != nil {
		s.note("took %s for the known values of those fields; if they are not, pass --answer-column none",
			quoted(s.knownColumns()))
	}
	return nil
}

// knownRecord puts a row's known fields together. An empty cell is null where the
// schema allows that, and is otherwise left out and so not scored.
func (s *Set) knownRecord(item Item) (answer.Answer, error) {
	known := map[string]any{}
	blank := true
	for _, f := range s.fields {
		name := f.Path[len(f.Path)-1]
		cell := f.key.cell(s.Layout, item.Row)
		if cell.Blank() {
			if f.Nullable {
				f.Parent(known)[name] = nil
			}
			continue
		}

		value, err := f.read(cell)
		if err != nil {
			return answer.Answer{}, err
		}
		f.Parent(known)[name] = value
		blank = false
	}

	if blank {
		return answer.Answer{}, fmt.Errorf("%w in %s", errBlank, quoted(s.knownColumns()))
	}
	return record.Any.Reader.Known("", toJSON(known))
}

// read returns a cell's value for JSON.
func (f field) read(cell table.Cell) (any, error) {
	text := textOf(cell)
	isLabel := slices.ContainsFunc(f.key.format.Choices, func(label string) bool {
		return strings.EqualFold(label, text)
	})
	if f.Nullable && placeholder.MatchString(text) && !isLabel {
		return nil, nil
	}
	if !f.List {
		return f.scalar(cell)
	}

	list := []any{}
	for _, cell := range Items(cell) {
		value, err := f.scalar(cell)
		switch {
		case (err != nil || f.key.format.Choices == nil) && placeholder.MatchString(cell.Text): // "none" for no items
		case err != nil:
			return nil, err
		default:
			list = append(list, value)
		}
	}
	return list, nil
}

func (f field) scalar(cell table.Cell) (any, error) {
	if f.IsText() {
		return textOf(cell), nil
	}
	a, err := f.key.read("", cell)
	return f.Value(a.Text), err
}
