package review

import (
	"context"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// This file reads the labels that a run's own file holds: its known answers, and a column under check.

// A Check is what a review has made of a column of labels.
type Check struct {
	Column string `json:"column"`
	// Labels counts the rows that had a label in it, and Changed those of them whose
	// final answer is another. Changed is 0 until the review is done.
	Labels  int `json:"labels"`
	Changed int `json:"changed"`
}

// readOptions returns how the run read its file.
func (r *Review) readOptions() dataset.Options {
	return dataset.Options{
		Template:       r.part.Template,
		QuestionColumn: r.part.QuestionColumn,
		AnswerColumn:   r.part.AnswerColumn,
		AnswerIndex:    r.part.AnswerIndex,
		Format:         r.part.Settings.Format,
		MaxQuestion:    llm.MaxQuestionBytes,
	}
}

// firstRows returns enough rows to show what the columns hold.
func (r *Review) firstRows(ctx context.Context) (rows []table.Row, err error) {
	const enough = 20
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, run.RowOf(e.Item))
		if len(rows) == enough {
			break
		}
	}
	return rows, nil
}

// knownColumns names the columns that the known answers came from.
func (r *Review) knownColumns(ctx context.Context) ([]string, error) {
	rows, err := r.firstRows(ctx)
	if err != nil {
		return nil, err
	}
	columns, _ := dataset.KnownColumns(r.layout, rows, r.readOptions()) // the run has read the file so
	return columns, nil
}

// readColumn reads the column under check into the survey.
func (r *Review) readColumn(ctx context.Context) error {
	name := r.terms.Check
	known, err := r.knownColumns(ctx)
	if err != nil {
		return err
	}
	opt := r.readOptions()
	opt.AnswerColumn = name
	if !slices.Contains(known, name) {
		opt.AnswerIndex = ""
	}

	var rows []int
	var failure error
	stored := func(yield func(table.Row, error) bool) {
		for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
			failure = err
			rows = append(rows, e.Index)
			if !yield(run.RowOf(e.Item), err) {
				return
			}
		}
	}
	answers, err := dataset.ReadColumn(r.part.Dataset, r.layout, stored, opt)
	switch {
	case failure != nil:
		return failure
	case err != nil && findColumn(r.layout, name) < 0:
		return llm.Invalid("%s has no column %.60q, which --check names; its columns are %.400q",
			r.part.Dataset, name, r.layout.Columns)
	case err != nil, !slices.ContainsFunc(answers, func(answer string) bool { return answer != "" }):
		return llm.Invalid("no cell of the column %.60q is %s; name another with --check", name, r.form.whole.Wants)
	}

	for i, answer := range answers {
		r.rows[rows[i]].column, err = r.wholeAnswer(ctx, rows[i], answer, true)
		if err != nil {
			return err
		}
	}
	return nil
}

// wholeAnswer returns an answer from the file as a label, or "" if it is none. A record
// may lack fields there. With fill they take the vote's values, and otherwise it is none.
func (r *Review) wholeAnswer(ctx context.Context, row int, answer string, fill bool) (string, error) {
	if answer == "" || len(r.form.asked()) == 0 {
		return answer, nil
	}
	e, err := r.entry(ctx, row)
	if err != nil {
		return "", err
	}
	return r.form.wholeRecord(e, answer, fill), nil
}

// wholeRecord is [Review.wholeAnswer] for a record.
func (f *form) wholeRecord(e store.Entry, record string, fill bool) string {
	given, err := f.pasted(record)
	if err != nil {
		return ""
	}
	voted := f.values(e.Result.Answer)
	for _, fd := range f.asked() {
		if _, ok := given[fd.Name]; ok || voted[fd.Name] == "" {
			continue
		}
		if !fill {
			return ""
		}
		given[fd.Name] = typedText(voted[fd.Name])
	}

	whole, _ := f.readRecord(e, given) // one that breaks the schema is no label
	return whole
}

// noteUnchecked tells of the rows that have no label in the column under check.
func (g *gathering) noteUnchecked() {
	r := g.review
	missing := 0
	for _, info := range r.rows {
		if info.column == "" {
			missing++
		}
	}
	if missing > 0 {
		g.note("In %s, the column %s is empty or holds no label that the task allows; the vote stands in there.",
			term.Count(missing, "row"), term.Line(r.terms.Check))
	}
}

// check returns what has come of the column under check. The caller holds the lock.
func (r *Review) check(ctx context.Context, s Status) (*Check, error) {
	c := &Check{Column: r.terms.Check}
	for row, info := range r.rows {
		if info.column == "" {
			continue
		}
		c.Labels++
		if s.Stage != Done {
			continue
		}

		final, _ := r.final(row, s.top)
		same, err := r.same(ctx, row, info.column, final)
		if err != nil {
			return nil, err
		}
		if !same {
			c.Changed++
		}
	}
	return c, nil
}
