//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// drainTimeout bounds the wait for the votes that are in flight when a load ends.
const drainTimeout = 3 * time.Minute

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4096, IdleConnTimeout: 2 * time.Second}}

// A load keeps votes in flight until it has started enough, or its time is up.
type load struct {
	InFlight, Votes int
	Time            time.Duration
}

// An outcome is how a load went.
type outcome struct {
	Latencies  []time.Duration // of the votes that succeeded
	Elapsed    time.Duration
	Failed     int
	FirstError string
}

func (l load) drive(ctx context.Context, vote func(ctx context.Context, id int) error) (o outcome) {
	ctx, cancel := context.WithTimeout(ctx, l.Time+drainTimeout)
	defer cancel()
	var (
		wg      sync.WaitGroup
		mu      sync.Mutex
		started atomic.Int64
	)
	start := time.Now()
	for range l.InFlight {
		wg.Go(func() {
			for time.Since(start) < l.Time && ctx.Err() == nil {
				id := int(started.Add(1))
				if id > l.Votes {
					return
				}
				sent := time.Now()
				err := vote(ctx, id&math.MaxUint16)
				latency := time.Since(sent)
				mu.Lock()
				if err == nil {
					o.Latencies = append(o.Latencies, latency)
				} else {
					o.Failed++
					o.FirstError = cmp.Or(o.FirstError, err.Error())
				}
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	o.Elapsed = time.Since(start)
	return o
}

// askProxy has a proxy take one vote, and checks that the majority won.
func askProxy(ctx context.Context, url string, fields map[string]any, id int) error {
	fields = maps.Clone(fields)
	fields["messages"] = question(id)
	text, err := chat(ctx, url, fields)
	if err == nil && !strings.HasSuffix(text, right) {
		return fmt.Errorf("the vote's winner is not the majority: %q", text)
	}
	return err
}

// serveFloor runs each load posted to /load as a bare client. For a vote it
// makes the calls and decodes the replies: it takes no request, reads no answer
// and sends no response.
func serveFloor(address, upstream string) error {
	client.Transport = &http.Transport{MaxIdleConnsPerHost: 1024, MaxConnsPerHost: 1024} // as mirror serve
	http.Handle("POST /load", handle(func(r *http.Request, l load) any {
		return l.drive(r.Context(), func(ctx context.Context, id int) error {
			var calls errgroup.Group
			messages := question(id)
			for seed := range *samples {
				calls.Go(func() error {
					fields := map[string]any{"model": "standin", "messages": messages, "temperature": 0.7, "seed": seed}
					_, err := chat(ctx, upstream, fields)
					return err
				})
			}
			return calls.Wait()
		})
	}))
	return http.ListenAndServe(address, nil)
}

func chat(ctx context.Context, url string, fields map[string]any) (string, error) {
	var reply struct {
		Choices [1]struct{ Message struct{ Content string } }
	}
	err := post(ctx, url+completions, fields, &reply)
	return reply.Choices[0].Message.Content, err
}

func post(ctx context.Context, url string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %.200s", resp.Status, body)
	}
	return json.Unmarshal(body, out)
}
