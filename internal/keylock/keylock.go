// Package keylock has a lock for each value of a key.
package keylock

import (
	"context"
	"sync"
)

// Locks lets in one caller at a time for each key. The zero value is ready to use.
type Locks[K comparable] struct {
	held sync.Map // from a key to a channel that closes when it is unlocked
}

// Lock waits until nobody holds the key, or until ctx ends. Unless it fails, the caller must call unlock.
func (l *Locks[K]) Lock(ctx context.Context, key K) (unlock func(), err error) {
	unlocked := make(chan struct{})
	for {
		other, held := l.held.LoadOrStore(key, unlocked)
		if !held {
			return func() {
				l.held.Delete(key)
				close(unlocked)
			}, nil
		}

		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
