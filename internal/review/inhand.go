package review

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// A gathering collects the labels that hold for a review's rows and were given
// outside it: the file's known answers, and the labels of other runs.
type gathering struct {
	review *Review
	labels map[int]store.Label // the review's, as they are to be
	taken  map[int]bool        // the rows whose label is new
	again  []int               // as in [store.Step]
	notes  []string
}

func (r *Review) newGathering() *gathering {
	return &gathering{review: r, labels: maps.Clone(r.labels), taken: map[int]bool{}}
}

// addLabelsInHand adds to a step the labels that the review lacks, and returns what
// to tell of them. Unless all is set, it takes only those of runs that the user has
// named. The caller holds the lock.
func (r *Review) addLabelsInHand(
	ctx context.Context, step *store.Step, others []*otherReview, named string, all bool,
) (notes []string, err error) {
	step.Sources = r.chooseSources(others, named)
	holds := r.sourcesWith(others, step.Sources, all)
	r.dropRelayed(others, step.Sources)
	dropCorrected(others, holds)

	g := r.newGathering()
	if err := g.dropDeclined(step.Sources); err != nil {
		return nil, err
	}
	if r.terms.Check != "" && (r.plan == nil || r.plan.Check != r.terms.Check) {
		g.noteUnchecked()
	}
	if all && !r.fixed {
		if err := g.takeKnown(ctx); err != nil {
			return nil, err
		}
	}
	for _, other := range others {
		if holds[other.run.ID] {
			g.takeFrom(other)
		}
	}
	if err := g.checkUndecided(others, holds, named); err != nil {
		return nil, err
	}

	var labels []store.Label
	for row := range r.rows {
		_, stays := g.labels[row]
		switch {
		case g.taken[row]:
			labels = append(labels, g.labels[row])
		case r.hasLabel(row) && !stays:
			step.Remove = append(step.Remove, row)
		}
	}
	step.Again = g.again
	step.Labels, err = r.complete(ctx, labels)
	return g.notes, err
}

func (g *gathering) note(format string, args ...any) {
	g.notes = append(g.notes, fmt.Sprintf(format, args...))
}

func (g *gathering) take(label store.Label) {
	g.labels[label.Row] = label
	g.taken[label.Row] = true
}

// dropDeclined removes the labels that came from runs which are now declined.
func (g *gathering) dropDeclined(sources map[string]bool) error {
	for row, label := range g.labels {
		if holds, decided := sources[label.Run]; holds || !decided {
			continue
		}
		if g.review.fixed {
			return llm.Invalid("the audit of run %s has begun with labels from run %s; leave out --labels-from, "+
				"or run the file with another --seed and review that", g.review.run.ID, label.Run)
		}
		delete(g.labels, row)
	}
	return nil
}

// takeKnown takes the known answers of a partly labelled file, unless they are under check.
func (g *gathering) takeKnown(ctx context.Context) error {
	r := g.review
	known := r.countKnown()
	if known == 0 {
		return nil
	}
	columns, err := r.knownColumns(ctx)
	if err != nil {
		return err
	}

	switch {
	case r.terms.Check != "" && slices.Contains(columns, r.terms.Check):
		maps.DeleteFunc(g.labels, func(_ int, label store.Label) bool { return label.Known })
		return nil
	case r.knownIsFull():
		if r.plan == nil {
			g.note("Every row has a known answer, so those are left aside. To find the errors among them, "+
				"add --check %s.", term.Line(append(columns, "COLUMN")[0]))
		}
		return nil
	}

	partial := 0
	for row, info := range r.rows {
		if _, ok := g.labels[row]; ok || info.known == "" {
			continue
		}
		answer, err := r.wholeAnswer(ctx, row, info.known, false)
		if err != nil {
			return err
		}
		if answer == "" {
			partial++
			continue
		}
		g.take(store.Label{Row: row, Answer: answer, Known: true})
	}
	if len(g.taken) > 0 {
		g.note("Took the file's %s as labels in hand; those rows are not asked.",
			term.Count(len(g.taken), "known answer"))
	}
	if partial > 0 && r.plan == nil {
		g.note("Left aside %s with only some of the fields.", term.Count(partial, "known record"))
	}
	return nil
}

