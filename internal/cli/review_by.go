package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/job"
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/term"
)

// A modelReview is how a review by a model stands. Failed, Spent and Reused cover
// this invocation alone, Used all the labels, and Saved is an estimate.
type modelReview struct {
	review.Standing
	Failed int          `json:"failed"`
	Spent  limit.Spent  `json:"spent"`
	Reused int          `json:"reused"`
	Used   mirror.Usage `json:"used"`
	Saved  mirror.Usage `json:"saved"`

	lastFailure string
}

// reviewer returns the checked task that --by stands for.
func (f *reviewFlags) reviewer(part store.Part) (*task.Task, error) {
	_, flags, err := f.read()
	if err != nil {
		return nil, err
	}
	t, err := part.Task().Second(f.by)
	if err != nil {
		return nil, err
	}
	if t, err = t.With(flags).Check(); err != nil {
		return nil, err
	}
	return t, f.checkPrices(t)
}

// beginBy begins the review, and returns how the task is asked its rows.
func (f *reviewFlags) beginBy(
	ctx context.Context, st *store.Store, run store.Run, t *task.Task,
) (*review.Review, review.Asker, error) {
	r, err := f.begin(ctx, st, run)
	if err != nil {
		return nil, nil, err
	}
	ask, err := r.Asker(ctx, job.Options(t, dataset.Options{}))
	return r, ask, err
}

func (a *app) reviewBy(ctx context.Context, f *reviewFlags, st *store.Store, run store.Run) error {
	part := run.Parts[0]
	t, err := f.reviewer(part)
	if err != nil {
		return err
	}
	authors, err := review.ReadAuthors(ctx, st, run)
	if err != nil {
		return err
	}
	if err := authors.Check(t, nil); err != nil {
		return err
	}
	if f.terms, err = review.ByModel(f.terms, part, t); err != nil {
		return err
	}
	if f.dryRun {
		return a.previewReview(ctx, f, st, run, t)
	}

	held, release, err := st.Hold(ctx, run.ID)
	if err != nil {
		return err
	}
	defer release()
	l, err := a.open(ctx, t)
	if err != nil {
		return err
	}
	defer l.Close()
	if err := authors.Check(t, l); err != nil {
		return err
	}
	r, ask, err := f.beginBy(ctx, st, run, t)
	if err != nil {
		return err
	}

	journal := st.Journal(run)
	identities := map[string]string{}
	for _, m := range l.Models {
		identities[m.Identity] = authors.Identity(m)
	}
	keep := func(identity string, m mirror.Model) mirror.Model { return journal.Wrap(identities[identity], m) }
	stack := a.jobs().Stack(l, &f.budget)
	model := review.Model{
		Config:  t.Configure(l.Voters(stack, keep)),
		Ask:     ask,
		Authors: authors,
		AtOnce:  stack.Slots.Size(),
		GiveUp:  f.giveUp,
	}

	sum, err := a.askReviewer(held, f, r, model)
	if errors.As(err, new(review.Refusal)) {
		return err
	}
	if err != nil {
		err = job.Stopped(ctx, err)
	}
	sum.Spent = f.budget.Spent()
	sum.Reused = journal.Reused()
	err = cmp.Or(err, a.printModelReview(context.WithoutCancel(ctx), f, r, &sum))
	if err != nil || sum.Stage == review.Done {
		return err
	}
	return fmt.Errorf("calls failed in %s, which got no label (%s); the same command tries again, "+
		"and with --give-up it leaves those that fail again without a final answer",
		term.Count(sum.Failed, "row"), sum.lastFailure)
}

// askReviewer has the model review, and shows its progress. Of the summary it fills in the failures.
func (a *app) askReviewer(ctx context.Context, f *reviewFlags, r *review.Review, m review.Model) (modelReview, error) {
	stop := a.err.Progress(func() (float64, string) {
		s, _ := r.Standing(ctx)
		spent := f.budget.Spent()
		tokens := term.Count(spent.InputTokens+spent.OutputTokens, "token")
		share := float64(s.Reviewed) / float64(max(s.Reviewed+s.Due, 1))
		return share, fmt.Sprintf("%s reviewed, %s left in the %s, %s",
			term.Count(s.Reviewed, "row"), term.Int(s.Due), s.Stage, tokens)
	})
	defer stop()

	var (
		mu  sync.Mutex
		sum modelReview
	)
	err := r.By(ctx, m, func(e store.Entry, failure string) {
		a.warn(e.Result.Warnings...)
		if failure != "" {
			mu.Lock()
			defer mu.Unlock()
			sum.Failed++
			sum.lastFailure = fmt.Sprintf("row %d: %s", e.Index+1, failure)
		}
	})
	return sum, err
}

// printModelReview completes the summary, and says whose the labels are and what they cost.
func (a *app) printModelReview(ctx context.Context, f *reviewFlags, r *review.Review, sum *modelReview) (err error) {
	if sum.Standing, err = r.Standing(ctx); err != nil {
		return err
	}
	if sum.Used, sum.Saved, err = r.Cost(ctx); err != nil {
		return err
	}
	a.printSpent(sum.Spent, sum.Reused)
	if sum.Stage == review.Done {
		saved := ""
		if u := sum.Saved; u.Calls > 0 {
			saved = fmt.Sprintf(", about %s (%s)%s", term.Count(u.Calls, "call"), tokensInWords(u), moneyInWords(u))
		}
		a.notef("Saved asking it %s of %s%s.", term.Int(sum.Kept), term.Count(sum.Rows, "row"), saved)
	}
	a.printStanding(f, sum.Standing)
	if f.json {
		return a.out.JSON(sum)
	}
	return nil
}

// previewReview shows what the rest of a review would take. It opens no model and stores nothing.
func (a *app) previewReview(ctx context.Context, f *reviewFlags, st *store.Store, run store.Run, t *task.Task) error {
	r, ask, err := f.beginBy(ctx, st, run, t)
	if err != nil {
		return err
	}
	work, err := r.Work(ctx, ask)
	if err != nil {
		return err
	}
	return a.preview(&f.batchFlags, []workload{{t, work.First, work.Bytes, work.Most, work.Fewest, work.Most}})
}
