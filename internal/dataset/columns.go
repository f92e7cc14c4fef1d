package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/table"
)

// The usual names of columns, likeliest first. Names in one group are equally
// likely.
var (
	questionNames = [][]string{
		{"question", "questions", "question text"},
		{"prompt", "problem", "query"},
		{"input", "inputs", "instruction"},
		{"text", "message", "sentence", "review", "comment", "content", "body"},
	}
	answerNames = [][]string{
		{"answer", "answers"},
		{
			"known answer", "correct answer", "final answer", "answer key", "gold", "gold answer", "gold label", "true label",
			"expected", "expected answer", "expected output", "ground truth", "label", "target",
		},
		{"solution"},
	}
	// contextNames are columns without which a question often makes no sense.
	contextNames = []string{"choices", "options", "context", "passage"}
)

// noAnswers is the Options.AnswerColumn that turns known answers off.
const noAnswers = "none"

// wanted returns the names that the file's header may be expected to have.
func (s *Set) wanted() []string {
	names := []string{s.opt.QuestionColumn, s.opt.AnswerColumn}
	for _, p := range s.question {
		if p.column != nil {
			names = append(names, p.column.name)
		}
	}
	if s.opt.QuestionColumn == "" && s.opt.Template == "" {
		names = append(names, slices.Concat(questionNames...)...)
	}
	if s.opt.AnswerColumn == "" {
		names = append(names, slices.Concat(answerNames...)...)
	}
	return names
}

// A column is the columns of a file that go by one name. There may be several,
// as when JSON rows differ in the case of a key.
type column struct {
	name    string
	indexes []int
}

// lookup returns the column that name means, or nil. Of a table's columns that
// differ only in case or spaces, an exact name picks one.
func lookup(l table.Layout, name string) *column {
	var c column
	folded, exact := table.Fold(name), !l.Objects && slices.Contains(l.Columns, name)
	for i, have := range l.Columns {
		if have == name || !exact && table.Fold(have) == folded {
			c.indexes = append(c.indexes, i)
		}
	}
	if c.indexes == nil {
		return nil
	}
	c.name = strings.TrimSpace(l.Columns[c.indexes[0]])
	return &c
}

// cell returns the column's value in a row.
func (c *column) cell(l table.Layout, row table.Row) (found table.Cell, err error) {
	for _, cell := range l.Pick(row, c.indexes) {
		if cell.Blank() {
			continue
		}
		if !found.Blank() && cell != found {
			return found, fmt.Errorf("two columns are named %q, and they differ; rename one", c.name)
		}
		found = cell
	}
	return found, nil
}

// named returns the column that the user named with flag.
func (s *Set) named(name, flag string) (*column, error) {
	if c := lookup(s.Layout, name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("%s has no column %.60q, which %s names; its columns are %s", s.in.Name, name, flag, quoted(s.Layout.Columns))
}

// usual returns the columns with the likeliest of the usual names, apart from
// those that taken reports.
func (s *Set) usual(groups [][]string, taken func(*column) bool) (found []*column) {
	for _, group := range groups {
		for _, name := range group {
			if c := lookup(s.Layout, name); c != nil && !taken(c) {
				found = append(found, c)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func (s *Set) findColumns() (err error) {
	ignore := s.opt.AnswerColumn == noAnswers && lookup(s.Layout, noAnswers) == nil
	if s.opt.AnswerColumn != "" && !ignore {
		if s.answer, err = s.named(s.opt.AnswerColumn, "--answer-column"); err != nil {
			return err
		}
	}
	if err := s.findQuestion(); err != nil {
		return err
	}
	if s.opt.AnswerColumn == "" {
		switch found := s.usual(answerNames, s.question.uses); {
		case len(found) > 1:
			return fmt.Errorf("%s: the known answers may be in %q or in %q; choose with --answer-column", s.in.Name, found[0].name, found[1].name)
		case len(found) == 1:
			s.answer = found[0]
		}
	}
	if s.answer == nil && s.opt.NeedKnown {
		return fmt.Errorf(`%s has no known answers: add a column "answer", or name one of %s with --answer-column`, s.in.Name, quoted(s.Layout.Columns))
	}
	return nil
}

func (s *Set) findQuestion() error {
	switch {
	case s.opt.Template != "":
		for i, p := range s.question {
			if p.column == nil {
				continue
			}
			c, err := s.named(p.column.name, "--template")
			if err != nil {
				return fmt.Errorf("%w (for a brace in the text, write {{ or }})", err)
			}
			s.question[i].column = c
		}
		return nil
	case s.opt.QuestionColumn != "":
		c, err := s.named(s.opt.QuestionColumn, "--question-column")
		s.question = template{{column: c}}
		return err
	}

	found := s.usual(questionNames, func(c *column) bool { return s.answer != nil && s.answer.name == c.name })
	switch columns := s.Layout.Columns; {
	case len(found) > 1:
		return fmt.Errorf("%s: the question may be in %q or in %q; choose with --question-column, or join them with --template", s.in.Name, found[0].name, found[1].name)
	case len(found) == 0 && len(columns) == 1 && !s.Layout.Objects:
		return fmt.Errorf("%s: cannot tell whether %s is a header or a question; if a header, name it with --question-column, else add the header \"question\" above it", s.in.Name, quoted(columns))
	case len(found) == 0 && s.Len == 1 && s.Layout.Objects:
		return fmt.Errorf("%s is one object, with no question among %s; if the rows are a list inside it, save that list alone, else use --question-column", s.in.Name, quoted(columns))
	case len(found) == 0:
		return fmt.Errorf("%s has no column of questions among %s; name it with --question-column, or use --template", s.in.Name, quoted(columns))
	}
	s.question = template{{column: found[0]}}
	for _, name := range contextNames {
		if c := lookup(s.Layout, name); c != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("%s: the model sees %q but not %q; to show it both, use --template", s.in.Name, found[0].name, c.name))
		}
	}
	return nil
}
