package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
)

func (a *app) reportCommand(runs *runsFlags) *cobra.Command {
	f := new(reportFlags)
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Measure a run against its known answers: a report, tables or figures",
		Long: `Measure a stored run against its known answers, as 'mirror eval' does. It calls
no model and needs no input file. With no flag it writes the report to RUN.html.`,
		Example: "  mirror runs report last -o report.html\n  mirror runs report last --format latex --table paper-accuracy,paper-ece",
		Args:    runArgs(0),
	}
	cmd.RunE = runs.withRun(func(ctx context.Context, st *store.Store, run store.Run, _ []string) error {
		if cmp.Or(f.output, f.format, f.page, f.figures, f.failUnder) == "" && len(f.tables) == 0 && !runs.json {
			f.page = run.ID + ".html"
		}
		guard := review.StoredGuard(st, run)
		if err := cmp.Or(f.resolve(runs.json), guard.Distinct(f.output, f.page)); err != nil {
			return err
		}
		out, err := f.begin(guard.Files(ctx))
		defer out.close()
		if err != nil {
			return err
		}
		return a.publish(ctx, out, st, run)
	})
	f.register(cmd)
	return cmd
}
