package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/batch"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/internal/store"
)

// patientAttempts is how often a row is given back for a server that answers
// every call with an error. After that the row is taken to be the cause.
const patientAttempts = 4

// errShiftOver ends a vote, but not its calls in flight.
var errShiftOver = errors.New("the worker is stopping")

// A shift is a worker at its jobs, from its start or a rest to the next.
type shift struct {
	*Cluster
	worker *Worker
	slots  limit.Slots
	models map[string]*served
	open   context.Context // ends when no more calls may start
	end    context.CancelCauseFunc
	held   sync.Map // of each attempt being worked

	mu   sync.Mutex
	runs map[string]*openRun
}

// Work answers a row and stores its result, or gives it back.
func (s *shift) Work(ctx context.Context, job *river.Job[row]) error {
	vote, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(s.open, func() { stop(errShiftOver) })()
	if s.open.Err() != nil {
		return river.JobSnooze(0)
	}

	err := s.answer(vote, job)
	if outage, ok := errors.AsType[*outageError](err); ok {
		s.end(outage.cause)
		return err // which counts as an attempt
	}
	switch {
	case errors.Is(err, ErrCancelled):
		return river.JobCancel(err)
	case errors.Is(err, mirror.ErrFatal):
		s.end(err)
		return river.JobSnooze(0)
	case errors.Is(err, errShiftOver):
		return river.JobSnooze(0)
	}
	return err
}

// NextRetry is soon, since another worker may be in good health.
func (*shift) NextRetry(*river.Job[row]) time.Time { return time.Now().Add(time.Second) }

func (s *shift) answer(ctx context.Context, job *river.Job[row]) error {
	r := job.Args
	if err := s.wanted(ctx, r.Run); err != nil {
		return err
	}
	if job.Attempt > 1 { // its last worker may have got as far as the result
		if answered, err := s.store.Answered(ctx, r.Run, r.Part, r.Index, r.Index); err != nil || len(answered) > 0 {
			return err
		}
	}
	var item dataset.Item
	if err := json.Unmarshal([]byte(r.Item), &item); err != nil {
		return err
	}
	solver, err := s.solver(ctx, r.Run, way{part: r.Part, patient: job.Attempt <= patientAttempts})
	if err != nil {
		return err
	}
	entry, err := batch.Answer(ctx, solver, r.Part, item)
	if batch.Ends(ctx, err) {
		return err
	}
	if err := s.store.Put(r.Run, entry); err != nil {
		return cmp.Or(s.wanted(ctx, r.Run), err) // the run may have been removed
	}
	s.worker.rows.Add(1)
	return nil
}

// wanted returns [ErrCancelled] if a run was cancelled or removed.
func (s *shift) wanted(ctx context.Context, runID string) error {
	status, err := s.store.Status(ctx, runID)
	if status == store.Cancelled || errors.Is(err, store.ErrNotFound) {
		return ErrCancelled
	}
	return err
}

// An openRun is what a shift keeps of a run from job to job.
type openRun struct {
	store.Run
	journal *store.Journal
	solvers map[way]*mirror.Solver
}

type way struct {
	part    int
	patient bool // an outage gives the row back
}

// solver returns the solver that a run's header describes, with the worker's models.
func (s *shift) solver(ctx context.Context, runID string, w way) (*mirror.Solver, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.runs[runID]
	if run == nil {
		stored, err := s.store.Run(ctx, runID)
		if err != nil {
			return nil, err
		}
		const maxRuns = 32
		if len(s.runs) == maxRuns {
			clear(s.runs)
		}
		run = &openRun{stored, s.store.Journal(stored), map[way]*mirror.Solver{}}
		s.runs[runID] = run
		if s.worker.latest != runID {
			s.worker.latest = runID
			s.worker.Notify(fmt.Sprintf("Working on run %s, of 'mirror %s' on %s.", run.ID, run.Command, run.Parts[w.part].Dataset))
		}
	}
	if solver := run.solvers[w]; solver != nil {
		return solver, nil
	}

	voter := func(source calibrate.Source) mirror.Voter {
		name := shortName(source)
		m := s.models[name]
		return mirror.Voter{Name: m.name, Model: s.slots.Wrap(run.journal.Wrap(name, m.watched(w.patient)))}
	}
	part := run.Parts[w.part]
	config := mirror.Config{Seed: part.Seed, Profile: part.Profile, MinConfidence: part.MinConfidence, Trace: true}
	if part.Profile == nil { // or else it has the settings
		config.Settings = part.Settings
	}
	for _, source := range part.Models {
		config.Panel = append(config.Panel, voter(source))
	}
	if part.Reflector != nil {
		config.Reflector = voter(*part.Reflector)
	}
	solver, err := mirror.New(config)
	run.solvers[w] = solver
	return solver, err
}
