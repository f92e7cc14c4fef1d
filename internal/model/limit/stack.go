package limit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// A Stack is the wrappers that every command puts around its models. Its limits
// bound the sum of all that it wraps. A field left zero leaves its wrapper out,
// but for Slots, which is required, and Retry.
type Stack struct {
	Slots  *Slots
	Fuse   *Fuse
	Budget *Budget
	Rate   *Rate
	Bytes  *Bytes
	// Retry's MaxWait defaults to [MaxPause].
	Retry provider.RetryConfig
	// Notify is told when a service first makes a call wait, so that the wait
	// does not look like a hang.
	Notify func(message string)
	// Salvage makes a model's errors cease to be fatal once it has replied. With
	// no journal to resume from, a vote is better finished on the replies it has.
	Salvage bool
	Hedge   *provider.HedgeConfig

	// Price and CacheFirst are those of the next model to be wrapped; see [AwaitCache].
	Price      provider.Price
	CacheFirst bool
}

// A Wrapper returns a Model that adds something to the calls of another.
type Wrapper func(mirror.Model) mirror.Model

// Wrap returns m, which must not retry, inside the stack. The journal may be nil.
func (s *Stack) Wrap(m mirror.Model, journal Wrapper) mirror.Model {
	retry := s.Retry
	retry.MaxWait = cmp.Or(retry.MaxWait, MaxPause)
	for _, layer := range []struct { // from the model outwards
		on   bool
		wrap Wrapper
	}{
		// Without a journal, a call that waits to be retried holds no room.
		{journal == nil, s.Slots.Wrap},
		{s.Bytes != nil, s.Bytes.Wrap},
		// These see every attempt.
		{s.Rate != nil, s.Rate.Wrap},
		{s.Budget != nil, func(m mirror.Model) mirror.Model { return s.Budget.Wrap(m, s.Price) }},
		// A pause that the service asked for does not make a call late.
		{s.Hedge != nil, func(m mirror.Model) mirror.Model { return provider.Hedge(m, *s.Hedge) }},
		{true, func(m mirror.Model) mirror.Model { return newBackoff(m, retry.MaxWait) }},
		{s.Notify != nil, s.telling},
		{true, func(m mirror.Model) mirror.Model { return provider.Retry(m, retry) }},
		{s.Salvage, salvaging},
		// A stored reply meets no limit above.
		{journal != nil, journal},
		{s.Fuse != nil, s.Fuse.Wrap},
		// A call keeps its slot until its reply is stored, which bounds what a crash can lose.
		{journal != nil, s.Slots.Wrap},
		// One that waits for the reply to an equal call holds none.
		{journal != nil, alikeInTurn},
		{s.CacheFirst, AwaitCache},
		// The journal keeps tokens, so that a stored reply follows a change of prices.
		{s.Price != provider.Price{}, func(m mirror.Model) mirror.Model { return provider.Priced(m, s.Price) }},
	} {
		if layer.on {
			m = layer.wrap(m)
		}
	}
	return m
}

func (s *Stack) telling(m mirror.Model) mirror.Model {
	var told atomic.Bool
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		e, ok := errors.AsType[*provider.Error](err)
		if ok && e.Retryable && !e.Fatal && told.CompareAndSwap(false, true) {
			wait := ""
			if e.RetryAfter >= time.Second {
				wait = fmt.Sprintf(" in %s", e.RetryAfter.Round(time.Second))
			}
			s.Notify(fmt.Sprintf("retrying%s: %v", wait, e))
		}
		return reply, err
	})
}

func salvaging(m mirror.Model) mirror.Model {
	var replied atomic.Bool
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		if e, ok := errors.AsType[*provider.Error](err); ok && e.Fatal && replied.Load() {
			return reply, errors.New(e.Message)
		}
		if err == nil {
			replied.Store(true)
		}
		return reply, err
	})
}
