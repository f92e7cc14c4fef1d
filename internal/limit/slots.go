// Package limit holds the wrappers that bound what models are asked for: calls
// in flight, calls and tokens a minute, and money. One limit may wrap several
// models, and then bounds their sum.
package limit

import (
	"context"

	"github.com/mirror/mirror"
)

// Slots bounds the calls in flight. Waiting calls go in turn.
type Slots chan struct{}

// NewSlots returns room for n calls.
func NewSlots(n int) Slots { return make(Slots, n) }

// Wrap returns m, limited.
func (s Slots) Wrap(m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if err := s.take(ctx); err != nil {
			return mirror.Reply{}, err
		}
		defer s.give()
		return m.Complete(ctx, req)
	})
}

// take waits for a slot, which the caller must give back.
func (s Slots) take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s Slots) give() { <-s }
