package cluster

import (
	"cmp"
	"context"
	"log/slog"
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
	// Pause is how long a model that fails is first suspended; 0 means 2 seconds. It doubles up to a minute.
	Pause time.Duration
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
	e := &executor{Cluster: c, worker: w, models: w.servedModels(), runs: map[string]*openRun{}}
	e.accepting, e.stopAccepting = context.WithCancelCause(ctx)
	defer e.stopAccepting(nil)
	lifetime, endLifetime := context.WithCancel(context.WithoutCancel(ctx))
	e.lifetime = lifetime
	defer e.background.Wait()
	defer endLifetime()

	err := c.store.Retry(ctx, e.start)
	if err == nil {
		err = e.serve()
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// servedModels returns the worker's models with their limits. Each server has its
// own slots, so that one that hangs holds up no other.
func (w *Worker) servedModels() map[string]*servedModel {
	sharedRate := limit.NewRate(w.RPM, w.TPM)
	slots := map[string]*limit.Slots{}
	models := map[string]*servedModel{}
	for shortName, voter := range w.Models {
		name := w.Names[shortName]
		server := cmp.Or(name.URL, name.Provider)
		if slots[server] == nil {
			slots[server] = limit.NewSlots(w.Concurrency)
		}

		m := &servedModel{
			name:  shortName,
			voter: voter,
			hangs: newHangDetector(cmp.Or(w.Hang, time.Minute)),
			stack: limit.Stack{
				Slots:      slots[server],
				Budget:     &w.budget,
				Rate:       sharedRate,
				Retry:      w.Retry,
				Hedge:      w.Hedge,
				CacheFirst: name.Charges(),
			},
		}
		m.resume()
		models[shortName] = m
	}
	return models
}

// start begins to take jobs. Ending ctx gives up the start, and has no effect after it.
func (e *executor) start(ctx context.Context) error {
	config := &river.Config{
		Schema:  e.schema,
		Logger:  slog.New(&errorLog{notify: e.worker.Notify, spacing: rate.Sometimes{Interval: time.Minute}}),
		Workers: river.NewWorkers(),
		Queues:  map[string]river.QueueConfig{},
		// A slot is idle from the end of one row until the next is fetched.
		FetchCooldown:        10 * time.Millisecond,
		JobTimeout:           maxSilence,
		RescueStuckJobsAfter: maxSilence,
		// The store has the results, and an ended job is only a copy of its row.
		CompletedJobRetentionPeriod: time.Minute,
		CancelledJobRetentionPeriod: time.Minute,
	}
	river.AddWorker(config.Workers, e)
	e.queues = e.wantedQueues()
	for _, queue := range e.queues {
		config.Queues[queue] = e.queueConfig()
	}
	client, err := river.NewClient(riverpgxv5.New(e.pool), config)
	if err != nil {
		return err
	}
	e.client = client

	jobs, giveUp := context.WithCancel(e.lifetime)
	stop := context.AfterFunc(ctx, giveUp)
	defer stop()
	return client.Start(jobs)
}

// serve watches over the models until the worker must stop, and returns why once its jobs have ended.
func (e *executor) serve() error {
	for _, m := range e.models {
		e.background.Go(func() { m.suspendOnHang(e.lifetime) })
		go e.pauseOnFailure(m) // it may be held up by a database that is away, and is not waited for
	}
	<-e.accepting.Done()
	e.stop()
	return context.Cause(e.accepting)
}

// stop waits for the jobs to end, and then for the queue to hear of it, unless its database is away.
func (e *executor) stop() {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = e.client.Stop(e.lifetime) // it fails only once lifetime has ended
	}()

	for {
		select {
		case <-stopped:
			return
		case <-time.After(100 * time.Millisecond):
		}
		if !e.databaseAnswers() && e.working.Load() == 0 {
			return
		}
	}
}

func (e *executor) databaseAnswers() bool {
	ctx, cancel := context.WithTimeout(e.lifetime, time.Second)
	defer cancel()
	return e.pool.Ping(ctx) == nil
}

// An errorLog is a [slog.Handler] that tells the user of River's errors. It passes on
// only some, since they come in floods while the database is away.
type errorLog struct {
	notify  func(string)
	spacing rate.Sometimes
}

func (*errorLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
func (l *errorLog) WithAttrs([]slog.Attr) slog.Handler             { return l }
func (l *errorLog) WithGroup(string) slog.Handler                  { return l }

func (l *errorLog) Handle(_ context.Context, r slog.Record) error {
	cause := r.Message
	for attr := range r.Attrs {
		if attr.Key == "err" || attr.Key == "error" || attr.Key == "panic_val" {
			cause = attr.Value.String()
		}
	}
	l.spacing.Do(func() { l.notify("The queue had trouble, and keeps trying: " + cause) })
	return nil
}
