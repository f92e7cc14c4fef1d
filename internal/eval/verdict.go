package eval

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// A contest is a comparison with the result that it is told of.
type contest struct {
	*Comparison
	subject, other *Result
	gain           float64 // the subject's, in accuracy
}

func (ev *Evaluation) contest(subject, other *Result) contest {
	c := contest{Comparison: ev.between(subject, other), subject: subject, other: other}
	if c.gain = c.Difference.Value; c.a != subject {
		c.gain = -c.gain
	}
	return c
}

// verdict says whether voting pays and whether reflection does. The pairs that
// it speaks of follow from the methods alone, never from how they did.
func (ev *Evaluation) verdict() (sentences []string) {
	var voting, reflecting, others []contest
	for _, g := range ev.Groups {
		single := first(g.Results, (*Result).Single)
		votes := func(r *Result) bool { return single != nil && r.Votes() && r.Part.Models[0] == single.Part.Models[0] }
		self := first(g.Results, func(r *Result) bool { return votes(r) && r.method() == mirror.MethodSelf })
		if voter := cmp.Or(self, first(g.Results, votes)); voter != nil {
			voting = append(voting, ev.contest(voter, single))
		}
		if f := first(ev.Reflections, func(f *Reflection) bool { return slices.Contains(g.Results, f.Baseline) }); f != nil {
			reflecting = append(reflecting, ev.contest(f.Result, f.Baseline))
		}
		if n := len(g.Results); n > 1 {
			others = append(others, ev.contest(g.Results[n-1], g.Results[0]))
		}
	}
	if len(voting) > 0 {
		sentences = append(sentences, judge("Voting", voting))
	}
	if len(reflecting) > 0 {
		sentences = append(sentences, judge("Reflection", reflecting))
	}
	models, _ := ev.distinct()
	if measured := slices.Concat(ev.Pools, ev.checklists()); len(measured) > 0 && (len(ev.Groups) == 1 || len(models) == 1 && ev.Pools != nil) {
		sentences = append(sentences, measured[0].Checklist.sentence())
	}
	switch {
	case len(sentences) > 0:
		return sentences
	case len(others) > 0:
		return []string{judge("The change of method", others)}
	case len(ev.Comparisons) > 0:
		for _, c := range ev.Comparisons {
			others = append(others, ev.contest(c.a, c.b))
		}
		return []string{judge("The change of model", others)}
	}
	return []string{ev.describe()}
}

// judge says in one sentence what a change did, in one case or in several.
func judge(change string, cases []contest) string {
	if len(cases) == 1 {
		return cases[0].sentence(change)
	}
	var better, worse int
	var calls, otherCalls float64
	var results []*Result
	for _, c := range cases {
		calls, otherCalls = calls+c.subject.Calls/float64(len(cases)), otherCalls+c.other.Calls/float64(len(cases))
		results = append(results, c.subject, c.other)
		if c.Significant && c.gain > 0 {
			better++
		} else if c.Significant {
			worse++
		}
	}
	var found []string
	if better > 0 {
		found = append(found, fmt.Sprintf("helps in %d", better))
	}
	if worse > 0 {
		found = append(found, fmt.Sprintf("hurts in %d", worse))
	}
	finding := fmt.Sprintf("shows no clear effect in any one of %d cases", len(cases))
	if len(found) > 0 {
		finding = fmt.Sprintf("%s of %d cases", strings.Join(found, " and "), len(cases))
		if unclear := len(cases) - better - worse; unclear > 0 {
			finding += fmt.Sprintf(", and is unclear in %d", unclear)
		}
	}
	finding += caveat(results...)
	mean := meanGain(cases)
	interval := "(95% interval " + span(mean) + ")"
	subject, other := cases[0].names()
	if slices.ContainsFunc(cases, func(c contest) bool { s, o := c.names(); return s != subject || o != other }) {
		return fmt.Sprintf("%s %s: the mean difference is %s points %s.", change, finding, points(mean.Value), interval)
	}
	return fmt.Sprintf("%s %s: on average %s is %s %s %s, for %.1f calls a question against %.1f.",
		change, finding, subject, distance(mean.Value), other, interval, calls, otherCalls)
}

