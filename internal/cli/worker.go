package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cluster"
	"github.com/mirror/mirror/internal/job"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/term"
)

type workerFlags struct {
	taskFlags
	storeFlag
}

func (a *app) workerCommand() *cobra.Command {
	f := new(workerFlags)
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Answer rows from a shared database",
		Long: `Answer the rows that --distribute, in 'mirror run', 'eval' or 'calibrate', has
queued in a PostgreSQL database. A worker calls its own servers with its own keys,
and takes only rows whose models it all serves.

An interrupt or SIGTERM lets the calls in flight finish, and gives the rest back.`,
		Example: "  mirror worker --db postgres://mirror@db/mirror -m vllm/qwen3-8b --base-url http://localhost:8000/v1",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.work(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.db, "db", "", "the postgres:// `URL` of the shared database")
	f.taskFlags.register(cmd, task.Working)
	flags.Lookup("model").Usage = "a `MODEL` to serve; repeatable (default: $MIRROR_MODEL)"
	flags.Lookup("base-url").Usage = "`URL` of the first model's server, which then needs no key"
	flags.Lookup("concurrency").Usage = "calls in flight at each server; for a local model, its slots: 4"
	flags.Lookup("max-tokens").Usage = "for a local model, the longest reply that its slots must fit (default 1024)"
	return cmd
}

// served returns a task whose panel is the models to serve.
func (f *workerFlags) served() (*task.Task, error) {
	_, t, err := f.read()
	if err != nil {
		return nil, err
	}
	if names := f.texts("model"); len(names) > 0 {
		t.Models.First, t.Models.With = names[0], names[1:]
	}
	t.Method, t.Samples = mirror.MethodSelf, llm.MaxSamples
	if t, err = t.Check(); err != nil {
		return nil, err
	}
	return t, job.CheckShareable(t.Specs())
}

func (a *app) work(ctx context.Context, f *workerFlags) error {
	t, err := f.served()
	if err := cmp.Or(f.needsPostgres("a worker"), err); err != nil {
		return err
	}
	st, err := f.openStore(ctx, a.note)
	if err != nil {
		return err
	}
	defer st.Close()
	c, err := cluster.Open(ctx, st, f.db)
	if err != nil {
		return err
	}
	defer c.Close()
	l, err := a.openModels(ctx, t)
	if err != nil {
		return err
	}
	defer l.Close()
	if err := l.Start(ctx); err != nil {
		return err
	}

	w := &cluster.Worker{
		Version: Version(), Models: map[string]mirror.Voter{}, Specs: map[string]models.Spec{}, Notify: a.note,
		Concurrency: cmp.Or(l.Calls.Concurrency, task.DefaultConcurrency), RPM: l.Calls.RPM, TPM: l.Calls.TPM, Hedge: l.Calls.Hedge,
	}
	for spec, m := range l.Models {
		w.Models[spec.Short()] = mirror.Voter{Name: l.StoredName(spec), Model: m}
		w.Specs[spec.Short()] = spec
	}
	a.notef("Serving %s with mirror %s, %s at a time, for %s.",
		strings.Join(slices.Sorted(maps.Keys(w.Models)), ", "), w.Version, term.Count(w.Concurrency, "call"), st)
	defer context.AfterFunc(ctx, func() { a.notef("Stopping once the calls in flight have ended; interrupt again to stop now.") })()
	err = c.Serve(ctx, w)
	rows, spent := w.Done()
	a.notef("Answered %s with %s (%s).", term.Count(rows, "row"), term.Count(spent.Calls, "call"), tokensInWords(spent))
	return err
}
