package eval

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/store"
)

// Parts are the measures of what an answer is made of. Each is there only for
// the kinds that have it.
type Parts struct {
	// Fields and Classes have the weakest first, and Confusions the commonest.
	Fields []Field `json:"fields,omitempty"`
	// Free lists the fields that are mostly free or text, and are not scored.
	Free       []string    `json:"free,omitempty"`
	Classes    []Class     `json:"classes,omitempty"`
	Confusions []Confusion `json:"confusions,omitempty"`
	Ratings    *Ratings    `json:"ratings,omitempty"`
}

// A Field is the accuracy of one field of a record, over the questions that know it.
type Field struct {
	// Field is a JSON Pointer, with * for the items of a list. All of those must be right.
	Field    string         `json:"field"`
	Accuracy stats.Interval `json:"accuracy"`
}

// Ratings measure the answers on a scale, over the questions that got one.
type Ratings struct {
	MeanAbsoluteError stats.Interval `json:"mean_absolute_error"`
	// MeanError is above 0 where the model rates too high.
	MeanError stats.Interval `json:"mean_error"`
	WithinOne stats.Interval `json:"within_one"`
}

// partSums gathers [Parts].
type partSums struct {
	fields map[string]*stats.Share // of the rows in which the field is right
	free   map[string]int
	labels map[string]*labelSums // by field; "" is the whole answer

	ratingErrors, ratingWeights []float64
}

func (s *partSums) add(settings mirror.Settings, e store.Entry, row Row) {
	traits := kind.TraitsOf(settings.Format)
	labels := labelling{right: row.Correct, abstained: e.Result.Abstained}
	switch {
	case e.Result.Compared == mirror.ComparedWords:
	case traits.Record:
		s.addRecord(settings, e, row)
	case traits.Set:
		labels.known = labelsIn(e.Known)
		labels.given = labelsIn(e.Result.Answer)
		s.labelsOf("", true).add(row, labels)
	case traits.Classes:
		labels.known = []string{e.Known}
		labels.given = []string{e.Result.WithUnit()}
		s.labelsOf("", traits.Closed).add(row, labels)
	}

	if traits.Rated {
		known, _ := strconv.ParseFloat(e.Known, 64) // it was read by the scale
		if given, err := strconv.ParseFloat(e.Result.Answer, 64); err == nil {
			s.ratingErrors = append(s.ratingErrors, given-known)
			s.ratingWeights = append(s.ratingWeights, row.weight)
		}
	}
}

func (s *partSums) addRecord(settings mirror.Settings, e store.Entry, row Row) {
	if s.fields == nil {
		s.fields = map[string]*stats.Share{}
		s.free = map[string]int{}
	}
	known := record.Leaves(e.Known)
	given := record.Leaves(e.Result.Answer)
	pathOf := record.Paths(e.Known, e.Result.Answer)

	wrong := map[string]bool{}
	for pointer, right := range settings.GradeFields(e.Result, e.Known) {
		path := pathOf(pointer)
		wrong[path] = wrong[path] || !right
		if path != pointer { // it lies in a list
			continue
		}
		s.labelsOf(path, false).add(row, labelling{
			known:     labelsIn(known[path]),
			given:     labelsIn(given[path]),
			right:     right,
			abstained: e.Result.Abstained,
		})
	}

	for path := range wrong {
		s.fields[path] = cmp.Or(s.fields[path], new(stats.Share))
		s.fields[path].Add(!wrong[path], row.weight)
	}
	for _, pointer := range slices.Concat(e.Result.Free, e.Result.TextFields) {
		s.free[pathOf(pointer)]++
	}
}

// labelsIn returns the labels in a JSON value: a list's items, or else itself.
func labelsIn(value string) []string {
	var items []json.RawMessage
	if json.Unmarshal([]byte(value), &items) != nil {
		items = []json.RawMessage{[]byte(value)}
	}
	var labels []string
	for _, item := range items {
		label := string(item)
		_ = json.Unmarshal(item, &label) // what is no string stays as it is written
		labels = append(labels, label)
	}
	return labels
}

func (s *partSums) labelsOf(field string, closed bool) *labelSums {
	if s.labels == nil {
		s.labels = map[string]*labelSums{}
	}
	if s.labels[field] == nil {
		s.labels[field] = newLabelSums(closed)
	}
	return s.labels[field]
}

// measure turns the sums into estimates. Abstains says that the method has a threshold.
func (s *partSums) measure(abstains bool) Parts {
	var p Parts
	for _, path := range slices.Sorted(maps.Keys(s.free)) {
		if scored := s.fields[path]; scored == nil || scored.N < s.free[path] {
			p.Free = append(p.Free, path)
			delete(s.fields, path)
			delete(s.labels, path)
		}
	}

	for path, scored := range s.fields {
		p.Fields = append(p.Fields, Field{Field: path, Accuracy: scored.Interval()})
	}
	slices.SortFunc(p.Fields, func(a, b Field) int {
		return cmp.Or(cmp.Compare(a.Accuracy.Value, b.Accuracy.Value), cmp.Compare(a.Field, b.Field))
	})

	for _, field := range slices.Sorted(maps.Keys(s.labels)) {
		s.labels[field].measure(&p, field, abstains)
	}
	slices.SortStableFunc(p.Classes, func(a, b Class) int { return cmp.Compare(a.F1, b.F1) })
	slices.SortStableFunc(p.Confusions, func(a, b Confusion) int { return cmp.Compare(b.Weight, a.Weight) })

	if len(s.ratingErrors) > 0 {
		p.Ratings = ratingsOf(s.ratingErrors, s.ratingWeights)
	}
	return p
}

func ratingsOf(errors, weights []float64) *Ratings {
	sizes := make([]float64, len(errors))
	var near stats.Share
	for i, e := range errors {
		sizes[i] = math.Abs(e)
		near.Add(sizes[i] <= 1, weights[i])
	}
	size := stats.WeightedMean(sizes, weights)
	size.Low = max(size.Low, 0)
	return &Ratings{
		MeanAbsoluteError: size,
		MeanError:         stats.WeightedMean(errors, weights),
		WithinOne:         near.Interval(),
	}
}
