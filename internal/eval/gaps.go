package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
)

// A Gap is a fault of the run that bears on all that is measured of it.
type Gap struct{ Title, Detail string }

// gaps says what is missing from the results, those with no row included.
func (ev *Evaluation) gaps(results []*Result) (gaps []Gap) {
	for _, g := range []struct {
		title, what, advice string
		count               func(*Result) int
	}{
		{
			"This run is unfinished", "It lacks %s of %s", "What follows rests on the rest, and may change. The same command finishes the run.",
			func(r *Result) int { return r.Part.Rows - r.sums.entries },
		},
		{
			"Some rows failed", "No reply came for %s of %s", "They count as wrong, which lowers accuracy and flatters calibration. The same command tries again those that have a question.",
			func(r *Result) int { return r.Failed },
		},
		{
			"Some replies were byte for byte the same", "Copies of one reply decided %s of %s",
			"Their agreement and confidence mean nothing. Check the temperature, and for a cache or a fixed seed on the server; then run with --fresh.",
			func(r *Result) int { return r.Copied },
		},
	} {
		var affected, rows int
		var where []string
		for _, r := range results {
			n := g.count(r)
			if affected, rows = affected+n, rows+r.Part.Rows; n > 0 {
				where = append(where, fmt.Sprintf("%s of %s for %s", term.Int(n), term.Int(r.Part.Rows), ev.NameOf(r)))
			}
		}
		if affected == 0 {
			continue
		}
		detail := fmt.Sprintf(g.what, term.Int(affected), term.Count(rows, "result"))
		const named = 4
		if len(where) > named+1 {
			where = append(where[:named], fmt.Sprintf("and some in %d more cases", len(where)-named))
		}
		if len(results) > 1 {
			detail += ": " + strings.Join(where, "; ")
		}
		gaps = append(gaps, Gap{g.title, detail + ". " + g.advice})
	}
	return gaps
}

// NameOf names a result, with its model and data set where there are several.
func (ev *Evaluation) NameOf(r *Result) string {
	name := r.Method
	if slices.ContainsFunc(ev.Groups, func(g *Group) bool { return g.Model != ev.Groups[0].Model }) {
		name += " of " + r.Model
	}
	if slices.ContainsFunc(ev.Groups, func(g *Group) bool { return g.Dataset != r.Dataset }) {
		name += " on " + r.Dataset
	}
	return name
}

// copied reports whether a vote warned that its replies were not drawn apart.
func copied(r mirror.Result) bool {
	return slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "byte-identical") })
}

// doubts returns what a reader must know to trust the estimates.
func (r *Result) doubts() []string {
	const manyInvalid = 0.05
	warnings := []string{}
	warn := func(when bool, format string, args ...any) {
		if when {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	rows, s := term.Count(r.Part.Rows, "row"), r.sums
	warn(r.unfinished(), "the run is unfinished, with results for %s of %s", term.Int(s.entries), rows)
	warn(r.Questions < s.entries, "left out %s without a known answer", term.Count(s.entries-r.Questions, "row"))
	warn(r.Failed > 0, "%s of %s failed, counted as wrong", term.Int(r.Failed), rows)
	warn(r.Copied > 0, "in %s of %s most replies were byte for byte the same, and counted once", term.Int(r.Copied), rows)
	warn(s.lost > 0, "some votes are short of replies, after %s", term.Count(s.lost, "failed call"))
	warn(r.Invalid > manyInvalid, "%s of the replies were cut off or held no answer; check --max-tokens and --kind", term.Percent(r.Invalid))
	f := s.reflections
	wasted := f.all - f.checklists - f.noDifference
	warn(2*wasted > f.all, "%s of %s gave no usable checklist; try another --reflector or --prompts", term.Int(wasted), term.Count(f.all, "reflection"))
	return warnings
}
