package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/run"
)

// printResult shows a result to a person: the answer alone on the first line,
// then the votes, the confidence, the cost, and the trace if it has one.
func printResult(s *term.Screen, r mirror.Result) {
	s.Printf("%s\n\n", s.Paint(term.Bold, term.Clean(cmp.Or(r.Answer, "(no answer)"))))
	if bars := cmp.Or(probabilityBars(s, r), voteBars(s, r)); bars != "" {
		s.Printf("%s\n", bars)
	}
	printFact(s, "Unit", term.Clip(r.Unit, 200))
	printFact(s, "Confidence", confidenceInWords(s, r))
	if first := r.First; first != nil {
		said := term.Clip(*cmp.Or(first.Answer, new("no answer")), 60)
		printFact(s, "Escalated", fmt.Sprintf("the first vote abstained, with %s at %.2f", said, first.Confidence))
	}
	printFact(s, "Error", term.Line(r.Error))
	printFact(s, "Fields", fieldLines(r.Fields))
	if r.Free != nil && r.Compared == mirror.ComparedFields {
		printFact(s, "Free", term.Clip(strings.Join(r.Free, ", "), 200)+": one reply's words, which cast no vote")
	}
	if r.TextFields != nil {
		printFact(s, "Text", term.Clip(strings.Join(r.TextFields, ", "), 200)+": compared as prose")
	}
	if r.Flipped != nil && *r.Flipped {
		printFact(s, "Order", "the two orders of the pair had different winners")
	}
	printFact(s, "Voters", voterLines(r.Voters))
	printFact(s, "Checklist", term.Clean(r.Checklist))
	printFact(s, "Cost", costInWords(r))
	for _, call := range r.Trace {
		printCall(s, call)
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

func voteBars(s *term.Screen, r mirror.Result) string {
	var rows [][]string
	row := func(label string, count int, style term.Style) {
		rows = append(rows, []string{"  " + label, term.Int(count), s.Paint(style, s.Bar(float64(count)/float64(r.Samples), 30))})
	}
	for i, v := range r.Votes {
		style := term.Faint
		if i == 0 {
			style = term.Good
		}
		row(term.Clip(voteLabel(r, v.Answer), 40), v.Count, style)
	}
	if r.Invalid > 0 {
		row("(invalid)", r.Invalid, term.Faint)
	}
	if rows == nil {
		return ""
	}
	return s.Table(nil, rows, 1)
}

// voteLabel names an answer. Records begin alike, so each that has free fields
// or is long is named by where it differs from the winner.
func voteLabel(r mirror.Result, answer string) string {
	winner, fields := record.Leaves(r.Answer), record.Leaves(answer)
	if r.Compared != mirror.ComparedFields || r.Free == nil && r.TextFields == nil && len(r.Answer) <= 40 || winner[""] != "" {
		return answer
	} else if answer == r.Answer {
		return "(the answer)"
	}
	var others []string
	for _, pointer := range slices.Sorted(maps.Keys(r.Fields)) {
		if value, ok := fields[pointer]; ok && value != winner[pointer] && r.Fields[pointer] < 1 {
			others = append(others, pointer+" "+value)
		}
	}
	return cmp.Or(strings.Join(others, ", "), answer)
}

// probabilityBars shows the likeliest labels.
func probabilityBars(s *term.Screen, r mirror.Result) string {
	const most, least = 10, 0.005
	var rows [][]string
	style := term.Good
	for _, label := range slices.SortedFunc(maps.Keys(r.Probabilities), func(a, b string) int {
		return cmp.Or(cmp.Compare(r.Probabilities[b], r.Probabilities[a]), cmp.Compare(a, b))
	}) {
		if p := r.Probabilities[label]; p >= least && len(rows) < most {
			rows, style = append(rows, []string{"  " + term.Clip(label, 40), belowOne(p), s.Paint(style, s.Bar(p, 30))}), term.Faint
		}
	}
	if rows == nil {
		return ""
	}
	return s.Table(nil, rows, 1)
}

// belowOne writes a chance with two decimals, and does not round it up to certainty.
func belowOne(p float64) string {
	if p < 1 {
		p = min(p, 0.99)
	}
	return fmt.Sprintf("%.2f", p)
}

func confidenceInWords(s *term.Screen, r mirror.Result) string {
	if r.Error != "" {
		return ""
	}
	if r.Answer == "" {
		return "0: no reply cast a vote; --trace shows them"
	}
	agree := "agree"
	if r.Compared == mirror.ComparedWords {
		agree = "are worded alike"
	}
	text := fmt.Sprintf("%.2f: %d of %d %s, ", r.Confidence, r.Votes[0].Count, r.Samples, agree)
	if r.Probabilities != nil {
		text = belowOne(r.Confidence) + ": from the model's probabilities, "
	}
	if r.Calibrated {
		text += "calibrated"
	} else {
		text += "uncalibrated"
	}
	if r.Repeated > 0 {
		text += "; " + term.Count(r.Repeated, "reply") + " only repeated another"
	}
	if r.Tie {
		text += "; a tie"
	}
	if r.Compared == mirror.ComparedWords {
		text += "\nThe replies were compared by their words. Like wording does not show that they are true."
	}
	if r.Abstained {
		text += "\n" + s.Paint(term.Warn, "Abstained: this is a best guess, under the threshold")
	}
	return text
}

func costInWords(r mirror.Result) string {
	parts := []string{term.Count(r.Samples, "reply")}
	if r.Reflections > 0 {
		parts = append(parts, term.Count(r.Reflections, "reflection"))
	}
	if r.Restatements > 0 {
		parts = append(parts, term.Count(r.Restatements, "restatement"))
	}
	if r.Comparisons > 0 {
		parts = append(parts, term.Count(r.Comparisons, "comparison"))
	}
	if r.Escalated {
		parts = []string{"in two votes"}
	}
	if r.Usage.Hedged > 0 {
		parts = append(parts, term.Int(r.Usage.Hedged)+" sent twice")
	}
	if r.Lost > 0 {
		parts = append(parts, term.Int(r.Lost)+" failed")
	}
	return fmt.Sprintf("%s (%s), %s", term.Count(r.Usage.Calls, "call"), strings.Join(parts, ", "), tokensInWords(r.Usage)) + moneyInWords(r.Usage)
}

func tokensInWords(u mirror.Usage) string {
	cached := ""
	if u.CachedTokens > 0 {
		cached = ", " + term.Int(u.CachedTokens) + " of them cached"
	}
	return fmt.Sprintf("%s in%s, %s out", term.Count(u.InputTokens, "token"), cached, term.Int(u.OutputTokens))
}

func moneyInWords(u mirror.Usage) string {
	switch {
	case u.Cost == 0:
		return ""
	case u.Cost < 0.01:
		return ", costing " + term.Money(u.Cost)
	}
	return fmt.Sprintf(", costing %.4f", u.Cost)
}

// fieldLines lists the agreement on each field, the shakiest first.
func fieldLines(fields map[string]float64) string {
	pointers := slices.SortedFunc(maps.Keys(fields), func(a, b string) int {
		return cmp.Or(cmp.Compare(fields[a], fields[b]), cmp.Compare(a, b))
	})
	lines := make([]string, len(pointers))
	for i, pointer := range pointers {
		lines[i] = fmt.Sprintf("%3.0f%% agree on %s", 100*fields[pointer], cmp.Or(term.Line(pointer), "the whole"))
	}
	const most = 12
	if len(lines) > most { // a set may have a thousand labels
		n := slices.IndexFunc(pointers, func(p string) bool { return fields[p] == fields[pointers[len(pointers)-1]] })
		n = min(n, most)
		lines = append(lines[:n], fmt.Sprintf("%3.0f%% or more agree on each of the %d others", 100*fields[pointers[n]], len(lines)-n))
	}
	return strings.Join(lines, "\n")
}

func voterLines(voters []mirror.VoterResult) string {
	lines := run.Voters(voters)
	for i, line := range lines {
		lines[i] = term.Line(line)
	}
	return strings.Join(lines, "\n")
}

// printCall shows one call of a trace. People count replies from 1.
func printCall(s *term.Screen, c mirror.Call) {
	title, outcome := fmt.Sprintf("Reply %d", c.Index+1), "invalid"
	switch c.Purpose {
	case mirror.PurposeGuided:
		title += ", with the checklist"
	case mirror.PurposeRestate:
		title, outcome = fmt.Sprintf("Restatement of reply %d", c.Index+1), "no answer"
	case mirror.PurposeCompare:
		title, outcome = fmt.Sprintf("Comparison of reply %d with an earlier one", c.Index+1), "no verdict"
	case mirror.PurposeReflect:
		title, outcome = fmt.Sprintf("Reflection on replies %d and %d", *c.Majority+1, c.Index+1), "no new checklist"
	}
	if c.First {
		title += ", of the first vote"
	}
	switch {
	case c.Error != "":
		outcome = "failed: " + term.Line(c.Error)
	case c.Unfinished != "":
		outcome += " (unfinished: " + term.Line(c.Unfinished) + ")"
	case c.Checklist != "":
		outcome = "new checklist"
	case c.Answer != "":
		outcome = term.Clip(c.Answer, 60)
	}
	if c.Guessed {
		outcome += " (guessed)"
	}
	s.Printf("\n%s\n", s.Paint(term.Bold, title+": "+outcome))
	if text := strings.TrimSpace(c.Text); text != "" {
		s.Printf("%s\n", quoted(s, text))
	}
}
