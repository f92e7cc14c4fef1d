// Package display puts a vote into words for a person, so that the terminal and the
// proxy's page say the same. It prints nothing. Its texts may hold a model's words, which
// whoever shows them must keep from becoming markup or escape codes.
package display

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/kind"
)

// A Tone says how a text is to strike its reader. The zero value is neutral.
type Tone string

// The tones, by the names of the pages' classes.
const (
	Good Tone = "good"
	Warn Tone = "warn"
	Bad  Tone = "bad"
)

// A Result is a vote in words. A text that does not apply is empty.
type Result struct {
	// State is a word or two, such as "answered" or "failed".
	State string `json:"state"`
	Tone  Tone   `json:"tone"`
	// Answer has its unit.
	Answer string  `json:"answer"`
	Tables []Table `json:"tables"`
	// Confidence is a figure, and Basis what it rests on.
	Confidence string `json:"confidence"`
	Basis      string `json:"basis"`
	// Abstention says why there is no answer to act on, and Error why the vote failed.
	Abstention string   `json:"abstention"`
	Error      string   `json:"error"`
	Facts      []Fact   `json:"facts"`
	Warnings   []string `json:"warnings"`
	Checklist  string   `json:"checklist"`
	Cost       string   `json:"cost"`
}

// A Fact is a remark on a vote, under a label of one word.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Of words the result of a vote that has ended. The Config is the vote's, resolved.
func Of(r mirror.Result, c mirror.Config) Result {
	shown := SoFar(r, c)
	shown.State, shown.Tone = stateOf(r)
	if r.Abstained {
		shown.Abstention = Abstention(r)
	}
	if r.Abstained && r.Answer != "" {
		shown.Abstention += shortfall(r, deciding(r, c))
	}
	return shown
}

// SoFar words the result of a vote that goes on.
func SoFar(r mirror.Result, c mirror.Config) Result {
	format := deciding(r, c).Format
	shown := Result{
		State:     "voting",
		Answer:    r.WithUnit(),
		Tables:    tablesOf(r, format),
		Error:     r.Error,
		Facts:     factsOf(r),
		Warnings:  r.Warnings,
		Checklist: r.Checklist,
		Cost:      costOf(r),
	}
	if r.Answer != "" {
		shown.Confidence = chance(r.Confidence)
		shown.Basis = basisOf(r, kind.TraitsOf(format))
	}
	return shown
}

// deciding returns the vote of a chain that gave a result.
func deciding(r mirror.Result, c mirror.Config) mirror.Config {
	if r.Escalated && c.Then != nil {
		return *c.Then
	}
	return c
}

func stateOf(r mirror.Result) (string, Tone) {
	switch {
	case r.Error != "":
		return "failed", Bad
	case r.Answer == "":
		return "no answer", Bad
	case r.Abstained:
		return "abstained", Warn
	case r.Tie:
		return "tie", Warn
	}
	return "answered", Good
}

func basisOf(r mirror.Result, traits kind.Traits) string {
	agree := "agree"
	switch {
	case r.Compared == mirror.ComparedWords:
		agree = "are worded alike"
	case traits.Rated:
		agree = "gave the median"
	case traits.Set:
		agree = "gave exactly this set"
	}
	basis := fmt.Sprintf("%d of %d %s", r.Votes[0].Count, r.Samples, agree)
	if r.Probabilities != nil {
		basis = "from the model's probabilities"
	}

	if r.Calibrated {
		basis += ", calibrated"
	} else {
		basis += ", uncalibrated"
	}
	if r.Repeated > 0 {
		basis += "; " + replies(r.Repeated) + " only repeated another"
	}
	if r.Tie {
		basis += "; a tie"
	}
	return basis
}

func factsOf(r mirror.Result) []Fact {
	var facts []Fact
	if r.Compared == mirror.ComparedWords && r.Answer != "" {
		const text = "The replies were compared by their words. Like wording does not show that they are true."
		facts = append(facts, Fact{"Prose", text})
	}
	if limit := limitOf(r); limit != "" {
		facts = append(facts, Fact{"Stopped", "cut short by " + limit})
	}
	if r.First != nil {
		guess := clip(*cmp.Or(r.First.Answer, new("no answer")))
		text := fmt.Sprintf("the first vote abstained, with %s at %s", guess, chance(r.First.Confidence))
		facts = append(facts, Fact{"Escalated", text})
	}
	if r.Flipped != nil && *r.Flipped {
		facts = append(facts, Fact{"Order", "the two orders of the pair had different winners"})
	}
	if len(r.Voters) > 0 {
		facts = append(facts, Fact{"Voters", votersOf(r)})
	}
	if len(r.Examples) > 0 {
		facts = append(facts, Fact{"Examples", examplesOf(r)})
	}
	return facts
}

// examplesOf names the examples that the model was shown, as in "row 7, row 2".
func examplesOf(r mirror.Result) string {
	var rows []string
	for _, row := range r.Examples {
		rows = append(rows, fmt.Sprint("row ", row))
	}
	return strings.Join(rows, ", ")
}

// votersOf gives a line to each model of a panel, as in "small: 18 (3), 26 (1)".
func votersOf(r mirror.Result) string {
	var lines []string
	for _, voter := range r.Voters {
		var votes []string
		for _, v := range voter.Votes {
			votes = append(votes, fmt.Sprintf("%s (%d)", clip(v.Answer), v.Count))
		}
		lines = append(lines, oneLine(voter.Model)+": "+cmp.Or(strings.Join(votes, ", "), "no vote"))
	}
	return strings.Join(lines, "\n")
}

func costOf(r mirror.Result) string {
	parts := []string{replies(r.Samples)}
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, count(n, noun))
		}
	}
	add(r.Reflections, "reflection")
	add(r.Restatements, "restatement")
	add(r.Comparisons, "comparison")
	if r.Escalated {
		parts = []string{"in two votes"}
	}
	if r.Usage.Hedged > 0 {
		parts = append(parts, number(r.Usage.Hedged)+" sent twice")
	}
	if r.Lost > 0 {
		parts = append(parts, number(r.Lost)+" failed")
	}

	calls := count(r.Usage.Calls, "call")
	return fmt.Sprintf("%s (%s), %s%s", calls, strings.Join(parts, ", "), Tokens(r.Usage), Costing(r.Usage))
}
