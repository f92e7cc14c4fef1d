package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mirror/mirror/internal/model/limit"
)

// A lock is held by one process at a time, and is let go when that dies.
type lock interface {
	// try takes the lock if it is free, and reports whether this process has it.
	try(ctx context.Context) (bool, error)
	release()
}

// Hold waits until no other command works on a run, and keeps the others waiting
// until release is called, so that they find its replies stored and pay for none.
// The context that it returns ends if the hold is lost, as when PostgreSQL has
// restarted and another command was quicker to return.
func (s *Store) Hold(ctx context.Context, runID string) (_ context.Context, release func(), err error) {
	l := s.engine.lock(runID)
	try := func(ctx context.Context) (held bool, err error) {
		err = s.Persist(ctx, func(ctx context.Context) (err error) {
			held, err = l.try(ctx)
			return err
		})
		return held, err
	}
	for tries := 1; ; tries++ {
		held, err := try(ctx)
		if held {
			break
		}
		if tries == 2 {
			s.Notify(fmt.Sprintf("Another command is working on run %s; waiting for it to end, so that no reply is paid for twice.", runID))
		}
		if err == nil {
			err = limit.Sleep(ctx, 200*time.Millisecond)
		}
		if err != nil {
			l.release()
			return nil, nil, err
		}
	}

	ctx, end := context.WithCancelCause(ctx)
	var keeper sync.WaitGroup
	keeper.Go(func() {
		for limit.Sleep(ctx, time.Second) == nil {
			if held, err := try(ctx); err == nil && !held {
				end(fmt.Errorf("another command took over run %s while the store was away; the same command waits for it", runID))
			}
		}
	})
	return ctx, func() { end(nil); keeper.Wait(); l.release() }, nil
}
