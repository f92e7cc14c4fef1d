package cli

import (
	"fmt"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/display"
	"github.com/mirror/mirror/internal/run"
)

// printSummary closes a run with what was done, spent and reused.
func (a *app) printSummary(s run.Summary) {
	share := func(n, of int) string { return term.Percent(float64(n) / float64(of)) }

	all := s.Total()
	if s.Parts > 1 {
		all += " (one for each row and method)"
	}
	facts := []string{fmt.Sprintf("%s of %s in %s", term.Int(s.Done), all, term.Seconds(s.Seconds))}
	if s.Known > 0 && s.Parts == 1 { // pooled over methods, it would mean nothing
		facts = append(facts,
			fmt.Sprintf("%s of %s right (%s)", term.Int(s.Correct), term.Int(s.Known), term.Percent(s.Accuracy())))
	}
	if s.Abstained > 0 {
		facts = append(facts, term.Int(s.Abstained)+" abstained")
	}
	if s.Failed > 0 {
		facts = append(facts, term.Int(s.Failed)+" failed")
	}
	a.notef("Run %s: %s.", s.Run, strings.Join(facts, ", "))

	if s.Abstained > 0 && s.Answered > 0 && s.Parts == 1 {
		a.notef("Of %s that did not abstain, %s wrong (%s).",
			term.Count(s.Answered, "scored row"), term.Int(s.AnsweredWrong), share(s.AnsweredWrong, s.Answered))
	}
	if s.Chained > 0 {
		a.notef("%s of %s (%s) went on to the second model.",
			term.Int(s.Escalated), term.Count(s.Chained, "row"), share(s.Escalated, s.Chained))
	}
	if s.Pairs > 0 {
		a.notef("The order changed the verdict in %s of %s (%s).",
			term.Int(s.Flipped), term.Count(s.Pairs, "pair"), share(s.Flipped, s.Pairs))
	}
	if s.Incomplete > 0 {
		a.Warn(term.Count(s.Incomplete, "row") +
			" lost calls and had fewer replies; the same command tries those calls again")
	}
	if s.Restated > 0 {
		a.notef("The model restated %s.", term.Count(s.Restated, "unclear reply"))
	}
	if s.Comparisons > 0 {
		a.notef("The model compared %s of answers.", term.Count(s.Comparisons, "pair"))
	}
	if fields := s.Fields.String(); fields != "" {
		a.Note(term.Line(fields))
	}
	if s.Poor() {
		a.Warn(s.Warning())
	}
	a.printSpent(s.Spent, s.Reused)
}

func (a *app) printSpent(spent mirror.Usage, reused int) {
	calls := term.Count(spent.Calls, "call")
	stored := term.Count(reused, "stored reply")
	a.notef("Spent %s (%s)%s; reused %s.", calls, display.Tokens(spent), display.Costing(spent), stored)
}
