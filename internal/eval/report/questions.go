package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
)

// ranks is the number of values that rank returns.
const ranks = 4

// rank says how late a row gets room: 0 for those that a reader opens first.
func (m mark) rank() int {
	switch {
	case m&(rescued|spoiled|failed) != 0:
		return 0
	case m&wrong != 0 && m&unanimous != 0:
		return 1
	case m&wrong != 0:
		return 2
	}
	return 3
}

// A listing tells the script of one result, whose data is in elements of their own.
type listing struct {
	Group     int    `json:"group"`
	Method    string `json:"method"`
	Votes     bool   `json:"votes"`
	Baseline  string `json:"baseline,omitempty"` // that rescued and spoiled refer to
	Part      int    `json:"part"`               // as --part counts
	Texts     int    `json:"texts"`              // the result whose element holds the questions
	Questions int    `json:"questions"`
	Listed    int    `json:"listed"`
	Traced    int    `json:"traced"`
}

// writeQuestions writes the data of the list of questions, as JSON elements that
// the script parses only when it needs them.
func writeQuestions(w *bufio.Writer, ev *eval.Evaluation, entries eval.Source, left room) error {
	var listings []listing
	holders := map[string]int{} // by wording
	for _, r := range ev.Results {
		holders[wording(r)] = -1
	}
	rowsEach, textEach := left.rows/len(ev.Results), left.questionBytes/len(holders)

	for i, r := range ev.Results {
		l := listing{Method: r.Method, Votes: r.Votes(), Part: r.Index + 1, Texts: holders[wording(r)], Questions: r.Questions}
		l.Group = slices.IndexFunc(ev.Groups, func(g *eval.Group) bool { return slices.Contains(g.Results, r) })
		s := sheet{
			marks: marksOf(ev, r, &l), rowRoom: rowsEach,
			traces: traceShelf{room: left.traceBytes / (len(ev.Results) - i)},
		}
		if l.Texts < 0 || min(listings[l.Texts].Questions, r.Questions) < r.Part.Rows {
			l.Texts, holders[wording(r)] = i, i
			s.texts, s.textRoom = map[int][2]string{}, min(textEach/max(1, min(r.Questions, rowsEach)), 4*maxText)
		}
		if err := s.read(entries, r); err != nil {
			return err
		}
		traces := s.traces.byRow()
		l.Listed, l.Traced = len(s.rows), len(traces)
		listings, left.traceBytes = append(listings, l), left.traceBytes-s.traces.size
		for _, data := range []struct {
			name  string
			value any
		}{{"texts", s.texts}, {"rows", s.rows}, {"traces", traces}} {
			if err := writeData(w, fmt.Sprintf("%s-%d", data.name, i), data.value); err != nil {
				return err
			}
		}
	}
	return writeData(w, "index", map[string]any{"run": ev.Run, "results": listings})
}

// wording is equal for results that have the same questions.
func wording(r *eval.Result) string { return r.Part.Digest + r.Part.Template }

// writeData writes JSON, in which the encoder has escaped every "<".
func writeData(w *bufio.Writer, id string, value any) error {
	fmt.Fprintf(w, `<script type="application/json" id="data-%s">`, id)
	if err := json.NewEncoder(w).Encode(value); err != nil {
		return err
	}
	_, err := w.WriteString("</script>\n")
	return err
}

// marksOf returns the marks of a result's rows, and notes their baseline in l.
func marksOf(ev *eval.Evaluation, r *eval.Result, l *listing) map[int]mark {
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
	for _, f := range ev.Reflections {
		if f.Result != r || f.Baseline == nil {
			continue
		}
		l.Baseline = f.Baseline.Method
		for row, other := range eval.Common(r, f.Baseline) {
			if row.Correct && !other.Correct {
				marks[row.Index] |= rescued
			} else if !row.Correct && other.Correct {
				marks[row.Index] |= spoiled
			}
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
	s.rows = [][]any{}
	for e, err := range entries(r.Index, store.Traced) {
		if err != nil || len(s.rows) == s.rowRoom {
			return err
		}
		m, measured := s.marks[e.Index]
		if !measured {
			continue
		}
		if e.Result.Error != "" {
			m |= failed
		}
		if s.texts != nil {
			s.texts[e.Index] = [2]string{shorten(e.Text(), s.textRoom), shorten(e.Accepted(), maxAnswer)}
		}
		const maxVotes = 20 // the replies show the rest
		votes := [][]any{}
		for _, v := range e.Result.Votes[:min(maxVotes, len(e.Result.Votes))] {
			votes = append(votes, []any{shorten(v.Answer, maxAnswer), v.Count})
		}
		confidence := json.Number(fmt.Sprintf("%.2f", e.Result.Confidence))
		if confidence == "1.00" && e.Result.Confidence < 1 {
			confidence = "0.99"
		}
		s.rows = append(s.rows, []any{e.Index, m, confidence, votes, e.Result.Samples, shorten(e.Result.Error, maxAnswer)})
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

// shorten keeps about limit bytes from the two ends of text, and says so.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s [… %s left out …] %s", head, term.Count(len(text)-len(head)-len(tail), "byte"), tail), "")
}

// A traceShelf keeps the traces of the lowest ranks, and within a rank the
// earliest, that fit in its room.
type traceShelf struct {
	room, size int
	kept       [ranks][]shelved
	closed     int // how many of the last ranks have lost a trace, and take no more
}

type shelved struct {
	index int
	trace json.RawMessage
}

func (t *traceShelf) wants(rank int) bool { return rank < ranks-t.closed }

func (t *traceShelf) put(rank, index int, trace json.RawMessage) {
	if len(trace) > t.room {
		return // it would push out all others, and then go itself
	}
	t.kept[rank], t.size = append(t.kept[rank], shelved{index, trace}), t.size+len(trace)
	for last := ranks - 1; t.size > t.room; {
		if n := len(t.kept[last]); n == 0 {
			last--
		} else {
			t.size -= len(t.kept[last][n-1].trace)
			t.kept[last], t.closed = slices.Delete(t.kept[last], n-1, n), max(t.closed, ranks-last)
		}
	}
}

func (t *traceShelf) byRow() map[int]json.RawMessage {
	traces := map[int]json.RawMessage{}
	for _, s := range slices.Concat(t.kept[:]...) {
		traces[s.index] = s.trace
	}
	return traces
}
