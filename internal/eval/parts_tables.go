package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
)

func (ev *Evaluation) fieldTable() *Table {
	t := ev.newTable("Accuracy by field", []string{"Field"}, "Questions", "Accuracy", "95% interval")
	t.briefRows = 15
	t.data = dataHeader("field", "questions", "accuracy", "accuracy_low", "accuracy_high")
	t.note("The weakest come first. A record is right only if all its fields are.")

	for _, r := range ev.Results {
		for _, f := range r.Fields {
			accuracy, interval := share(&f.Accuracy)
			figures := t.add(r.Key, term.Clip(FieldName(f.Field), 60), term.Int(f.Accuracy.N), accuracy, interval)
			figures[2].Span = &f.Accuracy
			t.data = append(t.data, dataRow(r.Key, []any{f.Field}, intervalData(&f.Accuracy)))
		}

		var free []string
		for _, pointer := range r.Free {
			free = append(free, FieldName(pointer))
		}
		if len(free) > 0 {
			t.note("Free and text fields are not scored: " + term.Clip(strings.Join(free, ", "), 200) + ".")
		}
	}
	return t.Table
}

func (ev *Evaluation) ratingTable() *Table {
	t := ev.newTable("Errors on the scale", nil,
		"Rated", "Mean absolute error", "95% interval", "Mean error", "Within one")
	t.data = dataHeader("rated", "mean_absolute_error", "low", "high", "mean_error", "within_one")
	t.note("A mean error above 0 says that the model rates too high. Questions with no answer are left out.")

	for _, r := range ev.Results {
		if r.Ratings == nil {
			continue
		}
		size := &r.Ratings.MeanAbsoluteError
		bias := r.Ratings.MeanError.Value
		near := r.Ratings.WithinOne.Value
		figures := t.add(r.Key,
			term.Int(size.N),
			fmt.Sprintf("%.2f", size.Value),
			fmt.Sprintf("%.2f to %.2f", size.Low, size.High),
			fmt.Sprintf("%+.2f", bias),
			term.Percent(near),
		)
		figures[2].Span = size
		t.data = append(t.data, dataRow(r.Key, intervalData(size), []any{bias, near}))
	}
	return t.Table
}

func (ev *Evaluation) classTable() *Table {
	abstains := slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Abstention != nil })
	t := ev.newTable("By class", []string{"Class"},
		"Known", "Given", "Precision", "95% interval", "Recall", "95% interval", "F1")
	t.briefRows = 6
	t.data = dataHeader(
		"field", "class", "right",
		"given", "precision", "precision_low", "precision_high",
		"known", "recall", "recall_low", "recall_high",
		"accepted", "accepted_precision", "accepted_low", "accepted_high",
		"f1",
	)
	t.note("The weakest come first. Precision is the share right of the rows given a label, " +
		"and recall of the rows known to have it.")
	if abstains {
		t.Header = append(t.Header, "Accepted", "Of those, right")
		t.note("Accepted counts the rows given a label that did not abstain.")
	}

	for _, r := range ev.Results {
		for _, c := range r.Classes {
			t.add(r.Key, c.texts(abstains)...)
			t.data = append(t.data, dataRow(r.Key,
				[]any{c.Field, c.Label, c.Right},
				intervalData(c.Precision),
				intervalData(c.Recall),
				intervalData(c.Accepted),
				[]any{c.F1},
			))
		}
	}
	return t.Table
}

// texts returns the row of a class, in a table that may have the columns of a threshold.
func (c Class) texts(abstains bool) []string {
	precision, precisionRange := share(c.Precision)
	recall, recallRange := share(c.Recall)
	texts := []string{
		labelName(c.Field, c.Label), term.Int(c.Known), term.Int(c.Given),
		precision, precisionRange, recall, recallRange, fmt.Sprintf("%.2f", c.F1),
	}
	switch {
	case c.Accepted != nil:
		return append(texts, term.Int(c.Accepted.N), term.Percent(c.Accepted.Value))
	case abstains:
		return append(texts, none, none)
	}
	return texts
}

func (ev *Evaluation) confusionTable() *Table {
	t := ev.newTable("The commonest confusions", []string{"Known", "Given"}, "Rows")
	t.briefRows = 3
	t.data = dataHeader("field", "known", "given", "rows", "weight")
	if ev.Weighted {
		t.Header = append(t.Header, "Estimated in all")
	}

	for _, r := range ev.Results {
		for i, c := range r.Confusions {
			texts := []string{labelName(c.Field, c.Known), labelName("", c.Given), term.Int(c.Count)}
			if ev.Weighted {
				texts = append(texts, whole(c.Weight))
			}
			figures := t.add(r.Key, texts...)
			figures[0].link(Selection{Of: r, Filter: "confused", Confusion: i + 1})
			t.data = append(t.data, dataRow(r.Key, []any{c.Field, c.Known, c.Given, c.Count, c.Weight}))
		}
	}
	return t.Table
}
