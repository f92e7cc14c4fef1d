package run

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/document"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/provider"
)

// This file converts to the store's types, and back. Where it converts one struct to
// another, a new field stops the build, until it has its place in the store too.

// header returns what the store keeps of a job, with its models as source tells them.
func (r *Runner) header(job Job, source func(model.Name) calibrate.Source) store.Header {
	h := store.Header{Command: job.Command, Version: r.Version, Fresh: job.Fresh, Distributed: r.Queue != nil}
	for _, part := range job.Parts {
		stored := store.Part{
			Dataset: part.Set.Name,
			Path:    part.Set.Path(),
			Digest:  part.Set.Digest,
			Rows:    part.Set.Len,
			Limit:   part.Set.Limit,
			Layout:  store.Layout(part.Set.Layout),
			Task:    StoredTask(part.Plan, source),
		}
		stored.Label = cmp.Or(part.Label, stored.Label)
		stored.Prices = map[string]store.Price{}
		for name, price := range task.PricesOf(part.Plan) {
			stored.Prices[name] = store.Price(price)
		}
		h.Parts = append(h.Parts, stored)
	}
	return h
}

// StoredTask returns a plan as it is stored, with its models as source tells them and no prices.
func StoredTask(plan *task.Plan, source func(model.Name) calibrate.Source) store.Task {
	stored := store.Task{
		Input:         store.Input(plan.Input),
		Label:         plan.Label(),
		Settings:      plan.Vote.Settings,
		Seed:          plan.Vote.Seed,
		Profile:       plan.Vote.Profile,
		MinConfidence: plan.Vote.MinConfidence,
		Deadline:      plan.Vote.Deadline,
		TokenLimit:    plan.Vote.TokenLimit,
	}
	if stored.Examples != "" {
		stored.Examples, _ = filepath.Abs(stored.Examples) // for a review from another folder
	}
	for _, name := range plan.Voters {
		stored.Models = append(stored.Models, source(name))
	}
	if plan.Reflector != plan.Voters[0] {
		stored.Reflector = new(source(plan.Reflector))
	}
	if plan.Then != nil {
		stored.Then = new(StoredTask(plan.Then, source))
	}
	return stored
}

// PlanOf returns the plan of a stored task.
func PlanOf(stored store.Task) (*task.Plan, error) {
	plan := task.Plan{
		Input: task.Input(stored.Input),
		Vote: mirror.Config{
			Settings:      stored.Settings,
			Seed:          stored.Seed,
			Profile:       stored.Profile,
			MinConfidence: stored.MinConfidence,
			Deadline:      stored.Deadline,
			TokenLimit:    stored.TokenLimit,
		},
	}
	for _, source := range stored.Models {
		plan.Voters = append(plan.Voters, NameOf(source))
	}
	plan.Reflector = NameOf(*cmp.Or(stored.Reflector, &stored.Models[0]))
	if stored.Then != nil {
		then, err := PlanOf(*stored.Then)
		if err != nil {
			return nil, err
		}
		plan.Then = then
	}

	prices := model.Prices{}
	for name, price := range stored.Prices {
		prices[name] = provider.Price(price)
	}
	return task.Restore(plan, prices)
}

// NameOf returns the name of a stored model.
func NameOf(source calibrate.Source) model.Name {
	name, _ := model.Parse(source.Name) // it was written from a Name
	return name
}

// SettingsJSON returns settings as JSON that leaves <, > and & as they are, for people to read.
func SettingsJSON(s mirror.Settings) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(s)
	return bytes.TrimSpace(buf.Bytes()), err
}

func storedItem(item dataset.Item) store.Item {
	stored := store.Item{
		Question: item.Question.Text(),
		Key:      store.Key{Known: item.Known.WithUnit(), Aliases: item.Aliases},
		Row:      store.Row{Line: item.Row.Line, Object: item.Row.Object},
	}
	if item.IsChat {
		stored.Chat = store.Chat{Messages: item.Question.Messages, Tools: item.Question.Extra["tools"]}
	}
	for _, c := range item.Row.Cells {
		cell := store.Cell{Kind: string(c.Kind), Text: c.Text, Format: c.Format, Serial: c.Serial}
		stored.Row.Cells = append(stored.Row.Cells, cell)
	}
	for _, d := range item.Row.Documents {
		stored.Row.Documents = append(stored.Row.Documents, store.Document(d))
	}
	return stored
}

// QuestionOf returns the question that a stored item was asked, in its first wording.
// To be sent, its attachments need [store.Store.Attach].
func QuestionOf(item store.Item) mirror.Question {
	q := mirror.NewQuestion(item.Question)
	if item.Messages != nil {
		q.Messages = item.Messages
	}
	if item.Text() != "" {
		q.Attachments = document.Attachments(documentsOf(item))
	}
	if item.Tools != nil {
		q.Extra = map[string]json.RawMessage{"tools": item.Tools}
	}
	return q
}

// RowOf returns the row of a stored item, as it was read.
func RowOf(item store.Item) table.Row {
	row := table.Row{Line: item.Row.Line, Object: item.Row.Object, Documents: documentsOf(item)}
	for _, c := range item.Row.Cells {
		cell := table.Cell{Kind: table.Kind(c.Kind), Text: c.Text, Format: c.Format, Serial: c.Serial}
		row.Cells = append(row.Cells, cell)
	}
	return row
}

func documentsOf(item store.Item) (documents []document.Document) {
	for _, d := range item.Row.Documents {
		documents = append(documents, document.Document(d))
	}
	return documents
}

// LayoutOf returns the layout of a stored part's file.
func LayoutOf(part store.Part) table.Layout { return table.Layout(part.Layout) }
