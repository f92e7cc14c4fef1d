package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// FieldName writes a JSON Pointer for people, as a sheet's columns have it.
func FieldName(pointer string) string {
	return cmp.Or(strings.NewReplacer("/", ".", "~1", "/", "~0", "~").Replace(strings.TrimPrefix(pointer, "/")), "(whole)")
}

// labelName writes a label, after its field if it has one.
func labelName(field, label string) string {
	if label = cmp.Or(term.Clip(label, 60), "(none)"); field == "" {
		return label
	}
	return FieldName(field) + ": " + label
}

// share returns the figure and the interval of a proportion that may not exist.
func share(in *stats.Interval) (figure, interval string) {
	if in == nil {
		return none, none
	}
	return term.Percent(in.Value), between(*in)
}

func (ev *Evaluation) fieldTable() *Table {
	t := ev.newTable("Accuracy by field", "Field", "Questions", "Accuracy", "95% interval")
	t.Labels, t.briefRows = t.Labels+1, 15
	t.data = [][]any{{"dataset", "model", "method", "field", "questions", "accuracy", "accuracy_low", "accuracy_high"}}
	t.note(true, "The weakest come first. A record is right only if all its fields are.")
	for _, r := range ev.Results {
		for i := range r.Fields {
			f := &r.Fields[i]
			t.add(r.Key, term.Clip(FieldName(f.Field), 60), term.Int(f.Accuracy.N), term.Percent(f.Accuracy.Value), between(f.Accuracy))[2].Span = &f.Accuracy
			t.data = append(t.data, append([]any{r.Dataset, r.Model, r.Method, f.Field}, intervalData(&f.Accuracy)...))
		}
		var free []string
		for _, pointer := range r.Free {
			free = append(free, FieldName(pointer))
		}
		t.note(free != nil, "Free text casts no vote and is not scored: "+term.Clip(strings.Join(free, ", "), 200)+".")
	}
	return t.Table
}

func (ev *Evaluation) ratingTable() *Table {
	t := ev.newTable("Errors on the scale", "Rated", "Mean absolute error", "95% interval", "Mean error", "Within one")
	t.data = [][]any{{"dataset", "model", "method", "rated", "mean_absolute_error", "low", "high", "mean_error", "within_one"}}
	t.note(true, "A mean error above 0 says that the model rates too high. Questions with no answer are left out.")
	for _, r := range ev.Results {
		if s := r.Ratings; s != nil {
			size := &s.MeanAbsoluteError
			t.add(r.Key, term.Int(size.N), fmt.Sprintf("%.2f", size.Value), fmt.Sprintf("%.2f to %.2f", size.Low, size.High),
				fmt.Sprintf("%+.2f", s.MeanError.Value), term.Percent(s.WithinOne.Value))[2].Span = size
			t.data = append(t.data, slices.Concat([]any{r.Dataset, r.Model, r.Method}, intervalData(size), []any{s.MeanError.Value, s.WithinOne.Value}))
		}
	}
	return t.Table
}

func (ev *Evaluation) classTable() *Table {
	header := []string{"Class", "Known", "Given", "Precision", "95% interval", "Recall", "95% interval", "F1"}
	abstains := slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Abstention != nil })
	if abstains {
		header = append(header, "Accepted", "Of those, right")
	}
	t := ev.newTable("By class", header...)
	t.Labels, t.briefRows = t.Labels+1, 6
	t.data = [][]any{{
		"dataset", "model", "method", "field", "class", "right", "given", "precision", "precision_low", "precision_high",
		"known", "recall", "recall_low", "recall_high", "accepted", "accepted_precision", "accepted_low", "accepted_high", "f1",
	}}
	t.note(true, "The weakest come first. Precision is the share right of the rows given a label, and recall of the rows known to have it.")
	t.note(abstains, "Accepted counts the rows given a label that did not abstain.")
	for _, r := range ev.Results {
		for _, c := range r.Classes {
			precision, precisionRange := share(c.Precision)
			recall, recallRange := share(c.Recall)
			texts := []string{labelName(c.Field, c.Label), term.Int(c.Known), term.Int(c.Given), precision, precisionRange, recall, recallRange, fmt.Sprintf("%.2f", c.F1)}
			if c.Accepted != nil {
				texts = append(texts, term.Int(c.Accepted.N), term.Percent(c.Accepted.Value))
			} else if abstains {
				texts = append(texts, none, none)
			}
			t.add(r.Key, texts...)
			t.data = append(t.data, slices.Concat([]any{r.Dataset, r.Model, r.Method, c.Field, c.Label, c.Right},
				intervalData(c.Precision), intervalData(c.Recall), intervalData(c.Accepted), []any{c.F1}))
		}
	}
	return t.Table
}

func (ev *Evaluation) confusionTable() *Table {
	t := ev.newTable("The commonest confusions", "Known", "Given", "Rows")
	t.Labels, t.briefRows = t.Labels+2, 3
	t.data = [][]any{{"dataset", "model", "method", "field", "known", "given", "rows"}}
	for _, r := range ev.Results {
		for _, c := range r.Confusions {
			t.add(r.Key, labelName(c.Field, c.Known), labelName("", c.Given), term.Int(c.Count))
			t.data = append(t.data, []any{r.Dataset, r.Model, r.Method, c.Field, c.Known, c.Given, c.Count})
		}
	}
	return t.Table
}
