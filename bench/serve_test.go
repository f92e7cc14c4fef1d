//go:build linux

package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// A served is a running mirror serve.
type served struct {
	url string
	pid int
}

// serve starts a server whose upstream takes a fixed time for a call.
func serve(b *testing.B, binary string, delay time.Duration, flags ...string) served {
	reply := func() string {
		time.Sleep(delay)
		return "So the answer is 5."
	}
	return serveReplies(b, binary, reply, flags...)
}

func serveReplies(b *testing.B, binary string, reply func() string, flags ...string) served {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}]}`, reply())
	}))
	args := []string{"serve", "--json", "--listen", "127.0.0.1:0", "-m", "vllm/slow@" + upstream.URL}
	cmd := exec.CommandContext(b.Context(), binary, append(args, flags...)...)
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = cmd.Wait()
		upstream.Close()
	})
	var ready map[string]string
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		b.Fatal(err)
	}
	return served{ready["base_url"] + "/chat/completions", cmd.Process.Pid}
}

// post returns the status of a request, or 0 if it got none.
func (s served) post(ctx context.Context, body string) int {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.url, strings.NewReader(body))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode
}

const shortQuestion = `{"role":"user","content":"What is 2 plus 3?"}`

// cpuPerVote returns the server's CPU time for each of some votes, in milliseconds.
func (s served) cpuPerVote(b *testing.B, body string) float64 {
	const clients = 16
	const votesEach = 40
	cpu := func() float64 {
		process, err := procfs.NewProc(s.pid)
		if err != nil {
			b.Fatal(err)
		}
		stat, err := process.Stat()
		if err != nil {
			b.Fatal(err)
		}
		return stat.CPUTime()
	}

	before := cpu()
	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for range votesEach {
				if status := s.post(b.Context(), body); status != http.StatusOK {
					b.Errorf("a request ended with the status %d", status)
				}
			}
		})
	}
	wg.Wait()
	return 1000 * (cpu() - before) / (clients * votesEach)
}

// BenchmarkServeCPU gives the server's CPU time for a vote, on short replies that agree
// and on ten long ones that do not. If $MIRROR_BENCH_BASELINE names another build,
// the two take turns, and it also gives the median of their ratios.
func BenchmarkServeCPU(b *testing.B) {
	binary := buildMirror(b)
	working := strings.Repeat("We count the pens of each colour, add them up, and multiply by the price of one.\n", 8)
	var turn atomic.Int64
	for name, load := range map[string]struct {
		options string
		reply   func() string
	}{
		"short": {`{}`, func() string { return "So the answer is 5." }},
		"long": {`{"method":"self","stop":"never"}`, func() string {
			n := turn.Add(1)
			return fmt.Sprintf("Attempt %d.\n%sSo the answer is %d.", n, working, 5+n%4/3)
		}},
	} {
		b.Run(name, func(b *testing.B) {
			body := `{"model":"mirror","messages":[` + shortQuestion + `],"mirror":` + load.options + "}"
			ours := serveReplies(b, binary, load.reply)
			var baseline *served
			if path := os.Getenv("MIRROR_BENCH_BASELINE"); path != "" {
				baseline = new(serveReplies(b, path, load.reply))
			}

			var times, ratios []float64
			for b.Loop() {
				took := ours.cpuPerVote(b, body)
				times = append(times, took)
				if baseline != nil {
					ratios = append(ratios, took/baseline.cpuPerVote(b, body))
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], "CPU-ms/vote")
			if baseline != nil {
				slices.Sort(ratios)
				b.ReportMetric(ratios[len(ratios)/2], "median-ratio")
				b.ReportMetric(ratios[0], "least-ratio")
				b.ReportMetric(ratios[len(ratios)-1], "most-ratio")
			}
		})
	}
}

// BenchmarkServeLargeBodies has 100 clients send 4 MiB at once, and like the
// SDKs try twice more after a 429. It fails at 400 MB.
func BenchmarkServeLargeBodies(b *testing.B) {
	binary := buildMirror(b)
	filler := strings.Repeat("ABCD", 1<<20)
	for name, messages := range map[string]string{
		"history": `{"role":"user","content":"` + filler + `"},` + shortQuestion,
		"image": `{"role":"user","content":[{"type":"text","text":"What is 2 plus 3?"},` +
			`{"type":"image_url","image_url":{"url":"data:image/png;base64,` + filler + `"}}]}`,
	} {
		b.Run(name, func(b *testing.B) {
			s := serve(b, binary, time.Second)
			body := `{"model":"mirror","messages":[` + messages + `]}`
			var answered atomic.Int64
			for b.Loop() {
				var clients sync.WaitGroup
				for range 100 {
					clients.Go(func() {
						for range 3 {
							switch status := s.post(b.Context(), body); status {
							case http.StatusOK:
								answered.Add(1)
								return
							case http.StatusTooManyRequests:
								time.Sleep(time.Second)
							default:
								b.Errorf("a request ended with the status %d", status)
							}
						}
					})
				}
				clients.Wait()
			}
			process, err := procfs.NewProc(s.pid)
			if err != nil {
				b.Fatal(err)
			}
			status, err := process.NewStatus()
			if err != nil || status.VmHWM >= 400e6 {
				b.Errorf("the peak was %d MB (%v)", status.VmHWM/1e6, err)
			}
			b.ReportMetric(float64(status.VmHWM)/1e6, "peak-MB")
			b.ReportMetric(float64(answered.Load()), "answered")
		})
	}
}

// BenchmarkServeFairness times a default vote alone, and then while another
// client keeps six votes of 64 replies in hand. Nothing tells the two apart but
// what they ask for. It fails if the wait more than doubles.
func BenchmarkServeFairness(b *testing.B) {
	const call = 500 * time.Millisecond
	const ask = `{"model":"mirror","messages":[` + shortQuestion + `]`
	s := serve(b, buildMirror(b), call, "--concurrency", "16")
	waits := func() (median, longest float64) {
		var seconds []float64
		for i := range 9 {
			time.Sleep(call * time.Duration(i+1) / 10) // so as to meet the calls in flight at every stage
			start := time.Now()
			if status := s.post(b.Context(), ask+"}"); status != http.StatusOK {
				b.Fatalf("a request ended with the status %d", status)
			}
			seconds = append(seconds, time.Since(start).Seconds())
		}
		slices.Sort(seconds)
		return seconds[4], seconds[8]
	}
	for b.Loop() {
		alone, _ := waits()
		ctx, stop := context.WithCancel(b.Context())
		var heavy sync.WaitGroup
		for range 6 {
			heavy.Go(func() {
				for ctx.Err() == nil {
					s.post(ctx, ask+`,"mirror":{"method":"self","samples":64,"stop":"never"}}`)
				}
			})
		}
		median, longest := waits()
		stop()
		heavy.Wait()
		b.ReportMetric(alone, "alone-s")
		b.ReportMetric(median/alone, "median-ratio")
		b.ReportMetric(longest/alone, "longest-ratio")
		if longest > 2*alone {
			b.Errorf("a wait of %.2f s became %.2f s", alone, longest)
		}
	}
}
