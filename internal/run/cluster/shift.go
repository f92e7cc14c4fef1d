package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/provider"
)

// patientAttempts is how often a job is given back for a server that hangs, or
// that fails its calls and all others. After that the job is taken to be the cause.
const patientAttempts = 4

// errGivenBack ends a vote, but not its calls in flight.
var errGivenBack = errors.New("the worker gave the row back")

// A shift is a worker at its jobs.
type shift struct {
	*Cluster
	worker  *Worker
	models  []*served               // in the order of their names
	voters  map[string]mirror.Voter // by PROVIDER/NAME
	open    context.Context         // ends when no more calls may start
	end     context.CancelCauseFunc
	held    sync.Map // of each attempt being worked
	working atomic.Int64

	client   *river.Client[pgx.Tx]
	queuesMu sync.Mutex
	queues   []string // that the client listens to

	mu     sync.Mutex
	runs   map[string]*openRun
	latest string // the run last announced
}

// Work answers a row and stores its results, or gives it back.
func (s *shift) Work(ctx context.Context, job *river.Job[row]) error {
	s.working.Add(1)
	defer s.working.Add(-1)
	if s.open.Err() != nil {
		return river.JobSnooze(0)
	}
	vote, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(s.open, func() { stop(errGivenBack) })()

	t := &turn{patient: job.Attempt <= patientAttempts}
	var drop context.CancelCauseFunc
	t.dropped, drop = context.WithCancelCause(context.Background())
	defer drop(nil)
	for _, m := range s.models {
		if !slices.Contains(job.Args.Models, m.name) {
			continue
		}
		duty, _ := m.onDuty()
		if duty.Err() != nil {
			return river.JobSnooze(0)
		}
		defer context.AfterFunc(duty, func() { drop(context.Cause(duty)); stop(errGivenBack) })()
	}

	err := s.answer(vote, job, t)
	stored, _ := errors.AsType[*store.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, run.ErrCancelled):
		return river.JobCancel(err)
	case t.blamed.Load(), t.patient && errors.Is(context.Cause(t.dropped), errHung):
		return err // which counts as an attempt
	case stored != nil && stored.Passing:
		s.worker.Notify("Gave a row back: " + err.Error())
	case errors.Is(err, errGivenBack), errors.Is(err, mirror.ErrFatal) && passing(err):
	case errors.Is(err, mirror.ErrFatal):
		s.end(err)
	default:
		return err
	}
	return river.JobSnooze(0)
}

// NextRetry is soon, since another worker may be in good health.
func (*shift) NextRetry(*river.Job[row]) time.Time { return time.Now().Add(time.Second) }

// answer answers a row in each of its parts, one after another, since they may share replies.
func (s *shift) answer(ctx context.Context, job *river.Job[row], t *turn) error {
	r := job.Args
	var asked []run.Row
	if err := cmp.Or(s.wanted(ctx, r.Run), json.Unmarshal([]byte(r.Asked), &asked)); err != nil {
		return err
	}
	for _, a := range asked {
		if job.Attempt > 1 { // its last worker may have got as far as the result
			if answered, err := s.store.Answered(ctx, r.Run, a.Part, r.Index, r.Index); err != nil {
				return err
			} else if len(answered) > 0 {
				continue
			}
		}
		open, err := s.openRun(ctx, r.Run, a.Part)
		if err != nil {
			return err
		}
		t.journal = open.journal
		entry, err := run.AnswerRow(context.WithValue(ctx, turnKey{}, t), open.solvers[a.Part], a)
		if run.EndsRun(ctx, err) {
			return err
		}
		if err := s.store.Put(r.Run, entry); errors.Is(err, store.ErrRemoved) {
			return run.ErrCancelled
		} else if err != nil {
			return err
		}
		s.worker.rows.Add(1)
	}
	return nil
}

// wanted returns [run.ErrCancelled] if a run was cancelled or removed.
func (s *shift) wanted(ctx context.Context, runID string) error {
	status, err := s.store.Status(ctx, runID)
	if status == store.Cancelled || errors.Is(err, store.ErrNotFound) {
		return run.ErrCancelled
	}
	return err
}

// An openRun is what a shift keeps of a run from job to job.
type openRun struct {
	journal *store.Journal
	solvers []*mirror.Solver // of each part that the worker has met
}

// openRun returns a run, with the solver that its header describes for a part.
func (s *shift) openRun(ctx context.Context, id string, part int) (*openRun, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.runs[id]
	if open != nil && open.solvers[part] != nil {
		return open, nil
	}
	stored, err := s.store.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	if open == nil {
		const maxRuns = 32
		if len(s.runs) == maxRuns {
			clear(s.runs)
		}
		open = &openRun{s.store.Journal(stored), make([]*mirror.Solver, len(stored.Parts))}
		s.runs[id] = open
	}
	if s.latest != id {
		s.latest = id
		s.worker.Notify(fmt.Sprintf("Working on run %s, of 'mirror %s' on %s.", id, stored.Command, stored.Parts[part].Dataset))
	}
	plan, err := run.PlanOf(stored.Parts[part].Task)
	if err != nil {
		return nil, err
	}
	prices := task.PricesOf(plan)
	open.solvers[part], err = run.NewSolver(plan.Config(func(name model.Name) mirror.Voter {
		voter := s.voters[name.Short()]
		if price, known := prices.Of(name); known {
			voter.Model = provider.Priced(voter.Model, price)
		}
		return voter
	}))
	return open, err
}
