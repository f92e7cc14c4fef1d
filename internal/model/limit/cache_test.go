package limit

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirror/mirror"
)

func TestAwaitCache(t *testing.T) {
	long := strings.Repeat("x", Cacheable)
	for name, c := range map[string]struct {
		system, question string
		method           mirror.Method
		first, second    time.Duration // that two votes at once take, then two more, in calls
	}{
		"short":                {"S", "Q", mirror.MethodSelf, 1, 1},
		"long question":        {"S", long, mirror.MethodSelf, 2, 2},
		"long system prompt":   {long, "Q", mirror.MethodSelf, 2, 1},
		"both":                 {long, long, mirror.MethodSelf, 3, 2},
		"one call, long setup": {long, long, mirror.MethodCoT, 2, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			model := AwaitCache(mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
				time.Sleep(time.Nanosecond)
				return mirror.Reply{Text: "So the answer is 1."}, nil
			}))
			settings := mirror.Settings{Method: c.method, System: c.system}
			solver, _ := mirror.New(mirror.Config{Model: model, Settings: settings})
			for round, want := range []time.Duration{c.first, c.second} {
				var votes sync.WaitGroup
				began := time.Now()
				for row := range 2 {
					votes.Go(func() { _, _ = solver.Ask(t.Context(), c.question+strings.Repeat("?", 2*round+row)) })
				}
				votes.Wait()
				if took := time.Since(began); took != want {
					t.Errorf("%s: round %d took %d calls' time, want %d", name, round, took, want)
				}
			}
		})
	}
}

func TestSpare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var marked atomic.Int32
		model := mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
			marked.Add(int32(min(len(req.Prefix), 1)))
			time.Sleep(time.Nanosecond)
			return mirror.Reply{Text: "So the answer is 1."}, nil
		})
		solver, _ := mirror.New(mirror.Config{Model: SpareCache(model)})
		for _, want := range []int32{1, 4} { // the second vote finds the cache written
			began := time.Now()
			_, _ = solver.Ask(t.Context(), strings.Repeat("x", Cacheable))
			if got := marked.Swap(0); got != want || time.Since(began) != 1 {
				t.Errorf("%d calls kept their prefix in %d calls' time, want %d in 1", got, time.Since(began), want)
			}
		}
	})
}
