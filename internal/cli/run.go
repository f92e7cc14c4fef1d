package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/batch"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/job"
	"github.com/mirror/mirror/internal/store"
)

type runFlags struct {
	batchFlags
	output, review string
	trace          bool
}

func (a *app) runCommand() *cobra.Command {
	f := new(runFlags)
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Answer every row of a file",
		Long: `Answer every row of a file, and write the rows back with their answers.

FILE is JSON Lines, a JSON array, CSV, TSV, xlsx, Parquet or one question a line;
"-" is standard input. Every reply is stored, so after any interruption the same
command continues, and pays for nothing twice.`,
		Example: `  mirror run questions.jsonl -o answers.jsonl
  mirror run tickets.csv -o labelled.xlsx --choices billing,delivery,account \
      --template 'Which team should take this message? {message}'
  mirror run tickets.csv -o labelled.csv --profile profile.json --review doubtful.csv`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), f, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the `FILE` to write: .jsonl, .json, .csv, .tsv or .xlsx (default: JSON Lines on standard output)")
	flags.StringVar(&f.review, "review", "", "also write the rows that abstained to this `FILE`")
	f.register(cmd)
	flags.BoolVar(&f.trace, "trace", false, "add every call to each result, in JSON output")
	return cmd
}

func oneFile(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usagef(`give one file, or "-" for standard input`)
	}
	return nil
}

func (a *app) run(ctx context.Context, f *runFlags, path string) error {
	t, err := f.task()
	if err != nil {
		return err
	}
	guard := f.guard([]string{path}, a.in, t)
	if err := cmp.Or(f.check(), guard.Distinct(f.output, f.review)); err != nil {
		return err
	}
	toStdout := f.output == "" || f.output == "-"
	if toStdout && f.review == "-" {
		return usagef("the results and --review cannot both go to standard output; give one of them a file")
	}
	set, err := a.jobs().OpenSet(ctx, t, path, dataset.Options{Limit: f.limit})
	if err != nil {
		return err
	}
	defer set.Close()
	parts := []job.Part{{Task: t, Set: set}}

	// The files are begun now, so that a bad name costs no call.
	var exports []*batch.Export
	for i, path := range []string{f.output, f.review} {
		if i > 0 && path == "" {
			break
		}
		x, err := batch.NewExport(guard.Destination(ctx, path, a.out.Data()), set.Layout)
		if err != nil {
			return usage(err)
		}
		defer x.Close()
		if exports = append(exports, x); i > 0 {
			x.Keep = func(e store.Entry) bool { return e.Result.Abstained }
		}
	}
	if f.dryRun {
		return a.dryRun(&f.batchFlags, parts)
	}

	f.json = f.json && !toStdout && f.review != "-" // or the rows are the data
	return a.execute(ctx, &f.batchFlags, "run", parts, func(done *finishedRun) error {
		for _, x := range exports {
			if err := x.Write(done.run.Parts[0], done.Entries(ctx, done.run.ID, 0, store.Detail(f.trace))); err != nil {
				return err
			}
		}
		a.suggestReview(&f.batchFlags, done)
		if !f.json {
			return nil
		}
		return a.out.JSON(done.summary)
	})
}
