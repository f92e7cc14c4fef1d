package store

import (
	"context"
	"fmt"
	"sync"
	"time"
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
	runLock := s.engine.lock(runID)
	tries := 0
	err = poll(ctx, 200*time.Millisecond, func(ctx context.Context) (bool, error) {
		held, err := s.tryLock(ctx, runLock)
		tries++
		if tries == 2 && !held && err == nil {
			s.Notify("Another command is working on run " + runID +
				"; waiting for it to end, so that no reply is paid for twice.")
		}
		return held, err
	})
	if err != nil {
		runLock.release()
		return nil, nil, err
	}

	ctx, end := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		if s.awaitLoss(ctx, runLock) == nil {
			end(fmt.Errorf("another command took over run %s while the store was away; "+
				"the same command waits for it", runID))
		}
	})
	return ctx, func() {
		end(nil)
		watcher.Wait()
		runLock.release()
	}, nil
}

// tryLock tries a lock once the database answers.
func (s *Store) tryLock(ctx context.Context, l lock) (held bool, err error) {
	err = s.Retry(ctx, func(ctx context.Context) (err error) {
		held, err = l.try(ctx)
		return err
	})
	return held, err
}

// awaitLoss keeps a lock, and takes it again after a broken connection. It returns
// nil once another process has the lock, and an error once ctx ends.
func (s *Store) awaitLoss(ctx context.Context, l lock) error {
	return poll(ctx, time.Second, func(ctx context.Context) (bool, error) {
		held, err := s.tryLock(ctx, l)
		return err == nil && !held, nil
	})
}
