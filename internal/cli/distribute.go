package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run/cluster"
	"github.com/mirror/mirror/internal/store"
)

// withdraw takes a run's queued rows from the workers, if it is distributed.
func (f *storeFlag) withdraw(ctx context.Context, st *store.Store, run store.Run) error {
	if !run.Distributed {
		return nil
	}
	c, err := cluster.Open(ctx, st, f.db)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Cancel(ctx, run.ID)
}

func (a *app) cancelCommand(f *runsFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN",
		Short: "Take a distributed run's rows from the workers",
		Long: "Take a distributed run's rows from the workers. " +
			"What they have done is kept, and the run's own command continues it.",
		Args: runArgs(0),
		RunE: f.withRun(func(ctx context.Context, st *store.Store, run store.Run, _ []string) error {
			switch {
			case !run.Distributed:
				return llm.Invalid("run %s is not distributed; to stop it, interrupt its command", run.ID)
			case run.Status == store.Done:
				return llm.Invalid("run %s is done; 'mirror runs rm' removes it", run.ID)
			}

			if err := f.withdraw(ctx, st, run); err != nil {
				return err
			}
			counts, err := st.Count(ctx, run.ID)
			if err != nil {
				return err
			}

			if f.json {
				return a.out.JSON(map[string]any{"cancelled": run.ID, "rows": run.Rows(), "done": counts.Done})
			}
			a.notef("Cancelled run %s at %s of %s; its command continues it.",
				run.ID, term.Int(counts.Done), term.Count(run.Rows(), "row"))
			return nil
		}),
	}
}
