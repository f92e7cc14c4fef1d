package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
)

// runLabels is what the labels of a run's rows show. Each part is nil without any.
type runLabels struct {
	Review *review.Status   `json:"review,omitempty"`
	Score  *review.Accuracy `json:"score,omitempty"`
}

func readLabels(ctx context.Context, st *store.Store, stored store.Run) (labels runLabels, err error) {
	r, err := review.Open(ctx, st, stored)
	if err != nil {
		return labels, err
	}
	if r != nil {
		status, err := r.Status(ctx)
		if err != nil {
			return labels, err
		}
		labels.Review = &status
	}

	sample, err := review.SampleOf(ctx, st, stored)
	if sample != nil {
		labels.Score, err = sample.Accuracy(ctx)
	}
	return labels, err
}

func printLabels(s *term.Screen, labels runLabels) {
	if labels.Review != nil || labels.Score != nil {
		s.Printf("\n")
	}
	if r := labels.Review; r != nil {
		printFact(s, "Review", fmt.Sprintf("%s: %s of %s with a label",
			r.Stage, term.Int(r.Reviewed), term.Count(r.Rows, "row")))
	}
	score := labels.Score
	if score == nil {
		return
	}

	right := score.Right
	printFact(s, "Accuracy", fmt.Sprintf("%s (95%% interval: %s to %s)\n%s",
		term.Percent(right.Value), term.Percent(right.Low), term.Percent(right.High), score.Describe()))
	var fields, mistakes [][]string
	for _, field := range score.Fields {
		fields = append(fields, []string{term.Clip(field.Name, 40), term.Percent(field.Right.Value)})
	}
	for _, m := range score.Mistakes {
		mistakes = append(mistakes, []string{
			term.Clip(cmp.Or(m.Known, "-"), 40),
			term.Clip(cmp.Or(m.Given, "-"), 40),
			term.Int(m.Count),
			term.Int(int(math.Round(m.Weight))),
		})
	}

	if fields != nil {
		s.Printf("\n%s", s.Table([]string{"FIELD", "RIGHT"}, fields, 1))
	}
	if mistakes != nil {
		s.Printf("\n%s", s.Table([]string{"LABEL", "VOTE", "SEEN", "STAND FOR"}, mistakes, 2, 3))
	}
}
