package eval

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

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

func (ev *Evaluation) resultData() [][]any {
	header := []any{
		"dataset", "model", "method", "questions", "correct", "unanswered", "failed", "accuracy", "accuracy_low", "accuracy_high",
		"calls", "tokens", "input_tokens", "output_tokens", "steps", "invalid", "stopped_early",
		"unanimous", "unanimous_wrong", "unanimous_wrong_low", "unanimous_wrong_high",
	}
	for _, name := range Scores {
		header = append(header, "ece_"+name, "ece_floor_"+name, "brier_"+name, "auroc_"+name)
	}
	data := [][]any{append(header, "cost", "copied", "by_words")}
	for _, r := range ev.Results {
		row := append([]any{
			r.Dataset, r.Model, r.Method, r.Questions, r.Correct, r.Unanswered, r.Failed, r.Accuracy, r.AccuracyInterval.Low, r.AccuracyInterval.High,
			r.Calls, r.Tokens, r.InputTokens, r.OutputTokens, r.Steps, r.Invalid, r.StoppedEarly,
		}, intervalData(r.UnanimousWrong)...)
		for _, name := range Scores {
			row = append(row, r.ECE[name], r.ECEFloor[name], r.Brier[name], optional(r.AUROC[name]))
		}
		data = append(data, append(row, r.Cost, r.Copied, r.ByWords))
	}
	return data
}

func intervalData(in *stats.Interval) []any {
	if in == nil {
		return []any{0, nil, nil, nil}
	}
	return []any{in.N, in.Value, in.Low, in.High}
}

func (ev *Evaluation) comparisonData() [][]any {
	data := [][]any{{
		"dataset", "model", "method", "baseline_model", "baseline", "questions", "difference", "difference_low", "difference_high",
		"gained", "lost", "p", "p_holm", "significant", "questions_needed",
	}}
	for _, c := range ev.Comparisons {
		row := append([]any{c.Dataset, c.Model, c.Method, c.BaselineModel, c.Baseline}, intervalData(&c.Difference)...)
		data = append(data, append(row, c.Gained, c.Lost, c.P, c.Holm, c.Significant, optional(c.Needed)))
	}
	return data
}

func (ev *Evaluation) reflectionData() [][]any {
	data := [][]any{{
		"dataset", "model", "method", "reflections", "checklists", "no_difference",
		"baseline", "rescued", "spoiled", "chance_from", "chance_rescued", "chance_spoiled",
	}}
	for _, f := range ev.Reflections {
		row := []any{f.Dataset, f.Model, f.Method, f.Reflections, f.Checklists, f.NoDifference}
		for _, c := range []*Change{f.Against, f.Chance} {
			if c == nil {
				row = append(row, nil, nil, nil)
			} else {
				row = append(row, c.Method, c.Rescued, c.Spoiled)
			}
		}
		data = append(data, row)
	}
	return data
}
