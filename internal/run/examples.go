package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"runtime/debug"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// An exampleFile is a file of examples, as it was read under some options.
type exampleFile struct {
	path     string
	options  dataset.Options
	examples *mirror.Examples
}

// ReadExamples returns the plans with the examples that they name. Plans that read a
// file alike share its examples, and a plan that has them already stays as it is.
func (r *Runner) ReadExamples(plans ...*task.Plan) ([]*task.Plan, error) {
	if err := checkShots(task.Votes(plans...)); err != nil {
		return nil, err
	}

	var files []exampleFile
	read := func(vote *task.Plan) (*mirror.Examples, error) {
		wanted := exampleFile{path: vote.Input.Examples, options: ReadOptions(vote.Alone(), dataset.Options{})}
		for _, file := range files {
			if file.path == wanted.path && reflect.DeepEqual(file.options, wanted.options) {
				return file.examples, nil
			}
		}

		limitGarbage(wanted.path)
		examples, notes, err := dataset.ReadExamples(wanted.path, wanted.options)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, vote.Refuse("examples", "names %s, which is not there; name another file, or none", wanted.path)
		}
		if err != nil {
			return nil, llm.AsInvalid(fmt.Errorf("the examples: %w", err))
		}
		for _, note := range notes {
			r.Note(note)
		}
		wanted.examples = examples
		files = append(files, wanted)
		return examples, nil
	}

	taught := make([]*task.Plan, len(plans))
	for i, plan := range plans {
		var err error
		taught[i], err = plan.WithExamples(read)
		if err != nil {
			return nil, err
		}
	}
	return taught, nil
}

// limitGarbage has garbage collected sooner from now on, if a file of examples is large. Their
// index is then most of the heap, which Go would let grow to twice its size. It holds few
// pointers, so a collection stays cheap.
func limitGarbage(path string) {
	const large, percent = 1 << 20, 10
	info, err := os.Stat(path)
	if err == nil && info.Size() > large && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// checkShots refuses a number of examples where none of the votes has any.
func checkShots(votes []*task.Plan) error {
	// A vote that says "none" turns off the examples of a task on purpose.
	speaksOfExamples := func(vote *task.Plan) bool { return vote.Input.Examples != "" || vote.Given("examples") }
	if slices.ContainsFunc(votes, speaksOfExamples) {
		return nil
	}
	for _, vote := range votes {
		if vote.Given("shots") {
			return vote.Refuse("shots", "says how many examples to show; name their file with --examples")
		}
	}
	return nil
}

// WithExamples returns the job with the examples that its plans name.
func (r *Runner) WithExamples(job Job) (Job, error) {
	plans, err := r.ReadExamples(job.Plans()...)
	if err != nil {
		return job, err
	}
	return job.withPlans(plans), nil
}

// Items yields the rows of the part, each with the examples that it is to be shown.
// So neither a worker nor the store needs the file of examples.
func (p Part) Items() Items {
	return func(yield func(dataset.Item, error) bool) {
		for item, err := range p.Set.Items() {
			item.Question.Scored = item.Known.Key != ""
			item.Question = p.Plan.ChooseExamples(item.Question)
			if !yield(item, err) {
				return
			}
		}
	}
}

// storedExamples returns the examples that the vote which gave a result was shown.
func storedExamples(q mirror.Question, result mirror.Result) []store.Example {
	if result.Escalated && q.Then != nil {
		q = *q.Then
	}
	var stored []store.Example
	for _, example := range q.Examples {
		stored = append(stored, store.Example(example))
	}
	return stored
}
