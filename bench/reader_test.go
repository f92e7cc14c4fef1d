package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/testenv"
)

const (
	maxFall   = 0.5 // points by which a recording may fall below its figure
	maxCalls  = 4.0 // percent of the replies that state an answer, and need to be restated or compared
	maxVoters = 10  // replies to each question
)

// A recording holds real replies, which are read as one kind or with a list of labels.
type recording struct {
	file  string // in the folder of public data
	kind  answer.Kind
	right float64 // the percentage of right votes that commit 31a005e reached
}

// labelled stands for a kind: the recording's known answers are its labels.
const labelled answer.Kind = "labels"

// recordings leaves out those of prose and records, which their counters compare: see
// BenchmarkProse and BenchmarkRecords.
var recordings = []recording{
	{"replies/number-gsm8k-gpt-3.5", answer.Number, 82.03},
	{"replies/number-gsm8k-gpt-3.5", answer.Auto, 81.88},
	{"replies/number-gsm8k-gpt-4o-mini", answer.Number, 92.87},
	{"replies/number-gsm8k-gpt-4o-mini", answer.Auto, 92.87},
	{"replies/number-gsm8k-llama-3-8b", answer.Number, 78.47},
	{"replies/number-gsm8k-llama-3-8b", answer.Auto, 78.47},
	{"replies/number-svamp-qwen2.5-3b", answer.Number, 94.00},
	{"replies/number-svamp-qwen2.5-3b", answer.Auto, 94.00},
	{"replies/yesno-strategyqa-gpt-3.5", answer.YesNo, 62.47},
	{"replies/yesno-strategyqa-gpt-3.5", answer.Auto, 62.43},
	{"replies/date-gpt-3.5", answer.Date, 72.14},
	{"replies/date-gpt-3.5", answer.Auto, 72.14},
	{"replies/choice-mmlu-pro-llama-3.1-8b", answer.Choice, 46.18},
	{"replies/choice-mmlu-pro-llama-3.1-8b", answer.Auto, 46.18},
	{"replies/math-gaokao-qwen2.5-3b", answer.Math, 56.81},
	{"replies/math-gaokao-qwen2.5-3b", answer.Auto, 57.07},
	{"replies/label-judges", labelled, 99.50},
	{"pools/choice-exams-gpt-3.5", answer.Choice, 65.33},
	{"pools/choice-exams-gpt-3.5", answer.Auto, 64.32},
	{"pools/date-gpt-3.5", answer.Date, 71.82},
	{"pools/date-gpt-3.5", answer.Auto, 71.82},
	{"pools/choice-gpqa-exaone-32b", answer.Choice, 66.67},
	{"pools/choice-gpqa-exaone-32b", answer.Auto, 66.67},
	{"pools/choice-gpqa-gpt-oss-20b", answer.Choice, 70.71},
	{"pools/choice-gpqa-gpt-oss-20b", answer.Auto, 69.70},
	{"pools/choice-gpqa-phi-4", answer.Choice, 72.22},
	{"pools/choice-gpqa-phi-4", answer.Auto, 72.22},
	{"pools/math-math500-gpt-oss-20b", answer.Math, 98.00},
	{"pools/math-math500-gpt-oss-20b", answer.Auto, 98.00},
	{"pools/math-math500-phi-4", answer.Math, 96.80},
	{"pools/math-math500-phi-4", answer.Auto, 96.80},
	{"sheets/banking-77", labelled, 78.86},
	{"sheets/stance", labelled, 72.58},
}

// TestReaderFloors votes on each recording by rules alone, so that guesses vote. Run
// it with -v for the figures.
func TestReaderFloors(t *testing.T) {
	for _, rec := range recordings {
		t.Run(rec.name(), func(t *testing.T) {
			rows, reader := rec.open(t)
			got := measureReading(rows, reader)
			t.Logf("right %.2f%% (was %.2f%%); a call for %.2f%% of the stated answers, and %.2f%% of all replies",
				got.right, rec.right, got.callsOfStated, got.callsOfAll)

			if got.right < rec.right-maxFall {
				t.Errorf("%.2f%% right, want %.2f%% or more", got.right, rec.right-maxFall)
			}
			if got.callsOfStated > maxCalls {
				t.Errorf("%.2f%% of the stated answers need a call, want at most %g%%", got.callsOfStated, maxCalls)
			}
			// The known answer of a judge is the verdict that its reply states, so every miss is the reader's.
			if rec.file == "replies/label-judges" && got.wrongButSure > 0 {
				t.Errorf("%.2f%% of the verdicts were misread for sure", got.wrongButSure)
			}
		})
	}
}

