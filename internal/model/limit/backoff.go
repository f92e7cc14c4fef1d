package limit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/trace"
	"github.com/mirror/mirror/provider"
)

// MaxPause is the longest wait that a service can ask for. The retries around
// a Backoff should give up on a longer one.
const MaxPause = 5 * time.Minute

// Backoff returns a Model that finds how many calls m's service takes without
// saying 429, and keeps to that. It belongs inside the retries.
//
// If the service asks for a wait, all calls pause for that long, and then half
// as many are let in at once. If it does not, nothing pauses. A call that is refused
// while others get replies goes again at once, since services also refuse at random.
// A second refusal shows a limit, and lets in one call fewer. Successes let in more again.
func Backoff(m mirror.Model) mirror.Model { return newBackoff(m, MaxPause) }

func newBackoff(m mirror.Model, longest time.Duration) *backoff {
	return &backoff{model: m, longest: longest, turn: NewSlots(1)}
}

const (
	// A success widens the window by this much for each since a limit was found,
	// so a service at its limit refuses about one attempt in seven.
	growth = 0.008
	// haste is how much sooner than at an even pace a call may follow the last.
	haste = 1.5
	// maxGap is the longest time between two calls, unless the service asks for more.
	maxGap = 2 * time.Second
)

type backoff struct {
	model   mirror.Model
	longest time.Duration // of the waits that are kept to
	turn    *Slots        // held by the call that is next to start

	gate
	inFlight int
	// window is the most calls in flight, and 0 until the first 429. Calls are
	// also spread over the time that one takes, so it has a meaning below 1.
	window  float64
	latency time.Duration // a moving mean
	streak  int           // successes since a limit was last found
	rebuffs int           // 429s, one after another, since the last success
	resume  float64       // the window to go on with when the refusals end, as a quota's do at once
	refused time.Time     // when the last 429 came
	started time.Time     // when the last call did
	until   time.Time     // no call starts before
	pauses  int           // how many pauses have begun
	asked   bool          // the last 429 asked for a wait
}

func (b *backoff) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	for try := 1; ; try++ {
		pauses, err := b.enter(ctx)
		if err != nil {
			return mirror.Reply{}, err
		}
		began := time.Now()
		reply, err := b.model.Complete(ctx, req)
		if b.mayBeChance(err) {
			began = time.Now()
			reply, err = b.model.Complete(ctx, req)
		}

		// A call that found the limit queues again at once. If it rested, the window
		// would grow meanwhile, and it would be the one too many every time.
		if found := b.leave(pauses, began, err); !found || try == 2 {
			return reply, err
		}
	}
}

// refusal returns err if it is a 429 that can be sat out, or else nil.
func (b *backoff) refusal(err error) *provider.Error {
	e, ok := errors.AsType[*provider.Error](err)
	if !ok || e.Status != http.StatusTooManyRequests || !e.Retryable || e.RetryAfter > b.longest {
		return nil
	}
	return e
}

// mayBeChance reports whether err is a 429 that need not mean a limit: it asks
// for no wait, and the service has replied since it last showed one.
func (b *backoff) mayBeChance(err error) bool {
	e := b.refusal(err)
	if e == nil || e.RetryAfter > 0 {
		return false
	}
	b.Lock()
	defer b.Unlock()
	return b.streak > 0
}

func (b *backoff) enter(ctx context.Context) (pauses int, err error) {
	defer trace.Waiting(ctx, "the service's rate limit is reached")()
	if err := b.turn.take(ctx); err != nil {
		return 0, err
	}
	defer b.turn.give()
	b.Lock()
	defer b.Unlock()
	for b.window > 0 {
		wait := max(time.Until(b.until), time.Until(b.started.Add(b.gap())))
		if wait <= 0 && float64(b.inFlight) < b.window {
			break
		}
		if err := b.waitFor(ctx, wait); err != nil {
			return 0, err
		}
	}
	b.inFlight++
	b.started = time.Now()
	return b.pauses, nil
}

// gap returns the least time between the starts of two calls.
func (b *backoff) gap() time.Duration {
	if b.asked {
		return 0
	}
	return min(time.Duration(float64(b.latency)/b.window/haste), maxGap)
}

// waitFor waits for a call to end or, if d is positive, for d.
func (b *backoff) waitFor(ctx context.Context, d time.Duration) error {
	if d > 0 {
		defer time.AfterFunc(d, func() {
			b.Lock()
			defer b.Unlock()
			b.broadcast()
		}).Stop()
	}
	return b.wait(ctx)
}

// leave reports whether the call was the one too many for a service that was replying.
func (b *backoff) leave(pauses int, began time.Time, err error) (foundLimit bool) {
	b.Lock()
	defer b.Unlock()
	defer b.broadcast()
	inFlight := float64(b.inFlight)
	b.inFlight--
	if err == nil {
		took := time.Since(began)
		b.latency = (7*cmp.Or(b.latency, took) + took) / 8
		if began.After(b.refused) {
			b.window = max(b.window, b.resume)
			b.resume = 0
		}
		b.widen(inFlight)
	}

	e := b.refusal(err)
	if e == nil {
		return false
	}
	if began.After(b.refused) {
		b.rebuffs++
	}
	b.refused = time.Now()
	b.asked = e.RetryAfter > 0
	if !b.asked {
		foundLimit = b.streak > 0
		b.narrow(inFlight)
		return foundLimit
	}
	if pauses == b.pauses { // calls that were refused together count once
		b.pauses++
		b.window = max(1, math.Floor(inFlight/2))
	}
	if until := time.Now().Add(e.RetryAfter); until.After(b.until) {
		b.until = until
	}
	return false
}

func (b *backoff) widen(inFlight float64) {
	b.streak++
	b.rebuffs = 0
	switch {
	case b.window == 0, b.window > 2*inFlight+1: // more room than is used has not been tried
	case b.asked:
		b.window += 1 / b.window
	default:
		b.window += min(growth*float64(b.streak), 1) * min(b.window, 1)
	}
}

// narrow takes one call off the window, or a quarter if that is less. If the
// service keeps refusing, it takes the quarter in any case.
func (b *backoff) narrow(inFlight float64) {
	b.window = min(cmp.Or(b.window, inFlight), inFlight)
	b.resume = cmp.Or(b.resume, min(b.window, float64(b.streak))/2)
	b.streak = 0
	if b.latency == 0 { // with no reply yet, there is no pace to go by
		b.window = max(b.window-1, 1)
		b.until = time.Now().Add(500 * time.Millisecond)
		return
	}
	cut := b.window / 4
	if b.rebuffs < 3 {
		cut = min(cut, 1)
	}
	b.window = max(b.window-cut, min(1, b.latency.Seconds()/maxGap.Seconds()/haste))
}
