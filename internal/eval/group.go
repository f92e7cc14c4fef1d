package eval

import (
	"slices"
	"strings"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/store"
)

// A Group is the results of one model on one data set, a method each, and those of
// any other model that is there only for a method of its own.
type Group struct {
	Dataset, Model string
	Results        []*Result
}

// Name names the group among others.
func (g *Group) Name() string { return g.Model + " on " + g.Dataset }

// find returns the result of a method, or nil.
func (g *Group) find(method string) *Result {
	return first(g.Results, func(r *Result) bool { return r.Method == method })
}

// group sorts the parts by data set and first voter, in the order first seen.
func group(parts []store.Part) []*Group {
	var groups []*Group
	for i, part := range parts {
		g := first(groups, func(g *Group) bool {
			sameVoter := g.Results[0].Part.Models[0] == part.Models[0]
			return g.Dataset == part.Dataset && sameVoter && g.find(part.Label) == nil
		})
		if g == nil {
			g = &Group{Dataset: part.Dataset}
			groups = append(groups, g)
		}
		key := Key{Dataset: part.Dataset, Method: part.Label}
		g.Results = append(g.Results, &Result{Key: key, Index: i, Part: part})
	}

	for _, g := range groups {
		g.nameModels(parts)
	}
	return merge(groups)
}

// nameModels names the model of the group and of each result, among all parts of the run.
func (g *Group) nameModels(parts []store.Part) {
	votes := filter(g.Results, func(r *Result) bool { return !r.Single() })
	panels := unique(votes, func(r *Result) string { return panelName(r.Part.Models, parts) })
	if len(panels) == 1 {
		g.Model = panels[0]
	} else { // the methods' labels tell the panels apart
		g.Model = panelName(g.Results[0].Part.Models[:1], parts)
	}

	for _, r := range g.Results {
		r.Model = g.Model
		if then := r.Part.Then; then != nil {
			r.Model = panelName(r.Part.Models, parts) + ", then " + panelName(then.Models, parts)
		}
	}
}

// merge adds to the first group on a data set each other that shares no method with
// it, as when tasks bring their own models. They could not be compared otherwise.
func merge(groups []*Group) []*Group {
	const others = " and others"
	var merged []*Group
	for _, g := range groups {
		lead := first(merged, func(other *Group) bool { return other.Dataset == g.Dataset })
		if lead == nil || slices.ContainsFunc(g.Results, func(r *Result) bool { return lead.find(r.Method) != nil }) {
			merged = append(merged, g)
			continue
		}
		lead.Model = strings.TrimSuffix(lead.Model, others) + others
		lead.Results = append(lead.Results, g.Results...)
		slices.SortFunc(lead.Results, func(a, b *Result) int { return a.Index - b.Index })
	}
	return merged
}

// panelName names voters. It gives a model's address only where that tells it from another of the parts.
func panelName(voters []calibrate.Source, parts []store.Part) string {
	names := make([]string, len(voters))
	for i, voter := range voters {
		names[i] = withoutAddress(voter.Name)
		isNamesake := func(p store.Part) bool {
			other := p.Models[0].Name
			return other != voter.Name && withoutAddress(other) == names[i]
		}
		if slices.ContainsFunc(parts, isNamesake) {
			names[i] = voter.Name
		}
	}
	return strings.Join(names, " + ")
}

func withoutAddress(name string) string {
	if parsed, err := model.Parse(name); err == nil && parsed.Remote() {
		return parsed.Short()
	}
	return name
}

// Subject names the model and the data set, as far as all results share them.
func (ev *Evaluation) Subject() string {
	name := func(list []string, noun string) string {
		if len(list) == 1 {
			return list[0]
		}
		return term.Count(len(list), noun)
	}
	return name(ev.groupModels(), "model") + " on " + name(ev.datasets(), "data set")
}

// NameOf names a result, with its model and data set where there are several.
func (ev *Evaluation) NameOf(r *Result) string {
	name := r.Method
	if len(ev.groupModels()) > 1 {
		name += " of " + r.Model
	}
	if slices.ContainsFunc(ev.Groups, func(g *Group) bool { return g.Dataset != r.Dataset }) {
		name += " on " + r.Dataset
	}
	return name
}

func (ev *Evaluation) datasets() []string {
	return unique(ev.Groups, func(g *Group) string { return g.Dataset })
}

func (ev *Evaluation) groupModels() []string {
	return unique(ev.Groups, func(g *Group) string { return g.Model })
}

// models names those of all results, some of which may have no group of their own.
func (ev *Evaluation) models() []string {
	return unique(ev.Results, func(r *Result) string { return r.Model })
}
