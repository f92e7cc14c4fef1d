// Package eval measures a stored run against its known answers, and compares
// its methods. It calls no model and reads no file of questions.
package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/mirror/mirror/internal/store"
)

// These are the errors for a run with nothing to measure.
var (
	ErrNoKnown   = errors.New("no result has a known answer")
	ErrNoResults = errors.New("has no result yet; repeat its command to go on")
)

// A Source yields the entries of one part of a run, in the order of their rows.
type Source func(part int, detail store.Detail) iter.Seq2[store.Entry, error]

// A Weight says how many rows an entry with a known answer stands for. It must be above 0.
type Weight func(store.Entry) float64

// An Evaluation is all that is measured of a run. Its JSON form is the output
// of eval --json, so fields may be added but never changed.
type Evaluation struct {
	Run     string    `json:"run"`
	Created time.Time `json:"created"`
	Version string    `json:"version"`
	// Verdict is the Faults and then the Findings, as sentences.
	Verdict     []string      `json:"verdict"`
	Faults      []Fault       `json:"faults,omitempty"`
	Findings    []string      `json:"-"`
	Results     []*Result     `json:"results"`
	Comparisons []*Comparison `json:"comparisons"`
	Reflections []*Reflection `json:"reflections"`
	Pools       []Pool        `json:"pooled_checklists,omitempty"`
	Cheapest    []*Choice     `json:"cheapest,omitempty"`
	// Warnings include those of the results, each under the result's name.
	Warnings []string `json:"warnings"`

	// Unfinished says that some rows have no result yet.
	Unfinished bool `json:"unfinished"`
	// Weighted says that the rows with a known answer stand for the others too.
	Weighted bool `json:"weighted,omitempty"`

	Groups []*Group `json:"-"`
}

// Evaluate measures the rows of a run that have a known answer. It holds a few
// numbers for each, and none of their text.
func Evaluate(run store.Run, entries Source) (*Evaluation, error) {
	return evaluate(run, entries, nil)
}

// EvaluateSample is Evaluate for a run whose rows with a known answer are a sample of
// all. Shares and means follow the weights, and counts are of the sample. The run must
// have one part, since the paired tests take no weights.
func EvaluateSample(run store.Run, entries Source, weight Weight) (*Evaluation, error) {
	if len(run.Parts) != 1 {
		return nil, fmt.Errorf("run %s has several parts, which cannot be compared on weighted rows", run.ID)
	}
	return evaluate(run, entries, weight)
}

func evaluate(run store.Run, entries Source, weight Weight) (*Evaluation, error) {
	ev := &Evaluation{
		Run:         run.ID,
		Created:     run.Created,
		Version:     run.Version,
		Comparisons: []*Comparison{},
		Reflections: []*Reflection{},
		Warnings:    []string{},
		Weighted:    weight != nil,
	}

	var planned []*Result // with those that have no row yet
	for _, g := range group(run.Parts) {
		planned = append(planned, g.Results...)
		if err := ev.measure(g, entries, weight); err != nil {
			return nil, err
		}
	}
	begun := slices.ContainsFunc(planned, func(r *Result) bool { return r.sums.entries > 0 })
	if ev.Unfinished && !begun {
		return nil, fmt.Errorf("run %s %w", run.ID, ErrNoResults)
	}
	if len(ev.Results) == 0 {
		return nil, ErrNoKnown
	}

	ev.compare()
	if err := ev.reflect(entries); err != nil {
		return nil, err
	}
	ev.Pools = ev.pool()
	ev.Faults = ev.faults(planned)
	ev.conclude()
	return ev, nil
}

// measure measures a group's results, and adds those that have a row with a known answer.
func (ev *Evaluation) measure(g *Group, entries Source, weight Weight) error {
	for _, r := range g.Results {
		r.weight = weight
		if err := r.read(entries, g); err != nil {
			return err
		}
		r.measure()
		if r.unfinished() {
			ev.Unfinished = true
		}
		for _, warning := range r.Warnings {
			ev.Warnings = append(ev.Warnings, fmt.Sprintf("%s, %s: %s", g.Name(), r.Method, warning))
		}
	}

	g.Results = filter(g.Results, func(r *Result) bool { return r.Questions > 0 })
	if len(g.Results) > 0 {
		ev.Groups = append(ev.Groups, g)
		ev.Results = append(ev.Results, g.Results...)
	}
	return nil
}

// first returns the first of the list that is wanted, or nil.
func first[T any](list []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i]
	}
	return nil
}

// filter returns a new list of the items that are wanted.
func filter[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// unique returns the names of a list's items, each once, in order.
func unique[T any](list []T, name func(T) string) []string {
	var names []string
	for _, item := range list {
		if n := name(item); !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names
}

// split sorts a list's items into lists of one name, in the order first seen.
func split[T any](list []T, name func(T) string) [][]T {
	var lists [][]T
	for _, n := range unique(list, name) {
		lists = append(lists, filter(list, func(item T) bool { return name(item) == n }))
	}
	return lists
}
