package run

import (
	"context"
	"io"
	"slices"

	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
)

// A Part is one file to answer in one way.
type Part struct {
	Plan  *task.Plan
	Set   *dataset.Set
	Label string // defaults to the plan's
}

// Read reads and checks a whole file of questions. Of opt it takes what the plan
// does not say. The caller must close the set.
func (r *Runner) Read(ctx context.Context, plan *task.Plan, path string, opt dataset.Options) (*dataset.Set, error) {
	opt.OwnFiles = slices.Concat(opt.OwnFiles, plan.Files)
	return r.read(ctx, path, ReadOptions(plan, opt))
}

func (r *Runner) read(ctx context.Context, path string, opt dataset.Options) (*dataset.Set, error) {
	var stdin io.Reader
	if path == "-" {
		stdin = r.Stdin(ctx)
	}
	set, err := dataset.Open(path, stdin, opt)
	if err != nil {
		return nil, llm.AsInvalid(err)
	}
	for _, note := range set.Notes {
		r.Note(note)
	}
	if set.ShownNote != "" {
		r.Note(set.ShownNote)
	}
	return set, nil
}

// ReadOptions returns opt with all that a plan says of how rows become questions.
func ReadOptions(plan *task.Plan, opt dataset.Options) dataset.Options {
	in := plan.Input
	opt.Template = in.Template
	opt.QuestionColumn = in.QuestionColumn
	opt.AnswerColumn = in.AnswerColumn
	opt.AnswerIndex = in.AnswerIndex
	opt.Dialect = table.Dialect{
		Columns:    in.Columns,
		Separator:  in.Separator,
		Sheet:      in.Sheet,
		HeaderRows: in.HeaderRows,
	}
	opt.Attach = in.Attach
	opt.Prefix = in.Prefix
	opt.HasExamples = slices.ContainsFunc(task.Votes(plan), func(p *task.Plan) bool { return p.Input.Examples != "" })
	opt.Format = plan.Vote.Format
	opt.Swap = plan.Vote.Swap
	opt.MaxQuestion = llm.MaxQuestionBytes
	if plan.Rewords() {
		opt.Then = &dataset.Options{
			Template:       plan.Then.Input.Template,
			QuestionColumn: plan.Then.Input.QuestionColumn,
			Swap:           plan.Then.Vote.Swap,
		}
	}
	return opt
}

// firstAsked returns the first row that has a question, and false if none has.
func (p Part) firstAsked() (dataset.Item, bool, error) {
	for item, err := range p.Items() {
		if err != nil || item.Question.Text() != "" {
			return item, err == nil, err
		}
	}
	return dataset.Item{}, false, nil
}

// checkFirstRow refuses a part whose first question the plan cannot take, since the rest will be like it.
func (p Part) checkFirstRow() error {
	item, found, err := p.firstAsked()
	if !found {
		return err
	}
	_, err = p.Plan.Preview(item.Question)
	return err
}
