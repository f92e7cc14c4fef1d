// Package dataset reads a file as questions with, perhaps, known answers. It
// checks the whole file when it is opened, so that no fault in it is found after
// money has been spent.
package dataset

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/table"
)

// Options say how a file is read. The zero value reads every row, and finds the
// columns by their usual names.
type Options struct {
	QuestionColumn string
	// AnswerColumn holds the known answers. "none" ignores them.
	AnswerColumn string
	// Template builds each question from columns, as in "Is this positive? {review}".
	Template string
	// Limit, if positive, is the most rows read.
	Limit  int
	Format answer.Format
	// NeedKnown makes a missing or unreadable known answer an error. Otherwise
	// the row goes without one, and Set.Notes says so.
	NeedKnown bool
	// Infer sets the kind from the known answers if Format leaves it open.
	Infer bool
	// MaxQuestion is the most bytes in a question; 0 means table.MaxCell.
	MaxQuestion int
}

// An Item is one row as a question.
type Item struct {
	Index    int // from 0
	Question string
	Known    answer.Answer // its Key is empty when there is none
	Row      table.Row
}

// A Set is a checked file. It must be closed.
type Set struct {
	Name   string        // the file's base name without extension, or "stdin"
	Len    int           // rows, at least 1
	Known  int           // rows with a known answer
	Format answer.Format // after inference
	Layout table.Layout
	Digest string   // SHA-256, in hex, of the columns and rows read, whatever lines they were on
	Notes  []string // what the user should be told, one line each

	opt  Options
	in   *table.Reader // closed; it names places in messages
	path string
	info fs.FileInfo // of a regular file, before it was read

	// The rows are parsed once and kept on disk, not in memory.
	spool atomicfile.Scratch
	size  int64

	question template
	answer   *column // nil when there are no known answers
	spelling spelling
	reader   *answer.Reader
}

// Open reads and checks path, or stdin if path is "-".
func Open(path string, stdin io.Reader, opt Options) (_ *Set, err error) {
	if opt.Template != "" && opt.QuestionColumn != "" {
		return nil, errors.New("--template and --question-column both say what the question is; keep one")
	}
	s := &Set{Name: "stdin", Format: opt.Format, opt: opt, path: path}
	if s.question, err = parseTemplate(opt.Template); err != nil {
		return nil, err
	}
	if s.reader, err = answer.NewReader(s.Format); err != nil {
		return nil, err
	}
	if path != "-" {
		base := filepath.Base(path)
		s.Name = cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			s.info = info
		}
	}
	if s.in, err = table.Open(path, stdin, s.wanted()); err != nil {
		return nil, err
	}
	defer s.in.Close()
	if s.spool, err = atomicfile.NewScratch(); err != nil {
		return nil, err
	}
	for _, step := range []func() error{s.load, s.findColumns, s.survey, s.check} {
		if err := step(); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Close releases the rows.
func (s *Set) Close() error { return s.spool.Close() }

// Items iterates over the rows in order, and stops after an error. It may be
// called any number of times, also concurrently. It fails at the start if the
// file has changed since Open; a change after that does not affect it.
func (s *Set) Items() iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		if s.info != nil {
			if now, err := os.Stat(s.path); err == nil && (now.Size() != s.info.Size() || !now.ModTime().Equal(s.info.ModTime())) {
				yield(Item{}, fmt.Errorf("%s changed after it was checked; run the command again", s.path))
				return
			}
		}
		index := 0
		for row, err := range s.rows() {
			var item Item
			if err == nil {
				item, err = s.item(row)
			}
			if errors.Is(err, errBlank) || errors.Is(err, errUnreadable) {
				err = nil // Open has reported it
			}
			if item.Index = index; !yield(item, err) || err != nil {
				return
			}
			index++
		}
	}
}

