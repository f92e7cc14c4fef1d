package review

import (
	"context"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/internal/store"
)

// A view is all that the page shows.
type view struct {
	Status
	Dataset string `json:"dataset"`
	Promise string `json:"promise"`
	Lesson  string `json:"lesson"`
	// Teaches says that the review has that stage. Round is the number of its latest round, of RoundRows.
	Teaches   bool `json:"teaches"`
	Round     int  `json:"round"`
	RoundRows int  `json:"round_rows"`
	// Card is nil when the review is done, or others hold all rows that are due. Accuracy is nil until it is done.
	Card     *card     `json:"card"`
	Accuracy *Accuracy `json:"accuracy"`
	// Template is the texts around the cells of a question, and Descriptions are those of the labels.
	Template     []string          `json:"template"`
	Descriptions map[string]string `json:"descriptions"`
	// Last is the tab's latest label, which the page offers to undo.
	Last   *shownLabel `json:"last"`
	Notice string      `json:"notice,omitempty"`
}

type shownLabel struct {
	Row    int    `json:"row"`    // from 1
	Answer string `json:"answer"` // in words
}

// view returns the page of a tab with the next row that is due.
func (r *Review) view(ctx context.Context, tab string) (view, error) {
	for {
		own, held, err := r.holds(ctx, tab)
		if err != nil {
			return view{}, err
		}
		if err := r.advance(ctx, false, held); err != nil {
			return view{}, err
		}
		v, err := r.frame(ctx, tab)
		if err != nil {
			return v, err
		}
		if v.Stage == Done {
			return v, r.addAccuracy(ctx, &v)
		}

		at := slices.IndexFunc(v.due, func(row int) bool { return r.rows[row].first == own })
		if at < 0 {
			at = slices.IndexFunc(v.due, func(row int) bool { return !held[r.rows[row].first] })
		}
		switch {
		case len(v.due) == 0: // another tab has just finished the round
			continue
		case at < 0:
			return v, nil
		}

		taken, err := r.hold(tab, v.due[at])
		if err != nil {
			return v, err
		}
		if taken {
			v.Card, err = r.cardOf(ctx, v.due[at], v.Stage == Audit)
			return v, err
		}
	}
}

// frame returns the page of a tab without a row.
func (r *Review) frame(ctx context.Context, tab string) (v view, err error) {
	wording, _ := prompt.ParseTemplate(r.part.Template) // the run has checked it
	v = view{Dataset: r.part.Dataset, Template: wording.Texts, Descriptions: r.part.Settings.Descriptions}
	v.Status, err = r.Status(ctx)
	if err != nil {
		return v, err
	}
	v.Promise = v.Status.Promise()
	v.Lesson = v.Learned()

	r.mu.Lock()
	defer r.mu.Unlock()
	v.Round = len(r.rounds)
	if v.Round > 0 {
		v.RoundRows = len(r.rounds[v.Round-1].Rows)
	}
	v.Teaches = r.plan.Teaching || v.Round > 0
	for _, row := range slices.Backward(r.recent) {
		if label := r.labels[row]; label.Tab == tab {
			v.Last = r.shownLabel(row, label.Answer)
			break
		}
	}
	return v, nil
}

func (r *Review) shownLabel(row int, answer string) *shownLabel {
	return &shownLabel{Row: row + 1, Answer: r.form.words(answer)}
}

func (r *Review) addAccuracy(ctx context.Context, v *view) error {
	sample, err := r.Sample(ctx)
	if sample != nil && sample.Whole {
		v.Accuracy, err = sample.Accuracy(ctx)
	}
	return err
}

func (r *Review) cardOf(ctx context.Context, row int, audit bool) (*card, error) {
	e, err := r.entry(ctx, row)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.card(e, audit), nil
}

// viewOf returns the page of a tab with the row of a label.
func (r *Review) viewOf(ctx context.Context, tab string, label store.Label) (view, error) {
	v, err := r.frame(ctx, tab)
	if err != nil {
		return v, err
	}
	v.Card, err = r.cardOf(ctx, label.Row, label.Audit)
	if err != nil {
		return v, err
	}
	v.Card.Was = new(r.form.shown(side{Answer: label.Answer}))
	return v, nil
}

// requested returns the row that a request is about.
func (r *Review) requested(ctx context.Context, q request) (store.Entry, error) {
	if q.Row < 1 || q.Row > r.part.Rows {
		return store.Entry{}, llm.Invalid("there is no row %d", q.Row)
	}
	return r.entry(ctx, q.Row-1)
}

func (r *Review) serveState(ctx context.Context, q request) (view, error) {
	return r.view(ctx, q.Tab)
}

// serveReadings says how an answer would be read, and stores nothing.
func (r *Review) serveReadings(ctx context.Context, q request) (map[string]string, error) {
	e, err := r.requested(ctx, q)
	if err != nil {
		return nil, err
	}
	return r.form.readAs(e, q.Answer, q.Fields), nil
}

func (r *Review) serveLabel(ctx context.Context, q request) (view, error) {
	e, err := r.requested(ctx, q)
	if err != nil {
		return view{}, err
	}
	answer, err := r.form.read(e, q.Answer, q.Fields)
	if err != nil {
		return view{}, err
	}
	label := r.byPerson(e.Index, answer, q.Audit)
	label.Tab = q.Tab
	stored, err := r.give(ctx, label, q.Change)
	if err != nil {
		return view{}, err
	}

	v, err := r.view(ctx, q.Tab)
	switch {
	case stored != answer:
		v.Notice = "That row had been given another answer elsewhere, which stands. Undo to change it."
		v.Last = r.shownLabel(e.Index, stored)
	case q.Change:
		v.Notice = "Row " + term.Int(q.Row) + " is now: " + r.form.words(stored)
	}
	return v, err
}

func (r *Review) serveUndo(ctx context.Context, q request) (view, error) {
	undone, err := r.undo(ctx, q.Row-1)
	if err != nil {
		return view{}, err
	}
	if undone == nil {
		return r.view(ctx, q.Tab)
	}
	if _, err := r.hold(q.Tab, undone.Row); err != nil {
		return view{}, err
	}
	return r.viewOf(ctx, q.Tab, *undone)
}

// serveRow shows a row that has a label, to change it. The label stands until then.
func (r *Review) serveRow(ctx context.Context, q request) (view, error) {
	var label store.Label
	var ok bool
	if err := r.inspect(ctx, func() { label, ok = r.labels[q.Row-1] }); err != nil {
		return view{}, err
	}
	if !ok {
		return view{}, llm.Invalid("row %d has no label to change", q.Row)
	}

	v, err := r.viewOf(ctx, q.Tab, label)
	if err == nil {
		v.Card.Change = true
	}
	return v, err
}

func (r *Review) serveAudit(ctx context.Context, q request) (view, error) {
	if err := r.SetAudit(ctx, max(q.Length, 0)); err != nil {
		return view{}, err
	}
	return r.viewAfresh(ctx, q.Tab)
}

func (r *Review) serveEndTeaching(ctx context.Context, q request) (view, error) {
	if err := r.EndTeaching(ctx); err != nil {
		return view{}, err
	}
	return r.viewAfresh(ctx, q.Tab)
}

// viewAfresh is view for another stage, in which the tab does not stay with its row.
func (r *Review) viewAfresh(ctx context.Context, tab string) (view, error) {
	if err := r.st.ReleaseRow(r.run.ID, tab); err != nil {
		return view{}, err
	}
	return r.view(ctx, tab)
}
