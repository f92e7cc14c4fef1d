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
		select {
		case s <- struct{}{}:
			defer func() { <-s }()
			return m.Complete(ctx, req)
		case <-ctx.Done():
			return mirror.Reply{}, context.Cause(ctx)
		}
	})
}
