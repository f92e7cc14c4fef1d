package eval

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/table"
)

// WriteCSV writes a table for programs. But for the paper's layouts, it has a
// column for each measure, with shares from 0 to 1 and numbers in full.
func WriteCSV(w io.Writer, t *Table) error {
	var records [][]string
	for _, row := range t.data {
		record := make([]string, len(row))
		for i, value := range row {
			record[i] = field(value)
		}
		records = append(records, record)
	}
	if t.data == nil {
		records = t.texts(table.Defuse, func(text string) string { return text })
	}
	return csv.NewWriter(w).WriteAll(records)
}

func field(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return table.Defuse(v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return fmt.Sprint(value)
}

// optional returns what p points to, or nil.
func optional[T any](p *T) any {
	if p == nil {
		return nil
	}
	return *p
}

// intervalData returns the size, the value and the limits of an estimate that may not exist.
func intervalData(in *stats.Interval) []any {
	if in == nil {
		return []any{0, nil, nil, nil}
	}
	return []any{in.N, in.Value, in.Low, in.High}
}

// dataHeader returns the data of a table with no rows, whose columns are a [Key]'s and then these.
func dataHeader(columns ...any) [][]any {
	return [][]any{append([]any{"dataset", "model", "method"}, columns...)}
}

// dataRow returns the row of a key, with the lists of values one after another.
func dataRow(k Key, values ...[]any) []any {
	return append([]any{k.Dataset, k.Model, k.Method}, slices.Concat(values...)...)
}

func (ev *Evaluation) resultData() [][]any {
	columns := []any{
		"questions", "correct", "unanswered", "failed",
		"accuracy", "accuracy_low", "accuracy_high",
		"calls", "tokens", "input_tokens", "output_tokens", "steps", "invalid", "stopped_early",
		"unanimous", "unanimous_wrong", "unanimous_wrong_low", "unanimous_wrong_high",
	}
	for _, name := range Scores {
		columns = append(columns, "ece_"+name, "ece_floor_"+name, "brier_"+name, "auroc_"+name)
	}
	data := dataHeader(append(columns, "cost", "copied", "by_words")...)

	for _, r := range ev.Results {
		var scores []any
		for _, name := range Scores {
			scores = append(scores, r.ECE[name], r.ECEFloor[name], r.Brier[name], optional(r.AUROC[name]))
		}
		data = append(data, dataRow(r.Key,
			[]any{r.Questions, r.Correct, r.Unanswered, r.Failed},
			[]any{r.Accuracy, r.AccuracyInterval.Low, r.AccuracyInterval.High},
			[]any{r.Calls, r.Tokens, r.InputTokens, r.OutputTokens, r.Steps, r.Invalid, r.StoppedEarly},
			intervalData(r.UnanimousWrong),
			scores,
			[]any{r.Cost, r.Copied, r.ByWords},
		))
	}
	return data
}

func (ev *Evaluation) comparisonData() [][]any {
	data := dataHeader(
		"baseline_model", "baseline",
		"questions", "difference", "difference_low", "difference_high",
		"gained", "lost", "p", "p_holm", "significant", "questions_needed",
		"differs_in", "faulty",
	)
	for _, c := range ev.Comparisons {
		data = append(data, dataRow(c.Key,
			[]any{c.BaselineModel, c.Baseline},
			intervalData(&c.Difference),
			[]any{c.Gained, c.Lost, c.P, c.Holm, c.Significant, optional(c.Needed)},
			[]any{strings.Join(c.DiffersIn, " "), c.Faulty},
		))
	}
	return data
}

func (ev *Evaluation) reflectionData() [][]any {
	data := dataHeader(
		"reflections", "checklists", "no_difference",
		"baseline", "rescued", "spoiled",
		"chance_from", "chance_rescued", "chance_spoiled",
	)
	for _, f := range ev.Reflections {
		counts := []any{f.Reflections, f.Checklists, f.NoDifference}
		data = append(data, dataRow(f.Key, counts, changeData(f.Against), changeData(f.Chance)))
	}
	return data
}

func changeData(c *Change) []any {
	if c == nil {
		return []any{nil, nil, nil}
	}
	return []any{c.Method, c.Rescued, c.Spoiled}
}
