package cli

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/provider"
)

// retry returns m with retries. It tells the user when a service first makes it
// wait, so that the wait does not look like a hang.
func (a *app) retry(m mirror.Model) mirror.Model {
	var told atomic.Bool
	telling := mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		if e, ok := errors.AsType[*provider.Error](err); ok && e.Retryable && !e.Fatal && told.CompareAndSwap(false, true) {
			wait := ""
			if e.RetryAfter >= time.Second {
				wait = fmt.Sprintf(" in %s", e.RetryAfter.Round(time.Second))
			}
			a.notef("retrying%s: %v", wait, e)
		}
		return reply, err
	})
	return provider.Retry(telling, provider.RetryConfig{MaxWait: limit.MaxPause})
}

// salvaging returns m, whose errors cease to be fatal once it has replied. With
// no journal to resume from, a vote is better finished on the replies it has.
func salvaging(m mirror.Model) mirror.Model {
	var replied atomic.Bool
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		if e, ok := errors.AsType[*provider.Error](err); ok && e.Fatal && replied.Load() {
			return reply, errors.New(e.Message)
		}
		if err == nil {
			replied.Store(true)
		}
		return reply, err
	})
}
