package run

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// A Queue hands the rows of a run to workers. Package cluster has the one that there is.
//
// It queues the rows that have failed or have no result, unless they are queued already,
// and waits until each has a result. Items yields the rows of each part, any number of
// times. Now and then it calls report, on the caller's goroutine. Ending ctx ends the
// wait alone: the workers go on with what is queued.
type Queue func(ctx context.Context, st *store.Store, run store.Run, items []Items, report func(QueueState)) error

// Items yields the rows of a part.
type Items = iter.Seq2[dataset.Item, error]

// ErrCancelled is the error of a [Queue] whose run was cancelled or removed.
var ErrCancelled = errors.New("the run was cancelled")

// A QueueState is how a run stands among the workers.
type QueueState struct {
	store.Counts
	// Spent and Reused count the replies, new and stored, since the wait began.
	Spent  mirror.Usage
	Reused int
	// Queueing says that some rows have yet to be queued.
	Queueing bool
	// Workers counts those that hold a row, of any run, in this run's queues.
	Workers int
	// Stranded says that rows wait to be taken back from a worker that has died.
	Stranded bool
	// Unserved names the models of a part whose rows no worker takes, if there is one.
	Unserved []string
}

// inWords returns what the line of progress says of the workers.
func (q *QueueState) inWords() string {
	switch {
	case q.Unserved != nil:
		return ", no worker for " + term.Line(strings.Join(q.Unserved, " with "))
	case q.Stranded:
		return ", waiting for the rows of a lost worker"
	case q.Workers > 0:
		return ", " + term.Count(q.Workers, "worker")
	case q.Queueing:
		return ", queueing"
	}
	return ""
}

// MaxWorkerModels is the most models that a worker can serve, and so that a distributed
// vote can have. A worker listens to a queue for every set of its models.
const MaxWorkerModels = 6

// CheckWorkerModels refuses models that one worker could not serve together.
func CheckWorkerModels(names []model.Name) error {
	byShortName := map[string]model.Name{}
	for _, name := range names {
		switch other, seen := byShortName[name.Short()]; {
		case name.Provider == model.Replay:
			return llm.Invalid("workers do not serve replay models; a recording costs nothing, " +
				"so use 'mirror run' or 'mirror eval' without --distribute")
		case name.Provider == model.Local && name.Model == "":
			return llm.Invalid("plain local may be another model on each machine; " +
				"name one, as in -m local/ORG/REPO or -m vllm/NAME")
		case seen && other != name:
			return llm.Invalid("%s is named at two addresses, and workers know a model by its name alone; "+
				"start a worker for each address", name.Short())
		}
		byShortName[name.Short()] = name
	}
	if n := len(byShortName); n > MaxWorkerModels {
		return llm.Invalid("a worker serves at most %d models, not %d; leave some out", MaxWorkerModels, n)
	}
	return nil
}

// checkDistributable refuses a job that workers could not answer as asked.
func checkDistributable(job Job) error {
	for _, plan := range job.Plans() {
		for _, vote := range task.Votes(plan) {
			if err := checkDistributableVote(vote, job.Command == "calibrate"); err != nil {
				return err
			}
		}
		if err := CheckWorkerModels(plan.Models()); err != nil {
			return err
		}
	}
	return nil
}

func checkDistributableVote(plan *task.Plan, fitsProfile bool) error {
	for _, name := range []string{"concurrency", "rpm", "tpm", "timeout"} {
		if plan.Given(name) {
			return plan.Refuse(name, "does not go with --distribute; give it to each 'mirror worker'")
		}
	}
	if plan.Bounds.Hedge != nil {
		return plan.Refuse("hedge", "does not go with --distribute, since workers do not hedge; leave one out")
	}

	local := slices.ContainsFunc(plan.Models(), func(n model.Name) bool { return n.Provider == model.Local })
	if local && (fitsProfile || plan.Vote.Profile != nil) {
		return llm.Invalid("a profile is bound to a local model's weights, which each worker has for itself; " +
			"leave out --distribute, or serve the model and name it as vllm/NAME")
	}
	return nil
}

// distribute is [Runner.Run] for a job that workers answer.
func (r *Runner) distribute(ctx context.Context, st *store.Store, job Job) (*Outcome, error) {
	source := func(name model.Name) calibrate.Source {
		if name.URL != "" {
			r.Warn("with --distribute, each worker calls its own server, and the address given here is only recorded")
		}
		return calibrate.Source{Name: name.String()}
	}
	stored, err := st.Begin(ctx, r.header(job, source))
	if err != nil {
		return nil, err
	}

	var latest atomic.Pointer[QueueState]
	latest.Store(&QueueState{Queueing: true})
	price, _ := task.PricesOf(job.Plans()...).Of(job.Parts[0].Plan.Voters[0])
	progress := newMeter(stored, func() (mirror.Usage, int) {
		state := latest.Load()
		spent := state.Spent
		spent.Cost = price.Cost(mirror.Reply{InputTokens: spent.InputTokens, OutputTokens: spent.OutputTokens})
		return spent, state.Reused
	})
	stop := r.Progress(func() (float64, string) {
		share, text := progress.status()
		return share, text + latest.Load().inWords()
	})

	var items []Items
	for _, part := range job.Parts {
		items = append(items, part.keptItems(ctx, st, stored.ID))
	}
	err = r.Queue(ctx, st, stored, items, func(state QueueState) {
		latest.Store(&state)
		progress.set(state.Counts)
		if state.Unserved != nil {
			r.Warn(fmt.Sprintf("no worker is taking the rows; with mirror %s, start 'mirror worker --db … -m %s'",
				stored.Version, strings.Join(state.Unserved, " -m ")))
		}
	})
	stop()

	outcome := &Outcome{Store: st, Run: stored, Summary: progress.summary()}
	switch {
	case err == nil:
		err = r.readResults(ctx, outcome)
	case errors.Is(err, ErrCancelled):
		err = fmt.Errorf("run %s was cancelled; the same command continues it", stored.ID)
	case ctx.Err() != nil:
		err = detached(stored, latest.Load().Queueing)
	}
	return outcome, err
}

func detached(run store.Run, queueing bool) error {
	rest := "the workers go on"
	if queueing {
		rest += " with the rows queued so far"
	}
	return fmt.Errorf("detached, and %s; the same command comes back, and 'mirror runs cancel %s --db …' stops them",
		rest, run.ID)
}

// readResults tells of the warnings in the workers' results, and completes the summary
// with what only those results show.
func (r *Runner) readResults(ctx context.Context, o *Outcome) error {
	var used mirror.Usage
	for part := range o.Run.Parts {
		for e, err := range o.Store.Entries(ctx, o.Run.ID, part, store.Traced) {
			if err != nil {
				return err
			}
			used.Add(e.Result.Usage)
			r.Warn(e.Result.Warnings...)
			o.Summary.countDetails(e)
		}
	}

	// The results are priced model by model. The new replies take their share of that.
	spent := &o.Summary.Spent
	if tokens := used.InputTokens + used.OutputTokens; used.Cost > 0 && tokens > 0 {
		spent.Cost = used.Cost * float64(spent.InputTokens+spent.OutputTokens) / float64(tokens)
	}
	return nil
}
