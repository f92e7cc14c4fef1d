package cli

import (
	"context"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/job"
	"github.com/mirror/mirror/internal/report"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/term"
	"github.com/mirror/mirror/vote"
)

type calibrateFlags struct {
	batchFlags
	output, figure string
	fit            calibrate.Options
}

func (a *app) calibrateCommand() *cobra.Command {
	f := new(calibrateFlags)
	cmd := &cobra.Command{
		Use:   "calibrate FILE|RUN -o PROFILE",
		Short: "Fit a profile: calibrated confidence, and when to abstain",
		Long: `Answer questions whose answers are known, and fit the chance that a vote is right.

With --max-error, also find the lowest threshold at which the error among the
answered questions is certain enough to be at most that. Give the profile to ask,
run, eval or serve with --profile. About 200 rows, drawn at random from the real
questions, are a good start.

Given a run that 'mirror review' has audited, fit the chance to the audit's labels.
That calls no model, and gives no guarantee.`,
		Example: `  mirror calibrate labelled.csv -o profile.json
  mirror calibrate labelled.csv -o profile.json --max-error 0.2 --stop never
  mirror calibrate last -o profile.json`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return a.calibrate(cmd.Context(), f, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the profile `FILE` to write")
	flags.Float64Var(&f.fit.MaxError, "max-error", 0, "abstain where needed to be wrong on at most this share of answers, such as 0.2")
	flags.Float64Var(&f.fit.Delta, "delta", 0.1, "the chance that the guarantee of --max-error fails")
	flags.StringVar(&f.figure, "figure", "", "also draw the reliability diagram in this `FILE`: .svg, .png or .pdf")
	f.register(cmd)
	_ = flags.MarkHidden("profile")
	_ = flags.MarkHidden("min-confidence")
	_ = flags.MarkHidden("then")
	return cmd
}

func (f *calibrateFlags) check() error {
	switch {
	case f.output == "" || f.output == "-":
		return usagef("name the profile's file, as in -o profile.json")
	case f.flags.Changed("profile") || f.flags.Changed("min-confidence"):
		return usagef("calibrate fits the confidence and the threshold itself; leave out --profile and --min-confidence")
	}
	if err := f.checkPromise(f.fit.MaxError, f.fit.Delta); err != nil {
		return err
	}
	if f.figure != "" {
		if err := report.CheckFigure(f.figure); err != nil {
			return usage(err)
		}
	}
	return f.batchFlags.check()
}

// checkPromise checks the values of --max-error and --delta.
func (f *batchFlags) checkPromise(maxError, delta float64) error {
	switch {
	case f.flags.Changed("max-error") && !(maxError > 0 && maxError < 1):
		return usagef("--max-error must be a share between 0 and 1, such as 0.2, not %v", maxError)
	case !(delta > 0 && delta <= 0.5):
		return usagef("--delta must be above 0 and at most 0.5, not %v", delta)
	}
	return nil
}

func (a *app) calibrate(ctx context.Context, f *calibrateFlags, path string) error {
	if err := f.check(); err != nil {
		return err
	}
	if namesRun(path) {
		return a.calibrateRun(ctx, f, path)
	}
	t, err := f.task("profile", "min-confidence", "then") // a task may name the profile that it has yet to get
	if err != nil {
		return err
	}
	guard := f.guard([]string{path}, a.in, t)
	if err := guard.Distinct(f.output, f.figure); err != nil {
		return err
	}
	set, err := a.jobs().OpenSet(ctx, t, path, dataset.Options{Limit: f.limit, NeedKnown: true, OnlyKnown: true})
	if err != nil {
		return err
	}
	defer set.Close()
	if set.Len < calibrate.MinLabels {
		return usagef("too few labels: %s has %s, and a profile needs at least %d; about 200 are a good start",
			path, term.Count(set.Len, "row"), calibrate.MinLabels)
	}
	file, err := guard.Files(ctx).Create(f.output)
	if err != nil {
		return usage(err)
	}
	defer file.Close()
	parts := []job.Part{{Task: t, Set: set}}
	if f.dryRun {
		return a.dryRun(&f.batchFlags, parts)
	}

	return a.execute(ctx, &f.batchFlags, "calibrate", parts, func(done *finishedRun) error {
		if n := done.summary.Failed + done.summary.Incomplete; n > 0 { // leaving them out would bias it
			return fmt.Errorf("no profile was written, since calls failed in %s; the same command tries them again", term.Count(n, "row"))
		}
		return a.writeProfile(f, done.run.Parts[0], done.Entries(ctx, done.run.ID, 0, store.Brief), file)
	})
}

// writeProfile fits the profile, writes it to file, and reports on it.
func (a *app) writeProfile(f *calibrateFlags, part store.Part, graded iter.Seq2[store.Entry, error], file *atomicfile.File) error {
	profile, fit, err := job.Fit(part, graded, f.fit)
	if err != nil {
		return err
	}
	if g := profile.Guarantee; g != nil && !g.Certified && part.Settings.Stop != vote.Never && part.Settings.Method != mirror.MethodDirect && part.Settings.Samples > 1 {
		fit.Warnings = append(fit.Warnings, "an early stop blurs the surest votes with the rest; try --stop never, which reuses these replies")
	}
	if err := profile.Write(file); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	if f.json {
		err = a.out.JSON(fit)
	} else {
		printFit(a.out, fit)
	}
	a.warn(fit.Warnings...)
	a.notef("Wrote %s; use it with --profile.", f.output)
	if err == nil && f.figure != "" {
		err = report.WriteReliability(f.figure, report.Series{Name: "before", Bins: fit.Before.Bins}, report.Series{Name: "after", Bins: fit.After.Bins})
	}
	return err
}