// load copies the file's rows to the spool.
func (s *Set) load() error {
	out := bufio.NewWriterSize(s.spool, 64<<10)
	enc, hash := gob.NewEncoder(out), sha256.New()
	for ; s.opt.Limit <= 0 || s.Len < s.opt.Limit; s.Len++ {
		row, err := s.in.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := enc.Encode(row); err != nil {
			return err
		}
		fmt.Fprintf(hash, "%d %d %s", len(row.Cells), len(row.Object), row.Object)
		for _, c := range row.Cells {
			fmt.Fprintf(hash, "%s %q %d %s", c.Kind, c.Format, len(c.Text), c.Text)
		}
	}
	s.Layout, s.Notes = s.in.Layout, s.in.Notes
	switch {
	case s.Len == 0 && len(s.Layout.Columns) > 0 && !slices.Equal(s.Layout.Columns, []string{table.LineColumn}):
		return fmt.Errorf("%s has a header (%s) and no rows below it", s.in.Name, quoted(s.Layout.Columns))
	case s.Len == 0:
		return fmt.Errorf("%s has no rows; give it a question on each line", s.in.Name)
	}
	fmt.Fprintf(hash, "%q", s.Layout.Columns)
	s.Digest = hex.EncodeToString(hash.Sum(nil))
	err := out.Flush()
	if err == nil {
		s.size, err = s.spool.Seek(0, io.SeekCurrent)
	}
	return err
}

// rows iterates over the spool.
func (s *Set) rows() iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		dec := gob.NewDecoder(bufio.NewReaderSize(io.NewSectionReader(s.spool, 0, s.size), 64<<10))
		for range s.Len {
			var row table.Row
			if err := dec.Decode(&row); !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// Faults of one row that check counts before it reports them.
var (
	errNoQuestion = errors.New("no question")
	errBlank      = errors.New("no known answer")
	errUnreadable = errors.New("cannot read the known answer")
)

// item reads a row. With errBlank and errUnreadable, the item lacks only Known.
func (s *Set) item(row table.Row) (item Item, err error) {
	item.Row = row
	if item.Question, err = s.question.fill(s.Layout, row, cmp.Or(max(s.opt.MaxQuestion, 0), table.MaxCell)); err != nil || s.answer == nil {
		return item, err
	}
	cell, err := s.answer.cell(s.Layout, row)
	if err == nil {
		item.Known, err = s.known(item.Question, cell)
	}
	return item, err
}

// check reads every row as Items will, and reports what it finds.
func (s *Set) check() error {
	var (
		empty, blank, unreadable faults
		last                     Item
	)
	for row, err := range s.rows() {
		if err != nil {
			return err
		}
		switch last, err = s.item(row); {
		case errors.Is(err, errNoQuestion):
			empty.add(row.Line, err)
		case errors.Is(err, errBlank):
			blank.add(row.Line, err)
		case errors.Is(err, errUnreadable):
			unreadable.add(row.Line, err)
		case err != nil:
			return fmt.Errorf("%s: %w", s.in.Where(row.Line), err)
		case last.Known.Key != "":
			s.Known++
		}
	}
	if s.Len > 1 && slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, strings.TrimSuffix(table.Fold(last.Question), ":")) {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: %q is asked as a question; if the row is a total, remove it", s.in.Where(last.Row.Line), last.Question))
	}
	switch {
	case empty.n > 0:
		return fmt.Errorf("%s; fill it in or remove the row", s.describe(empty))
	case s.answer == nil:
		return nil
	case blank.n == s.Len && s.opt.NeedKnown:
		return fmt.Errorf("%s: the column %q holds no known answers; fill it in, or name another with --answer-column", s.in.Name, s.answer.name)
	case unreadable.n > 0 && (s.opt.NeedKnown || s.Known == 0 && s.opt.AnswerColumn != ""):
		return fmt.Errorf("%s; mend it, or check --kind, --choices and --answer-column", s.describe(unreadable))
	case blank.n > 0 && s.opt.NeedKnown:
		return fmt.Errorf("%s; fill it in or remove the row", s.describe(blank))
	}
	if unreadable.n > 0 {
		s.Notes = append(s.Notes, s.describe(unreadable)+"; such a row is answered but not scored")
	}
	if blank.n > 0 && s.Known > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: %d of %d rows have a known answer in %q, and only they are scored", s.in.Name, s.Known, s.Len, s.answer.name))
	}
	return nil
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
	text := fmt.Sprintf("%s: %v", s.in.Where(f.lines[0]), f.first)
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

// Options returns those that the set was opened with.
func (s *Set) Options() Options { return s.opt }

// Path returns the absolute path of the file, or "" if the rows came through a pipe.
func (s *Set) Path() string {
	if s.info == nil {
		return ""
	}
	abs, _ := filepath.Abs(s.path)
	return abs
}
