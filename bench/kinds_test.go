package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/mirrortest"
	"github.com/mirror/mirror/vote"
)

type poolRow struct {
	Question string
	Answer   json.RawMessage
	Replies  []string
	Right    []bool // of each reply, as its publisher's annotators judged it
}

func poolRows(tb testing.TB, name string) []poolRow {
	data, err := os.ReadFile(filepath.Join(testenv.Shared(tb, "data/pools"), name+".jsonl"))
	if err != nil {
		tb.Fatal(err)
	}
	var rows []poolRow
	for line := range strings.Lines(string(data)) {
		var row poolRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			tb.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// vote takes a vote of as many replies as the row has.
func (row poolRow) vote(tb testing.TB, model mirror.Model, s mirror.Settings) mirror.Result {
	s.Method = mirror.MethodSelf
	s.Stop = vote.Never
	s.Samples = len(row.Replies)
	solver, err := mirror.New(mirror.Config{Model: model, Settings: s})
	if err != nil {
		tb.Fatal(err)
	}
	r, err := solver.Ask(tb.Context(), row.Question)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// replyIsRight reports whether the reply that won was judged right.
func (row poolRow) replyIsRight(r mirror.Result) bool {
	i := slices.IndexFunc(row.Replies, func(reply string) bool { return answer.Visible(reply) == r.Reply })
	return i >= 0 && row.Right[i]
}

// poolFigures are those of a vote of all the replies to each question, by rules alone.
type poolFigures struct{ right, unanimous, auroc float64 }

// A pool is a recording with a way to vote on it, and the least that it must reach.
type pool struct {
	file     string
	settings mirror.Settings
	right    func(poolRow, mirror.Result) bool
	least    poolFigures
}

// BenchmarkProse votes among four systems' answers to trivia questions.
func BenchmarkProse(b *testing.B) {
	prose := mirror.Settings{Format: answer.Format{Kind: answer.Prose}}
	b.Run("prose", pool{"prose-triviaqa", prose, poolRow.replyIsRight, poolFigures{right: 89.54, auroc: 0.85}}.measure)
	b.Run("auto", pool{"prose-triviaqa", mirror.Settings{}, poolRow.replyIsRight, poolFigures{right: 87.68}}.measure)
}

// BenchmarkRecords votes among five records, each a reason and a set of tags.
func BenchmarkRecords(b *testing.B) {
	schema, err := os.ReadFile(filepath.Join(testenv.Shared(b, "data/pools"), "json-tags.schema.json"))
	if err != nil {
		b.Fatal(err)
	}
	s := mirror.Settings{Format: answer.Format{Schema: schema}}
	right := func(row poolRow, r mirror.Result) bool {
		right, _ := s.Grade(row.Question, r, string(row.Answer))
		return right
	}
	b.Run("fields", pool{"json-tags-smollm3", s, right, poolFigures{right: 53, unanimous: 37, auroc: 0.72}}.measure)
}

func (p pool) measure(b *testing.B) {
	rows := poolRows(b, p.file)
	var outcomes []calibrate.Outcome
	var correct, unanimous int
	for b.Loop() {
		outcomes = nil
		correct, unanimous = 0, 0
		for _, row := range rows {
			r := row.vote(b, mirrortest.New(row.Replies...), p.settings)
			outcome := calibrate.Outcome{Confidence: r.Confidence, Correct: p.right(row, r)}
			outcomes = append(outcomes, outcome)
			if outcome.Correct {
				correct++
			}
			if r.Answer != "" && r.Votes[0].Count == r.Samples {
				unanimous++
			}
		}
	}

	percent := func(n int) float64 { return 100 * float64(n) / float64(len(rows)) }
	got := poolFigures{right: percent(correct), unanimous: percent(unanimous)}
	got.auroc, _ = calibrate.AUROC(outcomes)
	interval := stats.Proportion(correct, len(rows))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(got.right, "%right")
	b.ReportMetric(100*interval.Low, "%low")
	b.ReportMetric(100*interval.High, "%high")
	b.ReportMetric(got.unanimous, "%unanimous")
	b.ReportMetric(got.auroc, "AUROC")
	if got.right < p.least.right || got.unanimous < p.least.unanimous || got.auroc < p.least.auroc {
		b.Errorf("got %+v, want at least %+v", got, p.least)
	}
}
