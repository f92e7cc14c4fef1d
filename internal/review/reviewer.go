package review

import (
	"context"
	"strings"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// modelTerms returns terms with a plan as the reviewer of a part. It refuses one
// whose answers could not be compared with the run's. See also [Authors.Check].
func modelTerms(terms store.Terms, part store.Part, plan *task.Plan) (store.Terms, error) {
	short := func(name model.Name) calibrate.Source { return calibrate.Source{Name: name.Short()} }
	var voters, tasks []string
	for ; plan != nil; plan = plan.Then {
		if what := kind.Mismatch(part.Settings.Format, plan.Vote.Format); what != "" {
			return terms, llm.Invalid("the reviewer's task has %s than the run, so their answers cannot be "+
				"compared; leave that out of it, and it takes the run's", what)
		}
		var names []string
		for _, name := range plan.Voters {
			names = append(names, name.Short())
		}
		voters = append(voters, strings.Join(names, " and "))

		asked := run.StoredTask(plan, short)
		asked.Settings = plan.Config(nil).Settings // as given, so that a later release's defaults are no change
		asked.Settings.MaxTokens = 0               // it may have to be raised on the way
		asked.Settings.ExamplesDigest = plan.Vote.ExamplesDigest
		asked.Then = nil
		tasks = append(tasks, marshal(asked.Essence()))
	}
	terms.Model = strings.Join(voters, ", then ")
	terms.Asked = strings.Join(tasks, "\n")
	return terms, nil
}

// An Asker returns a row of the run as a reviewer is asked it.
type Asker func(store.Entry) dataset.Item

func asTheRun(e store.Entry) dataset.Item {
	return dataset.Item{Index: e.Index, Question: run.QuestionOf(e.Item), IsChat: e.Messages != nil}
}

// Asker returns how a model is asked under opt: as the run was, unless it words
// the rows in its own way or in two ways.
func (r *Review) Asker(ctx context.Context, opt dataset.Options) (Asker, error) {
	sameWords := opt.Template == r.part.Template && opt.QuestionColumn == r.part.QuestionColumn
	if sameWords && opt.Swap == nil && opt.Then == nil {
		return asTheRun, nil
	}
	sample, err := r.firstRows(ctx)
	if err != nil {
		return nil, err
	}
	ask, err := dataset.Reword(r.part.Dataset, r.layout, sample, opt)
	if err != nil {
		return nil, llm.AsInvalid(err)
	}
	return func(e store.Entry) dataset.Item {
		item, _ := ask(run.RowOf(e.Item)) // a row that makes no question fails alone
		item.Index = e.Index
		return item
	}, nil
}
