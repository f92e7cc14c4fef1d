package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// maxOpenRuns bounds how many runs a worker keeps in memory.
const maxOpenRuns = 32

// An openRun is what a worker keeps of a run from job to job.
type openRun struct {
	plans map[int]*task.Plan // of each part that the worker has met
	// The worker's models behind the run's journal, by PROVIDER/NAME, for the
	// attempts that are patient and for the rest.
	patient   map[string]mirror.Model
	impatient map[string]mirror.Model
}

// openPart returns a run and the plan of one of its parts. It reads them from the store once.
func (e *executor) openPart(ctx context.Context, runID string, part int) (*openRun, *task.Plan, error) {
	e.runsMu.Lock()
	defer e.runsMu.Unlock()
	open := e.runs[runID]
	if open != nil && open.plans[part] != nil {
		return open, open.plans[part], nil
	}

	stored, err := e.store.Run(ctx, runID)
	if err != nil {
		return nil, nil, err
	}
	if e.announced != runID {
		e.announced = runID
		dataset := stored.Parts[part].Dataset
		e.worker.Notify(fmt.Sprintf("Working on run %s, of 'mirror %s' on %s.", runID, stored.Command, dataset))
	}
	if open == nil {
		open = e.addRun(stored)
	}
	open.plans[part], err = run.PlanOf(stored.Parts[part].Task)
	return open, open.plans[part], err
}

// addRun opens a run. The caller must hold runsMu.
func (e *executor) addRun(stored store.Run) *openRun {
	open := &openRun{
		plans:     map[int]*task.Plan{},
		patient:   map[string]mirror.Model{},
		impatient: map[string]mirror.Model{},
	}
	journal := e.store.Journal(stored)
	for name, m := range e.models {
		open.patient[name] = e.wrap(m, journal, true)
		open.impatient[name] = e.wrap(m, journal, false)
	}

	if len(e.runs) == maxOpenRuns {
		clear(e.runs)
	}
	e.runs[stored.ID] = open
	return open
}

// checkWanted returns [run.ErrCancelled] if a run was cancelled or removed.
func (c *Cluster) checkWanted(ctx context.Context, runID string) error {
	status, err := c.store.Status(ctx, runID)
	if status == store.Cancelled || errors.Is(err, store.ErrNotFound) {
		return run.ErrCancelled
	}
	return err
}
