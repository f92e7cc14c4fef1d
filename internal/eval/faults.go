package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
)

// A Fault is something that went wrong in a run, and bears on what is measured of it.
type Fault struct {
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

func (f Fault) sentence() string { return f.Title + ". " + f.Detail }

// A faultKind is one way in which a run goes wrong.
type faultKind struct {
	title  string
	extent string // takes the count, and then the total with its noun
	noun   string
	advice string
	count  func(*Result) (count, total int)
	// A share of the total above shown is reported. From grave on, nothing is concluded of the result.
	shown, grave float64
}

// Some shares of a result's rows or calls.
const (
	few   = 0.05
	many  = 0.2
	half  = 0.5
	never = math.MaxFloat64
)

var faultKinds = []faultKind{
	{
		title:  "This run is unfinished",
		extent: "It lacks %s of %s",
		noun:   "result",
		advice: "The findings cover only the others, and may change. The same command finishes the run.",
		count:  func(r *Result) (int, int) { return r.Part.Rows - r.sums.entries, r.Part.Rows },
		grave:  never, // methods are compared on the rows that both have
	},
	{
		title:  "Some rows failed",
		extent: "No reply came for %s of %s",
		noun:   "result",
		advice: "They count as wrong, which lowers accuracy and flatters calibration. " +
			"The same command tries again those that have a question.",
		count: func(r *Result) (int, int) { return r.Failed, r.Questions },
		grave: many,
	},
	{
		title:  "Some reflections failed",
		extent: "No reply came for %s of %s",
		noun:   "reflection",
		advice: "Those votes went on as plain ones. The same command tries the calls again.",
		count:  func(r *Result) (int, int) { return r.sums.calls.lostReflections, r.sums.calls.reflections },
		grave:  many,
	},
	{
		title:  "Some votes are short of replies",
		extent: "No reply came for %s of %s",
		noun:   "call",
		advice: "The same command tries those calls again.",
		count: func(r *Result) (int, int) {
			calls := r.sums.calls
			return calls.lostReplies + calls.lostOthers, calls.replies + calls.others
		},
		grave: many,
	},
	{
		title:  "Some replies were cut off",
		extent: "The model did not finish %s of %s",
		noun:   "reply",
		advice: "They cast no vote. Raise --max-tokens.",
		count:  func(r *Result) (int, int) { return r.sums.calls.cutOff, r.sums.calls.replies },
		shown:  few,
		grave:  many,
	},
	{
		title:  "Many replies held no answer",
		extent: "None could be read in %s of %s",
		noun:   "reply",
		advice: "They cast no vote. Read a few, and check --kind and the prompt.",
		count:  func(r *Result) (int, int) { return r.sums.calls.answerless, r.sums.calls.replies },
		shown:  many,
		grave:  half,
	},
	{
		title:  "Many reflections were of no use",
		extent: "There was no usable checklist in %s of %s",
		noun:   "reflection",
		advice: "Try another --reflector or --prompts.",
		count:  func(r *Result) (int, int) { return r.sums.calls.wasted(), r.sums.calls.reflections },
		shown:  many,
		grave:  half,
	},
	{
		title:  "Some replies were byte for byte the same",
		extent: "Copies of one reply decided %s of %s",
		noun:   "result",
		advice: "Such a vote says no more than one reply. Check the temperature, " +
			"and for a cache or a fixed seed on the server; then run with --fresh.",
		count: func(r *Result) (int, int) { return r.Copied, r.Questions },
		grave: many,
	},
}

// hasGraveFault reports whether the result says more of a fault than of its method.
func (r *Result) hasGraveFault() bool {
	return slices.ContainsFunc(faultKinds, func(k faultKind) bool { return ratio(k.count(r)) >= k.grave })
}

// faults says what went wrong in the results, those with no row included.
func (ev *Evaluation) faults(results []*Result) []Fault {
	var faults []Fault
	for _, k := range faultKinds {
		if slices.ContainsFunc(results, func(r *Result) bool { return ratio(k.count(r)) > k.shown }) {
			faults = append(faults, Fault{Title: k.title, Detail: ev.extent(k, results) + ". " + k.advice})
		}
	}
	return faults
}

// extent says how far a fault goes, in all and in each result.
func (ev *Evaluation) extent(k faultKind, results []*Result) string {
	var affected, all int
	var where []string
	for _, r := range results {
		count, total := k.count(r)
		affected += count
		all += total
		if count > 0 {
			where = append(where, fmt.Sprintf("%s of %s for %s", term.Int(count), term.Int(total), ev.NameOf(r)))
		}
	}

	extent := fmt.Sprintf(k.extent, term.Int(affected), term.Count(all, k.noun))
	if len(results) == 1 {
		return extent
	}
	const named = 4
	if len(where) > named+1 {
		where = append(where[:named], fmt.Sprintf("and some in %d more cases", len(where)-named))
	}
	return extent + ": " + strings.Join(where, "; ")
}

// warnings returns what a reader must know to trust the estimates.
func (r *Result) warnings() []string {
	warnings := []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	rows := term.Count(r.Part.Rows, "row")
	calls := r.sums.calls
	reflections := term.Count(calls.reflections, "reflection")

	if r.unfinished() {
		warn("the run is unfinished, with results for %s of %s", term.Int(r.sums.entries), rows)
	}
	if unknown := r.sums.entries - r.Questions; unknown > 0 && r.weight == nil {
		warn("left out %s without a known answer", term.Count(unknown, "row"))
	}
	if r.Failed > 0 {
		warn("%s of %s failed, counted as wrong", term.Int(r.Failed), rows)
	}
	if r.Copied > 0 {
		warn("in %s of %s most replies were byte for byte the same, and counted once", term.Int(r.Copied), rows)
	}
	if lost := calls.lostReplies + calls.lostOthers; lost > 0 {
		warn("some votes are short of replies, after %s", term.Count(lost, "failed call"))
	}
	if r.Invalid > few {
		warn("%s of the replies were cut off or held no answer; check --max-tokens and --kind", term.Percent(r.Invalid))
	}
	if calls.lostReflections > 0 {
		warn("%s of %s failed", term.Int(calls.lostReflections), reflections)
	}
	if ratio(calls.wasted(), calls.reflections) > half {
		warn("%s of %s gave no usable checklist; try another --reflector or --prompts",
			term.Int(calls.wasted()), reflections)
	}
	return warnings
}
