package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/testenv"
)

// A readerFloor is the accuracy, in percent, that a plain reader (the last box
// or marker, or else a value from the text) reaches on a recording, and the
// least that ours may.
type readerFloor struct {
	file         string
	plain, least float64
}

// BenchmarkReader reads one real reply to each question, on one core.
func BenchmarkReader(b *testing.B) {
	for _, f := range []readerFloor{
		{"number-gsm8k-gpt-3.5", 81.8, 81.5},
		{"number-gsm8k-gpt-4o-mini", 92.9, 92.6},
		{"number-gsm8k-llama-3-8b", 78.5, 78.2},
		{"number-svamp-qwen2.5-3b", 94.0, 93.7},
		{"yesno-strategyqa-gpt-3.5", 62.8, 62.5},
		{"date-gpt-3.5", 72.1, 71.8},
		{"choice-mmlu-pro-llama-3.1-8b", 45.8, 45.5},
		{"math-gaokao-qwen2.5-3b", 45.5, 52},
	} {
		benchmarkReading(b, "data/replies", f, 1)
	}
}

// BenchmarkReaderVote takes the vote of the first ten replies to each question.
func BenchmarkReaderVote(b *testing.B) {
	for _, f := range []readerFloor{
		{"choice-exams-gpt-3.5", 64.8, 64.3},
		{"date-gpt-3.5", 71.5, 71.0},
		{"choice-gpqa-exaone-32b", 66.7, 66.2},
		{"choice-gpqa-gpt-oss-20b", 70.7, 70.2},
		{"choice-gpqa-phi-4", 72.2, 71.7},
		{"math-math500-gpt-oss-20b", 95.4, 94.9},
		{"math-math500-phi-4", 93.4, 92.9},
	} {
		benchmarkReading(b, "data/pools", f, 10)
	}
}

// benchmarkReading measures a recording under its own kind, which must reach
// the floor, and under auto.
func benchmarkReading(b *testing.B, folder string, f readerFloor, samples int) {
	own, _, _ := strings.Cut(f.file, "-")
	for _, kind := range []answer.Kind{answer.Kind(own), answer.Auto} {
		b.Run(f.file+"/"+string(kind), func(b *testing.B) {
			rows := readerRows(b, filepath.Join(testenv.Shared(b, folder), f.file+".jsonl"))
			r, err := answer.NewReader(answer.Format{Kind: kind})
			if err != nil {
				b.Fatal(err)
			}
			winners := make([]string, len(rows))
			for b.Loop() {
				for i, row := range rows {
					winners[i] = readerVote(r, row.Question, row.Replies[:samples])
				}
			}
			right := 0
			for i, row := range rows {
				if known, err := r.Known(row.Question, row.Answer); err == nil && known.Key == winners[i] {
					right++
				}
			}
			percent := 100 * float64(right) / float64(len(rows))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(percent, "%right")
			b.ReportMetric(f.plain, "%plain")
			b.ReportMetric(float64(b.N*len(rows)*samples)/b.Elapsed().Seconds(), "replies/s")
			if kind != answer.Auto && percent < f.least {
				b.Errorf("%.2f%% right, want %.1f%% or more", percent, f.least)
			}
		})
	}
}

// readerVote returns the key with the most votes; a tie goes to the first seen.
func readerVote(r *answer.Reader, question string, replies []string) (winner string) {
	var keys []string
	votes := map[string]int{}
	for _, reply := range replies {
		if a, ok := r.Read(question, reply); ok {
			keys = append(keys, a.Key)
			votes[a.Key]++
		}
	}
	for _, key := range keys {
		if votes[key] > votes[winner] {
			winner = key
		}
	}
	return winner
}

type readerRow struct {
	Question, Answer string
	Replies          []string
}

func readerRows(b *testing.B, path string) []readerRow {
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	var rows []readerRow
	for line := range strings.Lines(string(data)) {
		var row readerRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			b.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}
