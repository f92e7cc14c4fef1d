package dataset

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/mirror/mirror/internal/table"
)

// shown returns the columns that go into a prompt, and some nils.
func (s *Set) shown() []*column {
	columns := slices.Concat([]*column{s.system, s.tools}, s.passages, s.slots)
	if s.showsOptions() {
		columns = append(columns, s.options...)
	}
	return columns
}

func (s *Set) shows(c *column) bool {
	return slices.ContainsFunc(s.shown(), func(other *column) bool { return other.is(c) })
}

func (s *Set) findColumns() (err error) {
	var known *column
	ignore := s.opt.AnswerColumn == noAnswers && lookup(s.Layout, noAnswers) == nil
	if s.opt.AnswerColumn != "" && !ignore {
		if known, err = s.named(s.opt.AnswerColumn, "--answer-column"); err != nil {
			return err
		}
	}
	if err := s.findQuestion(known); err != nil {
		return err
	}
	s.findOptions(known)
	if s.opt.AnswerColumn == "" {
		if known, err = s.findKnown(); err != nil {
			return err
		}
	}
	s.findSurroundings(known)
	if known != nil {
		return s.setAnswer(known)
	}
	if s.fields == nil && s.opt.NeedKnown {
		return fmt.Errorf(`%s has no known answers: add a column "answer", or name one of %s with --answer-column`, s.in.Name, quoted(s.Layout.Columns))
	}
	return nil
}

// findKnown returns the column of known answers by its usual name, unless it
// finds them in the columns of a record's fields.
func (s *Set) findKnown() (*column, error) {
	groups := slices.Clone(answerNames)
	if s.options != nil && (s.showsOptions() || s.opt.AnswerIndex != "") {
		groups = append(groups, choiceNames)
	}
	if s.traits.Set {
		groups = append(groups, []string{"labels", "tags", "categories"})
	}
	if s.traits.Rated {
		groups = append(groups, []string{"rating", "score", "stars", "grade"})
	}
	found := s.usual(groups, s.shows)
	if found == nil || !s.holds(found[0], func(c table.Cell) bool { return nested(c).IsObject() }) {
		if err := s.findFields(); err != nil || s.fields != nil {
			return nil, err
		}
	}
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("%s: the known answers may be in %q or in %q; choose with --answer-column", s.in.Name, found[0].name, found[1].name)
	case len(found) == 1:
		return found[0], nil
	case s.endsInReply():
		return s.slots[0], nil
	}
	return nil, nil
}

// findSurroundings looks for what is shown with a question that the user has not worded.
func (s *Set) findSurroundings(known *column) {
	taken := func(c *column) bool {
		// Beside a title or a message, a body is a rival for the question.
		rival := c.isOneOf(questionNames...) && !s.slots[0].isOneOf(questionNames[:2]...)
		return rival || s.shows(c) || known.is(c) || slices.Contains(s.knownColumns(), c.name)
	}
	switch {
	case s.opt.Template != "":
	case s.holds(s.slots[0], s.isChat):
		s.options, s.system, s.tools = nil, lookup(s.Layout, "system"), lookup(s.Layout, "tools")
		if !known.is(s.slots[0]) && s.endsInReply() {
			s.note("the assistant's last message in %q is not sent; to have it judged, use --template", s.slots[0].name)
		}
	default:
		s.passages = s.usual([][]string{passageNames}, taken)
	}
}

func (s *Set) endsInReply() bool {
	return s.holds(s.slots[0], func(c table.Cell) bool {
		_, reply := turns(c)
		return s.isChat(c) && reply.Exists()
	})
}

func (s *Set) findQuestion(known *column) error {
	for _, name := range s.wording.Slots {
		c, err := s.named(name, "--template")
		if err != nil {
			return fmt.Errorf("%w (for a brace in the text, write {{ or }})", err)
		}
		s.slots = append(s.slots, c)
	}
	switch {
	case s.opt.Template != "":
		return nil
	case s.opt.QuestionColumn != "":
		c, err := s.named(s.opt.QuestionColumn, "--question-column")
		s.slots = []*column{c}
		return err
	}

	s.slots = s.usual(questionNames, known.is)
	switch columns := s.Layout.Columns; {
	case len(s.slots) > 1:
		return fmt.Errorf("%s: the question may be in %q or in %q; choose with --question-column, or join them with --template", s.in.Name, s.slots[0].name, s.slots[1].name)
	case len(s.slots) == 1:
		return nil
	case len(columns) == 1 && !s.Layout.Objects:
		return fmt.Errorf("%s: cannot tell whether %s is a header or a question; if a header, name it with --question-column, else pass --columns question", s.in.Name, quoted(columns))
	case s.Len == 1 && s.Layout.Objects:
		return fmt.Errorf("%s is one object, with no question among %s; if the rows are a list inside it, save that list alone, else use --question-column", s.in.Name, quoted(columns))
	}
	return fmt.Errorf("%s has no column of questions among %s; name it with --question-column, or use --template%s", s.in.Name, quoted(s.Layout.Columns), s.ifNoHeader())
}

var (
	someWord = regexp.MustCompile(`\pL\pL|\S \S+ \S`)
	idName   = regexp.MustCompile(`(?i:^|[^a-z])(?i:id|idx|uid|uuid|guid|qid)$|[a-z]I[dD]$`)
)

// isText reports whether a cell has words or a formula, and is no number, date or truth value.
func isText(c table.Cell) bool {
	return (c.Kind == table.Text || c.Kind == table.Nested) && someWord.MatchString(c.Text)
}

// sight says what the model sees, if that is more than the user named, and which
// columns of text it does not.
func (s *Set) sight() string {
	if s.showsOptions() && s.options != nil && !slices.ContainsFunc(s.sample, func(row table.Row) bool { return s.optionsOf(row) != nil }) {
		s.note("the model sees %q but not %q, which is no list of 2 to %d options; to show it both, use --template", s.slots[0].name, s.options[0].name, maxOptions)
		return ""
	}
	var unseen []string
	for _, name := range s.Layout.Columns[:min(len(s.Layout.Columns), 200)] {
		c := lookup(s.Layout, name)
		ours := s.Layout.IsResult(name) || name == "replies" // of a recording
		if !ours && !s.shows(c) && !slices.Contains(s.knownColumns(), c.name) && !s.aliases.is(c) && !c.isOneOf(answerNames[0]) && !idName.MatchString(c.name) && s.holds(c, isText) {
			unseen = append(unseen, c.name)
		}
	}
	switch seen := names(s.shown()...); {
	case quoted(unseen) != "":
		return fmt.Sprintf("%s: the model sees %s but not %s; to show it more, use --template", s.in.Name, quoted(seen), quoted(unseen))
	case len(seen) > 1 && s.opt.Template == "" && s.system == nil && s.tools == nil:
		return fmt.Sprintf("%s: the model sees %s; to word the question otherwise, use --template", s.in.Name, quoted(seen))
	}
	return ""
}
