package dataset

import (
	"io"
	"iter"
	"strconv"

	"github.com/mirror/mirror/internal/table"
)

// ReadColumn reads [Options.AnswerColumn] in stored rows, as it would be read in their
// file. It returns each row's answer in canonical form, or "" where there is none.
func ReadColumn(name string, l table.Layout, rows iter.Seq2[table.Row, error], opt Options) ([]string, error) {
	s, err := newSet(opt)
	if err != nil {
		return nil, err
	}
	next, stop := iter.Pull2(rows)
	defer stop()
	if err := s.read(name, storedSource{l, next}); err != nil {
		return nil, err
	}
	defer s.Close()

	var answers []string
	for item, err := range s.Items() {
		if err != nil {
			return nil, err
		}
		answers = append(answers, item.Known.WithUnit())
	}
	return answers, nil
}

// KnownColumns names the columns in which opt finds the known answers. The sample
// is the first rows.
func KnownColumns(l table.Layout, sample []table.Row, opt Options) ([]string, error) {
	s, err := newSet(opt)
	if err != nil {
		return nil, err
	}
	s.Layout = l
	s.sample = sample
	err = s.findColumns()
	return s.knownColumns(), err
}

type storedSource struct {
	layout table.Layout
	next   func() (table.Row, error, bool)
}

func (s storedSource) Next() (table.Row, error) {
	row, err, ok := s.next()
	if !ok {
		return row, io.EOF
	}
	return row, err
}

func (s storedSource) Describe() (table.Layout, []string) { return s.layout, nil }

func (storedSource) Place(line int) string { return "line " + strconv.Itoa(line) }
