package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/internal/testenv/standin"
)

// BenchmarkExamplesGain has the command label rows 101 to 300 of the banking messages by direct,
// without examples and with the first 100 rows as examples. $MIRROR_BENCH_MODEL is given to -m.
// $MIRROR_BENCH_JOURNAL is the folder of the store, so it can be stopped and resumed.
func BenchmarkExamplesGain(b *testing.B) {
	model := os.Getenv("MIRROR_BENCH_MODEL")
	journal := os.Getenv("MIRROR_BENCH_JOURNAL")
	if model == "" || journal == "" {
		b.Skip("takes many minutes; set MIRROR_BENCH_MODEL to a value of -m, and MIRROR_BENCH_JOURNAL to a folder")
	}
	path := testenv.Shared(b, "data/benchmarks/banking.jsonl")
	var labels []string
	for _, row := range readerRows(b, path) {
		labels = append(labels, row.Answer)
	}
	slices.Sort(labels)
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	lines := slices.Collect(bytes.Lines(data))
	examples := writeTemp(b, "examples.jsonl", slices.Concat(lines[:100]...))
	rows := writeTemp(b, "rows.jsonl", slices.Concat(lines[100:300]...))

	binary := buildMirror(b)
	label := func(name, examples string) []calibrate.Outcome {
		cmd := exec.CommandContext(b.Context(), binary, "run", rows, "--examples", examples,
			"--template", "What is this message to a bank about?\n{question}",
			"--choices", strings.Join(slices.Compact(slices.Clone(labels)), ","),
			"--method", "direct", "--system", "/no_think", "-m", model, "--concurrency", "1", "--timeout", "90m")
		cmd.Env = append(os.Environ(), "MIRROR_HOME="+journal)
		cmd.Stderr = os.Stderr
		output, err := cmd.Output()
		if err != nil {
			b.Fatal(err)
		}
		return scoreOutput(b, name, output)
	}

	for b.Loop() {
		plain := label("the labels alone", "none")
		taught := label("five examples", examples)
		var paired stats.Paired
		for i := range plain {
			paired.Add(taught[i].Correct, plain[i].Correct)
		}
		aurocGain := bootstrap(len(plain), func(sample []int) float64 {
			return aurocOf(taught, sample) - aurocOf(plain, sample)
		})
		b.Logf("paired gain: accuracy %s, AUROC %s; %+v", interval(paired.Difference()), aurocGain, paired)
	}
}

// scoreOutput logs the measures of a run's output, and returns the outcome of each row.
func scoreOutput(b *testing.B, name string, output []byte) []calibrate.Outcome {
	var outcomes []calibrate.Outcome
	var right, voted int
	for line := range bytes.Lines(output) {
		var row struct{ Mirror mirror.Result }
		if err := json.Unmarshal(line, &row); err != nil {
			b.Fatal(err)
		}
		r := row.Mirror
		outcomes = append(outcomes, calibrate.Outcome{Confidence: r.Confidence, Correct: *r.Correct})
		if *r.Correct {
			right++
		}
		if r.Probabilities == nil {
			voted++
		}
	}
	b.Logf("%s: %d rows, %d by a vote, accuracy %s, AUROC %s", name, len(outcomes), voted,
		interval(stats.Proportion(right, len(outcomes))), interval(auroc(outcomes)))
	return outcomes
}

func aurocOf(outcomes []calibrate.Outcome, sample []int) float64 {
	var picked []calibrate.Outcome
	for _, i := range sample {
		picked = append(picked, outcomes[i])
	}
	value, _ := calibrate.AUROC(picked)
	return value
}

// BenchmarkExamplesChoice has the command label 2,000 rows with 100,000 examples of invented words.
// The time for a question is the processor's from the first call to the end, less that of a
// run without examples. The memory is the command's peak. It needs Linux.
func BenchmarkExamplesChoice(b *testing.B) {
	const examples, questions = 100_000, 2000
	binary := buildMirror(b)

	for _, words := range []int{12, 200} {
		b.Run(fmt.Sprint(words, "words"), func(b *testing.B) {
			labelled := writeTemp(b, "examples.csv", inventMessages(1, examples, words))
			rows := writeTemp(b, "rows.csv", inventMessages(2, questions, words))
			for b.Loop() {
				plain := measureLabelling(b, binary, rows, "none")
				taught := measureLabelling(b, binary, rows, labelled)
				each := (taught.asking - plain.asking).Seconds() * 1000 / questions
				b.ReportMetric(taught.starting.Seconds(), "s-to-start")
				b.ReportMetric(each, "ms/question")
				b.ReportMetric(taught.megabytes, "MB")
				if each >= 5 || taught.megabytes >= 500 {
					b.Errorf("took %.1f ms a question and %.0f MB; want under 5 and 500", each, taught.megabytes)
				}
			}
		})
	}
}

// A footprint is the processor's time before and after a command's first call, and its peak memory.
type footprint struct {
	starting, asking time.Duration
	megabytes        float64
}

func measureLabelling(b *testing.B, binary, rows, examples string) footprint {
	server := standin.Start(b, standin.Config{})
	cmd := exec.CommandContext(b.Context(), binary, "run", rows, "--examples", examples,
		"--template", "Which team? {message}", "--choices", "billing,delivery",
		"--method", "direct", "-m", "vllm/adder", "--base-url", server.URL)
	cmd.Env = append(os.Environ(), "MIRROR_HOME="+b.TempDir())
	var log strings.Builder
	cmd.Stderr = &log
	forgetPeak()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()

	for server.Calls() == 0 && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	stat, statErr := os.ReadFile(fmt.Sprintf("/proc/%d/stat", cmd.Process.Pid))
	if err := cmp.Or(<-ended, statErr); err != nil {
		b.Fatalf("%v: %s", err, &log)
	}

	var used footprint
	for _, field := range strings.Fields(string(stat))[13:15] { // user and system time, in hundredths of a second
		ticks, _ := strconv.Atoi(field)
		used.starting += time.Duration(ticks) * time.Second / 100
	}
	state := cmd.ProcessState
	used.asking = state.UserTime() + state.SystemTime() - used.starting
	used.megabytes = float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	return used
}

// inventMessages returns a CSV file of labelled messages. A few of their words are common, and most are rare.
func inventMessages(seed uint64, rows, words int) []byte {
	spelling := rand.New(rand.NewPCG(0, 0))
	vocabulary := make([]string, 30_000)
	for i := range vocabulary {
		for range 1 + spelling.IntN(4) {
			vocabulary[i] += string([]byte{"bcdfghklmnprstvw"[spelling.IntN(16)], "aeiou"[spelling.IntN(5)]})
		}
	}

	random := rand.New(rand.NewPCG(seed, seed))
	zipf := rand.NewZipf(random, 1.1, 2, uint64(len(vocabulary)-1))
	file := []byte("message,label\n")
	for range rows {
		for range words {
			file = append(file, vocabulary[zipf.Uint64()]+" "...)
		}
		file = append(file, []string{",billing\n", ",delivery\n"}[random.IntN(2)]...)
	}
	return file
}

func writeTemp(b *testing.B, name string, data []byte) string {
	path := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}
