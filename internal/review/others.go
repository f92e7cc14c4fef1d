package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// An otherReview is the review of another run, which has labels for some of this one's rows.
type otherReview struct {
	run store.Run
	// differs says what may make it another question, as in "another template".
	differs string
	sources map[string]bool // as in [store.Step]
	// labels holds those that could hold here, by the first of this run's equal rows.
	labels map[int]store.Label
}

// declined reports whether the user said that a run's labels do not hold for this review.
func (o *otherReview) declined(id string) bool {
	holds, decided := o.sources[id]
	return decided && !holds
}

// otherReviews returns them, the one last worked on first.
func (r *Review) otherReviews(ctx context.Context) ([]*otherReview, error) {
	runs, err := r.st.Runs(ctx)
	if err != nil {
		return nil, err
	}

	var others []*otherReview
	keys := map[wording]map[string][]int{}
	for _, run := range runs {
		if run.ID == r.run.ID {
			continue
		}
		theirs := newReview(r.st, run)
		if err := theirs.refresh(ctx); err != nil {
			return nil, err
		}
		labels, err := theirs.labelsFor(ctx, r)
		if err != nil {
			return nil, err
		}
		if len(labels) == 0 {
			continue
		}

		// A label holds for the rows of which its own run would have asked the same.
		words := wording{theirs.part.Template, theirs.part.QuestionColumn}
		if keys[words] == nil {
			keys[words], err = r.keysUnder(ctx, words)
			if err != nil {
				return nil, err
			}
		}

		other := &otherReview{
			run:     run,
			differs: differs(theirs.part.Task, r.part.Task),
			sources: theirs.sources,
			labels:  map[int]store.Label{},
		}
		for _, label := range labels {
			for _, row := range keys[words][label.Key] {
				other.labels[r.rows[row].first] = label
				if label.Key != r.rows[row].key {
					other.differs = cmp.Or(other.differs, "its questions in another column")
				}
			}
		}
		if len(other.labels) > 0 {
			others = append(others, other)
		}
	}
	return others, nil
}

// labelsFor returns the labels that another review may take, in the form that it
// stores them. Of those for equal rows, the one that wins comes last.
func (r *Review) labelsFor(ctx context.Context, taker *Review) ([]store.Label, error) {
	var labels []store.Label
	for row, label := range r.labels {
		otherModel := label.Model != "" && label.Model != taker.terms.Model
		if otherModel || label.Copy || label.Known || label.GivenUp || label.Run == taker.run.ID {
			continue
		}

		if label.Key == "" {
			e, err := r.entry(ctx, row)
			if errors.Is(err, store.ErrNotFound) { // it failed, and is to be answered again
				continue
			}
			if err != nil {
				return nil, err
			}
			label.Key = keyOf(e)
			label.Over = e.Known
		}
		labels = append(labels, store.Label{
			Row:    row,
			Answer: label.Answer,
			Audit:  true, // this run's answers were not in sight
			Key:    label.Key,
			Over:   label.Over,
			Run:    cmp.Or(label.Run, r.run.ID),
			Model:  label.Model,
			Time:   label.Time,
		})
	}
	slices.SortFunc(labels, func(a, b store.Label) int { return cmp.Or(comparePriority(a, b), b.Row-a.Row) })
	return labels, nil
}

// comparePriority is positive if label a wins over b: a person's over a model's, and otherwise the later.
func comparePriority(a, b store.Label) int {
	return cmp.Or(cmp.Compare(b.Model, a.Model), a.Time.Compare(b.Time))
}

// dropRelayed removes the labels of declined runs from the reviews that took them, but
// for those that the user has named. chosen is as in [Review.sourcesWith].
func (r *Review) dropRelayed(others []*otherReview, chosen map[string]bool) {
	decisions := maps.Clone(r.sources)
	maps.Copy(decisions, chosen)
	for _, other := range others {
		if decisions[other.run.ID] {
			continue
		}
		maps.DeleteFunc(other.labels, func(_ int, label store.Label) bool {
			holds, decided := decisions[label.Run]
			return decided && !holds && label.Run != other.run.ID
		})
	}
}

// dropCorrected leaves each row one label among the reviews whose labels hold: the one that wins.
func dropCorrected(others []*otherReview, holds map[string]bool) {
	winners := map[int]*otherReview{}
	for _, other := range others {
		if !holds[other.run.ID] {
			continue
		}
		for row := range other.labels {
			winner, ok := winners[row]
			if !ok {
				winners[row] = other
				continue
			}

			loser := other
			if comparePriority(other.labels[row], winner.labels[row]) > 0 {
				winner, loser = other, winner
			}
			label := winner.labels[row]
			label.Over = cmp.Or(label.Over, loser.labels[row].Over) // it corrects what that one corrected
			winner.labels[row] = label
			delete(loser.labels, row)
			winners[row] = winner
		}
	}
}

// A wording is how a run makes questions of rows.
type wording struct{ template, questionColumn string }

