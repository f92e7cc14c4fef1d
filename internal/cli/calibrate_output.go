package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/cli/term"
)

// printFit shows how a fit went.
func printFit(s *term.Screen, r calibrate.Report) {
	right := term.Percent(r.Accuracy)
	printFact(s, "Labels", fmt.Sprintf("%s, of which %s were answered rightly", term.Int(r.Labels), right))
	printFact(s, "Map", string(r.Map)+", chosen by cross-validation")
	if r.Abstention != nil {
		printGuarantee(s, r.Abstention)
	}

	row := func(name string, m calibrate.Measures) []string {
		return []string{name, fmt.Sprintf("%.3f", m.ECE), fmt.Sprintf("%.3f", m.Floor), fmt.Sprintf("%.3f", m.Brier)}
	}
	header := []string{"HELD OUT", "ECE", "ECE IF PERFECT", "BRIER"}
	s.Printf("\n%s", s.Table(header, [][]string{row("before", r.Before), row("after", r.After)}, 1, 2, 3))
	s.Printf("\n%s", reliabilityDiagram(s, "BEFORE", r.Before.Bins, r.Labels))
	s.Printf("\n%s", reliabilityDiagram(s, "AFTER", r.After.Bins, r.Labels))
}

func printGuarantee(s *term.Screen, g *calibrate.Abstention) {
	maxError := term.Percent(g.MaxError)
	if !g.Certified {
		printFact(s, "Guarantee", s.Paint(term.Warn, "none at "+maxError+", so the profile abstains on everything"))
		return
	}

	confidence := 100 * (1 - g.Delta)
	printFact(s, "Guarantee", fmt.Sprintf("at most %s of answers wrong, with %.4g%% confidence", maxError, confidence))
	answered := fmt.Sprintf("%s of questions: those with an uncalibrated confidence of %.3f or more",
		term.Percent(g.Answered), g.Threshold)
	wrong := fmt.Sprintf("%s of those %s were wrong here (%s)",
		term.Int(g.Wrong), term.Int(g.Count), term.Percent(g.Error))
	printFact(s, "Answers", answered+"\n"+wrong)
}

// reliabilityDiagram draws, for each bin with 1% of the questions or more, its
// accuracy as a dot and its confidence as a stroke. Calibrated, they coincide.
func reliabilityDiagram(s *term.Screen, title string, bins []calibrate.Bin, total int) string {
	const width = 40
	var rows [][]string
	for _, b := range bins {
		if 100*b.Count < total {
			continue
		}
		line := slices.Repeat([]string{s.Paint(term.Faint, ".")}, width+1)
		line[int(b.Confidence*width+0.5)] = "|"
		line[int(b.Accuracy*width+0.5)] = s.Paint(term.Good, "o")
		figures := []string{term.Int(b.Count), term.Percent(b.Confidence), term.Percent(b.Accuracy)}
		rows = append(rows, append(figures, strings.Join(line, "")))
	}
	return s.Table([]string{title, "CONFIDENCE |", "RIGHT o", fmt.Sprintf("0%*s", width, "100%")}, rows, 0, 1, 2)
}
