// Package run takes plans and files to a stored run. It reads the files as the plans
// say, answers their rows here or by workers, follows how far they have come, and
// writes the results out again.
//
// What a user must mend is refused with a [*mirror.InputError].
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// A Console is how a runner reaches its user. Its methods are called concurrently.
type Console interface {
	// Note tells of something in one line.
	Note(message string)
	// Warn tells of what the user should act on, once however often it is said.
	Warn(warnings ...string)
	// Progress shows a share and a line of text until it is stopped.
	Progress(status func() (share float64, text string)) (stop func())
	// Download shows how many bytes of a file have come, until done reaches total.
	Download(file string, done, total int64)
	// Stdin returns standard input, which fails once ctx ends.
	Stdin(ctx context.Context) io.Reader
}

// A Runner is the one way from a plan and a file to stored results, for every command.
type Runner struct {
	Console
	// Version is that of mirror.
	Version string
	// Budget counts and limits the new calls that this process makes.
	Budget limit.Budget
	// Queue, if set, has workers answer the rows, and this process opens no model.
	Queue Queue
}

// A Job is what one command asks for.
type Job struct {
	// Command is "run", "eval" or "calibrate".
	Command string
	Parts   []Part
	// Fresh says to use no reply that was stored before.
	Fresh bool
}

// Plans returns the plan of each part.
func (j Job) Plans() []*task.Plan {
	plans := make([]*task.Plan, len(j.Parts))
	for i, part := range j.Parts {
		plans[i] = part.Plan
	}
	return plans
}

// An Outcome is a run that has begun, as this process leaves it.
type Outcome struct {
	Store   *store.Store
	Run     store.Run
	Summary Summary
}

// Delivered records that the command has written its output. Until then even a fresh
// run is continued, and not paid for again. So is one in which calls failed.
func (o *Outcome) Delivered() error {
	if o.Summary.retries() > 0 {
		return nil
	}
	return o.Store.SetStatus(o.Run.ID, store.Done)
}

// Check refuses a job that could not be carried out as asked. It opens and calls nothing.
func (r *Runner) Check(job Job) error {
	if err := r.CheckBudget(job.Plans()...); err != nil {
		return err
	}
	for _, part := range job.Parts {
		if err := part.checkFirstRow(); err != nil {
			return err
		}
	}
	if r.Queue != nil {
		return checkDistributable(job)
	}
	return nil
}

// CheckBudget refuses plans for which the budget's limit on cost would not hold.
func (r *Runner) CheckBudget(plans ...*task.Plan) error {
	if r.Budget.MaxCost == 0 {
		return nil
	}
	return task.CheckPrices(plans...)
}

// Run answers every row of a checked job through the store's journal, and stores the
// results. It continues the run of an equal job. The outcome is nil if no run began.
// If there is one and no error, every row has a result, though some may have failed.
func (r *Runner) Run(ctx context.Context, st *store.Store, job Job) (*Outcome, error) {
	if r.Queue != nil {
		return r.distribute(ctx, st, job)
	}

	models, plans, err := r.Open(ctx, job.Plans()...)
	if err != nil {
		return nil, err
	}
	defer models.Close()
	job = job.withPlans(plans)
	for _, part := range job.Parts {
		if err := checkRecordings(models, part.Plan, part.Set); err != nil {
			return nil, err
		}
	}

	source := func(name model.Name) calibrate.Source { return models.Model(name).Source }
	stored, err := st.Begin(ctx, r.header(job, source))
	if err != nil {
		return nil, err
	}
	session, err := r.Join(ctx, st, stored, models)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if err := st.SetStatus(stored.ID, stored.Status); err != nil { // it is now the last run
		return nil, err
	}
	if job.Fresh && time.Since(stored.Created) > time.Minute {
		r.Note(fmt.Sprintf("Continuing the fresh run %s; to begin anew, first 'mirror runs rm %[1]s'.", stored.ID))
	}

	outcome := &Outcome{Store: st, Run: stored}
	err = r.answerHere(session, job, outcome)
	return outcome, Stopped(ctx, err)
}

// withPlans returns the job with a plan for each part in place of its own.
func (j Job) withPlans(plans []*task.Plan) Job {
	parts := make([]Part, len(j.Parts))
	for i, part := range j.Parts {
		parts[i] = Part{Plan: plans[i], Set: part.Set, Label: part.Label}
	}
	j.Parts = parts
	return j
}

// answerHere answers and stores the rows of a job in this process, and sums them up in the outcome.
func (r *Runner) answerHere(session *Session, job Job, outcome *Outcome) error {
	progress := newMeter(outcome.Run, session.Spent)
	batches := make([]Batch, len(job.Parts))
	for i, part := range job.Parts {
		items := part.keptItems(session.held, outcome.Store, outcome.Run.ID)
		batches[i] = Batch{Items: items, Config: session.Config(part.Plan)}
	}

	stop := r.Progress(progress.status)
	defer stop()
	var earlyWarning sync.Once
	err := session.Answer(batches, func(e store.Entry) error {
		if err := outcome.Store.Put(outcome.Run.ID, e); err != nil {
			return err
		}
		progress.add(e)
		if sum := progress.summary(); sum.Poor() && sum.enoughToTell() && sum.Done < sum.Rows {
			earlyWarning.Do(func() { r.Warn("so far, " + sum.Warning()) })
		}
		return nil
	})
	outcome.Summary = progress.summary()
	return err
}

// Stopped explains why the work on a run ended early, and how to go on. It returns
// any other error, and nil, as it is.
func Stopped(ctx context.Context, err error) error {
	const next = "the same command continues from here"
	switch {
	case errors.Is(err, limit.ErrSpent):
		return errors.New("stopped at the limit of --max-calls or --max-cost; " + next)
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted; " + next)
	}
	return err
}
