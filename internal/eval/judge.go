package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// cases are contests that ask the same thing, each of another model or data set.
type cases []contest

// judge words what some contests show. Those that can show nothing come first, and the
// others get one finding for each way in which their tasks differ.
func judge(all cases) []string {
	var faulty, idle, telling cases
	for _, c := range all {
		switch {
		case c.Faulty:
			faulty = append(faulty, c)
		case c.cause() == reflectionCause && c.subject.sums.calls.checklists == 0:
			idle = append(idle, c)
		default:
			telling = append(telling, c)
		}
	}

	var findings []string
	if len(faulty) > 0 {
		subject, other := faulty.names()
		findings = append(findings, fmt.Sprintf(
			"No conclusion can be drawn from %s against %s%s: it would rest on what went wrong in the run.",
			subject, other, faulty.among(all)))
	}
	if len(idle) > 0 {
		subject, _ := idle.names()
		findings = append(findings, fmt.Sprintf(
			"Reflection was not put to the test%s: %s wrote no checklist, so none of its replies was guided.",
			idle.among(all), subject))
	}
	for _, alike := range split(telling, func(c contest) string { return c.cause() + c.doubt() }) {
		if len(alike) == 1 {
			findings = append(findings, alike[0].finding(cases(alike).among(all)))
		} else {
			findings = append(findings, cases(alike).finding())
		}
	}
	return findings
}

func (c contest) cause() string { return causeOf(c.subject, c.other) }

// doubt says why no cause can be named, after a space. It is empty if one can.
func (c contest) doubt() string {
	switch {
	case c.cause() != "":
		return ""
	case len(c.DiffersIn) == 0:
		return " Their settings are the same, so any gap is chance."
	}
	return fmt.Sprintf(" They differ in %s, so this does not show what any one of those does.",
		differencesOf(c.subject, c.other))
}

// names tells the two sides apart.
func (c contest) names() (subject, other string) {
	if c.ofModels() {
		return c.subject.Model, c.other.Model
	}
	return c.subject.Method, c.other.Method
}

func (list cases) names() (subjects, others string) {
	subjectOf := func(c contest) string {
		subject, _ := c.names()
		return subject
	}
	otherOf := func(c contest) string {
		_, other := c.names()
		return other
	}
	return strings.Join(unique(list, subjectOf), " or "), strings.Join(unique(list, otherOf), " or ")
}

// among says which of all the cases these are, after a space, unless they are all.
func (list cases) among(all cases) string {
	switch len(list) {
	case len(all):
		return ""
	case 1:
		return fmt.Sprintf(" for %s on %s", list[0].Model, list[0].Dataset)
	}
	return fmt.Sprintf(" in %d of %d cases", len(list), len(all))
}

// claim says what a gain shows, which follows from its interval alone.
func (list cases) claim(gain stats.Interval) string {
	if cause := list[0].cause(); cause != "" {
		effects := map[int]string{1: "helps", 0: "shows no clear effect", -1: "hurts"}
		return cause + " " + effects[gain.Sign()]
	}
	standings := map[int]string{1: "does better than", 0: "is not clearly better or worse than", -1: "does worse than"}
	subject, other := list.names()
	return subject + " " + standings[gain.Sign()] + " " + other
}

// finding words one contest. Where says which case it is, if there are others.
func (c contest) finding(where string) string {
	var right stats.Share
	for row := range Common(c.subject, c.other) {
		right.Add(row.Correct, 1)
	}
	subject, other := c.names()
	if right.N == 0 {
		return fmt.Sprintf("%s cannot be set against %s%s: they have no question in common yet.", subject, other, where)
	}

	noise := ""
	if c.wantsMore() {
		noise = "; a true gap of this size would take about " + roughly(*c.Needed) + " questions to show"
	} else if c.Needed != nil {
		noise = "; among this many comparisons, that may be noise"
	}
	claim := cases{c}.claim(c.gain) + where + caveat(c.subject, c.other)
	score := term.Percent(right.Interval().Value) + " of " + term.Count(right.N, "question")
	return fmt.Sprintf("%s: %s gets %s right, %s, for %.1f calls a question against %.1f%s.%s",
		claim, subject, score, standing(c.gain, other), c.subject.Calls, c.other.Calls, noise, c.doubt())
}

// finding words several contests: their mean, and then how each came out.
func (list cases) finding() string {
	var calls, otherCalls float64
	var results []*Result
	outcomes := map[int]int{}
	for _, c := range list {
		calls += c.subject.Calls / float64(len(list))
		otherCalls += c.other.Calls / float64(len(list))
		results = append(results, c.subject, c.other)
		outcomes[c.gain.Sign()]++
	}

	var counts []string
	for i, outcome := range []string{"better", "unclear", "worse"} {
		if n := outcomes[1-i]; n > 0 {
			counts = append(counts, fmt.Sprintf("%s in %d", outcome, n))
		}
	}

	mean := list.meanGain()
	subject, other := list.names()
	claim := fmt.Sprintf("%s on average over %d cases%s", list.claim(mean), len(list), caveat(results...))
	return fmt.Sprintf("%s: %s is %s, for %.1f calls a question against %.1f. Case by case, it is %s.%s",
		claim, subject, standing(mean, other), calls, otherCalls, joinWords(counts), list[0].doubt())
}

// meanGain averages the gains of the cases. Those on one data set share their
// questions, so each question counts once, with its mean over them.
func (list cases) meanGain() stats.Interval {
	var strata []stats.Stratum
	for _, onSet := range split(list, func(c contest) string { return c.Dataset }) {
		trials := map[int]stats.Paired{}
		for _, c := range onSet {
			for x, y := range Common(c.subject, c.other) {
				pair := trials[x.Index]
				pair.Add(x.Correct, y.Correct)
				trials[x.Index] = pair
			}
		}

		stratum := stats.Stratum{Weight: ratio(len(onSet), len(list))}
		for _, index := range slices.Sorted(maps.Keys(trials)) {
			stratum.Differences = append(stratum.Differences, trials[index].Difference().Value)
		}
		strata = append(strata, stratum)
	}
	return stats.MeanDifference(strata)
}

// caveat words what a finding may owe to the run rather than to the methods.
func caveat(results ...*Result) string {
	words := ""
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
