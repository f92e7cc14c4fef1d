// Package job takes tasks and files to a stored run: it reads the files as the
// tasks say, answers them here or by workers, and follows how far they have come.
// What a user must mend is refused with an error that holds a [*mirror.InputError].
package job

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
)

// A Console is how a job reaches its user.
type Console struct {
	// Note tells of something in one line, and Warn of what the user should act on.
	Note func(message string)
	Warn func(warnings ...string)
	// Progress shows a share and a line of text until it is stopped.
	Progress func(status func() (share float64, text string)) (stop func())
	// Open is [task.Open], showing any download.
	Open func(context.Context, ...*task.Task) (*task.Lineup, error)
	// Stdin returns standard input, which fails once ctx ends.
	Stdin func(ctx context.Context) io.Reader
}

// A refusal is an error that the user mends by changing the command or its input.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, new(mirror.InputError)} }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// A Part is one file to answer in one way.
type Part struct {
	Task  *task.Task
	Set   *dataset.Set
	Label string // defaults to the task's
}

// OpenSet reads and checks a whole file of questions. Of opt it takes what the
// task does not set. The caller must close the set.
func (c *Console) OpenSet(ctx context.Context, t *task.Task, path string, opt dataset.Options) (*dataset.Set, error) {
	var stdin io.Reader
	if path == "-" {
		stdin = c.Stdin(ctx)
	}
	set, err := dataset.Open(path, stdin, Options(t, opt))
	if err != nil {
		return nil, refusal{err}
	}
	for _, note := range set.Notes {
		c.Note(note)
	}
	if set.Sight != "" {
		c.Note(set.Sight)
	}
	return set, nil
}

// Options returns opt with all that a task says of how rows become questions.
func Options(t *task.Task, opt dataset.Options) dataset.Options {
	opt.QuestionColumn, opt.AnswerColumn, opt.Template = t.Input.QuestionColumn, t.Input.AnswerColumn, t.Input.Template
	opt.AnswerIndex, opt.Dialect = t.Input.AnswerIndex, table.Dialect{Columns: t.Input.Columns, Separator: t.Input.Separator}
	opt.Format, opt.Swap, opt.MaxQuestion = t.InForce.Format, t.InForce.Swap, llm.MaxQuestionBytes
	if t.Rewords() {
		opt.Then = &dataset.Options{Template: t.Next.Input.Template, QuestionColumn: t.Next.Input.QuestionColumn, Swap: t.Next.InForce.Swap}
	}
	return opt
}

// checkSet refuses a set with a question that one of the task's recordings cannot serve.
func checkSet(l *task.Lineup, t *task.Task, set *dataset.Set) error {
	if !t.Replays() {
		return nil
	}
	for item, err := range set.Items() {
		if err != nil {
			return err
		}
		if err := l.CheckRecordings(t, item.Question.Text()); err != nil && item.Question.Text() != "" { // such a row fails alone
			return err
		}
	}
	return nil
}

// CheckFirst refuses a part whose first question the task cannot take, since the rest will be like it.
func (p Part) CheckFirst() error {
	for item, err := range p.Set.Items() {
		if err == nil && item.Question.Text() == "" {
			continue
		} else if err == nil {
			_, err = p.Task.Preview(item.Question)
		}
		return err
	}
	return nil
}

// Tasks returns the task of each part.
func Tasks(parts []Part) (tasks []*task.Task) {
	for _, p := range parts {
		tasks = append(tasks, p.Task)
	}
	return tasks
}

// header returns what the store keeps of a part.
func (p Part) header(source func(models.Spec) calibrate.Source) store.Part {
	h := store.Part{Dataset: p.Set.Name, Path: p.Set.Path(), Digest: p.Set.Digest, Rows: p.Set.Len, Layout: p.Set.Layout, Stored: p.Task.Store(source)}
	h.Limit = p.Set.Limit
	h.Label = cmp.Or(p.Label, h.Label)
	return h
}
