package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/provider/local"
)

// BenchmarkDirect labels banking messages, one at a time, on the local model in
// $MIRROR_BENCH_MODEL: by direct writing the label, by direct writing a letter
// for it, and by the default method. -benchtime 200x takes the first 200, of
// which the letter is tried on every second and the default on every 40th. Without
// -v, the log is cut short.
func BenchmarkDirect(b *testing.B) {
	name := os.Getenv("MIRROR_BENCH_MODEL")
	if name == "" {
		b.Skip("takes seconds a row; to run it, set MIRROR_BENCH_MODEL to ORG/REPO or PATH.gguf")
	}
	rows := readerRows(b, testenv.Shared(b, "data/benchmarks/banking.jsonl"))
	var labels, letters []string
	for _, row := range rows {
		labels = append(labels, row.Answer)
	}
	labels, meanings := slices.Compact(slices.Sorted(slices.Values(labels))), map[string]string{}
	for i, label := range labels {
		letters = append(letters, string(rune('A'+i)))
		meanings[letters[i]] = label
	}
	direct := mirror.Settings{Method: mirror.MethodDirect}
	byLabel, byLetter := &labeller{settings: direct, every: 1}, &labeller{settings: direct, every: 2}
	byVote := &labeller{settings: mirror.Settings{Format: answer.Format{Choices: labels}}, every: 40}
	byLabel.settings.Choices, byLetter.settings.Choices, byLetter.settings.Descriptions = labels, letters, meanings

	for b.Loop() { // to learn how many rows
	}
	model, err := local.Open(b.Context(), local.Config{Model: name})
	if err == nil {
		defer model.Close()
		err = model.Start(b.Context())
	}
	if err != nil {
		b.Fatal(err)
	}
	rows = rows[:min(b.N, len(rows))]
	byLabel.run(b, "label", model, rows)
	byVote.run(b, "default", model, rows)
	byLetter.run(b, "letter", model, rows)

	var paired stats.Paired
	for i, o := range byLetter.outcomes {
		paired.Add(o.Correct, byLabel.outcomes[i*byLetter.every].Correct)
	}
	ratio := stats.Mean(byLabel.seconds).Value / stats.Mean(byVote.seconds).Value
	b.Logf("letter and label: %+v, difference %s; direct takes %.3f of the default's time",
		paired, interval(paired.Difference()), ratio)
	if ratio > 0.1 {
		b.Error("want at most a tenth")
	}
}

// A labeller keeps how one way to ask did.
type labeller struct {
	settings mirror.Settings
	every    int // of the rows
	seconds  []float64
	outcomes []calibrate.Outcome
}

func (l *labeller) run(b *testing.B, name string, model mirror.Model, rows []readerRow) {
	solver, err := mirror.New(mirror.Config{Model: model, Settings: l.settings})
	if err != nil {
		b.Fatal(err)
	}
	var right, voted, calls int
	for i := 0; i < len(rows); i += l.every {
		began := time.Now()
		r, err := solver.Ask(b.Context(), "What is this message to a bank about?\n"+rows[i].Question)
		if err != nil {
			b.Fatal(err)
		}
		correct := r.Answer == rows[i].Answer || l.settings.Descriptions[r.Answer] == rows[i].Answer
		l.seconds = append(l.seconds, time.Since(began).Seconds())
		l.outcomes = append(l.outcomes, calibrate.Outcome{Confidence: r.Confidence, Correct: correct})
		b.Logf("%s %d: %s for %s at %.4f, %d calls, %.1f s",
			name, i, r.Answer, rows[i].Answer, r.Confidence, r.Usage.Calls, time.Since(began).Seconds())
		calls += r.Usage.Calls
		if correct {
			right++
		}
		if r.Samples > 1 {
			voted++
		}
	}
	n := len(l.outcomes)
	b.Logf("%s, %d rows, %d by a vote, %d calls: %s s a row, accuracy %s, AUROC %s, ECE %.3f", name, n, voted, calls,
		interval(stats.Mean(l.seconds)), interval(stats.Proportion(right, n)),
		interval(auroc(l.outcomes)), calibrate.ECE(l.outcomes))
}

// auroc returns the AUROC with a percentile interval from 2,000 resamples.
func auroc(outcomes []calibrate.Outcome) (in stats.Interval) {
	chance, resample := rand.New(rand.NewPCG(1, 1)), slices.Clone(outcomes)
	values := make([]float64, 2000)
	for i := range values {
		for j := range resample {
			resample[j] = outcomes[chance.IntN(len(outcomes))]
		}
		values[i], _ = calibrate.AUROC(resample)
	}
	slices.Sort(values)
	in.Value, _ = calibrate.AUROC(outcomes)
	in.Low, in.High = values[50], values[1949]
	return in
}

func interval(in stats.Interval) string {
	return fmt.Sprintf("%.3f (%.3f to %.3f)", in.Value, in.Low, in.High)
}
