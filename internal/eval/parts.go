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
	// Free lists the fields that mostly cast no vote, and are not scored.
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
	fields       map[string]*stats.Paired // A is whether the field is right
	free         map[string]int
	labels       map[string]*labelSums // by field; "" is the whole answer
	ratingErrors []float64
}

func (s *partSums) add(settings mirror.Settings, e store.Entry) {
	r := e.Result
	traits := kind.TraitsOf(settings.Format)
	switch {
	case r.Compared == mirror.ComparedWords:
	case traits.Record:
		s.addRecord(settings, e)
	case traits.Set:
		s.labelsOf("", true).add(labelsIn(e.Known), labelsIn(r.Answer), *r.Correct, r.Abstained)
	case traits.Classes:
		s.labelsOf("", traits.Closed).add([]string{e.Known}, []string{r.Answer}, *r.Correct, r.Abstained)
	}
	if traits.Rated {
		known, _ := strconv.ParseFloat(e.Known, 64) // it was read by the scale
		if given, err := strconv.ParseFloat(r.Answer, 64); err == nil {
			s.ratingErrors = append(s.ratingErrors, given-known)
		}
	}
}

func (s *partSums) addRecord(settings mirror.Settings, e store.Entry) {
	if s.fields == nil {
		s.fields, s.free = map[string]*stats.Paired{}, map[string]int{}
	}
	known, given := record.Leaves(e.Known), record.Leaves(e.Result.Answer)
	pathOf := record.Paths(e.Known, e.Result.Answer)
	wrong := map[string]bool{}
	for pointer, right := range settings.GradeFields(e.Result, e.Known) {
		path := pathOf(pointer)
		if wrong[path] = wrong[path] || !right; path == pointer {
			s.labelsOf(path, false).add(labelsIn(known[path]), labelsIn(given[path]), right, e.Result.Abstained)
		}
	}
	for path := range wrong {
		s.fields[path] = cmp.Or(s.fields[path], new(stats.Paired))
		s.fields[path].Add(!wrong[path], false)
	}
	for _, pointer := range slices.Concat(e.Result.Free, e.Result.TextFields) {
		s.free[pathOf(pointer)]++
	}
}

// labelsIn returns the labels in a JSON value: a list's items, or else itself.
func labelsIn(value string) (labels []string) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(value), &items) != nil {
		items = []json.RawMessage{[]byte(value)}
	}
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
		s.labels[field] = &labelSums{closed: closed, spellings: map[string]string{}, known: map[string]bool{}}
	}
	return s.labels[field]
}

// measure turns the sums into estimates. Abstains says that the method has a threshold.
func (s *partSums) measure(abstains bool) (p Parts) {
	for _, path := range slices.Sorted(maps.Keys(s.free)) {
		if scored := s.fields[path]; scored == nil || scored.N() < s.free[path] {
			p.Free = append(p.Free, path)
			delete(s.fields, path)
			delete(s.labels, path)
		}
	}
	for path, scored := range s.fields {
		p.Fields = append(p.Fields, Field{path, stats.Proportion(scored.OnlyA, scored.N())})
	}
	slices.SortFunc(p.Fields, func(a, b Field) int {
		return cmp.Or(cmp.Compare(a.Accuracy.Value, b.Accuracy.Value), cmp.Compare(a.Field, b.Field))
	})
	for _, field := range slices.Sorted(maps.Keys(s.labels)) {
		s.labels[field].measure(&p, field, abstains)
	}
	slices.SortStableFunc(p.Classes, func(a, b Class) int { return cmp.Compare(a.F1, b.F1) })
	slices.SortStableFunc(p.Confusions, func(a, b Confusion) int { return b.Count - a.Count })
	if len(s.ratingErrors) > 0 {
		p.Ratings = ratingsOf(s.ratingErrors)
	}
	return p
}

func ratingsOf(errors []float64) *Ratings {
	sizes, near := make([]float64, len(errors)), 0
	for i, e := range errors {
		if sizes[i] = math.Abs(e); sizes[i] <= 1 {
			near++
		}
	}
	size := stats.Mean(sizes)
	size.Low = max(size.Low, 0)
	return &Ratings{size, stats.Mean(errors), stats.Proportion(near, len(errors))}
}