// keysUnder returns the rows by the keys that they would have under some wording.
func (r *Review) keysUnder(ctx context.Context, words wording) (map[string][]int, error) {
	if words == (wording{r.part.Template, r.part.QuestionColumn}) {
		return r.equal, nil
	}
	opt := dataset.Options{Template: words.template, QuestionColumn: words.questionColumn, AnswerColumn: "none"}
	ask, err := r.Asker(ctx, opt)
	if llm.IsInvalid(err) { // the file lacks a column, or has it under another name
		return r.equal, nil
	}
	if err != nil {
		return nil, err
	}

	keys := map[string][]int{}
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, err
		}
		key := rowKey(ask(e).Question, e.Row)
		keys[key] = append(keys[key], e.Index)
	}
	return keys, nil
}

// differs says in what two tasks may ask different questions of a row, or returns "".
func differs(a, b store.Task) string {
	switch {
	case a.Template != b.Template:
		return "another template"
	case a.Settings.System != b.Settings.System:
		return "another system prompt"
	}
	return kind.Mismatch(a.Settings.Format, b.Settings.Format)
}

// namedSource returns the ID of the run that [Options.LabelsFrom] names.
func (r *Review) namedSource(ctx context.Context, name string) (string, error) {
	if name == "" || name == NoRun {
		return name, nil
	}
	run, err := r.st.Run(ctx, name)
	if err == nil && run.ID == r.run.ID {
		return "", llm.Invalid("--labels-from names the run under review; name an earlier one, or none")
	}
	return run.ID, err
}

// chooseSources returns what the user has newly decided by naming a run, or [NoRun].
// To name one declines the others that may have asked another question.
func (r *Review) chooseSources(others []*otherReview, named string) map[string]bool {
	chosen := map[string]bool{}
	for _, other := range others {
		_, decided := r.sources[other.run.ID]
		switch {
		case other.run.ID == named:
			chosen[other.run.ID] = true
		case named == NoRun, named != "" && other.differs != "" && !decided:
			chosen[other.run.ID] = false
		}
	}
	for _, label := range r.labels {
		if named == NoRun && label.Run != "" && label.Run != r.run.ID { // that run may be gone
			chosen[label.Run] = false
		}
	}

	maps.DeleteFunc(chosen, func(id string, holds bool) bool {
		held, decided := r.sources[id]
		return decided && held == holds
	})
	if len(chosen) == 0 {
		return nil
	}
	return chosen
}

// sourcesWith says of each run that needs no further decision whether its labels hold.
// With all, those of the same question do, and what was decided for such a run stands.
func (r *Review) sourcesWith(others []*otherReview, chosen map[string]bool, all bool) map[string]bool {
	holds := map[string]bool{}
	same := slices.DeleteFunc(slices.Clone(others), func(other *otherReview) bool { return other.differs != "" })
	for _, other := range same {
		holds[other.run.ID] = all
	}
	if all {
		for _, other := range slices.Backward(same) {
			maps.Copy(holds, other.sources)
		}
	}

	// A review that declined this one's labels is kept apart from it.
	for _, other := range others {
		if other.declined(r.run.ID) {
			holds[other.run.ID] = false
		}
	}

	// So is one of another question that declined the labels of this question.
	for _, other := range others {
		_, decided := holds[other.run.ID]
		if !decided && slices.ContainsFunc(same, func(s *otherReview) bool { return other.declined(s.run.ID) }) {
			holds[other.run.ID] = false
		}
	}
	maps.Copy(holds, r.sources)
	maps.Copy(holds, chosen)
	return holds
}

// Elsewhere tells of labels that a run's rows have in other runs and not in its own
// review, or returns "".
func Elsewhere(ctx context.Context, st *store.Store, run store.Run) (string, error) {
	reviewed, err := st.Reviewed(ctx)
	isOther := func(id string) bool { return id != run.ID }
	if err != nil || !slices.ContainsFunc(reviewed, isOther) || len(run.Parts) > 1 {
		return "", err
	}

	r := newReview(st, run)
	if err := r.refresh(ctx); err != nil {
		return "", err
	}
	if r.plan != nil {
		r.terms = r.plan.Terms
	}
	err = r.readRows(ctx)
	if llm.IsInvalid(err) { // it cannot be reviewed
		return "", nil
	}
	if err != nil {
		return "", err
	}
	others, err := r.otherReviews(ctx)
	if err != nil {
		return "", err
	}

	holds := r.sourcesWith(others, nil, true)
	r.dropRelayed(others, nil)
	dropCorrected(others, holds)
	g := r.newGathering()
	for _, other := range others {
		held, decided := holds[other.run.ID]
		news := g.countNews(other)
		if news == 0 || decided && !held {
			continue
		}

		command := "mirror review " + run.ID
		if !held || r.plan != nil && !r.plan.InHand {
			command += " --labels-from " + other.run.ID
		}
		return fmt.Sprintf("run %s has %s for these rows, which this run lacks; '%s' takes them",
			other.run.ID, term.Count(news, "label"), command), nil
	}
	return "", nil
}
