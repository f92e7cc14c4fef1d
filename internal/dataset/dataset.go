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

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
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
	// Swap names two of the template's columns, which a question has exchanged in its Swapped.
	Swap []string
	// Then, if set, gives another Template, QuestionColumn and Swap, for a question's Then.
	Then *Options
	// AnswerIndex says that the known answers are indexes of options or labels
	// from "0" or from "1", or with "none" that they are not.
	AnswerIndex string
	Dialect     table.Dialect
	// Limit, if positive, is the most rows read.
	Limit  int
	Format answer.Format
	// NeedKnown makes a missing or unreadable known answer an error. Otherwise
	// the row goes without one, and Set.Notes says so.
	NeedKnown bool
	// OnlyKnown, beside NeedKnown, leaves out the rows that have no known answer.
	OnlyKnown bool
	// Infer sets the kind from the known answers if Format leaves it open.
	Infer bool
	// MaxQuestion is the most bytes in a question; 0 means table.MaxCell.
	MaxQuestion int
}

// An Item is one row as a question.
type Item struct {
	Index int // from 0
	// Question has no messages if the row has none. It has its Swapped under
	// [Options.Swap], and its Then under [Options.Then].
	Question mirror.Question
	// IsChat says that the row gave the messages.
	IsChat bool          `json:",omitempty"`
	Known  answer.Answer // its Key is empty when there is none
	// Aliases are the other answers that count as right.
	Aliases []string
	Row     table.Row
}

// size returns about how many bytes of text the item's question has.
func (i Item) size() int {
	if i.IsChat {
		return len(llm.Transcript(i.Question.Messages))
	}
	return len(i.Question.Text())
}

// A Set is a checked file. It must be closed.
type Set struct {
	Name    string        // the file's base name without extension, or "stdin"
	Len     int           // items, at least 1
	Known   int           // rows with a known answer
	Bytes   int           // in all the questions and their chats
	Unasked int           // items with no question
	Format  answer.Format // after inference
	Layout  table.Layout
	Digest  string   // SHA-256, in hex, of the columns and rows read, whatever lines they were on
	Notes   []string // what the user should be told, one line each
	// Sight tells which columns the model sees, unless that goes without saying.
	Sight string
	// Limit is [Options.Limit] if the reading stopped there, and otherwise 0.
	Limit int

	opt    Options
	traits kind.Traits   // of Format
	in     *table.Reader // closed; it names places in messages
	path   string
	info   fs.FileInfo // of a regular file, before it was read

	// The rows are parsed once and kept on disk, not in memory.
	spool  atomicfile.Scratch
	size   int64
	stored int
	sample []table.Row // the first, which show what a column holds

	// What the model is shown.
	wording           prompt.Template
	slots             []*column // the template's, or the question's alone
	pair              []int     // the first slot of each column to swap
	passages, options []*column
	system, tools     *column // beside a chat
	second            *Set    // words the rows for a second task

	// The known answers are in answer or in fields, or there are none.
	answer  *key
	fields  []field
	aliases *column
	lists   bool // a list among them is one of accepted answers
	reading reading
	reader  *answer.Reader // of the format as it was given
}

// Open reads and checks path, or stdin if path is "-".
func Open(path string, stdin io.Reader, opt Options) (_ *Set, err error) {
	if opt.Template != "" && opt.QuestionColumn != "" {
		return nil, errors.New("--template and --question-column both say what the question is; keep one")
	}
	s := &Set{Name: "stdin", Format: opt.Format, opt: opt, traits: kind.TraitsOf(opt.Format), path: path}
	if s.wording, err = prompt.ParseTemplate(opt.Template); err != nil {
		return nil, fmt.Errorf("--template %w", err)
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
	if s.in, err = opt.Dialect.Open(path, stdin, s.wanted()); err != nil {
		return nil, err
	}
	defer s.in.Close()
	if s.spool, err = atomicfile.NewScratch(); err != nil {
		return nil, err
	}
	for _, step := range []func() error{s.load, s.findColumns, s.findPair, s.settle, s.survey, s.findSecond, s.check} {
		if err := step(); err != nil {
			s.Close()
			return nil, err
		}
	}
	s.Sight, s.sample = s.sight(), nil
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
			if errors.Is(err, errBlank) || errors.Is(err, errUnreadable) || errors.Is(err, errNoQuestion) {
				if s.opt.OnlyKnown {
					continue
				}
				err = nil // Open has reported it
			}
			if item.Index = index; !yield(item, err) || err != nil {
				return
			}
			index++
		}
	}
}

const sampleRows = 20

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
		if s.Len < sampleRows {
			s.sample = append(s.sample, row)
		}
		fmt.Fprintf(hash, "%d %d %s", len(row.Cells), len(row.Object), row.Object)
		for _, c := range row.Cells {
			fmt.Fprintf(hash, "%s %q %d %s", c.Kind, c.Format, len(c.Text), c.Text)
		}
	}
	if s.Len == s.opt.Limit {
		s.Limit = s.Len
	}
	s.Layout, s.Notes, s.stored = s.in.Layout, s.in.Notes, s.Len
	switch {
	case s.Len == 0 && len(s.Layout.Columns) > 0 && !slices.Equal(s.Layout.Columns, []string{table.LineColumn}):
		return fmt.Errorf("%s has a header (%s) and no rows below it; if that is a row, name the columns with --columns", s.in.Name, quoted(s.Layout.Columns))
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
		for range s.stored {
			var row table.Row
			if err := dec.Decode(&row); !yield(row, err) || err != nil {
				return
			}
		}
	}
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
