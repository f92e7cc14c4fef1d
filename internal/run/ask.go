package run

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/task"
)

// Ask answers one text by a plan, and stores nothing. The result is nil if no vote began.
func (r *Runner) Ask(ctx context.Context, plan *task.Plan, text string, trace bool) (*mirror.Result, error) {
	question, err := plan.Question(text)
	if err != nil {
		return nil, err
	}
	preview, err := plan.Preview(question)
	if err != nil {
		return nil, err
	}
	r.Warn(preview.Warnings...)
	if template := plan.Input.Template; template != "" && !plan.WordsText() {
		r.Warn("the profile was fitted with " + task.DescribeTemplate(template) +
			", and holds only for questions worded so")
	}

	models, plans, err := r.Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	defer models.Close()
	plan = plans[0]
	if err := checkRecorded(models, plan, question.Text()); err != nil {
		return nil, err
	}
	if err := models.Start(ctx); err != nil {
		return nil, err
	}

	stack := models.Stack(model.DefaultConcurrency)
	stack.Notify = r.Note
	stack.Salvage = true
	var sofar atomic.Pointer[mirror.Result]
	sofar.Store(new(mirror.Result))
	config := plan.Config(models.Voters(stack, nil))
	config.Trace = trace
	config.Observe = func(_ mirror.Call, result mirror.Result) { sofar.Store(&result) }
	solver, err := mirror.New(config)
	if err != nil {
		return nil, err
	}

	began := time.Now()
	stop := r.Progress(func() (float64, string) { return voteStatus(sofar.Load(), plan.Vote.Samples, began) })
	defer stop()
	result, err := solver.Answer(ctx, question)
	return &result, err
}

// voteStatus tells how a vote stands while it runs.
func voteStatus(r *mirror.Result, budget int, began time.Time) (share float64, text string) {
	text = fmt.Sprintf("%d of at most %s", r.Samples, term.Count(budget, "reply"))
	if r.Reflections > 0 {
		text += ", " + term.Count(r.Reflections, "reflection")
	}
	if len(r.Votes) > 0 {
		text += fmt.Sprintf("; %s leads with %d", term.Clip(r.Answer, 20), r.Votes[0].Count)
	}
	text += fmt.Sprintf(" (%s)", time.Since(began).Round(time.Second))
	return float64(r.Samples+r.Failed) / float64(budget), text
}