func (s *survey) countKnown() (n int) {
	for _, info := range s.rows {
		if info.known != "" {
			n++
		}
	}
	return n
}

// knownIsFull reports whether every row with a question has a known answer.
func (s *survey) knownIsFull() bool {
	return !slices.ContainsFunc(s.rows, func(info rowInfo) bool { return info.known == "" && info.text != "" })
}

// takeFrom takes the labels of another run that are news to the review.
func (g *gathering) takeFrom(other *otherReview) {
	r := g.review
	taken, disallowed := 0, 0
	for _, first := range slices.Sorted(maps.Keys(other.labels)) {
		label := other.labels[first]
		answer, allowed := r.form.carried(label.Answer, other.run.Parts[0].Settings.Format)
		label.Answer = answer

		rows := slices.DeleteFunc(slices.Clone(r.equal[r.rows[first].key]), func(row int) bool {
			return !g.isNews(row, label)
		})
		switch {
		case len(rows) == 0:
		case allowed:
			taken++
			for i, row := range rows {
				label.Row = row
				label.Copy = i > 0
				g.take(label)
			}
		case label.Answer != "" && !r.again[first]:
			disallowed++
			g.again = append(g.again, rows...)
		}
	}

	if taken > 0 {
		g.note("Took %s from run %s, given there to the same rows.", term.Count(taken, "label"), other.run.ID)
	}
	if disallowed > 0 {
		g.note("This task does not allow %s of run %s, so those rows are asked again.",
			term.Count(disallowed, "label"), other.run.ID)
	}
}

// isNews reports whether a label from another run should be a row's. A person's label
// wins over a model's, and otherwise the later one. A known answer is later than any
// label, but for one that was given over it.
func (g *gathering) isNews(row int, label store.Label) bool {
	old, ok := g.labels[row]
	switch {
	case !ok:
		return true
	case old.Answer == label.Answer:
		return false
	case old.Known:
		return label.Model == "" && label.Over != "" && label.Over == g.review.rows[row].known
	case old.Model != label.Model:
		return label.Model == ""
	}
	return label.Time.After(old.Time)
}

// countNews counts the labels of another run that are news to the review.
func (g *gathering) countNews(other *otherReview) (n int) {
	for row, label := range other.labels {
		if g.isNews(row, label) {
			n++
		}
	}
	return n
}

// checkUndecided tells of labels from runs that may have asked another question.
// A review does not begin until the user has said whether they hold.
func (g *gathering) checkUndecided(others []*otherReview, holds map[string]bool, named string) error {
	// To name no run would also decline the labels that do hold.
	otherwise := NoRun
	if at := slices.IndexFunc(others, func(other *otherReview) bool { return holds[other.run.ID] }); at >= 0 {
		otherwise = others[at].run.ID + " to take only those of this question"
	}

	for _, other := range others {
		_, decided := holds[other.run.ID]
		news := g.countNews(other)
		if decided || news == 0 || other.differs == "" {
			continue
		}

		found := fmt.Sprintf("has %s for these rows, but had %s", term.Count(news, "label"), other.differs)
		if g.review.plan == nil {
			return llm.Invalid("run %s %s, so it may have asked another question; "+
				"add --labels-from %[1]s if its labels hold, or --labels-from %[3]s", other.run.ID, found, otherwise)
		}
		g.note("Run %s %s; --labels-from %[1]s takes them.", other.run.ID, found)
	}

	isNamed := func(other *otherReview) bool { return other.run.ID == named }
	if named != "" && named != NoRun && !slices.ContainsFunc(others, isNamed) {
		return llm.Invalid("run %s has no labels for these rows that can hold here; "+
			"a model's labels hold only in a review by that model", named)
	}
	return nil
}
