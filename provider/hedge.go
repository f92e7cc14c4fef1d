package provider

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mirror/mirror"
)

// HedgeConfig configures [Hedge]. The zero value suits a long run or a server.
type HedgeConfig struct {
	// After is how long a call may take before it is late. If it is 0, a call is
	// late when it outlasts 97% of the latest 200, and none is until 20 are done.
	After time.Duration
	// Share caps the repeats at that share of all calls, and two more. 0 means 0.07.
	Share float64
}

const (
	hedgeWindow   = 200 // the most calls that tell what is late
	hedgeSeen     = 20  // and the fewest
	hedgeQuantile = 0.97
	firstRepeats  = 2  // may be made before any is earned
	savedRepeats  = 20 // so that a quiet day does not double the load of an outage
)

// Hedge returns a Model that sends a late call of m a second time, takes the
// reply that comes first, marks it [mirror.Reply.Hedged], and cancels the other
// call. A service may bill that one, but reports no tokens for it. Short replies
// come first more often, so hedging tilts a vote toward them.
func Hedge(m mirror.Model, c HedgeConfig) mirror.Model {
	c.Share = cmp.Or(c.Share, 0.07)
	return &hedge{model: m, config: c, allowed: firstRepeats, late: c.After}
}

type hedge struct {
	model  mirror.Model
	config HedgeConfig

	mu      sync.Mutex
	allowed float64         // repeats
	took    []time.Duration // the latest calls that gave a reply
	late    time.Duration   // 0 until it is known
}

type attempt struct {
	reply mirror.Reply
	err   error
}

func (h *hedge) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	send := func() <-chan attempt {
		done := make(chan attempt, 1)
		running.Go(func() {
			began := time.Now()
			reply, err := h.model.Complete(ctx, req)
			if err == nil {
				h.observe(time.Since(began))
			}
			done <- attempt{reply, err}
		})
		return done
	}

	first := send()
	late := h.begin()
	var second <-chan attempt
	var failed error // the first call's, which tells more than a limit that stopped the second
	hedged := false
	for first != nil || second != nil {
		var a attempt
		select {
		case <-late:
			hedged = h.mayRepeat()
			if hedged {
				second = send()
			}
			continue
		case a = <-first:
			first = nil
			failed = a.err
		case a = <-second:
			second = nil
		}
		if a.err == nil {
			a.reply.Hedged = hedged
			return a.reply, nil
		}
	}
	return mirror.Reply{}, failed
}

// begin counts a call, and returns a channel that fires when it is late.
func (h *hedge) begin() <-chan time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.allowed = min(h.allowed+h.config.Share, savedRepeats)
	if h.late == 0 {
		return nil
	}
	return time.After(h.late)
}

func (h *hedge) mayRepeat() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.allowed < 1 {
		return false
	}
	h.allowed--
	return true
}

// observe learns from a reply how long calls take.
func (h *hedge) observe(took time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.took = append(h.took[max(0, len(h.took)+1-hedgeWindow):], took)
	if h.config.After == 0 && len(h.took) >= hedgeSeen {
		sorted := slices.Sorted(slices.Values(h.took))
		h.late = sorted[int(hedgeQuantile*float64(len(sorted)-1))]
	}
}
