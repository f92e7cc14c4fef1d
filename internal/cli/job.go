package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/mirror/mirror/internal/run"
)

// execute has the runner carry out the job of run, eval or calibrate, prints its
// summary, and has deliver make the command's output. It fails after that if any row did.
func (a *app) execute(
	ctx context.Context, f *jobFlags, runner *run.Runner, job run.Job, deliver func(*run.Outcome) error,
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
	a.printSummary(outcome.Summary, len(job.Parts))
	if err != nil {
		if f.json {
			_ = a.out.JSON(outcome.Summary) // the run's own error matters more
		}
		return err
	}

	err = deliver(outcome)
	if _, isVerdict := errors.AsType[underError](err); err == nil || isVerdict {
		err = cmp.Or(outcome.Delivered(), err)
	}
	return cmp.Or(err, outcome.Summary.Failure())
}
