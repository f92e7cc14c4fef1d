package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mirror/mirror/internal/testenv/postgres"
)

const (
	killsRows  = 500
	killsSlots = 4

	killsRun    = "run sums.csv -o answers.csv -m vllm/adder --samples 4"
	killsReview = "review last --by vllm/steady --max-error 0.01"
	killsExport = "runs export last -o sheet.csv"
)

// BenchmarkKills labels and reviews a sheet twice at once: in one process on
// SQLite, and with workers on PostgreSQL. It kills the processes 1,000 times,
// crashes PostgreSQL twice, and has the server fail one call in ten. It fails unless
// both sheets are those of an undisturbed run, and only calls in flight were bought twice.
func BenchmarkKills(b *testing.B) {
	mirror := buildMirror(b)
	pg := postgres.Start(b, "fsync=off")
	for b.Loop() {
		ctx, cancel := context.WithTimeout(b.Context(), 20*time.Minute)
		calm := newLane(ctx, b, mirror, "store.db", 0)
		local := newLane(ctx, b, mirror, "store.db", 10)
		spread := newLane(ctx, b, mirror, pg.Database(b), 10)

		var lanes errgroup.Group
		lanes.Go(func() error { return calm.steps(step{killsRun, 0}, step{killsReview, 0}, step{killsExport, 0}) })
		lanes.Go(func() error { return local.steps(step{killsRun, 300}, step{killsReview, 200}, step{killsExport, 0}) })
		lanes.Go(func() error {
			if err := spread.distribute(300, 50); err != nil {
				return err
			}
			return spread.steps(step{killsReview, 150}, step{killsExport, 0})
		})
		for _, after := range []int64{150, 420} { // amid the workers, and amid the review
			for spread.kills.Load() < after && !spread.failed.Load() && ctx.Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			pg.Restart(b, time.Second)
		}
		err := lanes.Wait()
		cancel()
		if err != nil {
			b.Fatal(err)
		}

		var total tally
		for _, l := range []*lane{local, spread} {
			t := l.upstream.check(b, killsSlots)
			if !bytes.Equal(l.sheet(b), calm.sheet(b)) || t.bought != calm.upstream.check(b, 0).bought {
				b.Errorf("on %s, the sheet or its %d distinct calls differ from the undisturbed run's", l.db, t.bought)
			}
			total.bought += t.bought
			total.again += t.again
			total.faults += t.faults
		}
		b.ReportMetric(float64(local.kills.Load()+spread.kills.Load()), "kills")
		b.ReportMetric(float64(total.bought), "replies")
		b.ReportMetric(float64(total.again), "bought-again")
		b.ReportMetric(float64(total.faults), "faults")
		b.ReportMetric(float64(bytes.Count(calm.sheet(b), []byte(",review"))), "rows-reviewed")
	}
}

// A lane is a folder with a sheet, a store, and a server of its own.
type lane struct {
	ctx             context.Context
	mirror, dir, db string
	upstream        *ledger
	kills           atomic.Int64
	failed          atomic.Bool
}

func newLane(ctx context.Context, b *testing.B, mirror, db string, failEvery int) *lane {
	l := &lane{ctx: ctx, mirror: mirror, dir: b.TempDir(), db: db, upstream: newLedger(b, failEvery)}
	sheet := []byte("question\n")
	for i := range killsRows {
		sheet = fmt.Appendf(sheet, "What is %d plus 7?\n", i)
	}
	if err := os.WriteFile(filepath.Join(l.dir, "sums.csv"), sheet, 0o600); err != nil {
		b.Fatal(err)
	}
	return l
}

func (l *lane) sheet(b *testing.B) []byte {
	data, err := os.ReadFile(filepath.Join(l.dir, "sheet.csv"))
	if err != nil {
		b.Fatal(err)
	}
	return data
}

// A step is a command, and how often it is killed before it is left to end.
type step struct {
	line  string
	kills int
}

func (l *lane) steps(steps ...step) error {
	for i, s := range steps {
		if err := l.kill(s, uint64(i)); err != nil {
			return err
		}
		if err := l.run(l.ctx, s.line, 0); err != nil {
			l.failed.Store(true)
			return err
		}
	}
	return nil
}

// kill starts a command again and again. Three times in four it is killed at one
// of its first calls, and otherwise at some moment of its first 200 ms.
func (l *lane) kill(s step, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 1))
	for kills, ended := 0, 0; kills < s.kills; {
		calls := 1 + random.IntN(5)
		lifetime := 10 * time.Second
		if random.IntN(4) == 0 || strings.Contains(s.line, "--distribute") { // which makes no calls
			lifetime = time.Duration(random.IntN(200)) * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(l.ctx, lifetime)
		err := l.run(ctx, s.line, calls)
		cancel()

		storeWasDown := err != nil && strings.Contains(err.Error(), "the store postgres:")
		switch {
		case errors.Is(err, errKilled):
			kills++
			l.kills.Add(1)
		case storeWasDown && ended < 200:
			ended++
			time.Sleep(100 * time.Millisecond)
		default:
			l.failed.Store(true)
			return fmt.Errorf("mirror %s ended by itself after %d kills: %w", s.line, kills, err)
		}
	}
	return nil
}

// distribute answers the sheet with two workers at a time, while they and the submitting command are killed.
func (l *lane) distribute(workerKills, submitterKills int) error {
	const submit = killsRun + " --distribute"
	const work = "worker -m vllm/adder"
	var submitter errgroup.Group
	submitter.Go(func() error {
		if err := l.kill(step{submit, submitterKills}, 3); err != nil {
			return err
		}
		return l.steps(step{submit, 0})
	})
	ctx, stopWorkers := context.WithCancel(l.ctx)
	var workers errgroup.Group
	for seed := range uint64(2) {
		workers.Go(func() error {
			if err := l.kill(step{work, workerKills / 2}, 4+seed); err != nil {
				return err
			}
			_ = l.run(ctx, work, 0) // until the sheet is done
			return nil
		})
	}
	err := submitter.Wait()
	stopWorkers()
	return errors.Join(err, workers.Wait())
}

var errKilled = errors.New("killed")

// run runs a command until it ends, or kills it at that call, if not 0, or when ctx ends.
func (l *lane) run(ctx context.Context, line string, lastCall int) error {
	killed, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	args := append(strings.Fields(line), "--db", l.db)
	if !strings.Contains(line, "--distribute") && line != killsExport {
		args = append(args, "--base-url", l.upstream.url, "--concurrency", strconv.Itoa(killsSlots))
	}
	proc := l.upstream.begin(lastCall, kill)
	var log bytes.Buffer
	cmd := exec.CommandContext(killed, l.mirror, args...)
	cmd.Dir = l.dir
	cmd.Env = append(os.Environ(), "VLLM_API_KEY="+proc.key)
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, kill)
	defer stop()

	err := cmd.Wait()
	switch {
	case !cmd.ProcessState.Exited():
		proc.killed = true
		return errKilled
	case !cmd.ProcessState.Success():
		return fmt.Errorf("mirror %s: %w: %s", line, err, &log)
	}
	return nil
}