// meanGain averages the gains of the cases. Those on one data set share their
// questions, so each question counts once, with its mean over them.
func meanGain(cases []contest) stats.Interval {
	var strata []stats.Stratum
	for _, dataset := range unique(cases, func(c contest) string { return c.Dataset }) {
		var s stats.Stratum
		trials := map[int]stats.Paired{}
		for _, c := range cases {
			if c.Dataset != dataset {
				continue
			}
			s.Weight += 1 / float64(len(cases))
			for x, y := range Common(c.subject, c.other) {
				pair := trials[x.Index]
				pair.Add(x.Correct, y.Correct)
				trials[x.Index] = pair
			}
		}
		for _, index := range slices.Sorted(maps.Keys(trials)) {
			s.Differences = append(s.Differences, trials[index].Difference().Value)
		}
		strata = append(strata, s)
	}
	return stats.MeanDifference(strata)
}

// caveat words what a finding may owe to the run rather than to the methods.
func caveat(results ...*Result) (words string) {
	if slices.ContainsFunc(results, (*Result).unfinished) {
		words = " so far"
	}
	failed := 0
	for i, r := range results {
		if slices.Index(results, r) == i {
			failed += r.Failed
		}
	}
	if failed > 0 {
		words += fmt.Sprintf(", with %s counted as wrong", term.Count(failed, "failed row"))
	}
	return words
}

// names tells the two sides apart.
func (c contest) names() (subject, other string) {
	if c.ofModels() {
		return c.subject.Model, c.other.Model
	}
	return c.subject.Method, c.other.Method
}

func (c contest) sentence(change string) string {
	finding, doubt := "shows no clear effect", ""
	switch {
	case c.Significant && c.gain > 0:
		finding = "helps"
	case c.Significant:
		finding = "hurts"
	case c.wantsMore():
		doubt = fmt.Sprintf("; that may be noise, and a true gap of this size would take about %s questions to show", roughly(*c.Needed))
	case c.Needed != nil:
		doubt = "; among this many comparisons, that may be noise"
	default:
		doubt = fmt.Sprintf("; the true gap may be from %s points", span(c.Difference))
	}
	subject, other := c.names()
	pair := pairUp(c.subject, c.other)
	accuracy := stats.Proportion(pair.Both+pair.OnlyA, pair.N())
	return fmt.Sprintf("%s %s%s: %s gets %s of %s right, %s %s, for %.1f calls a question against %.1f%s.",
		change, finding, caveat(c.subject, c.other), subject, term.Percent(accuracy.Value), term.Count(accuracy.N, "question"),
		distance(c.gain), other, c.subject.Calls, c.other.Calls, doubt)
}

// describe is the verdict where there is nothing to compare.
func (ev *Evaluation) describe() string {
	byAccuracy := func(a, b *Result) int { return cmp.Compare(a.Accuracy, b.Accuracy) }
	low, high := slices.MinFunc(ev.Results, byAccuracy), slices.MaxFunc(ev.Results, byAccuracy)
	if len(ev.Results) > 1 {
		return fmt.Sprintf("Accuracy runs from %s on %s to %s on %s%s.",
			term.Percent(low.Accuracy), low.Dataset, term.Percent(high.Accuracy), high.Dataset, caveat(ev.Results...))
	}
	in := low.AccuracyInterval
	return fmt.Sprintf("%s gets %s of %s right (95%% interval %s to %s)%s, for %.1f calls a question.",
		low.Method, term.Percent(in.Value), term.Count(in.N, "question"), term.Percent(in.Low), term.Percent(in.High), caveat(low), low.Calls)
}

// distance words a difference in accuracy, to stand between two names.
func distance(gain float64) string {
	switch size := fmt.Sprintf("%.1f", 100*math.Abs(gain)); {
	case size == "0.0":
		return "level with"
	case gain > 0:
		return size + " points above"
	default:
		return size + " points below"
	}
}

// points writes a difference of shares in percentage points, with its sign.
func points(difference float64) string {
	text := fmt.Sprintf("%+.1f", 100*difference)
	if text[1:] == "0.0" {
		return "0.0"
	}
	return text
}

// span writes the interval of a difference in points.
func span(in stats.Interval) string { return points(in.Low) + " to " + points(in.High) }

// doubted writes a difference in points, marked unless it is shown to be real.
func doubted(difference float64, shown bool) string {
	if shown {
		return points(difference)
	}
	return "~ " + points(difference)
}

// roughly rounds n up to two digits.
func roughly(n int) string {
	unit := 1
	for n > 100*unit {
		unit *= 10
	}
	return term.Int((n + unit - 1) / unit * unit)
}
