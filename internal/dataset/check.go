package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/table"
)

// Faults of one row that check counts before it reports them.
var (
	errNoQuestion = errors.New("no question")
	errBlank      = errors.New("no known answer")
	errUnreadable = errors.New("cannot read the known answer")
)

// item reads a row. With errNoQuestion the item has only its Row; with errBlank
// and errUnreadable it lacks only Known.
func (s *Set) item(row table.Row) (Item, error) {
	item, err := s.ask(row)
	if err != nil {
		return item, err
	}
	if s.second != nil {
		if again, err := s.second.ask(row); err == nil { // or else the first's wording serves
			item.Question.Then = &again.Question
		}
	}

	switch {
	case s.fields != nil:
		item.Known, err = s.knownRecord(item)
	case s.answer != nil:
		item.Known, item.Aliases, err = s.known(item)
	}
	return item, err
}

// check reads every row as Items will, and reports what it finds.
func (s *Set) check() error {
	var (
		empty, broken     faults
		blank, unreadable faults
		last              Item
		money             bool
	)
	for row, err := range s.spool.rows() {
		if err != nil {
			return err
		}
		last, err = s.item(row)
		switch {
		case last.Fault != "":
			broken.add(row.Line, err)
		case errors.Is(err, errNoQuestion):
			empty.add(row.Line, err)
		case errors.Is(err, errBlank):
			blank.add(row.Line, err)
		case errors.Is(err, errUnreadable):
			unreadable.add(row.Line, err)
		case err != nil:
			return s.errorAt(row.Line, "%w", err)
		case last.Known.Key != "":
			s.Known++
		}
		s.Bytes += last.size()
		money = money || s.showsMoney(row)
	}

	if money {
		s.addToDigest("currency")
	}
	s.noteTotal(last)
	if broken.n > 0 && (broken.n+empty.n == s.Len || s.opt.NeedKnown) {
		return errors.New(s.describe(broken))
	}
	if broken.n > 0 {
		s.Unasked = broken.n
		s.Notes = append(s.Notes, s.describe(broken)+"; such a row is not asked")
	}
	if empty.n == s.Len || empty.n > 0 && s.opt.NeedKnown && !s.opt.OnlyKnown {
		return fmt.Errorf("%s; fill it in or remove the row", s.describe(empty))
	}
	if empty.n > 0 && !s.opt.OnlyKnown {
		s.Unasked += empty.n
		s.Notes = append(s.Notes, s.describe(empty)+"; such a row is not asked")
	}
	return s.checkKnown(blank, unreadable)
}

// noteTotal warns of a last row that seems to sum up the others.
func (s *Set) noteTotal(last Item) {
	text := last.Question.Text()
	word := strings.TrimSuffix(table.Fold(text), ":")
	if s.Len > 1 && slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, word) {
		s.noteAt(last.Row.Line, "%q is asked as a question; if the row is a total, remove it", text)
	}
}

func (s *Set) checkKnown(blank, unreadable faults) error {
	where := quoted(s.knownColumns())
	switch {
	case where == "":
		return nil
	case s.Known+unreadable.n == 0 && s.Reviewed:
		return fmt.Errorf("%s has no row that a reviewer labelled; review some with 'mirror review', and export again",
			s.title)
	case s.Known+unreadable.n == 0 && s.opt.NeedKnown:
		return fmt.Errorf("%s: the column %s holds no known answers; fill it in, or name another with --answer-column",
			s.title, where)
	case unreadable.n > 0 && (s.opt.NeedKnown || s.Known == 0 && s.opt.AnswerColumn != ""):
		return fmt.Errorf("%s; mend it, or check --kind, --choices, --answer-column and --answer-index",
			s.describe(unreadable))
	case s.opt.OnlyKnown:
		s.noteKnown()
		s.Len = s.Known
	case blank.n > 0 && s.opt.NeedKnown:
		return fmt.Errorf("%s; fill it in or remove the row", s.describe(blank))
	case blank.n > 0 && s.Known > 0:
		s.note("%d of %d rows have a known answer in %s, and only they are scored", s.Known, s.Len, where)
	}
	if unreadable.n > 0 {
		s.Notes = append(s.Notes, s.describe(unreadable)+"; such a row is answered but not scored")
	}
	return nil
}

// note tells the user something of the whole file.
func (s *Set) note(format string, args ...any) {
	s.Notes = append(s.Notes, s.title+": "+fmt.Sprintf(format, args...))
}

// noteAt tells the user something of one row.
func (s *Set) noteAt(line int, format string, args ...any) {
	s.Notes = append(s.Notes, s.where(line)+": "+fmt.Sprintf(format, args...))
}

// where names a row for a message, as in "a.csv, line 3".
func (s *Set) where(line int) string { return s.title + ", " + s.in.Place(line) }

// errorAt returns the error of one row.
func (s *Set) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %w", s.where(line), fmt.Errorf(format, args...))
}

// faults counts the rows that have one sort of fault.
type faults struct {
	n     int
	first error
	lines []int // the first few
}

func (f *faults) add(line int, err error) {
	f.n++
	f.first = cmp.Or(f.first, err)
	if len(f.lines) < 6 {
		f.lines = append(f.lines, line)
	}
}

func (s *Set) describe(f faults) string {
	text := fmt.Sprintf("%s: %v", s.where(f.lines[0]), f.first)
	if f.n == 1 {
		return text
	}
	var others []string
	for _, line := range f.lines[1:] {
		others = append(others, s.in.Place(line))
	}
	if more := f.n - len(f.lines); more > 0 {
		others = append(others, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%s (likewise %s)", text, strings.Join(others, ", "))
}

// quoted lists names for a message of one line.
func quoted(names []string) string {
	var list []string
	for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }) {
		if len(list) == 12 {
			return strings.Join(list, ", ") + ", …"
		}
		list = append(list, fmt.Sprintf("%.40q", name))
	}
	return strings.Join(list, ", ")
}
