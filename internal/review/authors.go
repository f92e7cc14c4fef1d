package review

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model/pool"
	"github.com/mirror/mirror/internal/model/recording"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
)

// Authors are the models that answered a run. None of them may review it, under
// any name or at any address, since it would repeat its errors.
type Authors struct {
	voters     []calibrate.Source // of the run's task and of its second one
	reflectors []calibrate.Source
	served     []string // the other names that their services gave them
	entries    iter.Seq2[store.Entry, error]
}

// ReadAuthors returns the authors of a run. It reads every trace.
func ReadAuthors(ctx context.Context, st *store.Store, stored store.Run) (*Authors, error) {
	a := &Authors{entries: st.Entries(ctx, stored.ID, 0, store.Traced)}
	for t := &stored.Parts[0].Task; t != nil; t = t.Then {
		a.voters = append(a.voters, t.Models...)
		if t.Reflector != nil {
			a.reflectors = append(a.reflectors, *t.Reflector)
		}
	}
	for e, err := range a.entries {
		if err != nil {
			return nil, err
		}
		for _, call := range ballots(e.Result) {
			if call.Served != "" && !slices.Contains(a.served, call.Served) {
				a.served = append(a.served, call.Served)
			}
		}
	}
	return a, nil
}

// ballots returns the calls of a result that answered its question.
func ballots(r mirror.Result) (calls []mirror.Call) {
	for _, call := range r.Trace {
		if call.Error == "" && (call.Purpose == mirror.PurposeSample || call.Purpose == mirror.PurposeGuided) {
			calls = append(calls, call)
		}
	}
	return calls
}

// Check refuses a plan in which one of the authors votes. The pool is nil until the
// plan's models are open. It then also tells weights and recordings.
func (a *Authors) Check(plan *task.Plan, models *pool.Pool) error {
	for _, vote := range task.Votes(plan) {
		for _, name := range vote.Voters {
			m := &pool.Model{Name: name}
			if models != nil {
				m = models.Model(name)
			}
			if err := a.checkModel(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Authors) checkModel(m *pool.Model) error {
	own := isAmong(m, a.voters) || m.Name.File() == "" && a.named(m.Name.Model)
	if recording := m.Recording(); recording != nil && !own {
		var err error
		own, err = a.recordedIn(recording)
		if err != nil {
			return err
		}
	}
	if own {
		return refuseAuthor(m.Name.Short())
	}
	return nil
}

// checkResult refuses a reviewer's result if its service says that an author gave it.
func (a *Authors) checkResult(r mirror.Result) error {
	for _, call := range ballots(r) {
		if a.named(call.Served) {
			return refuseAuthor(call.Model + ", which its service calls " + call.Served + ",")
		}
	}
	return nil
}

func refuseAuthor(name string) error {
	return llm.Invalid("%s cannot review its own run, since it would repeat its errors; "+
		"give --by a stronger model", name)
}

// Identity returns the identity under which the journal keeps the replies of one
// of the reviewer's models. A model may reflect on one side and work on the other.
// Its replies are then kept apart, so that the reviewer is never served the run's.
func (a *Authors) Identity(m *pool.Model) string {
	if isAmong(m, a.voters) || isAmong(m, a.reflectors) {
		return m.Identity + " as a reviewer"
	}
	return m.Identity
}

// isAmong reports whether a model has the name, the file or the weights of one of the sources.
func isAmong(m *pool.Model, sources []calibrate.Source) bool {
	return slices.ContainsFunc(sources, func(source calibrate.Source) bool {
		name := run.NameOf(source)
		switch {
		case name.Short() == m.Name.Short(), m.Source.Weights != "" && m.Source.Weights == source.Weights:
			return true
		case name.File() != "" || m.Name.File() != "":
			return table.SameFile(name.File(), m.Name.File())
		}
		return sameName(name.Model, m.Name.Model)
	})
}

// named reports whether an author was asked for by a name, or answered under it.
func (a *Authors) named(name string) bool {
	askedFor := func(source calibrate.Source) bool { return sameName(run.NameOf(source).Model, name) }
	servedAs := func(served string) bool { return sameName(served, name) }
	return slices.ContainsFunc(a.voters, askedFor) || slices.ContainsFunc(a.served, servedAs)
}

// sameName reports whether two names, without their providers, are one model's.
// They may differ in case, in Ollama's default tag, and in that one names the
// maker too, as in "openai/gpt-4o".
func sameName(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	plain := func(name string) string { return "/" + strings.TrimSuffix(strings.ToLower(name), ":latest") }
	return strings.HasSuffix(plain(a), plain(b)) || strings.HasSuffix(plain(b), plain(a))
}

// recordedIn reports whether a recording holds the run's own replies, or those of
// one of its models: the same in the same order, wherever both have any.
func (a *Authors) recordedIn(file *recording.Recording) (bool, error) {
	const wholeRun = ""
	copied := map[string]bool{} // by model, once it has been compared
	for e, err := range a.entries {
		if err != nil {
			return false, err
		}
		replies := map[string][]mirror.Call{}
		for _, call := range ballots(e.Result) {
			if call.Model != wholeRun {
				replies[call.Model] = append(replies[call.Model], call)
			}
			if call.First == e.Result.Escalated { // an exported recording has the first vote
				replies[wholeRun] = append(replies[wholeRun], call)
			}
		}

		recorded := file.Texts(e.Question)
		for model, calls := range replies {
			for i, call := range calls[:min(len(calls), len(recorded))] {
				soFar, compared := copied[model]
				same := call.Text == recorded[i] || call.Unfinished != "" && recorded[i] == ""
				copied[model] = same && (soFar || !compared)
			}
		}
	}
	for _, isCopy := range copied {
		if isCopy {
			return true, nil
		}
	}
	return false, nil
}
