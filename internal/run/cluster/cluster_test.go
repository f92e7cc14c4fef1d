package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/testenv/postgres"
	"github.com/mirror/mirror/provider"
)

func TestQueues(t *testing.T) {
	served := queuesServedBy("v1", []string{"vllm/C:é", "vllm/a", "vllm/b"})
	takes := func(version, reflector string, voters ...string) bool {
		var p store.Part
		for _, name := range voters {
			p.Models = append(p.Models, calibrate.Source{Name: name})
		}
		if reflector != "" {
			p.Reflector = &calibrate.Source{Name: reflector}
		}
		return slices.Contains(served, queueFor(version, modelsOf(p)))
	}

	got := []bool{
		takes("v1", "", "vllm/C:é"),
		takes("v1", "", "vllm/b@http://127.0.0.1:1/v1", "vllm/a"),
		takes("v1", "vllm/a", "vllm/b", "vllm/b"),
		takes("v2", "", "vllm/a"),
		takes("v1", "", "vllm/a", "vllm/d"),
		takes("v1", "vllm/d", "vllm/a"),
		takes("v1", "", "openai/a"),
	}
	want := []bool{true, true, true, false, false, false, false}
	if !slices.Equal(got, want) || len(served) != 7 {
		t.Errorf("of %d queues, the worker takes %v; want 7, and %v", len(served), got, want)
	}
}

// A rig is a cluster with one run, of a call a row.
type rig struct {
	*testing.T
	*Cluster
	url string
	run store.Run
}

const rows = 20

func TestFaults(t *testing.T) {
	pg := postgres.Start(t, "fsync=off")
	for name, test := range map[string]func(rig){
		"unreachable server":              func(r rig) { r.testOutage(errDown) },
		"server that answers 503":         func(r rig) { r.testOutage(errUnavailable) },
		"server that hangs":               rig.testHang,
		"server that is only slow":        rig.testSlow,
		"row that hangs the server":       rig.testHangingRow,
		"dead server beside a good one":   func(r rig) { r.testNeighbour(down) },
		"hung server beside a good one":   func(r rig) { r.testNeighbour(hang) },
		"server that fails every call":    rig.testEveryCallFails,
		"methods on two workers pay once": rig.testSharedReplies,
		"row that breaks the server":      rig.testPoisonRow,
		"failed rows are queued again":    rig.testFailedRows,
		"lost jobs are queued again":      rig.testLostJobs,
		"run removed during its calls":    rig.testRemoved,
		"rows of a dead worker":           rig.testStranded,
		"queue created by many at once":   rig.testOpenAtOnce,
		"another program's jobs":          rig.testOtherProgram,
		"another store's jobs":            rig.testOtherStore,
		"user who may create no schema":   func(r rig) { r.testMissingPrivilege(pg) },
		"jobs of an earlier version":      rig.testEarlierVersion,
		"jobs in the default schema":      rig.testFormerQueue,
		"cancel in the default schema":    rig.testCancelFormerQueue,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, pg.Database(t)))
		})
	}
}

func newRig(t *testing.T, url string) rig {
	st, err := store.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { st.Close() })
	c, err := Open(t.Context(), st, url)
	must(t, err)
	t.Cleanup(c.Close)

	task := store.Task{
		Models:   []calibrate.Source{{Name: "vllm/m"}},
		Settings: mirror.Settings{Method: mirror.MethodCoT},
	}
	header := store.Header{Version: "v1", Distributed: true, Parts: []store.Part{{Rows: rows, Task: task}}}
	stored, err := st.Begin(t.Context(), header)
	must(t, err)
	return rig{T: t, Cluster: c, url: url, run: stored}
}

// serve starts a worker whose calls end with fail's error, and returns what it notes.
func (r rig) serve(fail func(question string) error) <-chan string {
	return r.serveWith(0, map[string]fault{
		"vllm/m": func(_ context.Context, question string) error { return fail(question) },
	})
}

// A fault gives the error of a call, if it has one.
type fault func(ctx context.Context, question string) error

// serveWith starts a worker whose models each have a server of their own.
func (r rig) serveWith(hang time.Duration, faults map[string]fault) <-chan string {
	notes := make(chan string, 1000)
	w := &Worker{
		Version:     r.run.Version,
		Models:      map[string]mirror.Voter{},
		Names:       map[string]model.Name{},
		Concurrency: 4,
		Retry:       provider.RetryConfig{Attempts: 1},
		Pause:       200 * time.Millisecond,
		Hang:        hang,
		Notify:      func(note string) { notes <- note },
	}
	for name, fail := range faults {
		complete := func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
			return mirror.Reply{Text: "So the answer is 4.", OutputTokens: 1}, fail(ctx, req.Question)
		}
		w.Names[name] = model.Name{Provider: "vllm", URL: "http://127.0.0.1/" + name}
		w.Models[name] = mirror.Voter{Model: mirror.ModelFunc(complete)}
	}

	var wg sync.WaitGroup
	wg.Go(func() {
		if err := r.Serve(r.Context(), w); err != nil {
			r.Errorf("the worker ended with %v", err)
		}
	})
	r.Cleanup(wg.Wait)
	return notes
}

