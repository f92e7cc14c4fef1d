package cli

import (
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/job"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/term"
)

// dryRun shows what answering the parts would take. It opens no model and no store.
func (a *app) dryRun(f *batchFlags, parts []job.Part) error {
	var loads []workload
	for _, p := range parts {
		for item, err := range p.Set.Items() {
			if err != nil {
				return err
			}
			if asked := p.Set.Len - p.Set.Unasked; item.Question.Text() != "" {
				loads = append(loads, workload{p.Task, item, p.Set.Bytes / max(1, asked), p.Set.Len, asked, asked})
				break
			}
		}
	}
	return a.preview(f, loads)
}

// A workload is rows of which a task would be asked from the fewest to the most.
type workload struct {
	task               *task.Task
	first              dataset.Item
	bytes              int // of a question, on average
	rows, fewest, most int
}

// preview shows what the workloads would take.
func (a *app) preview(f *batchFlags, loads []workload) error {
	var view struct {
		Rows    int    `json:"rows"`
		MinRows int    `json:"min_rows,omitempty"`
		System  string `json:"system,omitempty"`
		Prompt  string `json:"prompt"`
		dataset.Chat
		Known    string   `json:"known,omitempty"`
		Aliases  []string `json:"aliases,omitempty"`
		MinCalls int      `json:"min_calls"`
		MaxCalls int      `json:"max_calls"`
		// MaxRestatements is the most calls that unclear replies may add.
		MaxRestatements int     `json:"max_restatements"`
		MinCost         float64 `json:"min_cost,omitempty"`
		MaxCost         float64 `json:"max_cost,omitempty"`
	}
	var tasks []*task.Task
	for _, w := range loads {
		tasks = append(tasks, w.task)
	}
	prices := task.PricesOf(tasks...)
	if err := f.checkPrices(tasks...); err != nil {
		return err
	} else if note := prices.Gap(tasks...); note != "" {
		a.note(note)
	}
	for i, w := range loads {
		if w.first.Question.Text() == "" {
			continue
		}
		preview, err := w.task.Preview(w.first.Question)
		if err != nil {
			return err
		}
		a.warn(preview.Warnings...)
		if i == 0 {
			view.System, view.Prompt = w.task.InForce.System, preview.Prompt
			view.Chat, view.Known, view.Aliases = w.first.Chat(), w.first.Known.Text, w.first.Aliases
		}
		if view.Rows += w.rows; w.fewest < w.most {
			view.MinRows = w.fewest
		}
		view.MinCalls += w.fewest * preview.MinCalls
		view.MaxCalls += w.most * preview.MaxCalls
		view.MaxRestatements += w.most * preview.MaxRestatements
		if len(prices) > 0 {
			low, high, err := w.task.Estimate(prices, w.first.Question.Text(), w.bytes)
			if err != nil {
				return err
			}
			view.MinCost += float64(w.fewest) * low
			view.MaxCost += float64(w.most) * high
		}
	}
	if f.json {
		return a.out.JSON(view)
	}
	if view.System != "" {
		a.out.Printf("The system prompt:\n%s\n\n", quoted(a.out, view.System))
	}
	if view.Messages != nil {
		a.out.Printf("The first conversation, whose last text from the user becomes the prompt:\n%s\n\n", quoted(a.out, view.Transcript()))
	}
	if view.Prompt != "" {
		a.out.Printf("The first prompt:\n%s\n\n", quoted(a.out, view.Prompt))
	}
	if view.Known != "" {
		a.notef("The first row's known answer is %s.", term.Clip(store.Item{Known: view.Known, Aliases: view.Aliases}.Accepted(), 200))
	}
	rows := term.Count(view.Rows, "row")
	if view.MinRows > 0 {
		rows = "From " + term.Int(view.MinRows) + " to " + rows
	}
	if len(loads) > 1 && view.MinRows == 0 {
		rows += ", counted once for each method and model,"
	}
	a.out.Printf("%s would take at least %s and at most %s calls, less any replies that are stored or shared.\n",
		rows, term.Int(view.MinCalls), term.Int(view.MaxCalls))
	if view.MaxRestatements > 0 {
		a.notef("Each unclear reply takes one short call more, unless you give --restate never.")
	}
	if view.MaxCost > 0 {
		a.out.Printf("They would cost from about %s to %s, from the fewest and shortest replies to the most and longest.\n",
			term.Money(view.MinCost), term.Money(view.MaxCost))
	}
	return nil
}
