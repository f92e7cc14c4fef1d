package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/provider/anthropic"
)

// BenchmarkHedge times 2,000 votes of four calls on a stand-in whose calls take
// 80 to 120 ms: as it is, with 3% of calls ten times as slow, and with those hedged.
func BenchmarkHedge(b *testing.B) {
	measure := func(slow float64, hedged bool) (p95 time.Duration, calls float64) {
		var sent atomic.Int64
		var model mirror.Model = mirror.ModelFunc(func(ctx context.Context, _ mirror.Request) (mirror.Reply, error) {
			chance := rand.New(rand.NewPCG(1, uint64(sent.Add(1))))
			took := time.Duration(80+chance.IntN(41)) * time.Millisecond
			if chance.Float64() < slow {
				took *= 10
			}
			select {
			case <-time.After(took):
				return mirror.Reply{Text: "So the answer is 1."}, nil
			case <-ctx.Done():
				return mirror.Reply{}, ctx.Err()
			}
		})
		if hedged {
			model = provider.Hedge(model, provider.HedgeConfig{})
		}
		solver, _ := mirror.New(mirror.Config{Model: model})
		var votes errgroup.Group
		votes.SetLimit(32)
		times := make([]time.Duration, 2000)
		for i := range times {
			votes.Go(func() error {
				began := time.Now()
				_, err := solver.Ask(b.Context(), "How many?")
				times[i] = time.Since(began)
				return err
			})
		}
		if err := votes.Wait(); err != nil {
			b.Fatal(err)
		}
		slices.Sort(times)
		return times[len(times)*95/100].Round(time.Millisecond), float64(sent.Load())
	}
	for b.Loop() {
		usual, calls := measure(0, false)
		slow, _ := measure(0.03, false)
		hedged, more := measure(0.03, true)
		ratio := float64(hedged) / float64(usual)
		extra := more/calls - 1
		b.Logf("95th percentile: %s as usual, %s with slow calls, %s hedged", usual, slow, hedged)
		b.Logf("hedged, it is %.2f times the usual, for %.1f%% more calls", ratio, 100*extra)
		if ratio > 2.5 || extra > 0.08 {
			b.Error("want at most 2.5 times the usual, for at most 8% more calls")
		}
	}
}

// A cachingServer caches as Anthropic documents: the prompt up to each marked
// block of 1,024 tokens or more, from when its call has been answered. Four bytes
// are a token. Of each five replies, it gives one another answer if it wavers.
type cachingServer struct {
	wavers bool
	kept   sync.Map
	calls  atomic.Int64
}

func (s *cachingServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Messages []struct {
			Content []struct {
				Text string
				Mark any `json:"cache_control"`
			}
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&req)
	var prompt string
	var read, marked int
	for _, block := range req.Messages[0].Content {
		prompt += block.Text
		if block.Mark != nil && len(prompt)/4 >= 1024 {
			if _, hit := s.kept.Load(prompt); hit {
				read = len(prompt) / 4
			}
			marked = len(prompt) / 4
			defer s.kept.Store(prompt, true)
		}
	}
	time.Sleep(20 * time.Millisecond)
	text := "So the answer is 1."
	if strings.Contains(prompt, "<CHECKING>") {
		text = "<CHECKING> Count again."
	} else if s.wavers && s.calls.Add(1)%5 == 2 {
		text = "So the answer is 2."
	}
	fmt.Fprintf(w, `{"stop_reason":"end_turn","content":[{"type":"text","text":%q}],"usage":{"output_tokens":9,
"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"input_tokens":%d}}`,
		text, read, marked-read, len(prompt)/4-marked)
}

// BenchmarkCache gives the cost of a vote's input, on a prompt of 5,000 tokens,
// as a share of what it costs with no cache. A write costs 1.25, and a read 0.1.
func BenchmarkCache(b *testing.B) {
	for b.Loop() {
		for _, c := range []struct{ wavers, warms bool }{{false, true}, {true, true}, {false, false}, {true, false}} {
			server := httptest.NewServer(&cachingServer{wavers: c.wavers})
			claude, _ := anthropic.New(anthropic.Config{Model: "m", BaseURL: server.URL, Key: "none"})
			model := provider.Priced(claude, provider.Price{Input: 1e6, Cached: new(0.1e6), CacheWrite: new(1.25e6)})
			if c.warms {
				model = limit.AwaitCache(model)
			}
			solver, _ := mirror.New(mirror.Config{Model: model})
			r, err := solver.Ask(b.Context(), strings.Repeat("abc ", 5000)+"How many?")
			server.Close()
			share := r.Usage.Cost / float64(r.Usage.InputTokens)
			b.Logf("%d calls, the first sent alone: %t: %.1f%%", r.Usage.Calls, c.warms, 100*share)
			if err != nil || c.warms && share > 0.45 {
				b.Errorf("error %v; want at most 45%%", err)
			}
		}
	}
}
