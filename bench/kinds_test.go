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

// poolFigures are those of a vote of all the replies to each question.
type poolFigures struct{ right, unanimous, auroc float64 }

// BenchmarkProse votes among four systems' answers to trivia questions.
func BenchmarkProse(b *testing.B) {
	right := func(row poolRow, r mirror.Result) bool {
		i := slices.IndexFunc(row.Replies, func(reply string) bool { return answer.Visible(reply) == r.Reply })
		return i >= 0 && row.Right[i]
	}
	benchmarkPool(b, "prose", "prose-triviaqa", mirror.Settings{Format: answer.Format{Kind: answer.Prose}}, right, poolFigures{right: 89.5, auroc: 0.85})
	benchmarkPool(b, "auto", "prose-triviaqa", mirror.Settings{}, right, poolFigures{})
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
	benchmarkPool(b, "fields", "json-tags-smollm3", s, right, poolFigures{right: 53, unanimous: 37, auroc: 0.72})
}

func benchmarkPool(b *testing.B, name, file string, s mirror.Settings, right func(poolRow, mirror.Result) bool, least poolFigures) {
	b.Run(name, func(b *testing.B) {
		data, err := os.ReadFile(filepath.Join(testenv.Shared(b, "data/pools"), file+".jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		var (
			outcomes           []calibrate.Outcome
			correct, unanimous int
		)
		for b.Loop() {
			outcomes, correct, unanimous = nil, 0, 0
			for line := range strings.Lines(string(data)) {
				var row poolRow
				if err := json.Unmarshal([]byte(line), &row); err != nil {
					b.Fatal(err)
				}
				s.Method, s.Stop, s.Samples = mirror.MethodSelf, vote.Never, len(row.Replies)
				solver, err := mirror.New(mirror.Config{Model: mirrortest.New(row.Replies...), Settings: s})
				if err != nil {
					b.Fatal(err)
				}
				r, err := solver.Ask(b.Context(), row.Question)
				if err != nil {
					b.Fatal(err)
				}
				outcome := calibrate.Outcome{Confidence: r.Confidence, Correct: right(row, r)}
				if outcomes = append(outcomes, outcome); outcome.Correct {
					correct++
				}
				if r.Answer != "" && r.Votes[0].Count == r.Samples {
					unanimous++
				}
			}
		}
		auroc, _ := calibrate.AUROC(outcomes)
		got := poolFigures{100 * float64(correct) / float64(len(outcomes)), 100 * float64(unanimous) / float64(len(outcomes)), auroc}
		interval := stats.Proportion(correct, len(outcomes))
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(got.right, "%right")
		b.ReportMetric(100*interval.Low, "%low")
		b.ReportMetric(100*interval.High, "%high")
		b.ReportMetric(got.unanimous, "%unanimous")
		b.ReportMetric(got.auroc, "AUROC")
		if got.right < least.right || got.unanimous < least.unanimous || got.auroc < least.auroc {
			b.Errorf("got %+v, want at least %+v", got, least)
		}
	})
}
