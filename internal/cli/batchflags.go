package cli

import (
	"context"
	"io"
	"math"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mirror/mirror/internal/home"
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// batchFlags are the flags of every command that answers files.
type batchFlags struct {
	taskFlags
	storeFlag
	limit         int
	budget        limit.Budget
	fresh, dryRun bool
	distribute    bool
	json          bool
}

func (f *batchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.taskFlags.register(cmd, task.Voting|task.Files)
	flags.IntVar(&f.limit, "limit", 0, "take only the first `N` rows")
	flags.IntVar(&f.budget.MaxCalls, "max-calls", 0, "stop after `N` new calls; the same command continues")
	flags.Float64Var(&f.budget.MaxCost, "max-cost", 0, "stop at this cost of new calls; needs the prices")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the input, show the first prompt, the number of calls and their cost, and stop")
	flags.BoolVar(&f.fresh, "fresh", false, "ignore stored replies")
	f.storeFlag.register(flags)
	flags.BoolVar(&f.distribute, "distribute", false, "queue the rows for 'mirror worker'; needs a postgres:// --db")
	flags.BoolVar(&f.json, "json", false, "print the summary as JSON")
}

// check refuses values that no solver or file would.
func (f *batchFlags) check() error {
	if f.distribute {
		if err := f.checkDistribute(); err != nil {
			return err
		}
	}
	for _, name := range []string{"limit", "max-calls"} {
		if n, _ := f.flags.GetInt(name); f.flags.Changed(name) && n < 1 {
			return usagef("--%s must be 1 or more, not %d", name, n)
		}
	}
	if x := f.budget.MaxCost; !(x >= 0) || math.IsInf(x, 0) {
		return usagef("--max-cost must be a number that is not negative, not %v", x)
	} else if x == 0 && f.flags.Changed("max-cost") {
		return usagef("--max-cost must be more than 0; to spend nothing, use --dry-run")
	}
	return nil
}

// checkPrices refuses --max-cost where the cost of the tasks' calls cannot be known.
func (f *batchFlags) checkPrices(tasks ...*task.Task) error {
	if name := task.Blind(tasks...); f.budget.MaxCost > 0 && name != "" {
		return usagef("--max-cost needs the model's prices; give --price %s=IN,OUT, or --input-price and --output-price, each for a million tokens", name)
	}
	return nil
}

// guard returns the guard of a command that answers the inputs by some tasks.
func (f *batchFlags) guard(inputs []string, stdin io.Reader, tasks ...*task.Task) *review.Guard {
	db, _ := f.source()
	others := []string{db}
	for _, t := range tasks {
		others = append(others, t.Files...)
	}
	return review.NewGuard(inputs, stdin, others...)
}

// storeFlag is --db.
type storeFlag struct{ db string }

func (f *storeFlag) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.db, "db", "", "the store: a SQLite `PATH` or a postgres:// URL (default: mirror.db in $MIRROR_HOME)")
}

func (f *storeFlag) source() (string, error) {
	if f.db != "" {
		return f.db, nil
	}
	dir, err := home.Dir()
	return filepath.Join(dir, "mirror.db"), err
}

func (f *storeFlag) openStore(ctx context.Context, notify func(string)) (*store.Store, error) {
	source, err := f.source()
	if err != nil {
		return nil, err
	}
	return store.Options{Notify: notify}.Open(ctx, source)
}
