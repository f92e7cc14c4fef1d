package review

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

var teams = []string{"billing", "delivery", "account"}

// A row is a made-up result, and the answer that a reviewer would give.
type row struct {
	text, truth, known string
	examples           []store.Example
	mirror.Result
}

// voted returns a result in which so many of ten replies gave the answer, and the rest its rival.
func voted(given, rival string, count int) mirror.Result {
	r := mirror.Result{Answer: given, Confidence: float64(count+1) / 12, Samples: 10}
	r.Votes = []vote.Count{{Answer: given, Count: count}}
	if count < 10 {
		r.Votes = append(r.Votes, vote.Count{Answer: rival, Count: 10 - count})
	}
	for _, v := range r.Votes {
		reply := mirror.Reply{Text: "It reads like " + v.Answer + "."}
		r.Trace = append(r.Trace, mirror.Call{Purpose: mirror.PurposeSample, Answer: v.Answer, Reply: reply})
	}
	return r
}

// tickets returns rows whose votes are wrong more often the less they agree. Row 7 failed.
func tickets(n int) []row {
	rng := rand.New(rand.NewPCG(1, 1))
	rows := make([]row, n)
	for i := range rows {
		count := 10 - min(int(1.5*rng.ExpFloat64()), 5)
		truth := rng.IntN(3)
		given, rival := teams[truth], teams[(truth+1)%3]
		if rng.Float64() < 0.01+0.02*float64((10-count)*(10-count)) {
			given, rival = rival, given
		}
		rows[i] = row{text: fmt.Sprint("Ticket ", i), truth: teams[truth], Result: voted(given, rival, count)}
	}
	rows[7].Result = mirror.Result{Error: "the server failed", Abstained: true}
	return rows
}

// A fixture is a stored run.
type fixture struct {
	*testing.T
	st   *store.Store
	run  store.Run
	rows []row
}

func ticketRun(t *testing.T, n int) *fixture {
	return storeRun(t, mirror.Settings{Format: answer.Format{Kind: answer.Auto, Choices: teams}}, tickets(n))
}

func storeRun(t *testing.T, settings mirror.Settings, rows []row) *fixture {
	t.Helper()
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	must(t, err)
	t.Cleanup(func() { st.Close() })
	return (&fixture{T: t, st: st}).another(store.Task{Settings: settings}, rows)
}

// another stores a run beside the fixture's.
func (f *fixture) another(task store.Task, rows []row) *fixture {
	f.Helper()
	task.Models = []calibrate.Source{{Name: "ollama/small"}}
	f = &fixture{T: f.T, st: f.st, rows: rows}
	var err error
	f.run, err = f.st.Begin(f.Context(), store.Header{Command: "run", Parts: []store.Part{{
		Dataset: "tickets",
		Digest:  fmt.Sprint(len(rows)),
		Rows:    len(rows),
		Layout:  store.Layout{Columns: []string{"id", "message"}},
		Task:    task,
	}}})
	must(f.T, err)

	var wg sync.WaitGroup
	for i := range rows {
		wg.Go(func() { f.put(i) })
	}
	wg.Wait()
	return f
}

func (f *fixture) put(i int) {
	cells := []store.Cell{{Text: fmt.Sprint(i)}, {Text: f.rows[i].text}}
	item := store.Item{Question: f.rows[i].text, Row: store.Row{Cells: cells}}
	item.Known = f.rows[i].known
	item.Examples = f.rows[i].examples
	if template := f.run.Parts[0].Template; template != "" {
		item.Question = strings.Replace(template, "{message}", item.Question, 1)
	}
	if f.run.Parts[0].QuestionColumn == "id" {
		item.Question = cells[0].Text
	}
	if err := f.st.Put(f.run.ID, store.Entry{Index: i, Item: item, Result: f.rows[i].Result}); err != nil {
		f.Error(err)
	}
}

// begin begins a review that does not teach.
func (f *fixture) begin(terms store.Terms) *Review {
	f.Helper()
	return f.start(Options{Terms: terms, Teach: new(0)})
}

func (f *fixture) start(opt Options) *Review {
	f.Helper()
	r, err := Begin(f.Context(), f.st, f.run, opt)
	must(f.T, err)
	return r
}

// refuses wants a review not to begin or go on.
func (f *fixture) refuses(opt Options, reason string) {
	f.Helper()
	_, err := Begin(f.Context(), f.st, f.run, opt)
	wantRefusal(f.T, err, reason)
}

func (f *fixture) status(r *Review) Status {
	f.Helper()
	s, err := r.Status(f.Context())
	must(f.T, err)
	return s
}

// give labels a row as the page does.
func (f *fixture) give(r *Review, row int, text string, audit bool) view {
	f.Helper()
	v, err := r.serveLabel(f.Context(), request{Row: row + 1, Answer: text, Audit: audit})
	must(f.T, err)
	return v
}

// work gives the true label to the rows of a stage.
func (f *fixture) work(r *Review, stage Stage) Status {
	f.Helper()
	must(f.T, r.advance(f.Context(), false, nil))
	s := f.status(r)
	for s.Stage == stage {
		s = f.give(r, s.due[0], f.rows[s.due[0]].truth, stage == Audit).Status
	}
	return s
}

type final struct {
	Final  *string
	Source string
}

func (f *fixture) finals(r *Review) (finals []final) {
	f.Helper()
	var out bytes.Buffer
	must(f.T, r.WriteFinal(f.Context(), "", &out, store.Brief))
	for dec := json.NewDecoder(&out); dec.More(); {
		var line struct{ Mirror final }
		must(f.T, dec.Decode(&line))
		finals = append(finals, line.Mirror)
	}
	return finals
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Status{}, Import{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantRefusal(t *testing.T, err error, part string) {
	t.Helper()
	if !llm.IsInvalid(err) || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v; want a refusal with %q", err, part)
	}
}
