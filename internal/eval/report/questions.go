package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/store"
)

// A room bounds what a page holds, so that it can be sent and opens promptly.
// The measures always cover every question.
type room struct {
	rows          int // over all results
	questionBytes int // over all data sets
	traceBytes    int // over all results
}

var pageRoom = room{rows: 100_000, questionBytes: 6 << 20, traceBytes: 16 << 20}

// Longer texts lose their middle.
const (
	maxAnswer = 200
	maxText   = 8000
)

// A mark is something that the page can filter on. Its script has the same list.
type mark int

const (
	wrong mark = 1 << iota
	unanimous
	rescued
	spoiled
	failed
	copied
	changed // right where a result that it is compared with is wrong, or the reverse
)

// ranks is the number of values that rank returns.
const ranks = 4

// rank says how late a row gets room: 0 for those that a reader opens first.
func (m mark) rank() int {
	switch {
	case m&(rescued|spoiled|failed) != 0:
		return 0
	case m&changed != 0, m&wrong != 0 && m&unanimous != 0:
		return 1
	case m&wrong != 0:
		return 2
	}
	return 3
}

// A listing tells the script of one result, whose data is in elements of their own.
type listing struct {
	eval.Key
	Group     int    `json:"group"`
	Votes     bool   `json:"votes"`
	Baseline  string `json:"baseline,omitempty"` // that rescued and spoiled refer to
	Part      int    `json:"part"`               // as --part counts
	Texts     int    `json:"texts"`              // the result whose element holds the questions
	Questions int    `json:"questions"`
	Listed    int    `json:"listed"`
	Traced    int    `json:"traced"`
}

// A confusion is one of a result's, with the indexes of its rows.
type confusion struct {
	Name string `json:"name"`
	Rows []int  `json:"rows"`
}

// writeQuestions writes the data of the list of questions, as JSON elements that
// the script parses only when it needs them.
func writeQuestions(w *bufio.Writer, ev *eval.Evaluation, entries eval.Source, left room) error {
	holders := map[uint64]int{} // of each wording, the first result that has it
	for i, r := range slices.Backward(ev.Results) {
		holders[r.Wording()] = i
	}
	rowsEach := left.rows / len(ev.Results)
	textBytesEach := left.questionBytes / len(holders)

	var listings []listing
	for i, r := range ev.Results {
		baseline := baselineOf(ev, r)
		s := sheet{
			marks:   marksOf(ev, r, baseline),
			rowRoom: rowsEach,
			rows:    [][]any{},
			traces:  traceShelf{room: left.traceBytes / (len(ev.Results) - i)},
		}
		if holders[r.Wording()] == i {
			s.texts = map[int][2]string{}
			s.textRoom = min(textBytesEach/max(1, min(r.Questions, rowsEach)), 4*maxText)
		}
		if err := s.read(entries, r); err != nil {
			return err
		}
		if err := s.write(w, i, r); err != nil {
			return err
		}
		left.traceBytes -= s.traces.size

		l := listing{
			Key:       r.Key,
			Group:     groupOf(ev, r),
			Votes:     r.Votes(),
			Part:      r.Index + 1,
			Texts:     holders[r.Wording()],
			Questions: r.Questions,
			Listed:    len(s.rows),
			Traced:    len(s.traces.byRow()),
		}
		if baseline != nil {
			l.Baseline = baseline.Method
		}
		listings = append(listings, l)
	}
	return writeData(w, "index", map[string]any{"run": ev.Run, "results": listings})
}

// writeData writes JSON, in which the encoder has escaped every "<".
func writeData(w *bufio.Writer, id string, value any) error {
	fmt.Fprintf(w, `<script type="application/json" id="data-%s">`, id)
	if err := json.NewEncoder(w).Encode(value); err != nil {
		return err
	}
	_, err := w.WriteString("</script>\n")
	return err
}

func groupOf(ev *eval.Evaluation, r *eval.Result) int {
	return slices.IndexFunc(ev.Groups, func(g *eval.Group) bool { return slices.Contains(g.Results, r) })
}

// addressOf returns the address at which the page lists some questions. The script reads it in address.js.
func addressOf(ev *eval.Evaluation, s *eval.Selection) template.URL {
	group := groupOf(ev, s.Of)
	query := url.Values{"group": {strconv.Itoa(group + 1)}, "method": {s.Of.Method}, "filter": {s.Filter}}
	if s.Against != nil {
		name := s.Against.Method
		if groupOf(ev, s.Against) != group {
			name += " of " + s.Against.Model
		}
		query.Set("against", name)
	}
	if s.Confusion > 0 {
		query.Set("confusion", strconv.Itoa(s.Confusion))
	}
	return template.URL("#" + query.Encode()) //nolint:gosec // every value is escaped
}

