package review

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// A ModelJob is the review of a stored run by a model, through the runner.
type ModelJob struct {
	Runner *run.Runner
	Store  *store.Store
	Run    store.Run
	// By is the model or the task file that reviews, and Flags win over that file.
	By    string
	Flags *task.Spec
	Options
	// GiveUp gives up each row that fails, and has failed before.
	GiveUp bool
	// Note tells the user of the labels in hand.
	Note func(string)
}

// A ModelSummary is how a review by a model stands. Failed, Spent and Reused cover
// this command alone, Used all the labels, and Saved is an estimate.
type ModelSummary struct {
	Status
	Failed int          `json:"failed"`
	Spent  mirror.Usage `json:"spent"`
	Reused int          `json:"reused"`
	Used   mirror.Usage `json:"used"`
	Saved  mirror.Usage `json:"saved"`

	lastFailure string
}

// check returns the reviewer's plan and the run's authors, and adds the reviewer to the terms.
func (j *ModelJob) check(ctx context.Context) (*task.Plan, *Authors, error) {
	part := j.Run.Parts[0]
	first, err := run.PlanOf(part.Task)
	if err != nil {
		return nil, nil, err
	}
	plan, err := first.Second(j.By, j.Flags)
	if err != nil {
		return nil, nil, err
	}
	if err := j.Runner.CheckBudget(plan); err != nil {
		return nil, nil, err
	}
	plans, err := j.Runner.ReadExamples(plan)
	if err != nil {
		return nil, nil, err
	}
	plan = plans[0]

	authors, err := ReadAuthors(ctx, j.Store, j.Run)
	if err != nil {
		return nil, nil, err
	}
	if err := authors.Check(plan, nil); err != nil {
		return nil, nil, err
	}
	j.Terms, err = modelTerms(j.Terms, part, plan)
	return plan, authors, err
}

// open begins the review, and returns how the plan is asked its rows.
func (j *ModelJob) open(ctx context.Context, plan *task.Plan, dry bool) (*Review, Asker, error) {
	opt := j.Options
	opt.Dry = dry
	r, err := Begin(ctx, j.Store, j.Run, opt)
	if err != nil {
		return nil, nil, err
	}
	for _, note := range r.Notes() {
		j.Note(note)
	}

	ask, err := r.Asker(ctx, run.ReadOptions(plan, dataset.Options{}))
	return r, ask, err
}

// Preview tells what the rest of the review would take. It opens no model and stores nothing.
func (j *ModelJob) Preview(ctx context.Context) (run.Preview, error) {
	plan, _, err := j.check(ctx)
	if err != nil {
		return run.Preview{}, err
	}
	r, ask, err := j.open(ctx, plan, true)
	if err != nil {
		return run.Preview{}, err
	}
	work, err := r.Work(ctx, ask)
	if err != nil {
		return run.Preview{}, err
	}
	load := run.Workload{Plan: plan, First: work.First, Bytes: work.Bytes, Fewest: work.Fewest, Most: work.Most}
	load.Rows = work.Most
	return j.Runner.Preview([]run.Workload{load})
}

// Do has the model review. It returns an error unless the review is then done,
// and a summary unless the job was refused.
func (j *ModelJob) Do(ctx context.Context) (*ModelSummary, error) {
	plan, authors, err := j.check(ctx)
	if err != nil {
		return nil, err
	}
	models, plans, err := j.Runner.Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	defer models.Close()
	plan = plans[0]
	if err := authors.Check(plan, models); err != nil {
		return nil, err
	}
	for _, name := range plan.Models() {
		m := models.Model(name)
		m.Identity = authors.Identity(m)
	}

	session, err := j.Runner.Join(ctx, j.Store, j.Run, models)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	r, ask, err := j.open(ctx, plan, false)
	if err != nil {
		return nil, err
	}

	reviewer := Model{
		Config:  session.Config(plan),
		Ask:     ask,
		Authors: authors,
		Answer:  session.Answer,
		GiveUp:  j.GiveUp,
	}
	sum, err := j.follow(ctx, r, reviewer)
	if llm.IsInvalid(err) {
		return nil, err
	}
	sum.Spent, sum.Reused = session.Spent()
	err = cmp.Or(run.Stopped(ctx, err), sum.complete(context.WithoutCancel(ctx), r))
	if err != nil || sum.Stage == Done {
		return sum, err
	}
	return sum, fmt.Errorf("calls failed in %s, which got no label (%s); the same command tries again, "+
		"and with --give-up it leaves those that fail again without a final answer",
		term.Count(sum.Failed, "row"), sum.lastFailure)
}

// follow has the model review, and shows its progress. Of the summary it fills in the failures.
func (j *ModelJob) follow(ctx context.Context, r *Review, reviewer Model) (*ModelSummary, error) {
	stop := j.Runner.Progress(func() (float64, string) {
		s, _ := r.Status(ctx)
		spent := j.Runner.Budget.Spent()
		tokens := term.Count(spent.InputTokens+spent.OutputTokens, "token")
		share := float64(s.Reviewed) / float64(max(s.Reviewed+s.Due, 1))
		return share, fmt.Sprintf("%s reviewed, %s left in %s, %s",
			term.Count(s.Reviewed, "row"), term.Int(s.Due), s.Stage.place(), tokens)
	})
	defer stop()

	var mu sync.Mutex
	sum := new(ModelSummary)
	err := r.By(ctx, reviewer, func(e store.Entry, failure string) {
		if failure == "" {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		sum.Failed++
		sum.lastFailure = fmt.Sprintf("row %d: %s", e.Index+1, failure)
	})
	return sum, err
}

// complete fills in how the review stands, and what its labels took.
func (s *ModelSummary) complete(ctx context.Context, r *Review) error {
	var err error
	s.Status, err = r.Status(ctx)
	if err != nil {
		return err
	}
	s.Used, s.Saved, err = r.Cost(ctx)
	return err
}
