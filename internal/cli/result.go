package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/display"
	"github.com/mirror/mirror/internal/store"
)

// printResult shows a result to a person: the answer alone on the first line, then the
// votes, the confidence, the cost, and the trace if it has one. The Config is the vote's, resolved.
func printResult(s *term.Screen, r mirror.Result, c mirror.Config) {
	shown := display.Of(r, c)
	s.Printf("%s\n\n", s.Paint(term.Bold, term.Clean(cmp.Or(r.Answer, "(no answer)"))))
	for _, table := range shown.Tables {
		printTable(s, table)
	}

	if said := r.InFull(); said != r.Answer {
		printFact(s, "In full", term.Clip(said, 200))
	}
	if shown.Confidence != "" {
		printFact(s, "Confidence", shown.Confidence+": "+shown.Basis)
	}
	if shown.Abstention != "" {
		printFact(s, "Abstained", s.Paint(term.Warn, shown.Abstention))
	}
	printFact(s, "Error", term.Line(shown.Error))
	for _, fact := range shown.Facts {
		printFact(s, fact.Label, term.Clean(fact.Text))
	}
	printFact(s, "Checklist", term.Clean(shown.Checklist))
	printFact(s, "Cost", shown.Cost)

	for _, call := range r.Trace {
		printCall(s, display.OfCall(call))
	}
}

// printFact prints safe text beside its label, unless it is empty.
func printFact(s *term.Screen, label, text string) {
	const width = 12
	if text != "" {
		lines := term.Indent(text, strings.Repeat(" ", width))[width:]
		s.Printf("%s%s\n", s.Paint(term.Faint, fmt.Sprintf("%-*s", width, label)), lines)
	}
}

// quoted sets off outside text, so that none of its lines can pass for ours.
func quoted(s *term.Screen, text string) string {
	return term.Indent(term.Clean(text), s.Paint(term.Faint, "│ "))
}

func printTable(s *term.Screen, table display.Table) {
	if table.Caption != "" {
		s.Printf("%s\n", s.Paint(term.Faint, table.Caption))
	}
	hasValues := slices.ContainsFunc(table.Rows, func(row display.Row) bool { return row.Value != "" })
	figureColumn := 1
	barWidth := 30
	if hasValues {
		figureColumn = 2
		barWidth = 15
	}

	var lines [][]string
	for _, row := range table.Rows {
		cells := []string{"  " + term.Clip(row.Label, 40)}
		if hasValues {
			cells = append(cells, term.Clip(row.Value, 40))
		}
		style := term.Faint
		if row.Chosen {
			style = term.Good
		}
		lines = append(lines, append(cells, row.Figure, s.Paint(style, s.Bar(row.Share, barWidth))))
	}
	s.Printf("%s\n", s.Table(nil, lines, figureColumn))
}

func printCall(s *term.Screen, call display.Call) {
	heading := call.Title + ": " + call.Outcome
	if call.Error != "" {
		heading += ": " + call.Error
	}
	s.Printf("\n%s\n", s.Paint(term.Bold, term.Line(heading)))
	if text := strings.TrimSpace(call.Text); text != "" {
		s.Printf("%s\n", quoted(s, text))
	}
}

// storedVote returns as much of a stored task's vote as printResult needs.
func storedVote(t store.Task) mirror.Config {
	c := mirror.Config{Settings: t.Settings, Profile: t.Profile, MinConfidence: t.MinConfidence}
	if t.Then != nil {
		c.Then = new(storedVote(*t.Then))
	}
	return c
}
