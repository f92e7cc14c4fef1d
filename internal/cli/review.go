package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
)

// modelFlags are the flags of a run that go only with --by.
var modelFlags = []string{
	"dry-run", "base-url", "max-tokens", "timeout", "concurrency", "rpm", "tpm", "hedge",
	"max-calls", "max-cost", "price", "input-price", "output-price", "examples", "shots",
}

type reviewFlags struct {
	jobFlags
	terms                store.Terms
	audit                int
	listen               string
	exportTo, importFrom string
	by                   string
	giveUp               bool
}

func (a *app) reviewCommand() *cobra.Command {
	f := new(reviewFlags)
	cmd := &cobra.Command{
		Use:   "review RUN",
		Short: "Finish a run's sheet to a stated error, reviewing as few rows as will do",
		Long: `Finish a run's sheet, with the promise that at most --max-error of its rows differ
from what the reviewer would have given.

The reviewer first audits random rows without seeing the vote. That shows how many
rows may keep their vote, and the rest are the queue. A person reviews on a page or
in a spreadsheet; with --by, a stronger model does. Every label is stored at once,
and the same command continues. 'mirror runs export RUN' writes the finished sheet.`,
		Example: `  mirror review last --max-error 0.05
  mirror review last --export due.xlsx
  mirror review last --import due.xlsx
  mirror review last --by strong.yaml --dry-run`,
		Args:              runArgs(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.review(cmd.Context(), f, args[0]) },
	}
	flags := cmd.Flags()
	flags.Float64Var(&f.terms.MaxError, "max-error", review.DefaultMaxError,
		"the share of all rows that may differ from the reviewer's answers")
	flags.Float64Var(&f.terms.Delta, "delta", review.DefaultDelta, "the chance that the promise fails")
	flags.StringSliceVar(&f.terms.Always, "always-review", nil,
		"send every row with this `LABEL` to the queue; repeatable")
	flags.IntVar(&f.audit, "audit", 0, "audit `N` rows, to stop sooner or go on (default: as many as pay)")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8090", "`HOST:PORT` of the page; port 0 takes a free one")
	flags.StringVar(&f.exportTo, "export", "", "write the rows that are due to this `FILE`: .csv, .tsv or .xlsx")
	flags.StringVar(&f.importFrom, "import", "", "take the labels from this `FILE`, which --export wrote")
	flags.StringVar(&f.by, "by", "", "have this `MODEL`, or task file, review")
	flags.BoolVar(&f.giveUp, "give-up", false, "with --by, leave a row that fails again without a final answer")

	// Of the flags of a run it takes those that do not shape a vote.
	run := new(cobra.Command)
	f.register(run)
	for _, name := range append([]string{"db", "json"}, modelFlags...) {
		flags.AddFlag(f.flags.Lookup(name))
	}
	f.flags.AddFlagSet(flags)
	flags.SortFlags = false
	return cmd
}

func (f *reviewFlags) check() error {
	given := func(names ...string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !f.flags.Changed(name) })
	}
	ways := given("listen", "export", "import", "by")
	forModel := append(given(modelFlags...), given("give-up")...)
	switch {
	case len(ways) > 1 && !slices.Equal(ways, []string{"export", "import"}):
		return llm.Invalid("--%s and --%s are different ways to review; give one", ways[0], ways[1])
	case len(ways) > 0 && f.flags.Lookup(ways[0]).Value.String() == "":
		return llm.Invalid("--%s is empty; give it a value", ways[0])
	case f.by == "" && len(forModel) > 0:
		return llm.Invalid("--%s is for a model as the reviewer; add --by MODEL, or leave it out", forModel[0])
	case f.audit < 0:
		return llm.Invalid("--audit must be 0 or more, not %d", f.audit)
	}
	if err := f.checkPromise(f.terms.MaxError, f.terms.Delta); err != nil {
		return err
	}
	// What is not given stays as the review has it.
	if !f.flags.Changed("max-error") {
		f.terms.MaxError = 0
	}
	if !f.flags.Changed("delta") {
		f.terms.Delta = 0
	}
	return f.jobFlags.check()
}

func (a *app) review(ctx context.Context, f *reviewFlags, name string) error {
	if err := f.check(); err != nil {
		return err
	}
	st, err := f.openStore(ctx, a.Note)
	if err != nil {
		return err
	}
	defer st.Close()
	run, err := st.Run(ctx, name)
	switch {
	case err != nil:
		return err
	case f.by != "":
		return a.reviewBy(ctx, f, st, run)
	case f.exportTo != "" || f.importFrom != "":
		return a.reviewInSheets(ctx, f, st, run)
	}
	return a.reviewOnPage(ctx, f, st, run)
}

// begin begins or continues the review on the terms of the flags.
func (f *reviewFlags) begin(ctx context.Context, st *store.Store, run store.Run) (*review.Review, error) {
	begin := review.Begin
	if f.importFrom != "" {
		begin = review.Resume
	}
	r, err := begin(ctx, st, run, f.terms)
	if err == nil && f.flags.Changed("audit") {
		err = r.Audit(ctx, f.audit)
	}
	return r, err
}

// printStanding says how a review stands, and what comes next.
func (a *app) printStanding(f *reviewFlags, s review.Standing) {
	switch s.Stage {
	case review.Audit:
		a.notef("Audit: %s of %s done, %s to go. If it ended now, the queue would hold %s.",
			term.Int(s.Length-s.Due), term.Count(s.Length, "row"), term.Int(s.Due), term.Count(s.Queued, "row"))
		if waiting := s.Length - s.Due - s.Audited; waiting > 0 {
			a.notef("The audit counts rows only up to the first without a label, so %s of those do not count yet.",
				term.Int(waiting))
		}
	case review.Queue:
		a.notef("Queue: %s to go, after an audit of %s; %s keep their vote.",
			term.Count(s.Due, "row"), term.Int(s.Audited), term.Int(s.Kept))
	case review.Done:
		share := term.Percent(float64(s.Reviewed) / float64(s.Rows))
		a.notef("Done: %s of %s reviewed (%s), and %s keep their vote.",
			term.Int(s.Reviewed), term.Count(s.Rows, "row"), share, term.Int(s.Kept))
		a.printPromise(s)
		a.notef("Next: mirror runs export %s -o finished.csv%s", s.Run, f.again())
	}
}

// printPromise says what holds of a sheet whose queue is empty.
func (a *app) printPromise(s review.Standing) {
	a.Note(s.Promise())
	if s.Model != "" {
		a.notef("The reviewed labels are those of a model, %s, and no person has checked them.", s.Model)
	}
	if s.Untold > 0 {
		a.Warn("the reviewer could not tell of " + term.Count(s.Untold, "row") + ", where the final answer is empty")
	}
}
