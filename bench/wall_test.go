package bench

import (
	"math"
	"os"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/provider/local"
)

// BenchmarkWall times the default and the paper's settings on the local model in
// $MIRROR_BENCH_MODEL. Each iteration puts the next question of SVAMP to both,
// one after the other, so -benchtime 20x takes the first twenty. Without -v, the
// log is cut short.
func BenchmarkWall(b *testing.B) {
	name := os.Getenv("MIRROR_BENCH_MODEL")
	if name == "" {
		b.Skip("takes minutes a question; to run it, set MIRROR_BENCH_MODEL to ORG/REPO or PATH.gguf")
	}
	rows := readerRows(b, testenv.Shared(b, "data/benchmarks/svamp.jsonl"))
	model, err := local.Open(b.Context(), local.Config{Model: name})
	if err != nil {
		b.Fatal(err)
	}
	defer model.Close()
	if err := model.Start(b.Context()); err != nil {
		b.Fatal(err)
	}

	ours := &stopwatch{name: "default"}
	paper := &stopwatch{name: "paper", settings: mirror.Paper()}
	var logRatios []float64
	for i := 0; b.Loop(); i++ {
		// Whichever goes second finds the question in the prefix cache, so they take turns.
		for _, w := range [][]*stopwatch{{ours, paper}, {paper, ours}}[i%2] {
			w.ask(b, model, rows[i%len(rows)].Question)
		}
		logRatios = append(logRatios, math.Log(paper.seconds[i]/ours.seconds[i]))
		b.Logf("question %d: %.0f s and %v calls by default, %.0f s and %v calls as in the paper",
			i+1, ours.seconds[i], ours.calls[i], paper.seconds[i], paper.calls[i])
	}

	// A benchmark that fails prints no metrics, so the figures go to the log.
	speedup := paper.report(b) / ours.report(b)
	ratio := stats.Mean(logRatios)
	b.Logf("%.2f times as fast in all; the geometric mean over questions is %.1f (%.1f to %.1f)",
		speedup, math.Exp(ratio.Value), math.Exp(ratio.Low), math.Exp(ratio.High))
	if speedup < 3 {
		b.Errorf("the default is %.2f times as fast as the paper's settings, want 3", speedup)
	}
}

// A stopwatch keeps what each question cost under some settings.
type stopwatch struct {
	name           string
	settings       mirror.Settings
	seconds, calls []float64
}

func (w *stopwatch) ask(b *testing.B, model mirror.Model, question string) {
	b.Helper()
	w.settings.Kind = answer.Number
	solver, err := mirror.New(mirror.Config{Model: model, Settings: w.settings})
	if err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	r, err := solver.Ask(b.Context(), question)
	if err != nil {
		b.Fatal(err)
	}
	w.seconds = append(w.seconds, time.Since(start).Seconds())
	w.calls = append(w.calls, float64(r.Usage.Calls))
}

// report logs the means, and returns that of the seconds.
func (w *stopwatch) report(b *testing.B) float64 {
	b.Helper()
	seconds := stats.Mean(w.seconds)
	b.Logf("%s: %.0f ± %.0f s and %.1f calls a question",
		w.name, seconds.Value, seconds.High-seconds.Value, stats.Mean(w.calls).Value)
	return seconds.Value
}
