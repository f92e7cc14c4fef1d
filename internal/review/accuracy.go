package review

import (
	"context"
	"iter"
	"math"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// maxClasses is the most answers without labels that are taken for classes.
const maxClasses = 30

// Accuracy is how the vote alone fared against the reviewer on the audit's rows.
type Accuracy struct {
	Right stats.Interval `json:"right"`
	// Classes is empty unless the answers are labels, or few. Fields is for records.
	Classes []stats.Class   `json:"classes,omitempty"`
	Fields  []FieldAccuracy `json:"fields,omitempty"`
}

// FieldAccuracy is how often a field of a record was right.
type FieldAccuracy struct {
	Name  string         `json:"name"`
	Right stats.Interval `json:"right"`
}

// Sample returns the labels of the audit that are a random sample of the rows:
// those before the first that is missing, or was given in the queue.
func (r *Review) Sample(ctx context.Context) (sample []store.Label, err error) {
	err = r.take(ctx, func() (*store.Step, error) {
		sample = nil
		for _, row := range r.order {
			if !r.labels[row].Audit {
				break
			}
			sample = append(sample, r.labels[row])
		}
		return nil, nil
	})
	return sample, err
}

// Accuracy measures the vote on [Review.Sample]. It is nil if that is empty.
func (r *Review) Accuracy(ctx context.Context) (*Accuracy, error) {
	sample, err := r.Sample(ctx)
	if len(sample) == 0 {
		return nil, err
	}
	var (
		right     int
		confusion stats.Confusion
		fields    = r.form.asked()
		fieldsOK  = make([]int, len(fields))
	)
	for _, label := range sample {
		if label.Agrees {
			right++
			label.Answer = label.Vote // one spelling for one class
		}
		if label.Answer == "" {
			continue
		}
		confusion.AddSet(r.form.classes(label.Answer), r.form.classes(label.Vote))
		for i, in := range fields {
			if label.Agrees || label.Vote != "" && r.form.sameField(in, label.Vote, label.Answer) {
				fieldsOK[i]++
			}
		}
	}
	a := &Accuracy{Right: stats.Proportion(right, len(sample))}
	for i, in := range fields {
		a.Fields = append(a.Fields, FieldAccuracy{in.Name, stats.Proportion(fieldsOK[i], len(sample))})
	}
	classes := confusion.Classes()
	few := len(classes) <= min(maxClasses, len(sample)/5)
	if len(fields) == 0 && (few || len(r.form.whole.Labels) > 0) {
		a.Classes = classes
	}
	return a, nil
}

// Graded yields the rows of [Review.Sample], to fit a profile to. Each result is
// uncalibrated, and marked right or wrong by the reviewer's answer.
func (r *Review) Graded(ctx context.Context) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		sample, err := r.Sample(ctx)
		if err != nil {
			yield(store.Entry{}, err)
		}
		for _, label := range sample {
			e, err := r.entry(ctx, label.Row)
			if err == nil {
				e.Result, err = uncalibrated(e.Result)
			}
			e.Result.Correct = new(r.form.same(e, label.Answer))
			if err == nil && (e.Result.Error != "" || e.Result.Lost > 0) { // a profile is not applied to such votes
				continue
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// uncalibrated returns the run's own vote, as it was before any profile.
func uncalibrated(r mirror.Result) (mirror.Result, error) {
	switch n := float64(r.Samples - r.Repeated); {
	case r.Escalated:
		return r, llm.Invalid("a profile is for one vote, and this run handed some rows to a second; " +
			"run the file without --then, which reuses the replies, and review that")
	case r.Calibrated && r.Probabilities != nil:
		r.Confidence = r.Scores.Agreement
	case r.Calibrated:
		r.Confidence = (math.Round(r.Scores.Agreement*n) + 1) / (n + 2)
	}
	return r, nil
}

// sameField reports whether two records agree in a field.
func (f *form) sameField(in field, a, b string) bool {
	for _, pair := range [][2]string{{a, b}, {b, a}} {
		for pointer, right := range f.settings.GradeFields(mirror.Result{Answer: pair[0]}, pair[1]) {
			if !right && within(pointer, in.Pointer()) {
				return false
			}
		}
	}
	return true
}