// TestEqualValues pairs the replies of three models to GSM8K that are surely of one value,
// and counts the pairs that only a comparison can join.
func TestEqualValues(t *testing.T) {
	earlier := map[string][]answer.Answer{} // by question
	pairs, compared := 0, 0
	for _, model := range []string{"gpt-3.5", "gpt-4o-mini", "llama-3-8b"} {
		rows, reader := recording{file: "replies/number-gsm8k-" + model}.open(t)
		for _, row := range rows {
			r := reader.Examine(row.Question, row.Replies[0])
			if r.Outcome != answer.Sure {
				continue
			}
			for _, other := range earlier[row.Question] {
				switch answer.Compare(other, r.Answer) {
				case answer.Undecided:
					compared++
					pairs++
				case answer.Same:
					pairs++
				}
			}
			earlier[row.Question] = append(earlier[row.Question], r.Answer)
		}
	}

	t.Logf("%d of %d pairs need a comparison", compared, pairs)
	if pairs == 0 || 100*float64(compared) > maxCalls*float64(pairs) {
		t.Errorf("want at most %g%%", maxCalls)
	}
}

// BenchmarkReader reads the replies of each recording, on one core.
func BenchmarkReader(b *testing.B) {
	for _, rec := range recordings {
		b.Run(rec.name(), func(b *testing.B) {
			rows, reader := rec.open(b)
			replies := 0
			for b.Loop() {
				for _, row := range rows {
					replies += len(examineRow(reader, row))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(replies)/b.Elapsed().Seconds(), "replies/s")
		})
	}
}

func (rec recording) name() string { return rec.file + "/" + string(rec.kind) }

// open returns the rows of the recording and their reader, or skips if the data is not there.
func (rec recording) open(tb testing.TB) ([]readerRow, *answer.Reader) {
	rows := readerRows(tb, testenv.Shared(tb, filepath.Join("data", rec.file+".jsonl")))
	format := answer.Format{Kind: rec.kind}
	if rec.kind == labelled {
		format = answer.Format{}
		for _, row := range rows {
			if !slices.Contains(format.Choices, row.Answer) {
				format.Choices = append(format.Choices, row.Answer)
			}
		}
	}

	reader, err := answer.NewReader(format)
	if err != nil {
		tb.Fatal(err)
	}
	return rows, reader
}

// readingFigures are percentages.
type readingFigures struct {
	right, wrongButSure float64 // of the questions

	// A reply states an answer if it has a statement, or the rules are sure of it.
	// It needs a call if they are unsure of it, or cannot tell it from an earlier reply.
	callsOfStated float64
	callsOfAll    float64
}

func measureReading(rows []readerRow, reader *answer.Reader) readingFigures {
	var right, wrongButSure, replies, stated, calls, statedCalls int
	for _, row := range rows {
		readings := examineRow(reader, row)
		winner := readerVote(readings)
		known, _ := reader.Known(row.Question, row.Answer) // an unreadable one matches nothing
		if answer.Agree(known, winner.Answer) {
			right++
		} else if winner.Outcome == answer.Sure {
			wrongButSure++
		}

		replies += len(readings)
		for i, r := range readings {
			states := r.Outcome == answer.Sure || r.Outcome == answer.Unsure && r.Stated
			if states {
				stated++
			}
			if r.Outcome == answer.Unsure || needsComparing(r, readings[:i]) {
				calls++
				if states {
					statedCalls++
				}
			}
		}
	}

	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
	return readingFigures{
		right:         percent(right, len(rows)),
		wrongButSure:  percent(wrongButSure, len(rows)),
		callsOfStated: percent(statedCalls, stated),
		callsOfAll:    percent(calls, replies),
	}
}

// needsComparing reports whether r is undecided against an earlier reading, and repeats none.
func needsComparing(r answer.Reading, earlier []answer.Reading) bool {
	repeats := func(e answer.Reading) bool { return e.Answer == r.Answer }
	isUndecided := func(e answer.Reading) bool { return answer.Compare(e.Answer, r.Answer) == answer.Undecided }
	return slices.ContainsFunc(earlier, isUndecided) && !slices.ContainsFunc(earlier, repeats)
}

func examineRow(reader *answer.Reader, row readerRow) []answer.Reading {
	readings := make([]answer.Reading, min(len(row.Replies), maxVoters))
	for i := range readings {
		readings[i] = reader.Examine(row.Question, row.Replies[i])
	}
	return readings
}

// readerVote returns the first reading of the largest group that agrees. A tie goes to the group seen first.
func readerVote(readings []answer.Reading) answer.Reading {
	var firsts []answer.Reading
	var votes []int
	for _, r := range readings {
		group := slices.IndexFunc(firsts, func(first answer.Reading) bool {
			return answer.Compare(first.Answer, r.Answer) == answer.Same
		})
		if group >= 0 {
			votes[group]++
		} else if r.Key != "" {
			firsts = append(firsts, r)
			votes = append(votes, 1)
		}
	}
	if len(firsts) == 0 {
		return answer.Reading{}
	}
	return firsts[slices.Index(votes, slices.Max(votes))]
}

type readerRow struct {
	Question, Answer string
	Replies          []string
}

func readerRows(tb testing.TB, path string) []readerRow {
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	var rows []readerRow
	for line := range strings.Lines(string(data)) {
		var row readerRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			tb.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}
