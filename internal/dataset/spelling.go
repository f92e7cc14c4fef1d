package dataset

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/table"
)

// spelling is how a column writes numbers and dates, which one cell often cannot
// show: 1.234 and 01/02/2024 each have two readings.
type spelling struct {
	numbers numberStyle
	dates   dateStyle
}

// A clue is the first cell that showed something about its column.
type clue struct {
	line int
	text string
}

func (c clue) found() bool { return c.line > 0 }

func (c *clue) note(line int, text string) {
	if !c.found() {
		*c = clue{line, strings.Clone(text)}
	}
}

// contradiction is the error for two cells that cannot follow one rule.
func (s *Set) contradiction(a clue, aSays string, b clue, bSays, fix string) error {
	if a.line < b.line {
		return s.contradiction(b, bSays, a, aSays, fix)
	}
	return s.errorAt(a.line, "the known answer %.40q has %s, but %.40q on %s has %s; %s",
		a.text, aSays, b.text, s.in.Place(b.line), bSays, fix)
}

var (
	// sheetError matches what a failed formula leaves in a cell.
	sheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])$`)
	// placeholder matches what stands for a missing value, though among texts or
	// labels it may be an answer.
	placeholder = regexp.MustCompile(`^(?i:n/?a|nan|null|none|tbd|todo|[-+]?inf(inity)?|[-–—?]+)$`)
)

// eachAnswer calls f for each of a key's answers that is not blank, and of
// several in a row for the first. Faulty rows are left for check to report.
func (s *Set) eachAnswer(k *key, f func(row table.Row, cell table.Cell)) error {
	for row, err := range s.spool.rows() {
		if err != nil {
			return err
		}
		var cell table.Cell
		if k != s.answer {
			cell = k.cell(s.Layout, row)
		} else if cells, _ := s.answers(row); cells != nil {
			cell = cells[0]
		}
		cell.Text = strings.TrimSpace(cell.Text)
		missing := cell.Text == "" || sheetError.MatchString(cell.Text) || placeholder.MatchString(cell.Text)
		if !missing && cell.Kind != toolCalls {
			f(row, cell)
		}
	}
	return nil
}

// learnSpellings learns how each column of known answers is spelled.
func (s *Set) learnSpellings() error {
	for _, k := range s.keys() {
		if err := s.learnSpelling(k); err != nil {
			return err
		}
	}
	return nil
}

// learnSpelling learns a column's spelling and, if asked, the kind of its answers.
func (s *Set) learnSpelling(k *key) error {
	if len(k.format.Choices) > 0 || len(k.format.Schema) > 0 {
		return nil
	}
	var (
		numbers     numberClues
		dates       dateClues
		total, size int
	)
	err := s.eachAnswer(k, func(row table.Row, cell table.Cell) {
		total++
		size += len(cell.Text)
		if !dates.add(row.Line, cell, func() string { return s.questionOf(row) }) {
			numbers.add(row.Line, cell)
		}
	})
	if err != nil {
		return err
	}

	// Among formulas or texts, 3,5 may be a list and 1.2.2020 a version.
	undecided := k.traits.Undecided
	mostly := func(n int) bool {
		return (undecided || k.format.Choices != nil) && n*2 > total && total-n <= max(1, total/10)
	}
	if k.traits.Number || mostly(numbers.n) || k.traits.Expression && s.Layout.DecimalComma && numbers.n == total {
		k.numbers, err = s.judgeNumbers(numbers)
		if err != nil {
			return err
		}
	}
	if k.traits.Date || mostly(dates.n) {
		k.dates, err = s.judgeDates(dates)
		if err != nil {
			return err
		}
	}

	if undecided && total > 1 && numbers.serials == total && !s.Layout.Objects {
		s.note("read the known answers as numbers, though a spreadsheet stores dates just so; "+
			"if they are dates, format the column %q as dates", k.name)
	}
	if s.opt.Infer && undecided && total > 0 {
		return s.infer(total, size)
	}
	return nil
}

// infer sets the kind from a sample of the known answers, of which there are n
// with size bytes in all. The sample spans the file, which may be sorted.
func (s *Set) infer(n, size int) error {
	const maxSample, maxBytes = 5000, 4 << 20
	var sample []string
	i := 0
	step := 1 + max(n/maxSample, size/maxBytes)
	err := s.eachAnswer(s.answer, func(row table.Row, cell table.Cell) {
		if i%step == 0 {
			text := s.answer.plain(func() string { return s.questionOf(row) }, cell)
			sample = append(sample, strings.Clone(text))
		}
		i++
	})
	if err != nil {
		return err
	}

	s.Format.Kind = answer.Infer(sample)
	s.answer.format = s.Format
	s.traits = kind.TraitsOf(s.Format)
	s.answer.traits = s.traits
	s.answer.reader, err = answer.NewReader(s.Format)
	return err
}

// plain returns a known answer in a spelling that has one reading.
func (sp spelling) plain(question func() string, cell table.Cell) string {
	text := strings.TrimSpace(cell.Value())
	switch cell.Kind {
	case table.Text:
		if date, ok := sp.dates.plain(question, text); ok {
			return date
		}
		return sp.numbers.plain(text)
	case table.Number:
		// Arithmetic in floats leaves 0.30000000000000004 where 0.3 is meant.
		if f, err := strconv.ParseFloat(text, 64); err == nil && floatNoise.MatchString(text) {
			return table.Round(f)
		}
	}
	return text
}

var floatNoise = regexp.MustCompile(`\.\d*(0{6}|9{6})\d{1,2}$`)
