package trace

import (
	"context"
	"slices"
	"sync"
)

// Waits are the reasons for which the calls of one request are held back, if they are.
// It is safe for concurrent use.
type Waits struct {
	mu      sync.Mutex
	reasons []string // the oldest first
}

type waitsKey struct{}

// WithWaits returns a context whose calls tell w why they wait.
func WithWaits(ctx context.Context, w *Waits) context.Context {
	return context.WithValue(ctx, waitsKey{}, w)
}

// Waiting notes that a call is held back until done is called. The reason is a
// clause for a person to read, which can follow "because".
func Waiting(ctx context.Context, reason string) (done func()) {
	w, ok := ctx.Value(waitsKey{}).(*Waits)
	if !ok {
		return func() {}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reasons = append(w.reasons, reason)
	return func() { w.remove(reason) }
}

func (w *Waits) remove(reason string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.Index(w.reasons, reason)
	w.reasons = slices.Delete(w.reasons, i, i+1)
}

// Reason returns that of the call that has waited longest, or "" if none waits.
func (w *Waits) Reason() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.reasons) == 0 {
		return ""
	}
	return w.reasons[0]
}