// items yields the rows of each of the run's parts.
func (r rig) items() []run.Items {
	items := func(yield func(dataset.Item, error) bool) {
		for i := range r.run.Parts[0].Rows {
			if !yield(dataset.Item{Index: i, Question: mirror.NewQuestion(fmt.Sprint("q", i))}, nil) {
				return
			}
		}
	}
	return slices.Repeat([]run.Items{items}, len(r.run.Parts))
}

// follow runs the run, and returns its last progress.
func (r rig) follow(watch func(run.QueueState)) (last run.QueueState, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	err = r.Cluster.Run(ctx, r.run, r.items(), func(p run.QueueState) {
		last = p
		if watch != nil {
			watch(p)
		}
	})
	return last, err
}

// wantRun runs the run, and checks how many rows fail and how many calls are paid for.
func (r rig) wantRun(failed, paid int, watch func(run.QueueState)) {
	r.Helper()
	p, err := r.follow(watch)
	if err != nil || p.Done != rows || p.Failed != failed || p.Spent.Calls != paid {
		r.Errorf("got %+v, %v; want %d rows, %d failed and %d paid for", p, err, rows, failed, paid)
	}
}

func (r rig) testOutage(outage error) {
	var refused, pauses atomic.Int64
	notes := r.serve(func(string) error {
		if pauses.Load() >= 2 {
			return nil
		}
		refused.Add(1)
		return outage
	})
	go func() {
		for pauses.Load() < 2 {
			if strings.HasPrefix(<-notes, "Gave its rows back") {
				pauses.Add(1)
			}
		}
	}()
	r.wantRun(0, rows, nil)
	if n := refused.Load(); n < 2 || n > 2*4 {
		r.Errorf("%d calls met the outage; want at most one a slot before each pause", n)
	}
}

func (r rig) testPoisonRow() {
	r.serve(func(question string) error {
		if question == "q7" {
			return &provider.Error{Message: "broke", Status: 500, Retryable: true}
		}
		return nil
	})
	r.wantRun(1, rows-1, nil)
}

func (r rig) testFailedRows() {
	var mended atomic.Bool
	r.serve(func(question string) error {
		if strings.HasSuffix(question, "7") && !mended.Load() {
			return &provider.Error{Message: "rejected", Status: 400}
		}
		return nil
	})
	r.wantRun(2, rows-2, nil)
	mended.Store(true)
	r.wantRun(0, 2, nil)
}

func (r rig) testLostJobs() {
	lose := sync.OnceFunc(func() {
		_, err := r.pool.Exec(r.Context(), `DELETE FROM mirror_queue.river_job WHERE id % 2 = 0`)
		must(r.T, err)
		r.serve(func(string) error { return nil })
	})
	r.wantRun(0, rows, func(p run.QueueState) {
		if !p.Queueing {
			lose()
		}
	})
}

// Rows that a dead worker holds are no sign that none is alive.
func (r rig) testStranded() {
	take := sync.OnceFunc(func() {
		_, err := r.pool.Exec(r.Context(), `UPDATE mirror_queue.river_job
			SET state = 'running', attempt = 1, attempted_by = '{dead}', attempted_at = now() - interval '1 minute'`)
		must(r.T, err)
	})
	p, err := r.follow(func(p run.QueueState) {
		if !p.Queueing {
			take()
		}
		if p.Stranded || p.Unserved != nil {
			must(r.T, r.Cancel(r.Context(), r.run.ID))
		}
	})
	if !errors.Is(err, run.ErrCancelled) || !p.Stranded || p.Unserved != nil || p.Workers > 0 {
		r.Errorf("got %+v, %v; want stranded rows and no worker counted", p, err)
	}
}

func (r rig) testRemoved() {
	var calls atomic.Int64
	r.serve(func(string) error {
		calls.Add(1)
		return r.store.Remove(r.run.ID)
	})
	_, err := r.follow(nil)
	if !errors.Is(err, run.ErrCancelled) || calls.Load() > 4 {
		r.Errorf("got %v after %d calls; want %v after at most one a slot", err, calls.Load(), run.ErrCancelled)
	}
}

func (r rig) testOpenAtOnce() {
	_, err := r.pool.Exec(r.Context(), `DROP SCHEMA mirror_queue CASCADE`)
	must(r.T, err)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			c, err := Open(r.Context(), r.store, r.url)
			if err != nil {
				r.Error(err)
				return
			}
			c.Close()
		})
	}
	wg.Wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
