package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
)

// A served is one of a worker's models.
type served struct {
	name    string       // PROVIDER/NAME
	model   mirror.Model // with its limits and retries
	replies atomic.Int64
	refused atomic.Int64
	pulse   pulse

	mu   sync.Mutex
	duty context.Context // ends when the model fails; a rest begins another
	fail context.CancelCauseFunc
}

// onDuty returns the model's latest spell of duty, which may have ended.
func (s *served) onDuty() (duty context.Context, fail context.CancelCauseFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.duty, s.fail
}

func (s *served) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.duty, s.fail = context.WithCancelCause(context.Background())
}

// maxRefused is how many calls a server may refuse before its first reply. Past
// it the worker stops, since it would fail rows faster than others answer them.
const maxRefused = 200

// A turn is what the calls for one job need to know of it. Their context holds it.
type turn struct {
	journal *store.Journal  // of the job's run
	patient bool            // an outage gives the job back
	dropped context.Context // ends when one of its models fails
	blamed  atomic.Bool     // one of its calls met an outage
}

type turnKey struct{}

func turnOf(ctx context.Context) *turn { return ctx.Value(turnKey{}).(*turn) }

// journalled keeps the model's replies in the journal of each call's turn, and
// ends its duty when it fails as a whole. A dropped turn waits for no call: those
// that were sent go on in the background, and their replies are still stored.
func (s *served) journalled(background *sync.WaitGroup) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		var (
			t       = turnOf(ctx)
			_, fail = s.onDuty()
			reply   mirror.Reply
			ended   = make(chan error, 1)
		)
		m := t.journal.Wrap(s.name, s.watched(t.patient))
		background.Go(func() {
			var err error
			reply, err = m.Complete(ctx, req)
			ended <- err
		})
		select {
		case err := <-ended:
			if _, outage := errors.AsType[*outageError](err); outage {
				t.blamed.Store(true)
				fail(err)
			} else if errors.Is(err, mirror.ErrFatal) && passing(err) { // the server cannot be reached
				fail(err)
			}
			return reply, err
		case <-t.dropped.Done():
			<-ctx.Done() // which follows, so that no vote takes this for a failed call
			return mirror.Reply{}, context.Cause(ctx)
		}
	})
}

// An outageError is a call that failed through all its retries, while its server
// gave no reply to any other call. It matches [mirror.ErrFatal].
type outageError struct{ cause error }

func (e *outageError) Error() string      { return e.cause.Error() }
func (*outageError) Is(target error) bool { return target == mirror.ErrFatal }

// watched returns the model. If patient, it tells an outage from a failed call.
func (s *served) watched(patient bool) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		before := s.replies.Load()
		reply, err := s.model.Complete(ctx, req)
		switch {
		case err == nil:
			s.replies.Add(1)
		case patient && passing(err) && !errors.Is(err, mirror.ErrFatal) && s.replies.Load() == before:
			err = &outageError{err}
		case ctx.Err() == nil && !passing(err) && s.replies.Load() == 0 && s.refused.Add(1) > maxRefused:
			err = fmt.Errorf("%w: it has refused %d calls and answered none: %w", mirror.ErrFatal, maxRefused, err)
		}
		return reply, err
	})
}

// finishing returns a Model whose calls, once sent, outlast a job that is given
// back. Any other end of their context ends them, and so does that of last.
func finishing(last context.Context, m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if ctx.Err() != nil {
			return mirror.Reply{}, context.Cause(ctx)
		}
		call, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
		defer cancel(nil)
		defer context.AfterFunc(last, func() { cancel(nil) })()
		defer context.AfterFunc(ctx, func() {
			if cause := context.Cause(ctx); !errors.Is(cause, errGivenBack) {
				cancel(cause)
			}
		})()
		return m.Complete(call, req)
	})
}
