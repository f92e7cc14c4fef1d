package provider_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// A paced model gives its nth call, from 0, a duration and an error.
type paced struct {
	script        func(n int) (time.Duration, error)
	calls, active atomic.Int32
}

func (p *paced) Complete(ctx context.Context, _ mirror.Request) (mirror.Reply, error) {
	p.active.Add(1)
	defer p.active.Add(-1)
	took, err := p.script(int(p.calls.Add(1) - 1))
	select {
	case <-time.After(took):
		return mirror.Reply{}, err
	case <-ctx.Done():
		return mirror.Reply{}, ctx.Err()
	}
}

func TestHedge(t *testing.T) {
	errFirst := errors.New("first")
	errSecond := errors.New("second")
	for name, c := range map[string]struct {
		took   [2]time.Duration
		errs   [2]error
		want   time.Duration
		hedged bool
		err    error
	}{
		"on time":          {took: [2]time.Duration{1}, want: 1},
		"fails on time":    {took: [2]time.Duration{1}, errs: [2]error{errFirst}, want: 1, err: errFirst},
		"the second wins":  {took: [2]time.Duration{10, 1}, want: 3, hedged: true},
		"the first wins":   {took: [2]time.Duration{3, 5}, want: 3, hedged: true},
		"the first fails":  {took: [2]time.Duration{3, 5}, errs: [2]error{errFirst}, want: 7, hedged: true},
		"the second fails": {took: [2]time.Duration{9, 1}, errs: [2]error{nil, errSecond}, want: 9, hedged: true},
		"both fail":        {took: [2]time.Duration{3, 5}, errs: [2]error{errFirst, errSecond}, want: 7, err: errFirst},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := &paced{script: func(n int) (time.Duration, error) { return c.took[n], c.errs[n] }}
			began := time.Now()
			reply, err := provider.Hedge(m, provider.HedgeConfig{After: 2}).Complete(t.Context(), question())
			took := time.Since(began)
			running := m.active.Load()
			if took != c.want || reply.Hedged != c.hedged || !errors.Is(err, c.err) || running != 0 {
				t.Errorf("%s: took %d, hedged %t, error %v, %d left running", name, took, reply.Hedged, err, running)
			}
		})
	}
}

func TestHedgeLearnsWhatIsLateAndIsCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each call is slower than all before it, and so is late.
		m := &paced{script: func(n int) (time.Duration, error) { return time.Duration(100+n) * time.Second, nil }}
		hedged := provider.Hedge(m, provider.HedgeConfig{})
		repeats := 0
		for i := range 200 {
			if mustComplete(t, hedged, question()).Hedged {
				repeats++
				if i < 20 {
					t.Errorf("call %d was repeated before lateness was known", i)
				}
			}
		}
		if repeats < 14 || repeats > 16 || int(m.calls.Load()) != 200+repeats {
			t.Errorf("%d repeats in %d calls, want 7%% of 200 and at most two more", repeats, m.calls.Load())
		}
	})
}

func TestPrice(t *testing.T) {
	tokens := mirror.Reply{InputTokens: 7e6, CachedTokens: 4e6, CacheWriteTokens: 2e6, OutputTokens: 1e6}
	for _, c := range []struct {
		price provider.Price
		reply mirror.Reply
		want  float64
	}{
		{provider.Price{Input: 2, Output: 10}, tokens, 24},
		{provider.Price{Input: 2, Output: 10, Cached: new(0.0)}, tokens, 16},
		{provider.Price{Input: 2, Output: 10, Cached: new(0.25), CacheWrite: new(2.5)}, tokens, 18},
		{provider.Price{Input: 2}, mirror.Reply{InputTokens: 1e6, Cost: 3}, 3},
	} {
		m := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) { return c.reply, nil })
		if got := mustComplete(t, provider.Priced(m, c.price), question()).Cost; got != c.want {
			t.Errorf("%+v costs %v, want %v", c, got, c.want)
		}
	}
}
