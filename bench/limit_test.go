package bench

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// towards returns a handler that passes requests on to a stand-in.
func towards(server *standin.Server) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, _ = url.Parse(server.URL + "/chat/completions")
		},
		Transport:    &http.Transport{MaxIdleConnsPerHost: 256},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) {}, // the client has left
	}
}

// BenchmarkRateLimit runs the command against servers that allow 74 calls a second
// and refuse the rest with no Retry-After. Some also refuse one call in ten at random.
// It counts the calls of seconds 5 to 20.
func BenchmarkRateLimit(b *testing.B) {
	c := newClusterRig(b, 2000)
	tokens := rate.NewLimiter(allowedCalls, 10)
	byRate := func(int64) bool { return tokens.Allow() }
	byCalls := func(inFlight int64) bool { return inFlight <= 8 }
	lucky := func() bool { return rand.IntN(10) > 0 }

	for name, takes := range map[string]func(inFlight int64) bool{
		"by rate":                          byRate,
		"by calls in flight":               byCalls,
		"by rate and at random":            func(inFlight int64) bool { return lucky() && byRate(inFlight) },
		"by calls in flight and at random": func(inFlight int64) bool { return lucky() && byCalls(inFlight) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				runLimited(b, c.mirror, c.input, takes)
			}
		})
	}
}

// allowedCalls is how many calls a second the servers of BenchmarkRateLimit take.
const allowedCalls = 74

// runLimited runs the command against a server that takes only some calls, and reports its rate.
func runLimited(b *testing.B, program, input string, takes func(inFlight int64) bool) {
	const delay, settle, span = 8 * time.Second / allowedCalls, 5 * time.Second, 15 * time.Second
	var inFlight, refused, busy atomic.Int64
	server := standin.Start(b, standin.Config{Delay: delay})
	pass := towards(server)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer inFlight.Add(-1)
		if !takes(inFlight.Add(1)) {
			refused.Add(1)
			http.Error(w, `{"error": {"message": "slow down"}}`, http.StatusTooManyRequests)
			return
		}
		began := time.Now()
		pass.ServeHTTP(w, r)
		busy.Add(int64(time.Since(began)))
	}))
	defer front.Close()

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	cmd := exec.CommandContext(ctx, program, "run", input, "-m", "vllm/adder", "--base-url", front.URL+"/v1",
		"--concurrency", "64", "--db", filepath.Join(b.TempDir(), "store.db"))
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	time.Sleep(settle)
	callsBefore := server.Calls()
	refusedBefore := refused.Load()
	time.Sleep(span)
	calls := float64(server.Calls() - callsBefore)
	refusals := float64(refused.Load() - refusedBefore)
	stop()
	_ = cmd.Wait()

	perSecond := calls / span.Seconds()
	b.ReportMetric(perSecond, "calls/s")
	b.ReportMetric(time.Duration(busy.Load()).Seconds()*1e3/float64(server.Calls()), "ms/call")
	b.ReportMetric(100*perSecond/allowedCalls, "%allowed")
	b.ReportMetric(100*refusals/(refusals+calls), "%refused")
	if perSecond < 0.8*allowedCalls {
		b.Errorf("%.1f calls a second of the %d allowed, want 80%%", perSecond, allowedCalls)
	}
}
