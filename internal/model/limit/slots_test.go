package limit

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirror/mirror"
)

var takesASecond = mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
	time.Sleep(time.Second)
	return mirror.Reply{}, nil
})

// wave makes n calls at once, and returns how long they took.
func wave(ctx context.Context, m mirror.Model, s Share, n int) time.Duration {
	start := time.Now()
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() { _, _ = m.Complete(WithShare(ctx, s), mirror.Request{}) })
	}
	wg.Wait()
	return time.Since(start)
}

func TestFairShares(t *testing.T) {
	for name, c := range map[string]struct {
		slots        int
		heavy, light Share
	}{
		"large votes of the same client": {4, Share{"a", 64}, Share{"a", 10}},
		"equal votes of another client":  {8, Share{"a", 10}, Share{"b", 10}},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := NewSlots(c.slots).Wrap(takesASecond)
			heavy := make(chan time.Duration)
			go func() { heavy <- wave(t.Context(), m, c.heavy, 636) }()
			time.Sleep(2001 * time.Millisecond)
			if took := wave(t.Context(), m, c.light, 4); took > 2*time.Second {
				t.Errorf("behind %s, a wave of one second took %v", name, took)
			}
			if took, want := <-heavy, time.Duration(640/c.slots)*time.Second; took != want {
				t.Errorf("with %s, all calls took %v, not the %v of full slots", name, took, want)
			}
		})
	}
}

func TestFairStarvesNoVote(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewSlots(1).Wrap(takesASecond)
		var wg sync.WaitGroup
		wg.Go(func() { wave(t.Context(), m, Share{Samples: 10}, 100) })
		synctest.Wait()
		if took := wave(t.Context(), m, Share{Samples: 60}, 2); took > 15*time.Second {
			t.Errorf("two calls at a sixth of the rate took %v", took)
		}
		wg.Wait()
	})
}

func TestFairLosesNoSlotToCancelledCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := NewSlots(2)
		m := f.Wrap(takesASecond)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // as slots are handed on
		defer cancel()
		wave(ctx, m, Share{}, 50)
		if f.free != 2 || len(f.waiting)+len(f.last) > 0 {
			t.Errorf("%d slots are free, with %d calls of %d shares waiting", f.free, len(f.waiting), len(f.last))
		}
		if _, err := NewSlots(0).Wrap(m).Complete(ctx, mirror.Request{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call that gave up returned %v", err)
		}
	})
}
