package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/mirror/mirror/internal/eval/publish"
	"github.com/mirror/mirror/internal/run"
)

// execute has the runner carry out the job of run, eval or calibrate, prints its
// summary, and has deliver make the command's output. It fails after that if any row did.
func (a *app) execute(
	ctx context.Context, f *jobFlags, runner *run.Runner, job run.Job, deliver func(*run.Outcome) error,
) error {
	return a.executeOr(ctx, f, runner, job, deliver, nil)
}

// executeOr is execute for a command that has an output for a run that stops short too.
// Partial makes that, if it is set and some rows have a result.
func (a *app) executeOr(
	ctx context.Context, f *jobFlags, runner *run.Runner, job run.Job, deliver, partial func(*run.Outcome) error,
) error {
	job, err := runner.WithExamples(job)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(runner, job, f.json)
	}
	if err := runner.Check(job); err != nil {
		return err
	}
	st, err := f.openStore(ctx, a.Note)
	if err != nil {
		return err
	}
	defer st.Close()

	outcome, err := runner.Run(ctx, st, job)
	if outcome == nil {
		return err
	}
	a.printSummary(outcome.Summary)
	if err != nil {
		a.closeStopped(outcome, partial, f.json)
		return err
	}

	err = deliver(outcome)
	if err == nil || errors.Is(err, publish.ErrUnder) {
		err = cmp.Or(outcome.Delivered(), err)
	}
	return cmp.Or(err, outcome.Summary.Failure())
}

// closeStopped makes the output of a run that stopped short. It returns no error, as the run's own matters more.
func (a *app) closeStopped(outcome *run.Outcome, partial func(*run.Outcome) error, json bool) {
	switch {
	case partial != nil && outcome.Summary.Known > 0:
		if err := partial(outcome); err != nil {
			a.Warn(err.Error())
		}
	case json:
		_ = a.out.JSON(outcome.Summary)
	}
}
