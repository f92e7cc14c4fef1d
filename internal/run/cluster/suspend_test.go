package cluster

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/provider"
)

var (
	errDown        = &provider.Error{Message: "down", Retryable: true, Fatal: true}
	errUnavailable = &provider.Error{Message: "down", Status: 503, Retryable: true}
	errTimedOut    = &provider.Error{Message: "timed out", Retryable: true, Timeout: true}
)

func down(context.Context) error { return errDown }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// another returns a rig with another run, which has a part for each number of samples.
func (r rig) another(model string, rows int, samples ...int) rig {
	h := store.Header{Version: "v1", Distributed: true}
	for _, n := range samples {
		h.Parts = append(h.Parts, store.Part{Rows: rows, Task: store.Task{
			Models:   []calibrate.Source{{Name: model}},
			Settings: mirror.Settings{Method: mirror.MethodSelf, Samples: n, Stop: "never"},
		}})
	}
	var err error
	r.run, err = r.store.Begin(r.Context(), h)
	must(r.T, err)
	return r
}

func (r rig) testHang() {
	var hung atomic.Int64
	second := sync.OnceFunc(func() { r.serve(func(string) error { return nil }) })
	notes := r.serveWith(time.Second, map[string]fault{"vllm/m": func(ctx context.Context, _ string) error {
		hung.Add(1)
		return hang(ctx)
	}})
	r.wantRun(0, rows, func(run.QueueState) {
		if hung.Load() > 0 {
			second()
		}
	})
	for !strings.Contains(<-notes, "the server seems to hang") {
		continue
	}
	if hung.Load() > 4 {
		r.Errorf("%d calls hung; want the worker to take no more rows after its first 4", hung.Load())
	}
}

// A lone worker that takes a slow server for a hung one pays for nothing twice.
func (r rig) testSlow() {
	var calls atomic.Int64
	gaveBack := make(chan struct{})
	notes := r.serveWith(200*time.Millisecond, map[string]fault{"vllm/m": func(ctx context.Context, _ string) error {
		calls.Add(1)
		select {
		case <-gaveBack:
		case <-ctx.Done():
		}
		return nil
	}})
	go func() {
		for !strings.HasPrefix(<-notes, "Gave its rows back") {
			continue
		}
		close(gaveBack)
	}()
	r.wantRun(0, rows, nil)
	if calls.Load() != rows {
		r.Errorf("%d calls, want %d", calls.Load(), rows)
	}
}

func (r rig) testHangingRow() {
	r.serveWith(200*time.Millisecond, map[string]fault{"vllm/m": func(ctx context.Context, question string) error {
		if question == "q19" {
			return errors.Join(limit.Sleep(ctx, time.Second), errTimedOut)
		}
		return nil
	}})
	r.wantRun(1, rows-1, nil)
}

// While one model's rows wait, those of another are answered, and no call is repeated.
func (r rig) testNeighbour(bad func(context.Context) error) {
	var badCalls, goodCalls atomic.Int64
	notes := r.serveWith(0, map[string]fault{
		"vllm/bad": func(ctx context.Context, _ string) error {
			badCalls.Add(1)
			return bad(ctx)
		},
		"vllm/m": func(ctx context.Context, _ string) error {
			goodCalls.Add(1)
			return limit.Sleep(ctx, 100*time.Millisecond)
		},
	})
	waiting := r.another("vllm/bad", rows, 4)
	good := sync.OnceFunc(func() {
		r.wantRun(0, rows, nil)
		var givenBack int
		must(r.T, r.pool.QueryRow(r.Context(), `SELECT COUNT(*) FROM mirror_queue.river_job
			WHERE args->>'run' = $1 AND (metadata ? 'snoozes' OR errors IS NOT NULL)`, r.run.ID).Scan(&givenBack))
		if givenBack > 0 || goodCalls.Load() != rows {
			r.Errorf("%d good rows were given back, and %d calls made; the worker said %d things",
				givenBack, goodCalls.Load(), len(notes))
		}
		must(r.T, r.Cancel(r.Context(), waiting.run.ID))
	})
	p, err := waiting.follow(func(run.QueueState) {
		if badCalls.Load() > 0 {
			good()
		}
	})
	if !errors.Is(err, run.ErrCancelled) || p.Done > 0 {
		r.Errorf("the run with the bad server: %+v, %v", p, err)
	}
}

// The worker does not exit, and a row fails once it has been given back four times.
func (r rig) testEveryCallFails() {
	var calls atomic.Int64
	r.serve(func(string) error {
		calls.Add(1)
		return errTimedOut
	})
	p, err := r.another("vllm/m", 1, 1).follow(nil)
	if err != nil || p.Failed != 1 || calls.Load() != patientAttempts+1 {
		r.Errorf("got %+v, %v after %d calls; want the row to fail on its fifth try", p, err, calls.Load())
	}
}

func (r rig) testSharedReplies() {
	var calls atomic.Int64
	for range 2 {
		r.serve(func(string) error {
			calls.Add(1)
			time.Sleep(20 * time.Millisecond)
			return nil
		})
	}
	p, err := r.another("vllm/m", 6, 1, 2, 3).follow(nil)
	if err != nil || p.Done != 18 || calls.Load() != 18 {
		r.Errorf("got %+v, %v after %d calls; want 18 results for 3 calls a question", p, err, calls.Load())
	}
}
