package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/provider"
)

// A servedModel is one of a worker's models, with what is known of its server's health.
type servedModel struct {
	name  string       // PROVIDER/NAME
	voter mirror.Voter // with no wrappers
	stack limit.Stack

	replies  atomic.Int64
	refusals atomic.Int64 // before the first reply
	hangs    *hangDetector
	period   atomic.Pointer[period]
}

// wrap returns the model inside its stack of wrappers, with a run's journal among them.
// Patient says that it is for jobs that are given back when their calls hang or meet an outage.
func (e *executor) wrap(m *servedModel, journal *store.Journal, patient bool) mirror.Model {
	server := finishCalls(e.lifetime, m.hangs.wrap(m.voter.Model, patient))
	return m.stack.Wrap(server, func(retried mirror.Model) mirror.Model {
		return e.suspendOnFailure(m, journal.Wrap(m.name, m.classifyFailures(retried, patient)))
	})
}

// suspendOnFailure returns a Model that suspends m when its server fails as a whole.
// Once m is suspended, nobody waits for its calls: they go on in the background, so
// that their replies are still stored.
func (e *executor) suspendOnFailure(m *servedModel, journalled mirror.Model) mirror.Model {
	type result struct {
		reply mirror.Reply
		err   error
	}
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		current := m.currentPeriod()
		ended := make(chan result, 1)
		e.background.Go(func() {
			reply, err := journalled.Complete(ctx, req)
			ended <- result{reply, err}
		})

		select {
		case r := <-ended:
			if isOutage(r.err) || isUnreachable(r.err) {
				current.suspend(r.err)
			}
			return r.reply, r.err
		case <-current.Done():
			<-ctx.Done() // the job is being given back, so no vote takes this for a failed call
			return mirror.Reply{}, context.Cause(ctx)
		}
	})
}

// maxRefusals is how many calls a server may refuse before its first reply. Past
// it the worker stops, since it would fail rows faster than others answer them.
const maxRefusals = 200

// classifyFailures returns a Model whose errors are fatal where they are the server's fault
// rather than the row's: after too many refusals and, if patient is true, in an outage.
func (m *servedModel) classifyFailures(retried mirror.Model, patient bool) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		repliesBefore := m.replies.Load()
		reply, err := retried.Complete(ctx, req)
		replies := m.replies.Load()

		switch {
		case err == nil:
			m.replies.Add(1)
		case isRetryable(err):
			if patient && !isUnreachable(err) && replies == repliesBefore {
				err = &outageError{err}
			}
		case ctx.Err() == nil && replies == 0:
			if m.refusals.Add(1) > maxRefusals {
				err = fmt.Errorf("%w: it has refused %d calls and answered none: %w", mirror.ErrFatal, maxRefusals, err)
			}
		}
		return reply, err
	})
}

// An outageError is a call that failed through all its retries, while its server
// gave no reply to any other call. It matches [mirror.ErrFatal].
type outageError struct{ cause error }

func (e *outageError) Error() string      { return e.cause.Error() }
func (*outageError) Is(target error) bool { return target == mirror.ErrFatal }

func isOutage(err error) bool {
	_, ok := errors.AsType[*outageError](err)
	return ok
}

// isRetryable reports whether a model's failure may end by itself.
func isRetryable(err error) bool {
	e, ok := errors.AsType[*provider.Error](err)
	return ok && e.Retryable
}

// isUnreachable reports whether a call failed because its server cannot be reached.
func isUnreachable(err error) bool { return isRetryable(err) && errors.Is(err, mirror.ErrFatal) }

// finishCalls returns a Model whose calls, once sent, outlast a job that is given
// back. Any other end of their context ends them, and so does that of lifetime.
func finishCalls(lifetime context.Context, m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if ctx.Err() != nil {
			return mirror.Reply{}, context.Cause(ctx)
		}

		call, cancel := context.WithCancelCause(lifetime)
		defer cancel(nil)
		stop := context.AfterFunc(ctx, func() {
			if cause := context.Cause(ctx); !errors.Is(cause, errGivenBack) {
				cancel(cause)
			}
		})
		defer stop()
		return m.Complete(call, req)
	})
}
