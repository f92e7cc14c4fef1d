package cluster

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"golang.org/x/time/rate"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/provider"
)

// A Worker answers queued rows with its own models. Set its fields before use.
type Worker struct {
	// Version is that of mirror. The worker takes only runs of the same.
	Version string
	// Models, at most [run.MaxWorkerModels], are keyed by PROVIDER/NAME. They must not retry.
	Models map[string]mirror.Voter
	// Names says where the models are, by the same keys.
	Names map[string]model.Name
	// Concurrency is the most calls in flight at each server.
	Concurrency int
	// RPM and TPM are the most calls and tokens a minute; 0 means any number.
	RPM, TPM int
	// Hedge, if not nil, has late calls sent again.
	Hedge *provider.HedgeConfig
	// Retry configures the retries of one call.
	Retry provider.RetryConfig
	// Rest is the first pause after a fault, which doubles up to a minute; 0 means 2 seconds.
	Rest time.Duration
	// Hang is the shortest silence of a server that is taken for a hang; 0 means a minute.
	Hang time.Duration
	// Notify is told, in one line and from any goroutine, what its user should know.
	Notify func(message string)

	budget limit.Budget
	rows   atomic.Int64
}

// Done returns how many rows the worker has finished, and what it has spent.
func (w *Worker) Done() (rows int, spent mirror.Usage) {
	return int(w.rows.Load()), w.budget.Spent()
}

// Serve has w answer rows until ctx ends. It then lets the calls in flight
// finish, gives back the rows that are not done, and returns nil.
//
// When a model fails as a whole in a way that may pass, as when its server is
// down or hangs, the worker gives back the rows that need it and goes on with
// its other models. After any other such failure, as with a bad key, it stops
// and returns the error.
func (c *Cluster) Serve(ctx context.Context, w *Worker) error {
	s := &shift{Cluster: c, worker: w, voters: map[string]mirror.Voter{}, runs: map[string]*openRun{}}
	s.open, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	// What must outlast the shift's jobs ends with last.
	last, leave := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	defer background.Wait()
	defer leave()

	s.enlist(last, &background)
	if err := c.store.Persist(ctx, func(try context.Context) error { return s.start(try, last) }); err != nil {
		return unlessEnded(ctx, err)
	}
	for _, m := range s.models {
		background.Go(func() { m.watch(last) })
		go s.tend(m) // it may be held up by a database that is away, and is not waited for
	}
	<-s.open.Done()
	s.stop(last)
	return unlessEnded(ctx, context.Cause(s.open))
}

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// enlist puts the worker's models on duty, inside their wrappers. Each server
// has its own slots, so that the calls that one sits on hold up no other.
func (s *shift) enlist(last context.Context, background *sync.WaitGroup) {
	w := s.worker
	pace, slots := limit.NewRate(w.RPM, w.TPM), map[string]*limit.Slots{}
	for _, name := range slices.Sorted(maps.Keys(w.Models)) {
		m, spec := &served{name: name, pulse: pulse{least: cmp.Or(w.Hang, time.Minute)}}, w.Names[name]
		m.resume()
		server := cmp.Or(spec.URL, spec.Provider)
		slots[server] = cmp.Or(slots[server], limit.NewSlots(w.Concurrency))
		stack := limit.Stack{Slots: slots[server], Budget: &w.budget, Rate: pace, Retry: w.Retry, Hedge: w.Hedge, CacheFirst: spec.Charges()}
		voter := w.Models[name]
		voter.Model = stack.Wrap(finishing(last, m.pulse.wrap(voter.Model)), func(paid mirror.Model) mirror.Model {
			m.model = paid
			return m.journalled(background)
		})
		s.models, s.voters[name] = append(s.models, m), voter
	}
}

// passing reports whether a model's failure may end by itself.
func passing(err error) bool {
	e, ok := errors.AsType[*provider.Error](err)
	return ok && e.Retryable
}

// start begins to take jobs, which last ends. It gives up when try ends.
func (s *shift) start(try, last context.Context) (err error) {
	w := s.worker
	config := &river.Config{
		Logger:  slog.New(&trouble{notify: w.Notify, seldom: rate.Sometimes{Interval: time.Minute}}),
		Workers: river.NewWorkers(),
		Queues:  map[string]river.QueueConfig{},
		// A slot is idle from the end of one row until the next is fetched.
		FetchCooldown:        10 * time.Millisecond,
		JobTimeout:           silence,
		RescueStuckJobsAfter: silence,
		// The store has the results, and an ended job is only a copy of its row.
		CompletedJobRetentionPeriod: time.Minute,
		CancelledJobRetentionPeriod: time.Minute,
	}
	river.AddWorker(config.Workers, s)
	s.queues = queuesServedBy(w.Version, slices.Sorted(maps.Keys(w.Models)))
	for _, queue := range s.queues {
		config.Queues[queue] = s.queueConfig()
	}
	if s.client, err = river.NewClient(riverpgxv5.New(s.pool), config); err != nil {
		return err
	}
	jobs, giveUp := context.WithCancel(last)
	defer context.AfterFunc(try, giveUp)()
	return s.client.Start(jobs)
}

// stop waits for the jobs to end, and then for the queue to hear of it, unless its database is away.
func (s *shift) stop(last context.Context) {
	stopped := make(chan struct{})
	go func() { _ = s.client.Stop(last); close(stopped) }() // it fails only once last has ended
	for {
		select {
		case <-stopped:
			return
		case <-time.After(100 * time.Millisecond):
		}
		ctx, cancel := context.WithTimeout(last, time.Second)
		err := s.pool.Ping(ctx)
		if cancel(); err != nil && s.working.Load() == 0 {
			return
		}
	}
}

// trouble passes on River's errors, which come in floods while the database is away.
type trouble struct {
	notify func(string)
	seldom rate.Sometimes
}

func (*trouble) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
func (t *trouble) WithAttrs([]slog.Attr) slog.Handler             { return t }
func (t *trouble) WithGroup(string) slog.Handler                  { return t }

func (t *trouble) Handle(_ context.Context, r slog.Record) error {
	cause := r.Message
	for attr := range r.Attrs {
		if attr.Key == "err" || attr.Key == "error" || attr.Key == "panic_val" {
			cause = attr.Value.String()
		}
	}
	t.seldom.Do(func() { t.notify("The queue had trouble, and keeps trying: " + cause) })
	return nil
}
