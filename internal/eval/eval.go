// Package eval measures a stored run against its known answers, and compares
// its methods. It calls no model and reads no file of questions.
package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/store"
)

// ErrNoKnown is the error for a run with nothing to measure.
var ErrNoKnown = errors.New("no result has a known answer")

// A Source yields the entries of one part of a run, in the order of their rows.
type Source func(part int, detail store.Detail) iter.Seq2[store.Entry, error]

// An Evaluation is all that is measured of a run. Its JSON form is the output
// of eval --json, so fields may be added but never changed.
type Evaluation struct {
	Run     string    `json:"run"`
	Created time.Time `json:"created"`
	Version string    `json:"version"`
	// Verdict is a few sentences.
	Verdict     []string      `json:"verdict"`
	Results     []*Result     `json:"results"`
	Comparisons []*Comparison `json:"comparisons"`
	Reflections []*Reflection `json:"reflections"`
	Pools       []Pool        `json:"pooled_checklists,omitempty"`
	Cheapest    []*Choice     `json:"cheapest,omitempty"`
	// Warnings include those of the results, each under the result's name.
	Warnings []string `json:"warnings"`

	// Unfinished says that some rows have no result yet.
	Unfinished bool `json:"unfinished"`

	Groups []*Group `json:"-"`
	// Gaps sum up the gravest warnings, to be read before the verdict.
	Gaps []Gap `json:"-"`
}

// A Group is the results of one model on one data set, a method each, and those of
// any other model that is there only for a method of its own.
type Group struct {
	Dataset, Model string
	Results        []*Result
}

// Name names the group among others.
func (g *Group) Name() string { return g.Model + " on " + g.Dataset }

// Evaluate measures the rows of a run that have a known answer. It holds a few
// numbers for each, and none of their text.
func Evaluate(run store.Run, entries Source) (*Evaluation, error) {
	ev := &Evaluation{
		Run: run.ID, Created: run.Created, Version: run.Version,
		Comparisons: []*Comparison{}, Reflections: []*Reflection{}, Warnings: []string{},
	}
	var planned []*Result
	for _, g := range group(run.Parts) {
		planned = append(planned, g.Results...)
		for _, r := range g.Results {
			if err := r.read(entries, g); err != nil {
				return nil, err
			}
			r.measure()
			ev.Unfinished = ev.Unfinished || r.unfinished()
			for _, w := range r.Warnings {
				ev.Warnings = append(ev.Warnings, fmt.Sprintf("%s, %s: %s", g.Name(), r.Method, w))
			}
		}
		g.Results = slices.DeleteFunc(g.Results, func(r *Result) bool { return r.Questions == 0 })
		if len(g.Results) > 0 {
			ev.Groups, ev.Results = append(ev.Groups, g), append(ev.Results, g.Results...)
		}
	}
	if !slices.ContainsFunc(planned, func(r *Result) bool { return r.sums.entries > 0 }) && ev.Unfinished {
		return nil, fmt.Errorf("run %s has no result yet; repeat its command to go on", run.ID)
	} else if len(ev.Results) == 0 {
		return nil, ErrNoKnown
	}
	ev.compare()
	if err := ev.reflect(entries); err != nil {
		return nil, err
	}
	ev.Pools = ev.pool()
	ev.Verdict, ev.Gaps, ev.Cheapest = ev.verdict(), ev.gaps(planned), ev.choose()
	for _, c := range ev.Cheapest {
		ev.Verdict = append(ev.Verdict, c.sentence)
	}
	if slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.ByWords > 0 }) {
		ev.Verdict = append(ev.Verdict, proseCaveat)
	}
	return ev, nil
}

const proseCaveat = "Prose was compared by its words: its confidence shows that replies are worded alike, not that they are true. " +
	"It counts as right if it holds the words of the known answer, whatever else it says."

// group sorts the parts by data set and first voter, in the order first seen.
func group(parts []store.Part) (groups []*Group) {
	panel := panelNamer(parts)
	for i, p := range parts {
		at := slices.IndexFunc(groups, func(g *Group) bool {
			return g.Dataset == p.Dataset && g.Results[0].Part.Models[0] == p.Models[0] && g.find(p.Label) == nil
		})
		if at < 0 {
			at, groups = len(groups), append(groups, &Group{Dataset: p.Dataset})
		}
		g := groups[at]
		g.Results = append(g.Results, &Result{Key: Key{Dataset: p.Dataset, Method: p.Label}, Index: i, Part: p})
	}
	for _, g := range groups {
		// Where the votes have different panels, the methods' labels tell them.
		votes := slices.DeleteFunc(slices.Clone(g.Results), func(r *Result) bool { return r.Single() })
		g.Model = panel(g.Results[0].Part.Models[:1])
		if panels := unique(votes, func(r *Result) string { return panel(r.Part.Models) }); len(panels) == 1 {
			g.Model = panels[0]
		}
		for _, r := range g.Results {
			if r.Model = g.Model; r.Part.Then != nil {
				r.Model = panel(r.Part.Models) + ", then " + panel(r.Part.Then.Models)
			}
		}
	}
	return merge(groups)
}

// merge adds to the first group on a data set each other that shares no method with
// it, as when tasks bring their own models. They could not be compared otherwise.
func merge(groups []*Group) (merged []*Group) {
	const others = " and others"
	for _, g := range groups {
		lead := first(merged, func(other *Group) bool { return other.Dataset == g.Dataset })
		if lead == nil || slices.ContainsFunc(g.Results, func(r *Result) bool { return lead.find(r.Method) != nil }) {
			merged = append(merged, g)
			continue
		}
		lead.Model, lead.Results = strings.TrimSuffix(lead.Model, others)+others, append(lead.Results, g.Results...)
		slices.SortFunc(lead.Results, func(a, b *Result) int { return a.Index - b.Index })
	}
	return merged
}

// panelNamer returns a function that names voters. It gives a model's address
// only where that tells it from another of the parts.
func panelNamer(parts []store.Part) func([]calibrate.Source) string {
	short := func(name string) string {
		if spec, err := model.Parse(name); err == nil && spec.Remote() {
			return spec.Short()
		}
		return name
	}
	return func(voters []calibrate.Source) string {
		names := make([]string, len(voters))
		for i, v := range voters {
			namesake := func(p store.Part) bool { return p.Models[0].Name != v.Name && short(p.Models[0].Name) == short(v.Name) }
			if names[i] = v.Name; !slices.ContainsFunc(parts, namesake) {
				names[i] = short(v.Name)
			}
		}
		return strings.Join(names, " + ")
	}
}

// find returns the result of a method, or nil.
func (g *Group) find(method string) *Result {
	return first(g.Results, func(r *Result) bool { return r.Method == method })
}

// first returns the first of the list that is wanted, or nil.
func first[T any](list []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i]
	}
	return nil
}
