package review

import (
	"context"
	"maps"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval/stats"
)

// maxClasses is the most answers without labels that are taken for classes.
const maxClasses = 30

// shownMistakes is how many of the commonest mistakes an [Accuracy] has.
const shownMistakes = 10

// Accuracy is how the vote alone fared against the reviewer, with the weights of a [Sample].
type Accuracy struct {
	*Sample
	Right stats.Interval `json:"right"`
	// Classes and Mistakes are empty unless the answers are labels, or few. Fields is for records.
	Classes  []stats.Class   `json:"classes,omitempty"`
	Mistakes []stats.Mistake `json:"confusions,omitempty"`
	Fields   []FieldAccuracy `json:"fields,omitempty"`
}

// FieldAccuracy is how often a field of a record was right.
type FieldAccuracy struct {
	Name  string         `json:"name"`
	Right stats.Interval `json:"right"`
}

// Accuracy measures the vote on the sample.
func (s *Sample) Accuracy(ctx context.Context) (*Accuracy, error) {
	r := s.review
	var (
		right       stats.Share
		confusion   stats.Confusion
		fields      = r.form.asked()
		fieldsRight = make([]stats.Share, len(fields))
	)
	for _, row := range slices.Sorted(maps.Keys(s.rows)) {
		vote := r.rows[row].vote
		label := s.rows[row]
		agrees, err := r.same(ctx, row, vote, label.answer)
		if err != nil {
			return nil, err
		}

		right.Add(agrees, label.weight)
		for i, fd := range fields {
			compared := vote != "" && label.answer != ""
			fieldsRight[i].Add(agrees || compared && r.form.sameField(fd, vote, label.answer), label.weight)
		}
		if agrees {
			label.answer = vote // one spelling for one class
		}
		if label.answer != "" {
			confusion.AddWeighted(r.form.classes(label.answer), r.form.classes(vote), label.weight)
		}
	}

	a := &Accuracy{Sample: s, Right: right.Interval()}
	for i, fd := range fields {
		a.Fields = append(a.Fields, FieldAccuracy{fd.Name, fieldsRight[i].Interval()})
	}
	classes := confusion.Classes()
	few := len(classes) <= min(maxClasses, len(s.rows)/5)
	if len(fields) == 0 && (few || len(r.form.whole.Labels) > 0) {
		a.Classes = classes
		a.Mistakes = confusion.Commonest(shownMistakes)
	}
	return a, nil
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
