package bench

import (
	"context"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/provider/replay"
)

// BenchmarkCost counts the calls and serial steps of a question, by default and
// under the paper's settings. Replies come from a recording, guided ones too, and
// reflections from a stand-in. So it shows cost, and nothing of accuracy.
func BenchmarkCost(b *testing.B) {
	for _, file := range []struct {
		name string
		kind answer.Kind
	}{
		{"choice-exams-gpt-3.5", answer.Choice},
		{"date-gpt-3.5", answer.Date},
		{"math-math500-phi-4", answer.Math},
	} {
		b.Run(file.name, func(b *testing.B) {
			path := testenv.Shared(b, "data/pools/"+file.name+".jsonl")
			for b.Loop() {
				calls, steps := meanCost(b, path, mirror.Settings{}, file.kind)
				paperCalls, paperSteps := meanCost(b, path, mirror.Paper(), file.kind)
				b.ReportMetric(calls.Value, "calls")
				b.ReportMetric(calls.High-calls.Value, "±calls")
				b.ReportMetric(steps.Value, "steps")
				b.ReportMetric(steps.High-steps.Value, "±steps")
				b.ReportMetric(paperCalls.Value, "paper-calls")
				b.ReportMetric(paperSteps.Value, "paper-steps")
				if calls.Value > 7.5 || steps.Value > 3.2 {
					b.Errorf("%.2f calls in %.2f steps, want at most 7.5 in 3.2", calls.Value, steps.Value)
				}
			}
		})
	}
}

func meanCost(b *testing.B, path string, settings mirror.Settings, kind answer.Kind) (calls, steps stats.Interval) {
	b.Helper()
	recording, err := replay.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	settings.Kind = kind
	solver, err := mirror.New(mirror.Config{
		Settings: settings,
		Model: mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
			if req.Purpose == mirror.PurposeReflect {
				return mirror.Reply{Text: "<CHECKING> Check each step."}, nil
			}
			req.Purpose = mirror.PurposeSample
			return recording.Complete(ctx, req)
		}),
	})
	if err != nil {
		b.Fatal(err)
	}
	var allCalls, allSteps []float64
	for _, row := range readerRows(b, path) {
		r, err := solver.Ask(b.Context(), row.Question)
		if err != nil {
			b.Fatal(err)
		}
		allCalls = append(allCalls, float64(r.Usage.Calls))
		allSteps = append(allSteps, float64(r.Steps))
	}
	return stats.Mean(allCalls), stats.Mean(allSteps)
}
