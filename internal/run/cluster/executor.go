package cluster

import (
	"context"
	"encoding/json"
	"errors"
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

// An executor carries out the jobs of a [Worker] for one call of [Cluster.Serve].
// It is the [river.Worker] of a [rowJob].
type executor struct {
	*Cluster
	worker *Worker
	models map[string]*servedModel // by PROVIDER/NAME

	accepting     context.Context // ends when no more jobs or calls may start
	stopAccepting context.CancelCauseFunc
	lifetime      context.Context // ends once the jobs have ended
	background    sync.WaitGroup  // of what ends with lifetime

	held    sync.Map     // has the attemptID of each job in progress
	working atomic.Int64 // counts those jobs

	client   *river.Client[pgx.Tx]
	queuesMu sync.Mutex
	queues   []string // from which the client takes jobs

	runsMu    sync.Mutex
	runs      map[string]*openRun
	announced string // the ID of the run that the user was last told of
}

// An attempt is one try at a job.
type attempt struct {
	*river.Job[rowJob]
	metOutage atomic.Bool // one of its own calls did
}

// patient reports whether the job is given back when a server hangs or has an outage.
func (a *attempt) patient() bool { return a.Attempt <= patientAttempts }

// Work answers a row and stores its results, or gives it back. It gives the row back
// when the worker stops, or when one of its models is suspended.
func (e *executor) Work(ctx context.Context, job *river.Job[rowJob]) error {
	e.working.Add(1)
	defer e.working.Add(-1)

	needed := []context.Context{e.accepting}
	for _, name := range job.Args.Models {
		needed = append(needed, e.models[name].currentPeriod())
	}
	ctx, giveBack := context.WithCancelCause(ctx)
	defer giveBack(nil)
	for _, condition := range needed {
		if condition.Err() != nil {
			return river.JobSnooze(0)
		}
		stop := context.AfterFunc(condition, func() { giveBack(errGivenBack) })
		defer stop()
	}

	try := &attempt{Job: job}
	err := e.answer(ctx, try)
	hung := slices.ContainsFunc(needed, func(c context.Context) bool { return errors.Is(context.Cause(c), errHung) })
	return e.settle(err, try.metOutage.Load() || hung && try.patient())
}

// settle returns what River is to be told of a job that ended with err. An error uses up
// one of the job's attempts, and a snooze gives it back without that. Suspect says that
// the job may be what made a server fail.
func (e *executor) settle(err error, suspect bool) error {
	storeErr, fromStore := errors.AsType[*store.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, run.ErrCancelled):
		return river.JobCancel(err)
	case suspect:
		return err
	case fromStore && storeErr.Passing:
		e.worker.Notify("Gave a row back: " + err.Error())
		return river.JobSnooze(0)
	case errors.Is(err, errGivenBack), isUnreachable(err):
		return river.JobSnooze(0)
	case errors.Is(err, mirror.ErrFatal):
		e.stopAccepting(err)
		return river.JobSnooze(0)
	}
	return err
}

// NextRetry is soon, since another worker may be in good health.
func (*executor) NextRetry(*river.Job[rowJob]) time.Time { return time.Now().Add(time.Second) }

// answer answers a row in each of its parts, one after another, since they may share replies.
func (e *executor) answer(ctx context.Context, try *attempt) error {
	if err := e.checkWanted(ctx, try.Args.Run); err != nil {
		return err
	}
	var rows []run.Row
	if err := json.Unmarshal([]byte(try.Args.Asked), &rows); err != nil {
		return err
	}

	for _, row := range rows {
		if err := e.answerPart(ctx, try, row); err != nil {
			return err
		}
	}
	return nil
}

// answerPart answers a row in one part, and stores the result.
func (e *executor) answerPart(ctx context.Context, try *attempt, row run.Row) error {
	runID := try.Args.Run
	if try.Attempt > 1 { // its last worker may have got as far as the result
		answered, err := e.store.Answered(ctx, runID, row.Part, row.Item.Index, row.Item.Index)
		if err != nil || len(answered) > 0 {
			return err
		}
	}

	solver, err := e.solver(ctx, try, row.Part)
	if err != nil {
		return err
	}
	row.Item.Question = e.store.Attach(ctx, row.Item.Question)
	entry, err := run.AnswerRow(ctx, solver, row)
	if run.EndsRun(ctx, err) {
		return err
	}

	err = e.store.Put(runID, entry)
	if errors.Is(err, store.ErrRemoved) {
		return run.ErrCancelled
	}
	if err == nil {
		e.worker.rows.Add(1)
	}
	return err
}

// solver returns the solver that the run's header describes for a part. Its models
// note an outage in the attempt.
func (e *executor) solver(ctx context.Context, try *attempt, part int) (*mirror.Solver, error) {
	open, plan, err := e.openPart(ctx, try.Args.Run, part)
	if err != nil {
		return nil, err
	}
	models := open.impatient
	if try.patient() {
		models = open.patient
	}

	prices := task.PricesOf(plan)
	return run.NewSolver(plan.Config(func(name model.Name) mirror.Voter {
		voter := e.models[name.Short()].voter
		voter.Model = try.noteOutages(models[name.Short()])
		if price, known := prices.Of(name); known {
			voter.Model = provider.Priced(voter.Model, price)
		}
		return voter
	}))
}

// noteOutages returns m, and records it if one of its calls meets an outage.
func (a *attempt) noteOutages(m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		if isOutage(err) {
			a.metOutage.Store(true)
		}
		return reply, err
	})
}
