package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cluster"
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/term"
	"github.com/mirror/mirror/provider"
)

func (a *app) workerCommand() *cobra.Command {
	f := new(batchFlags) // of which a worker has only those that concern its own calls
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Answer rows from a shared database",
		Long: `Answer the rows that 'mirror run --distribute' and 'mirror eval --distribute' have
queued in a PostgreSQL database. A worker calls its own servers with its own keys,
and takes only rows whose models it all serves.

An interrupt or SIGTERM lets the calls in flight finish, and gives the rest back.`,
		Example: "  mirror worker --db postgres://mirror@db/mirror -m vllm/qwen3-8b --base-url http://localhost:8000/v1",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.work(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	f.flags, flags.SortFlags = flags, false
	flags.StringVar(&f.db, "db", "", "the postgres:// `URL` of the shared database")
	flags.StringArrayVarP(&f.models, "model", "m", nil, "a `MODEL` to serve; repeatable (default: $MIRROR_MODEL)")
	flags.StringVar(&f.baseURL, "base-url", "", "`URL` of the first model's server, which then needs no key")
	flags.IntVar(&f.concurrency, "concurrency", 16, "calls in flight; for a local model, its slots: 4")
	flags.IntVar(&f.given.MaxTokens, "max-tokens", 0, "for a local model, the longest reply that its slots must fit (default 1024)")
	flags.IntVar(&f.rpm, "rpm", 0, "the most calls a minute")
	flags.IntVar(&f.tpm, "tpm", 0, "the most tokens a minute")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "the longest wait for one call")
	return cmd
}

func (a *app) work(ctx context.Context, f *batchFlags) error {
	if err := cmp.Or(f.check(), f.needsPostgres("a worker")); err != nil {
		return err
	}
	// The models are named as the voters of a panel would be.
	f.with = f.models[min(1, len(f.models)):]
	p, err := f.planFor(cmp.Or(f.models...), mirror.Settings{Method: mirror.MethodSelf, Samples: mirror.MaxSamples, MaxTokens: f.given.MaxTokens})
	if err != nil {
		return err
	}
	if err := checkShareable(p.specs()); err != nil {
		return err
	}
	st, err := f.openStore(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	c, err := cluster.Open(ctx, st, f.db)
	if err != nil {
		return err
	}
	defer c.Close()
	l, err := a.open(ctx, &f.solverFlags, p)
	if err != nil {
		return err
	}
	defer l.close()
	if err := l.start(ctx); err != nil {
		return err
	}

	w := &cluster.Worker{
		Version: Version(), Models: map[string]mirror.Voter{}, Concurrency: l.concurrency, RPM: f.rpm, TPM: f.tpm,
		Retry:  provider.RetryConfig{MaxWait: limit.MaxPause},
		Notify: func(message string) { a.notef("%s", message) },
	}
	for spec, voter := range l.wrap(func(m *models.Model) mirror.Model { return m }).byShortName() {
		w.Models[spec.Short()] = voter
	}
	a.notef("Serving %s with mirror %s, %s at a time, for %s.",
		strings.Join(slices.Sorted(maps.Keys(w.Models)), ", "), w.Version, term.Count(w.Concurrency, "call"), st)
	defer context.AfterFunc(ctx, func() { a.notef("Stopping once the calls in flight have ended; interrupt again to stop now.") })()
	err = c.Serve(ctx, w)
	rows, spent := w.Done()
	a.notef("Answered %s with %s (%s).", term.Count(rows, "row"), term.Count(spent.Calls, "call"), tokensInWords(spent))
	return err
}
