package run

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/model/pool"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/vote"
)

// Open reads the plans' examples and opens their models, which may download some. It
// returns the plans as those models can serve them: one that reflects only by default,
// on a model too small to, takes a plain vote. The caller must close the pool.
func (r *Runner) Open(ctx context.Context, plans ...*task.Plan) (*pool.Pool, []*task.Plan, error) {
	plans, err := r.ReadExamples(plans...)
	if err != nil {
		return nil, nil, err
	}
	names := task.ModelsOf(plans...)
	models, err := pool.Open(ctx, names, r.poolOptions(plans))
	r.Download("", 0, 0) // ends a download that failed
	if err != nil {
		return nil, nil, err
	}

	served := make([]*task.Plan, len(plans))
	for i, plan := range plans {
		served[i], err = r.suit(plan, models)
		if err != nil {
			models.Close()
			return nil, nil, err
		}
	}

	for _, name := range names {
		if name.Keyless {
			r.Note(fmt.Sprintf("Your key is not sent to %s, since only the task names that address; "+
				"to send it, name the address with --base-url or -m.", name))
		}
	}
	r.noteUnpriced(plans)
	return models, served, nil
}

// poolOptions returns the options that serve all the plans. Of each bound they have
// the first that a plan gives.
func (r *Runner) poolOptions(plans []*task.Plan) pool.Options {
	// A local server has a slot for each reply of a wave, within these bounds.
	const fewestSlots, mostSlots = 4, 16

	opt := pool.Options{Prices: task.PricesOf(plans...)}
	opt.Local.Notify = r.Note
	opt.Local.Progress = r.Download
	slots := fewestSlots
	for _, plan := range task.Votes(plans...) {
		opt.Bounds = opt.Bounds.Or(plan.Bounds)
		opt.Local.MaxTokens = max(opt.Local.MaxTokens, cmp.Or(plan.Vote.MaxTokens, pool.LocalMaxTokens))
		slots = max(slots, plan.Vote.Wave)
	}
	opt.Local.Slots = min(cmp.Or(opt.Bounds.Concurrency, slots), mostSlots)
	return opt
}

// suit checks a plan against its open models, and returns it as they can serve it.
func (r *Runner) suit(plan *task.Plan, models *pool.Pool) (*task.Plan, error) {
	weights := func(name model.Name) string { return models.Model(name).Source.Weights }
	for _, vote := range task.Votes(plan) {
		if err := vote.CheckWeights(weights); err != nil {
			return nil, err
		}
	}

	return plan.Change(func(vote *mirror.Config, was *task.Plan) {
		reflector := models.Model(was.Reflector)
		if was.Vote.Method != mirror.MethodMirror || !reflector.TooSmallToReflect() {
			return
		}
		small := path.Base(reflector.Source.Name) + " is too small to reflect, so "
		if slices.ContainsFunc([]string{"method", "profile", "reflect", "reflector", "prompts"}, was.Given) {
			r.Warn(small + "its checklists may be nonsense; use the method self, or an abler model")
			return
		}
		r.Note(small + "this is a plain vote; name an abler model with -m to see reflection")
		vote.Method = mirror.MethodSelf
	})
}

// noteUnpriced tells which models the costs leave out, if there are prices and they lack some.
func (r *Runner) noteUnpriced(plans []*task.Plan) {
	prices := task.PricesOf(plans...)
	lacking := prices.Lacking(task.ModelsOf(plans...))
	if len(prices) > 0 && len(lacking) > 0 {
		r.Note(fmt.Sprintf("Costs leave out %s; to count them, give --price %s=IN,OUT.",
			strings.Join(lacking, ", "), lacking[0]))
	}
}

// checkRecordings refuses a set with a question that one of the plan's recordings cannot serve.
func checkRecordings(models *pool.Pool, plan *task.Plan, set *dataset.Set) error {
	if !plan.Replays() {
		return nil
	}
	for item, err := range set.Items() {
		if err != nil {
			return err
		}
		if item.Question.Attachments != nil {
			return llm.Invalid("a recording knows a question by its text alone, so it cannot answer for "+
				"%.200q; use a model that takes images and PDFs", item.Question.Attachments[0].Name)
		}
		text := item.Question.Text()
		if text == "" { // such a row fails alone
			continue
		}
		if err := checkRecorded(models, plan, text); err != nil {
			return err
		}
	}
	return nil
}

// checkRecorded refuses a question for which one of the plan's recordings has fewer
// replies than the vote could ask of it.
func checkRecorded(models *pool.Pool, plan *task.Plan, question string) error {
	voters := len(plan.Voters)
	for i, name := range plan.Voters {
		recording := models.Model(name).Recording()
		if recording == nil {
			continue
		}
		need := (plan.Vote.Samples - i + voters - 1) / voters
		if plan.Vote.Method == mirror.MethodDirect {
			need = max(1, len(plan.Vote.Swap))
		}

		// A recorded vote that stopped early will do so again.
		stopsEarly := plan.Vote.Stop != vote.Never && recording.Budget(question) >= need
		switch have := recording.Replies(question); {
		case have == 0:
			return llm.Invalid("the recording %s has no replies to %.60q; ask a question that it holds",
				name.Model, question)
		case have < need && !stopsEarly:
			return llm.Invalid("the recording %s has too few replies to %.60q: %d, and the vote may need %d; "+
				"lower --samples", name.Model, question, have, need)
		}
	}
	return nil
}
