package limit

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/trace"
)

// A Rate spaces calls evenly, to bound the calls and the tokens in a minute.
//
// A call's tokens are known only afterwards. So each waits for an estimate,
// from its prompt and the replies so far, and the next calls make up the
// difference.
type Rate struct {
	calls *rate.Limiter

	turn      *Slots // held by the call that is next to be given tokens
	perSecond float64

	mu      sync.Mutex
	free    time.Time // when the tokens given out so far are paid off
	replies int
	output  int // tokens in those replies
}

// NewRate returns a limit of calls and tokens a minute; 0 means no limit.
func NewRate(calls, tokens int) *Rate {
	r := &Rate{calls: rate.NewLimiter(rate.Inf, 1), turn: NewSlots(1), perSecond: float64(tokens) / 60}
	if calls > 0 {
		r.calls.SetLimit(rate.Limit(calls) / 60)
	}
	return r
}

// Wrap returns m, limited.
func (r *Rate) Wrap(m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		estimate, err := r.waitForTokens(ctx, req)
		if err != nil {
			return mirror.Reply{}, err
		}
		if err := r.waitForCall(ctx); err != nil {
			return mirror.Reply{}, err
		}
		reply, err := m.Complete(ctx, req)
		if err == nil && r.perSecond > 0 {
			in, out := tokens(req, reply)
			r.mu.Lock()
			defer r.mu.Unlock()
			r.replies++
			r.output += out
			r.charge(in + out - estimate)
		}
		return reply, err
	})
}

// waitForCall waits until the next call is due.
func (r *Rate) waitForCall(ctx context.Context) error {
	defer trace.Waiting(ctx, "the rate limit of --rpm is reached")()
	return Sleep(ctx, r.calls.Reserve().Delay())
}

// waitForTokens waits until earlier calls are paid off, and charges an estimate for req.
func (r *Rate) waitForTokens(ctx context.Context, req mirror.Request) (estimate int, err error) {
	if r.perSecond == 0 {
		return 0, nil
	}
	defer trace.Waiting(ctx, "the rate limit of --tpm is reached")()
	if err := r.turn.take(ctx); err != nil {
		return 0, err
	}
	defer r.turn.give()
	for {
		r.mu.Lock()
		wait := time.Until(r.free)
		if wait <= 0 {
			output := min(cmp.Or(req.MaxTokens, 256), 256)
			if r.replies > 0 {
				output = r.output / r.replies
			}
			estimate = promptTokens(req) + output
			r.charge(estimate)
			r.mu.Unlock()
			return estimate, nil
		}
		r.mu.Unlock()
		if err := Sleep(ctx, min(wait, time.Second)); err != nil { // a refund may shorten it
			return 0, err
		}
	}
}

// charge adds tokens, or refunds them. Idle time earns no credit.
func (r *Rate) charge(tokens int) {
	if now := time.Now(); r.free.Before(now) {
		r.free = now
	}
	r.free = r.free.Add(time.Duration(float64(tokens) / r.perSecond * float64(time.Second)))
}

// Sleep waits for d, or fails with the cause of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
