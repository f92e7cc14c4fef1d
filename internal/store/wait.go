package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// quietWait is how long the database may keep a statement waiting before the user is told.
	quietWait = 2 * time.Second
	// grace is how long a statement may still take once the command has been interrupted.
	grace = time.Second
	// bulk multiplies the patience for a statement whose work grows with the store.
	bulk = 15
)

var errNoAnswer = errors.New("it was locked, or gave no answer")

// Retry calls try, which uses the store's database by other means, as the
// store would a statement: with a deadline, again while the database is away,
// and failing with an [*Error]. Calling try twice must do no harm.
func (s *Store) Retry(ctx context.Context, try func(context.Context) error) error {
	err := s.retryWithin(ctx, s.Patience, try)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.failure(err)
}

// retryWithin calls try until it meets no transient error, or patience runs out.
// Every use of the database goes through it.
func (s *Store) retryWithin(ctx context.Context, patience time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	note := time.AfterFunc(quietWait, func() { s.noteWait(patience) })
	defer note.Stop()

	attempt := func() (struct{}, error) {
		err := try(ctx)
		if err != nil && ctx.Err() == nil && !s.engine.transient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     50 * time.Millisecond,
		RandomizationFactor: 0.5,
		Multiplier:          1.5,
		MaxInterval:         time.Second,
	}
	_, err := backoff.Retry(ctx, attempt, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w, for %s", errNoAnswer, patience)
	}
	return err
}

// noteWait tells the user that a statement waits, unless they were told lately.
func (s *Store) noteWait(patience time.Duration) {
	s.waitNotes.Do(func() {
		s.Notify(fmt.Sprintf("Waiting up to %s for the store %s, which is locked, busy or away.", patience, s.engine))
	})
}

// poll calls check at an interval until it reports true or fails, or until ctx ends.
func poll(ctx context.Context, interval time.Duration, check func(context.Context) (bool, error)) error {
	for {
		done, err := check(ctx)
		if done || err != nil {
			return err
		}

		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// commitContext returns the context of a commit, which outlasts an interrupt by
// [grace]. So what has been paid for is still stored, if that takes only a moment.
func (s *Store) commitContext() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.command))
	stop := context.AfterFunc(s.command, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// Disconnect calls closeAll, which closes connections to a database, and waits
// for it only a moment, since the database may not answer.
func Disconnect(closeAll func()) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		closeAll()
	}()

	select {
	case <-closed:
	case <-time.After(grace / 4):
	}
}