// baselineOf returns the result against which r rescues and spoils answers, or nil.
func baselineOf(ev *eval.Evaluation, r *eval.Result) *eval.Result {
	for _, f := range ev.Reflections {
		if f.Result == r {
			return f.Baseline
		}
	}
	return nil
}

// marksOf returns the marks of a result's rows, by their index.
func marksOf(ev *eval.Evaluation, r, baseline *eval.Result) map[int]mark {
	marks := make(map[int]mark, len(r.Rows))
	for _, row := range r.Rows {
		var m mark
		if !row.Correct {
			m |= wrong
		}
		if row.Unanimous {
			m |= unanimous
		}
		if row.Copied {
			m |= copied
		}
		marks[row.Index] = m
	}

	markChanges := func(other *eval.Result, gained, lost mark) {
		for row, theirs := range eval.Common(r, other) {
			if row.Correct && !theirs.Correct {
				marks[row.Index] |= gained
			} else if !row.Correct && theirs.Correct {
				marks[row.Index] |= lost
			}
		}
	}
	if baseline != nil {
		markChanges(baseline, rescued, spoiled)
	}
	for _, c := range ev.Comparisons {
		switch r {
		case c.A:
			markChanges(c.B, changed, changed)
		case c.B:
			markChanges(c.A, changed, changed)
		}
	}
	return marks
}

// A sheet gathers what the page shows of one result.
type sheet struct {
	marks             map[int]mark
	rowRoom, textRoom int

	texts  map[int][2]string // question and known answer; nil if another sheet has them
	rows   [][]any           // index, marks, confidence, votes, replies, error
	traces traceShelf
}

func (s *sheet) read(entries eval.Source, r *eval.Result) error {
	for e, err := range entries(r.Index, store.Traced) {
		if err != nil {
			return err
		}
		if len(s.rows) == s.rowRoom {
			break
		}
		m, measured := s.marks[e.Index]
		if !measured {
			continue
		}
		if e.Result.Error != "" {
			m |= failed
		}

		s.rows = append(s.rows, rowOf(e, m))
		if s.texts != nil {
			s.texts[e.Index] = [2]string{shorten(e.Title(), s.textRoom), shorten(e.Accepted(), maxAnswer)}
		}
		if s.traces.wants(m.rank()) {
			trace, err := json.Marshal(detailOf(r, e))
			if err != nil {
				return err
			}
			s.traces.put(m.rank(), e.Index, trace)
		}
	}
	return nil
}

// rowOf returns an entry's row of the list. It is no object, whose keys would take more room than its values.
func rowOf(e store.Entry, m mark) []any {
	const maxVotes = 20 // the replies show the rest
	votes := [][]any{}
	for _, v := range e.Result.Votes[:min(maxVotes, len(e.Result.Votes))] {
		votes = append(votes, []any{answerShown(e.Result, v.Answer), v.Count})
	}

	confidence := json.Number(fmt.Sprintf("%.2f", e.Result.Confidence))
	if confidence == "1.00" && e.Result.Confidence < 1 {
		confidence = "0.99"
	}
	return []any{e.Index, m, confidence, votes, e.Result.Samples, shorten(e.Result.Error, maxAnswer)}
}

// answerShown returns an answer from a result's votes or trace, which have the winner without its unit.
func answerShown(result mirror.Result, answer string) string {
	if answer == result.Answer {
		answer = result.WithUnit()
	}
	return shorten(answer, maxAnswer)
}

// write writes the elements of the result with an id.
func (s *sheet) write(w *bufio.Writer, id int, r *eval.Result) error {
	confusions := []confusion{}
	for _, c := range r.Confusions {
		listed := c.Rows[:min(len(c.Rows), s.rowRoom)]
		confusions = append(confusions, confusion{Name: c.Name(), Rows: listed})
	}

	elements := []struct {
		name  string
		value any
	}{
		{"texts", s.texts},
		{"rows", s.rows},
		{"confusions", confusions},
		{"traces", s.traces.byRow()},
	}
	for _, element := range elements {
		if err := writeData(w, fmt.Sprintf("%s-%d", element.name, id), element.value); err != nil {
			return err
		}
	}
	return nil
}

// shorten keeps about limit bytes from the two ends of text, and says so.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head := text[:limit/2]
	tail := text[len(text)-limit/2:]
	omitted := term.Count(len(text)-len(head)-len(tail), "byte")
	return strings.ToValidUTF8(fmt.Sprintf("%s [… %s left out …] %s", head, omitted, tail), "")
}
