package review

import (
	"context"
	"strings"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
)

// ByModel returns terms with a checked task as the reviewer of a part. It refuses
// one whose answers could not be compared with the run's. See also [Authors.Check].
func ByModel(terms store.Terms, part store.Part, t *task.Task) (store.Terms, error) {
	var voters, tasks []string
	for ; t != nil; t = t.Next {
		if what := kind.Mismatch(part.Settings.Format, t.InForce.Format); what != "" {
			return terms, refuse("the reviewer's task has %s than the run, so their answers cannot be compared; "+
				"leave that out of it, and it takes the run's", what)
		}
		var names []string
		for _, spec := range t.Voters {
			names = append(names, spec.Short())
		}
		voters = append(voters, strings.Join(names, " and "))

		asked := t.Store(func(spec models.Spec) calibrate.Source { return calibrate.Source{Name: spec.Short()} })
		asked.Settings = t.Settings  // as given, so that a later release's defaults are no change
		asked.Settings.MaxTokens = 0 // it may have to be raised on the way
		asked.Prices = nil
		asked.Then = nil
		tasks = append(tasks, marshal(asked))
	}
	terms.Model = strings.Join(voters, ", then ")
	terms.Asked = strings.Join(tasks, "\n")
	return terms, nil
}

// An Asker returns a row of the run as a reviewer is asked it.
type Asker func(store.Entry) dataset.Item

func asTheRun(e store.Entry) dataset.Item {
	return dataset.Item{Index: e.Index, Question: e.Chat.Question(e.Question), IsChat: e.Messages != nil}
}

// Asker returns how a model is asked under opt: as the run was, unless it words
// the rows in its own way or in two ways.
func (r *Review) Asker(ctx context.Context, opt dataset.Options) (Asker, error) {
	sameWords := opt.Template == r.part.Template && opt.QuestionColumn == r.part.QuestionColumn
	if sameWords && opt.Swap == nil && opt.Then == nil {
		return asTheRun, nil
	}
	const sampleRows = 20
	var sample []table.Row
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, err
		}
		sample = append(sample, e.Row)
		if len(sample) == sampleRows {
			break
		}
	}
	ask, err := dataset.Reword(r.part.Dataset, r.part.Layout, sample, opt)
	if err != nil {
		return nil, Refusal{err}
	}
	return func(e store.Entry) dataset.Item {
		item, _ := ask(e.Row) // a row that makes no question fails alone
		item.Index = e.Index
		return item
	}, nil
}
