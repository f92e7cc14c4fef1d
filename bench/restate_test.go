package bench

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/provider/local"
)

// BenchmarkRestate has a real model restate the reader's test cases of which the
// rules are unsure, in a seeded random order, for at most five minutes.
func BenchmarkRestate(b *testing.B) {
	name := os.Getenv("MIRROR_BENCH_MODEL")
	if name == "" {
		b.Skip("takes minutes; to run it, set MIRROR_BENCH_MODEL to ORG/REPO or PATH.gguf")
	}
	model, err := local.Open(b.Context(), local.Config{Model: name, Slots: 1, MaxTokens: 256})
	if err != nil {
		b.Fatal(err)
	}
	defer model.Close()

	var tried, restated, right, guessedRight, tokens float64
	end := time.Now().Add(5 * time.Minute)
	for _, c := range unsureCases(b) {
		if time.Now().After(end) {
			break
		}
		voter := mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
			if req.Purpose == mirror.PurposeRestate {
				return model.Complete(ctx, req)
			}
			return mirror.Reply{Text: c.Reply}, nil
		})
		settings := mirror.Settings{Method: mirror.MethodCoT, Format: c.Format}
		solver, err := mirror.New(mirror.Config{Model: voter, Trace: true, Settings: settings})
		if err != nil {
			b.Fatal(err)
		}
		r, err := solver.Ask(b.Context(), c.Question)
		if err != nil {
			b.Fatal(err)
		}
		tried++
		restated += float64(r.Restated)
		tokens += float64(r.Usage.InputTokens + r.Usage.OutputTokens)
		if c.guess == c.Answer {
			guessedRight++
		}
		if r.Answer == c.Answer {
			right++
		} else {
			b.Logf("%q, which is %s, was restated as %s", c.Reply, c.Answer, r.Trace[len(r.Trace)-1].Text)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tried, "replies")
	b.ReportMetric(restated, "restated")
	b.ReportMetric(right, "right")
	b.ReportMetric(guessedRight, "guessed-right")
	b.ReportMetric(tokens/tried, "tokens/call")
}

type unsureCase struct {
	answer.Format
	Question, Reply, Answer string
	guess                   string
}

// unsureCases returns each reply once that has an answer, and leaves the rules unsure.
func unsureCases(b *testing.B) (cases []unsureCase) {
	for _, file := range []string{"readings", "variations"} {
		data, err := os.ReadFile("../answer/testdata/" + file + ".jsonl")
		if err != nil {
			b.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			c := unsureCase{Question: "What is the answer?"}
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				b.Fatal(err)
			}
			r, err := answer.NewReader(c.Format)
			if err != nil {
				b.Fatal(err)
			}
			read := r.Examine(c.Question, c.Reply)
			c.guess = read.Text
			seen := slices.ContainsFunc(cases, func(other unsureCase) bool { return other.Reply == c.Reply })
			if read.Outcome == answer.Unsure && c.Answer != "" && !seen {
				cases = append(cases, c)
			}
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases
}
