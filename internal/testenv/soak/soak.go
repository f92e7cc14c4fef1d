// Package soak puts many votes through the proxy while its upstream misbehaves.
// Everything runs in one process, on loopback.
package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/provider/openai"
	"github.com/mirror/mirror/proxy"
)

// Config sizes a soak.
type Config struct {
	Votes, Clients int
	// FailEvery makes one upstream call in that many fail.
	FailEvery int
	// Attempts is the most tries of one call.
	Attempts int
	// Stall is how long a call may take before the proxy gives it up.
	Stall time.Duration
}

// A Report counts what happened.
type Report struct {
	Results, Errors int
	// Calls counts those that reached the upstream, and Faults those that it failed.
	Calls, Faults int
	// HeapGrowth is in bytes, from the end of the first tenth of the votes to the end of all.
	HeapGrowth int64
}

const maxHeapGrowth = 1 << 20

// Run soaks a proxy for at most ten minutes. It fails tb if a request ends in
// neither a result nor a clean error, or if the proxy, still running, has kept
// a goroutine, a place in its queue or memory.
func Run(tb testing.TB, c Config) Report {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), 10*time.Minute)
	defer cancel()

	faulty := newUpstream(c.FailEvery)
	back := httptest.NewServer(faulty)
	defer back.Close()
	// One transport makes both hops, so that its idle connections can be closed.
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10 * c.Clients}}
	model, err := openai.New(openai.Config{
		Vendor: "vllm", Model: "faulty", BaseURL: back.URL, Key: "none", Timeout: c.Stall, Client: client,
	})
	if err != nil {
		tb.Fatal(err)
	}
	retrying := provider.Retry(model, provider.RetryConfig{Attempts: c.Attempts, Delay: time.Millisecond})
	handler, err := proxy.New(proxy.Config{Solver: mirror.Config{Model: retrying}})
	if err != nil {
		tb.Fatal(err)
	}
	front := httptest.NewServer(handler)
	defer front.Close()
	before := goleak.IgnoreCurrent()

	var report Report
	var mu sync.Mutex
	// round runs some votes, and returns the size of the heap once all is quiet.
	round := func(from, to int) int64 {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(c.Clients)
		for i := from; i < to && ctx.Err() == nil; i++ {
			group.Go(func() error {
				answered, err := ask(ctx, client, front.URL, i)
				mu.Lock()
				defer mu.Unlock()
				if answered {
					report.Results++
				} else {
					report.Errors++
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			tb.Fatal(err)
		}
		client.CloseIdleConnections()
		goleak.VerifyNone(tb, before)
		return liveHeap()
	}
	warm := round(0, c.Votes/10)
	report.HeapGrowth = round(c.Votes/10, c.Votes) - warm
	report.Calls, report.Faults = faulty.counts()

	if report.HeapGrowth > maxHeapGrowth {
		tb.Errorf("the heap grew by %d bytes", report.HeapGrowth)
	}
	metrics := httptest.NewRecorder()
	handler.ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if !bytes.Contains(metrics.Body.Bytes(), []byte("\nmirror_requests_in_flight 0\n")) {
		tb.Error("the queue is not empty")
	}
	return report
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// ask makes request i, by each API and manner in turn. Its error is for an ending that is not clean.
func ask(ctx context.Context, client *http.Client, url string, i int) (answered bool, err error) {
	stream := i%2 == 1
	path := "/v1/chat/completions"
	input := `"messages":[{"role":"user","content":"Question %d?"}]`
	if i%4 >= 2 {
		path = "/v1/responses"
		input = `"input":"Question %d?"`
	}
	body := fmt.Appendf(nil, `{"model":"mirror","stream":%t,`+input+`}`, stream, i)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url+path, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return false, err
	}

	ok := resp.StatusCode == http.StatusOK
	last := data
	if stream && ok {
		last = bytes.TrimSuffix(data, []byte("data: [DONE]\n\n"))
		last = last[max(0, bytes.LastIndex(last, []byte("data: {"))):]
		last = bytes.TrimPrefix(last, []byte("data: "))
	}
	var end struct {
		Mirror   mirror.Result
		Response struct{ Mirror mirror.Result }
		Error    struct{ Message, Type string }
	}
	// An error is final if it ends a stream, or tells the SDKs not to try again.
	final := ok && stream || !ok && resp.Header.Get("X-Should-Retry") == "false"
	switch err := json.Unmarshal(last, &end); {
	case err != nil:
	case ok && end.Mirror.Answer+end.Response.Mirror.Answer != "":
		return true, nil
	case end.Error.Message != "" && end.Error.Type != "" && final:
		return false, nil
	}
	return false, fmt.Errorf("request %d ended in neither a result nor a clean error: %d %s", i, resp.StatusCode, data)
}
