package review

import (
	"context"
	"slices"

	"github.com/mirror/mirror/internal/store"
)

// A Stage says what a review is doing.
type Stage string

// The stages.
const (
	Audit Stage = "audit"
	Queue Stage = "queue"
	Done  Stage = "done"
)

// A Standing is how far a review has come. Each row is Reviewed, Kept or Queued.
type Standing struct {
	Run      string  `json:"run"`
	Stage    Stage   `json:"stage"`
	MaxError float64 `json:"max_error"`
	Delta    float64 `json:"delta"`
	// Model names the reviewer, unless that is a person.
	Model string `json:"model,omitempty"`
	Scope

	Rows int `json:"rows"`
	// Reviewed counts the rows with a label. Of those, the reviewer could not tell
	// of the Untold, and a model kept failing on those GivenUp.
	Reviewed int `json:"reviewed"`
	Untold   int `json:"untold"`
	GivenUp  int `json:"given_up"`
	// Kept counts the rows that keep their vote, and Queued those that would
	// need a label if the audit ended now.
	Kept   int `json:"kept"`
	Queued int `json:"queued"`
	// MayDiffer is the number of rows that the promise allows to differ.
	MayDiffer int `json:"may_differ"`

	// Audited counts the audit's rows up to the first without a label. The audit
	// is to have Length rows, and stops paying at about Pays.
	Audited int `json:"audited"`
	Length  int `json:"audit_length"`
	Pays    int `json:"audit_pays"`
	// Due counts the rows that the present stage still needs.
	Due int `json:"due"`
	// Settled says that no further audit could keep more rows.
	Settled bool `json:"settled"`

	top int   // the rows of the ranking that may be kept
	due []int // in the order to take them
}

// Standing returns how far the review has come.
func (r *Review) Standing(ctx context.Context) (s Standing, err error) {
	err = r.take(ctx, func() (*store.Step, error) {
		s = r.standing()
		return nil, nil
	})
	return s, err
}

// standing works all out afresh from the labels. The caller holds the lock.
func (r *Review) standing() Standing {
	s := Standing{
		Run:       r.run.ID,
		Stage:     Audit,
		MaxError:  r.terms.MaxError,
		Delta:     r.terms.Delta,
		Model:     r.terms.Model,
		Scope:     r.scope,
		Rows:      r.audit.Rows,
		Reviewed:  len(r.labels),
		MayDiffer: r.audit.Keep(nil),
		Length:    r.length,
		Pays:      r.audit.Length(),
	}
	audited := r.audited()
	s.Audited = len(audited)
	// Labels beyond a gap can pass no row, but they can withdraw a pass.
	ceiling := r.audit.Ceiling(append(r.auditedFrom(s.Audited), audited...))
	s.top = min(r.audit.Keep(audited), ceiling, len(r.plan.Ranking))
	s.Settled = s.top == len(r.plan.Ranking) || s.Audited == s.Rows

	open := slices.Repeat([]bool{true}, s.Rows)
	for row, label := range r.labels {
		open[row] = false
		switch {
		case label.GivenUp:
			s.GivenUp++
		case label.Answer == "":
			s.Untold++
		}
	}

	// The queue begins with the least trusted rows, which more auditing would not save.
	for row, place := range r.place {
		if open[row] && (place < 0 || r.changed(row)) {
			s.due = append(s.due, row)
		}
	}
	for _, row := range slices.Backward(r.plan.Ranking[s.top:]) {
		if open[row] && !r.changed(row) {
			s.due = append(s.due, row)
		}
	}
	s.Queued = len(s.due)
	s.Kept = s.Rows - s.Reviewed - s.Queued

	switch {
	case !s.Settled && s.Audited < s.Length:
		s.due = slices.DeleteFunc(slices.Clone(r.order[s.Audited:s.Length]), r.hasLabel)
	case s.Queued > 0:
		s.Stage = Queue
	default:
		s.Stage = Done
	}
	s.Due = len(s.due)
	return s
}

// audited returns what [calibrate.Audit.Keep] takes. It ends at the first row
// without a label, since hard rows finish late. A model may fail for good on a
// row that failed in the run; one that is never kept needs no label to be judged.
func (r *Review) audited() (audited []int) {
	for turn, row := range r.order {
		label, ok := r.labels[row]
		known := ok || r.terms.Model != "" && r.place[row] < 0
		if !label.Audit && (!known || turn >= r.length) {
			break
		}
		audited = append(audited, r.finding(row))
	}
	return audited
}

// auditedFrom returns the findings of the audit's labels from some turn on, whatever the gaps.
func (r *Review) auditedFrom(turn int) (audited []int) {
	for row, label := range r.labels {
		if label.Audit && r.turn[row] >= turn {
			audited = append(audited, r.finding(row))
		}
	}
	return audited
}

// finding returns a row's place in the ranking if the audit holds it wrong, and otherwise -1.
func (r *Review) finding(row int) int {
	if r.wrong(row) {
		return r.place[row]
	}
	return -1
}

// wrong reports whether the audit holds a row against the vote. So it does one
// that was labelled in sight of the vote, which may have swayed the reviewer:
// to count too many errors can only keep fewer rows.
func (r *Review) wrong(row int) bool {
	label, ok := r.labels[row]
	return ok && r.place[row] >= 0 && (!label.Agrees || !label.Audit)
}

// changed reports whether a row has been answered anew, and otherwise.
func (r *Review) changed(row int) bool { return r.votes[row] != r.plan.Votes[row] }
