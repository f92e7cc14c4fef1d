package limit

import (
	"context"
	"sync"
)

// A gate is a lock whose holders can wait for the state behind it to change.
// Unlike with a [sync.Cond], a context ends the wait.
type gate struct {
	sync.Mutex
	changed chan struct{}
}

// wait releases the lock until the next broadcast or the end of ctx.
func (g *gate) wait(ctx context.Context) error {
	if g.changed == nil {
		g.changed = make(chan struct{})
	}
	changed := g.changed
	g.Unlock()
	defer g.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// broadcast wakes all who wait. The caller holds the lock.
func (g *gate) broadcast() {
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}
