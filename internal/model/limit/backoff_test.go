package limit

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// A rule says whether a service takes one more call.
type rule func(inFlight int) bool

func bucket(perSecond float64, burst int) rule {
	tokens := rate.NewLimiter(rate.Limit(perSecond), burst)
	return func(int) bool { return tokens.Allow() }
}

func quota(calls int, every time.Duration) rule {
	taken := map[time.Time]int{}
	return func(int) bool {
		period := time.Now().Truncate(every)
		taken[period]++
		return taken[period] <= calls
	}
}

const outcome = "%.1f calls a second of %.1f, with %.0f%% of attempts refused and %d calls failed"

// Each service says 429 with no Retry-After. The test's clock is not a real one.
func TestBackoffUsesWhatIsAllowed(t *testing.T) {
	for name, limited := range map[string]func(latency time.Duration) (allowed float64, takes rule){
		"74 a second, in bursts of 74": func(time.Duration) (float64, rule) { return 74, bucket(74, 74) },
		"74 a second, in bursts of 5":  func(time.Duration) (float64, rule) { return 74, bucket(74, 5) },
		"74 in each second":            func(time.Duration) (float64, rule) { return 74, quota(74, time.Second) },
		"600 in each 20 seconds":       func(time.Duration) (float64, rule) { return 30, quota(600, 20*time.Second) },
		"2 a second":                   func(time.Duration) (float64, rule) { return 2, bucket(2, 2) },
		"8 at once": func(latency time.Duration) (float64, rule) {
			return 8 / latency.Seconds(), func(inFlight int) bool { return inFlight < 8 }
		},
		"2 at once": func(latency time.Duration) (float64, rule) {
			return 2 / latency.Seconds(), func(inFlight int) bool { return inFlight < 2 }
		},
	} {
		for _, latency := range []time.Duration{20 * time.Millisecond, 108 * time.Millisecond, 2 * time.Second} {
			for _, slots := range []int{16, 256} {
				t.Run(fmt.Sprintf("%s/%v/%d slots", name, latency, slots), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						allowed, takes := limited(latency)
						allowed = min(allowed, float64(slots)/latency.Seconds())
						got, refused, failed := press(t.Context(), slots, latency, takes)
						if got < 0.8*allowed || refused > 0.4 || failed > 0 {
							t.Errorf(outcome, got, allowed, 100*refused, failed)
						}
					})
				})
			}
		}
	}
}

// Each service also refuses one call in ten at random, whatever its load.
func TestBackoffTakesChanceRefusalsForNoLimit(t *testing.T) {
	for _, c := range []struct{ room, slots int }{{1000, 8}, {1000, 64}, {8, 8}, {8, 64}, {2, 16}} {
		for _, latency := range []time.Duration{20 * time.Millisecond, 108 * time.Millisecond, 2 * time.Second} {
			t.Run(fmt.Sprintf("%d at once/%v/%d slots", c.room, latency, c.slots), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					random := rand.New(rand.NewPCG(3, 4))
					takes := func(inFlight int) bool { return random.IntN(10) > 0 && inFlight < c.room }
					allowed := float64(min(c.room, c.slots)) / latency.Seconds()

					got, refused, failed := press(t.Context(), c.slots, latency, takes)
					t.Logf("%.0f%% of the rate", 100*got/allowed)
					if got < 0.8*allowed || refused > 0.4 || failed > 0 {
						t.Errorf(outcome, got, allowed, 100*refused, failed)
					}
				})
			})
		}
	}
}

// press keeps a service busy for a minute. It returns the replies a second over
// the last 40 seconds, the share of attempts refused in them, and the calls that failed.
func press(ctx context.Context, slots int, latency time.Duration, takes rule) (perSecond, share float64, failed int) {
	var (
		mu                       sync.Mutex
		inFlight, taken, refused int
		random                   = rand.New(rand.NewPCG(1, 2))
	)
	service := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		time.Sleep(time.Millisecond)       // on the way there
		defer time.Sleep(time.Millisecond) // and back
		mu.Lock()
		defer mu.Unlock()
		if !takes(inFlight) {
			refused++
			return mirror.Reply{}, &provider.Error{Status: http.StatusTooManyRequests, Retryable: true}
		}
		taken++
		inFlight++
		took := time.Duration((0.5 + random.Float64()) * float64(latency-2*time.Millisecond))
		mu.Unlock()
		time.Sleep(took)
		mu.Lock()
		inFlight--
		return mirror.Reply{}, nil
	})

	time.AfterFunc(20*time.Second, func() {
		mu.Lock()
		defer mu.Unlock()
		taken = 0
		refused = 0
	})

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	m := provider.Retry(Backoff(service), provider.RetryConfig{})
	var wg sync.WaitGroup
	for range slots {
		wg.Go(func() {
			for ctx.Err() == nil {
				if _, err := m.Complete(ctx, mirror.Request{}); err != nil && ctx.Err() == nil {
					mu.Lock()
					failed++
					mu.Unlock()
				}
			}
		})
	}
	wg.Wait()
	return float64(taken) / 40, float64(refused) / float64(taken+refused), failed
}

func TestCallThatWaitsForItsEqualHoldsNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(service)
		m := (&Stack{Slots: NewSlots(2)}).Wrap(s, func(m mirror.Model) mirror.Model { return m })
		go flood(t.Context(), m, 3)
		synctest.Wait()
		began := time.Now()
		if _, err := m.Complete(t.Context(), mirror.Request{Seed: 1}); err != nil || time.Since(began) != time.Second {
			t.Errorf("another call took %v, %v; want a second", time.Since(began), err)
		}
		time.Sleep(time.Minute)
	})
}
