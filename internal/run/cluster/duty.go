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

// watch ends a model's duty whenever it hangs, until ctx ends.
func (s *served) watch(ctx context.Context) {
	for limit.Sleep(ctx, s.pulse.least/60) == nil {
		if err := s.pulse.check(); err != nil {
			_, fail := s.onDuty()
			fail(err)
		}
	}
}

// tend has a model rest each time that it fails, until the shift ends. Meanwhile
// the worker takes no job that needs it.
func (s *shift) tend(m *served) {
	rests := backoff.ExponentialBackOff{InitialInterval: cmp.Or(s.worker.Rest, 2*time.Second), Multiplier: 2, MaxInterval: time.Minute}
	for {
		before := m.replies.Load()
		duty, _ := m.onDuty()
		select {
		case <-duty.Done():
		case <-s.open.Done():
			return
		}
		s.listen()
		if m.replies.Load() > before {
			rests.Reset()
		}
		rest, cause := rests.NextBackOff(), context.Cause(duty)
		when := "in " + rest.String()
		if errors.Is(cause, errHung) {
			when = "after its next reply or timeout"
		}
		s.worker.Notify(fmt.Sprintf("Gave its rows back for %s, and tries again %s: %v", m.name, when, cause))
		err := limit.Sleep(s.open, rest)
		for err == nil && m.pulse.check() != nil {
			err = limit.Sleep(s.open, time.Second)
		}
		if err != nil {
			return
		}
		m.resume()
		s.listen()
	}
}

// listen has the worker take jobs from the queues that its models on duty serve, and no others.
func (s *shift) listen() {
	s.queuesMu.Lock()
	defer s.queuesMu.Unlock()
	var fit []string
	for _, m := range s.models {
		if duty, _ := m.onDuty(); duty.Err() == nil {
			fit = append(fit, m.name)
		}
	}
	wanted, queues := queuesServedBy(s.worker.Version, fit), s.client.Queues()
	for _, name := range s.queues {
		if !slices.Contains(wanted, name) {
			_ = queues.Remove(s.open, name) // it fails only as the shift ends
		}
	}
	for _, name := range wanted {
		for !slices.Contains(s.queues, name) && s.open.Err() == nil && queues.Add(name, s.queueConfig()) != nil {
			_ = queues.Remove(s.open, name) // the database is away, and the queue was left half added
			_ = limit.Sleep(s.open, time.Second)
		}
	}
	s.queues = wanted
}

func (s *shift) queueConfig() river.QueueConfig {
	return river.QueueConfig{MaxWorkers: s.worker.Concurrency}
}
