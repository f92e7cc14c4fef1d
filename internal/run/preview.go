package run

import (
	"cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/provider"
)

// A Workload is rows that a plan would be asked.
type Workload struct {
	Plan *task.Plan
	// First is one of the rows, and Bytes the mean size of their questions.
	First dataset.Item
	Bytes int
	// Of so many Rows, from the Fewest to the Most would take a vote.
	Rows, Fewest, Most int
	Attached           Attached
}

// Workloads returns that of each part which has a question.
func (j Job) Workloads() ([]Workload, error) {
	var loads []Workload
	for _, part := range j.Parts {
		first, found, err := part.firstAsked()
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		attached, err := attachedTo(part.Set.Items())
		if err != nil {
			return nil, err
		}
		asked := part.Set.Len - part.Set.Unasked
		loads = append(loads, Workload{
			Plan:     part.Plan,
			First:    first,
			Bytes:    part.Set.Bytes / max(1, asked),
			Rows:     part.Set.Len,
			Fewest:   asked,
			Most:     asked,
			Attached: attached,
		})
	}
	return loads, nil
}

// A Preview is what some workloads would take, and what the first call would be.
type Preview struct {
	Rows    int    `json:"rows"`
	MinRows int    `json:"min_rows,omitempty"`
	System  string `json:"system,omitempty"`
	Prompt  string `json:"prompt"`
	store.Chat
	store.Key
	// Attached are the images and PDFs of the first workload that has any. MinCost leaves
	// such out, and MaxCost has a guess at them.
	Attached Attached `json:"attachments,omitzero"`
	MinCalls int      `json:"min_calls"`
	MaxCalls int      `json:"max_calls"`
	// MaxRestatements is the most calls that unclear replies may add.
	MaxRestatements int `json:"max_restatements"`
	// MaxComparisons is the most that answers which may be the same may add.
	MaxComparisons int     `json:"max_comparisons"`
	MinCost        float64 `json:"min_cost,omitempty"`
	MaxCost        float64 `json:"max_cost,omitempty"`
}

// Preview tells what the workloads would take. It opens no model and no store.
func (r *Runner) Preview(loads []Workload) (Preview, error) {
	var plans []*task.Plan
	for _, load := range loads {
		plans = append(plans, load.Plan)
	}
	var sum Preview
	if len(plans) == 0 {
		return sum, nil
	}
	if err := r.CheckBudget(plans...); err != nil {
		return sum, err
	}
	r.noteUnpriced(plans)
	prices := task.PricesOf(plans...)

	for i, load := range loads {
		if load.First.Question.Text() == "" {
			continue
		}
		one, err := load.Plan.Preview(load.First.Question)
		if err != nil {
			return sum, err
		}
		r.Warn(one.Warnings...)
		if i == 0 {
			first := storedItem(load.First)
			sum = Preview{System: load.Plan.Vote.System, Prompt: one.Prompt, Chat: first.Chat, Key: first.Key}
		}

		if sum.Attached.Count == 0 {
			sum.Attached = load.attached()
		}

		sum.Rows += load.Rows
		if load.Fewest < load.Most {
			sum.MinRows = load.Fewest
		}
		sum.MinCalls += load.Fewest * one.MinCalls
		sum.MaxCalls += load.Most * one.MaxCalls
		sum.MaxRestatements += load.Most * one.MaxRestatements
		sum.MaxComparisons += load.Most * one.MaxComparisons

		for turn, vote := range task.Votes(load.Plan) {
			low, high, err := estimate(vote, prices, load)
			if err != nil {
				return sum, err
			}
			if turn == 0 { // at the least, no question goes on to the second vote
				sum.MinCost += float64(load.Fewest) * low
			}
			sum.MaxCost += float64(load.Most) * high
		}
	}
	return sum, nil
}

// What an estimate assumes of tokens, which only a model can count.
const (
	mostBytes, fewestBytes = 5, 3     // in a token
	shortReply, longReply  = 10, 1000 // tokens in a reply that explains itself, where no cap says
	reflectionTokens       = 600      // in its instructions and checklist
	restatingTokens        = 150      // in its instructions
	restatedTokens         = 64       // in its reply
	cacheableTokens        = 512      // from which a service may cache a prompt
)

// estimate returns the least and the most that one vote on a row of the workload is likely to cost.
func estimate(plan *task.Plan, prices model.Prices, load Workload) (low, high float64, err error) {
	question := load.First.Question.Text()
	view, err := plan.Preview(mirror.NewQuestion(question))
	if err != nil {
		return 0, 0, err
	}
	priceOf := func(name model.Name) provider.Price {
		price, _ := prices.Of(name)
		return price
	}

	size := load.Bytes + len(plan.Vote.System) + max(0, len(view.Prompt)-len(question))
	short := mirror.Reply{InputTokens: size / mostBytes, OutputTokens: shortReply}
	long := mirror.Reply{InputTokens: size/fewestBytes + 1, OutputTokens: cmp.Or(plan.Vote.MaxTokens, longReply)}
	if plan.Vote.Method == mirror.MethodDirect {
		short.OutputTokens = 1 // the most stays, since a model may be one that cannot stop thinking
	}
	restatement := mirror.Reply{
		InputTokens:  long.InputTokens + long.OutputTokens + restatingTokens,
		OutputTokens: restatedTokens,
	}
	long.InputTokens += load.attached().Tokens // the short calls go without them
	written := long
	written.CacheWriteTokens = long.InputTokens

	for i := range plan.Vote.Samples {
		price := priceOf(plan.Voters[i%len(plan.Voters)])
		high += max(price.Cost(long), price.Cost(written))
		if i < view.MaxRestatements {
			high += price.Cost(restatement)
		}
		if i < view.MinCalls {
			cheapest := short
			if short.InputTokens >= cacheableTokens && i >= len(plan.Voters) {
				cheapest.CachedTokens = short.InputTokens
			}
			low += price.Cost(cheapest)
		}
	}

	comparison := restatement
	comparison.InputTokens += long.OutputTokens
	dearest := 0.0
	for _, voter := range plan.Voters {
		dearest = max(dearest, priceOf(voter).Cost(comparison))
	}
	high += float64(view.MaxComparisons) * dearest

	reflection := long
	reflection.InputTokens += 2*long.OutputTokens + reflectionTokens
	high += float64(view.MaxCalls-plan.Vote.Samples) * priceOf(plan.Reflector).Cost(reflection)
	return low, high, nil
}
