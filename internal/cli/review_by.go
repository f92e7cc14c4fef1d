package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/display"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
)

// reviewBy has the model of --by review a run.
func (a *app) reviewBy(ctx context.Context, f *reviewFlags, st *store.Store, run store.Run) error {
	flags, err := f.given()
	if err != nil {
		return err
	}
	job := review.ModelJob{
		Runner:  a.jobRunner(&f.jobFlags),
		Store:   st,
		Run:     run,
		By:      f.by,
		Flags:   flags,
		Options: f.options(),
		Note:    a.Note,
		GiveUp:  f.giveUp,
	}

	if f.dryRun {
		preview, err := job.Preview(ctx)
		if err != nil {
			return err
		}
		return a.printPreview(preview, 1, f.json)
	}
	sum, err := job.Do(ctx)
	if sum == nil {
		return err
	}
	return cmp.Or(err, a.printModelSummary(f, sum))
}

// printModelSummary says whose the labels are, and what they cost.
func (a *app) printModelSummary(f *reviewFlags, sum *review.ModelSummary) error {
	a.printSpent(sum.Spent, sum.Reused)
	if sum.Stage == review.Done {
		saved := ""
		if u := sum.Saved; u.Calls > 0 {
			saved = fmt.Sprintf(", about %s (%s)%s", term.Count(u.Calls, "call"), display.Tokens(u), display.Costing(u))
		}
		a.notef("Saved asking it %s of %s%s.", term.Int(sum.Kept), term.Count(sum.Rows, "row"), saved)
	}
	a.printStatus(f, sum.Status)
	if f.json {
		return a.out.JSON(sum)
	}
	return nil
}
