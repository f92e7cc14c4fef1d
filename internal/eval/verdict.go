package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
)

const proseCaveat = "Prose was compared by its words: its confidence shows that replies are worded alike, " +
	"not that they are true. It counts as right if it holds the words of the known answer, whatever else it says."

// conclude words the findings, and the verdict, in which the faults come before them.
func (ev *Evaluation) conclude() {
	ev.Findings = ev.findings()
	ev.choose()
	if slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.ByWords > 0 }) {
		ev.Findings = append(ev.Findings, proseCaveat)
	}

	for _, fault := range ev.Faults {
		ev.Verdict = append(ev.Verdict, fault.sentence())
	}
	ev.Verdict = append(ev.Verdict, ev.Findings...)
}

// findings say whether voting pays and whether reflection does, or else how the results
// differ. The pairs that they speak of follow from the tasks alone, never from how they did.
func (ev *Evaluation) findings() []string {
	var voting, reflecting, others []contest
	for _, g := range ev.Groups {
		voting = append(voting, mostAlike(ev.votingContests(g))...)
		reflecting = append(reflecting, mostAlike(ev.reflectionContests(g))...)
		if n := len(g.Results); n > 1 {
			others = append(others, ev.contest(g.Results[n-1], g.Results[0]))
		}
	}

	switch {
	case len(voting)+len(reflecting) > 0:
		return slices.Concat(judge(voting), judge(reflecting), ev.checklistFinding())
	case len(others) > 0:
		return judge(others)
	case len(ev.Comparisons) > 0: // of models
		for _, c := range ev.Comparisons {
			others = append(others, c.toldOf(c.A))
		}
		return judge(others)
	}
	return []string{ev.describe()}
}

// votingContests sets each vote of a group against each single reply of its first voter, the plain votes first.
func (ev *Evaluation) votingContests(g *Group) []contest {
	var plain, reflecting []contest
	for _, voter := range filter(g.Results, (*Result).Votes) {
		for _, single := range filter(g.Results, (*Result).Single) {
			switch {
			case voter.Part.Models[0] != single.Part.Models[0]:
			case voter.method() == mirror.MethodSelf:
				plain = append(plain, ev.contest(voter, single))
			default:
				reflecting = append(reflecting, ev.contest(voter, single))
			}
		}
	}
	return append(plain, reflecting...)
}

// reflectionContests sets each vote of a group that may reflect against its baseline.
func (ev *Evaluation) reflectionContests(g *Group) []contest {
	var contests []contest
	for _, f := range ev.Reflections {
		if slices.Contains(g.Results, f.Baseline) {
			contests = append(contests, ev.contest(f.Result, f.Baseline))
		}
	}
	return contests
}

// mostAlike returns the first of the contests whose tasks differ least, if there are any.
func mostAlike(contests []contest) []contest {
	if len(contests) == 0 {
		return nil
	}
	return []contest{slices.MinFunc(contests, func(a, b contest) int { return len(a.DiffersIn) - len(b.DiffersIn) })}
}

// checklistFinding says what checklists did to single replies, where one sentence can cover the run.
func (ev *Evaluation) checklistFinding() []string {
	measured := slices.Concat(ev.Pools, ev.checklists())
	pooled := len(ev.groupModels()) == 1 && len(ev.Pools) > 0
	if len(measured) == 0 || len(ev.Groups) > 1 && !pooled || measured[0].Checklist.Faulty {
		return nil
	}
	return []string{measured[0].Checklist.sentence()}
}

// describe is the finding where there is nothing to compare.
func (ev *Evaluation) describe() string {
	if len(ev.Results) > 1 {
		low := slices.MinFunc(ev.Results, byAccuracy)
		high := slices.MaxFunc(ev.Results, byAccuracy)
		return fmt.Sprintf("Accuracy runs from %s on %s to %s on %s%s.",
			term.Percent(low.Accuracy), low.Dataset, term.Percent(high.Accuracy), high.Dataset, caveat(ev.Results...))
	}

	r := ev.Results[0]
	questions := r.Questions
	basis := ""
	if ev.Weighted {
		questions = r.sums.entries
		basis = fmt.Sprintf(" That is estimated from %s, each weighted by the rows that it stands for.",
			term.Count(r.Questions, "labelled row"))
	}
	in := r.AccuracyInterval
	return fmt.Sprintf("%s gets %s of %s right (95%% interval %s to %s)%s, for %.1f calls a question.%s",
		r.Method, term.Percent(in.Value), term.Count(questions, "question"),
		term.Percent(in.Low), term.Percent(in.High), caveat(r), r.Calls, basis)
}

func byAccuracy(a, b *Result) int { return cmp.Compare(a.Accuracy, b.Accuracy) }
