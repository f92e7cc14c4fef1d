package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/riverqueue/river"

	"github.com/mirror/mirror/internal/model/limit"
)

// A period is a stretch of time in which a worker takes the jobs of a model. It ends,
// with the failure as its cause, when the model is suspended.
type period struct {
	context.Context
	suspend context.CancelCauseFunc
}

// currentPeriod returns the model's latest period, which has ended if the model is suspended.
func (m *servedModel) currentPeriod() *period { return m.period.Load() }

// resume begins a new period.
func (m *servedModel) resume() {
	ctx, suspend := context.WithCancelCause(context.Background())
	m.period.Store(&period{ctx, suspend})
}

// suspendOnHang suspends the model whenever its server hangs, until ctx ends.
func (m *servedModel) suspendOnHang(ctx context.Context) {
	for limit.Sleep(ctx, m.hangs.minSilence/60) == nil {
		if err := m.hangs.check(); err != nil {
			m.currentPeriod().suspend(err)
		}
	}
}

// pauseOnFailure takes no jobs for a model that has been suspended, and resumes it after a
// pause, which grows while the model gives no reply. It returns when the worker stops.
func (e *executor) pauseOnFailure(m *servedModel) {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: cmp.Or(e.worker.Pause, 2*time.Second),
		Multiplier:      2,
		MaxInterval:     time.Minute,
	}
	for {
		repliesBefore := m.replies.Load()
		current := m.currentPeriod()
		select {
		case <-current.Done():
		case <-e.accepting.Done():
			return
		}
		e.updateQueues()

		if m.replies.Load() > repliesBefore {
			pauses.Reset()
		}
		if err := e.pause(m, pauses.NextBackOff(), context.Cause(current)); err != nil {
			return
		}
		m.resume()
		e.updateQueues()
	}
}

// pause tells the user why a model is suspended. It waits for the given time, and then
// until the server no longer hangs. It fails if the worker stops first.
func (e *executor) pause(m *servedModel, length time.Duration, cause error) error {
	when := "in " + length.String()
	if errors.Is(cause, errHung) {
		when = "after its next reply or timeout"
	}
	e.worker.Notify(fmt.Sprintf("Gave its rows back for %s, and tries again %s: %v", m.name, when, cause))

	err := limit.Sleep(e.accepting, length)
	for err == nil && m.hangs.check() != nil {
		err = limit.Sleep(e.accepting, time.Second)
	}
	return err
}

// updateQueues has the worker take jobs from those queues alone that need no suspended model.
func (e *executor) updateQueues() {
	e.queuesMu.Lock()
	defer e.queuesMu.Unlock()

	wanted := e.wantedQueues()
	for _, name := range e.queues {
		if !slices.Contains(wanted, name) {
			_ = e.client.Queues().Remove(e.accepting, name) // it fails only as the worker stops
		}
	}
	for _, name := range wanted {
		if !slices.Contains(e.queues, name) {
			e.addQueue(name)
		}
	}
	e.queues = wanted
}

// wantedQueues returns the queues that need no suspended model.
func (e *executor) wantedQueues() []string {
	var available []string
	for name, m := range e.models {
		if m.currentPeriod().Err() == nil {
			available = append(available, name)
		}
	}
	slices.Sort(available)
	return queuesServedBy(e.worker.Version, available)
}

// addQueue begins to take a queue's jobs. It keeps trying until the worker stops.
func (e *executor) addQueue(name string) {
	queues := e.client.Queues()
	for e.accepting.Err() == nil && queues.Add(name, e.queueConfig()) != nil {
		_ = queues.Remove(e.accepting, name) // the database is away, and the queue was left half added
		_ = limit.Sleep(e.accepting, time.Second)
	}
}

func (e *executor) queueConfig() river.QueueConfig {
	return river.QueueConfig{MaxWorkers: e.worker.Concurrency}
}
