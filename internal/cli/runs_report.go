package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/eval/publish"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
)

func (a *app) reportCommand(runs *runsFlags) *cobra.Command {
	var options publish.Options
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Measure a run against its known answers: a report, tables or figures",
		Long: `Measure a stored run against its known answers, as 'mirror eval' does. It calls
no model and needs no input file. It prints the tables, and writes only the files
that you name.`,
		Example: `  mirror runs report last -o report.html
  mirror runs report last --format latex --table paper-accuracy,paper-ece`,
		Args: runArgs(0),
	}
	cmd.RunE = runs.withRun(func(ctx context.Context, st *store.Store, run store.Run, _ []string) error {
		options.JSON = runs.json
		return a.reportRun(ctx, options, st, run)
	})
	addOutputFlags(cmd, &options)
	return cmd
}

func (a *app) reportRun(ctx context.Context, options publish.Options, st *store.Store, run store.Run) error {
	outputs, err := options.Plan()
	if err != nil {
		return err
	}
	guard := review.StoredGuard(st, run)
	if err := guard.Distinct(outputs.Paths()...); err != nil {
		return err
	}
	publication, err := outputs.Begin(guard.Files(ctx))
	if err != nil {
		return err
	}
	defer publication.Close()
	return publication.Write(publish.Stored(ctx, st, run), a.out, a)
}
