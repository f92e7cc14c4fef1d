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
	Teaching Stage = "teaching"
	Audit    Stage = "audit"
	Queue    Stage = "queue"
	Done     Stage = "done"
)

// place names the stage as where rows are due.
func (s Stage) place() string {
	if s == Teaching {
		return "this round of teaching"
	}
	return "the " + string(s)
}

// A Status is how far a review has come. Each row is Reviewed, Kept or Queued.
type Status struct {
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
	// Kept counts the rows that keep their answer, and Queued those that would
	// need a label if the audit ended now.
	Kept   int `json:"kept"`
	Queued int `json:"queued"`
	// MayDiffer is the number of rows that the promise allows to differ.
	MayDiffer int `json:"may_differ"`

	// Of the rows with a label, the reviewer was Asked some in this review, Taught ones
	// among them. Others are Copies of those, have a Known answer, or a label from an
	// Earlier run. ByPerson counts the labels of people in a model's review.
	Asked    int `json:"asked"`
	Taught   int `json:"taught"`
	Copies   int `json:"copies"`
	Known    int `json:"known"`
	Earlier  int `json:"earlier"`
	ByPerson int `json:"by_person,omitempty"`

	// Audited counts the audit's rows up to the first without a label. The audit
	// is to have Length rows, and stops paying at about Pays.
	Audited int `json:"audited"`
	Length  int `json:"audit_length"`
	Pays    int `json:"audit_pays"`
	// Unaudited counts those of the Length rows that lack a label, during the audit.
	Unaudited int `json:"-"`
	// Due counts the labels that the present stage still needs, or its present round.
	Due int `json:"due"`
	// Settled says that no further audit could keep more rows.
	Settled bool `json:"settled"`

	// Facts is nil unless the review has a learner, and Check unless it has such a column.
	Facts *store.Facts `json:"learned,omitempty"`
	Check *Check       `json:"check,omitempty"`
	// Shares is empty until the review is done, and unless the answers are labels.
	Shares []Share `json:"shares,omitempty"`

	top int   // the rows of the ranking that may be kept
	due []int // in the order to take them, and no two equal
}

// Status returns how far the review has come.
func (r *Review) Status(ctx context.Context) (s Status, err error) {
	err = r.update(ctx, func() (*store.Step, error) {
		s = r.status()
		if s.Stage == Done {
			s.Shares = r.shares(s)
		}
		if r.terms.Check != "" {
			s.Check, err = r.check(ctx, s)
		}
		return nil, err
	})
	return s, err
}

// status works all out afresh from the labels, but for Check and Shares. The caller holds the lock.
func (r *Review) status() Status {
	s := Status{
		Run:       r.run.ID,
		MaxError:  r.terms.MaxError,
		Delta:     r.terms.Delta,
		Model:     r.terms.Model,
		Scope:     r.scope,
		Rows:      len(r.rows),
		Reviewed:  len(r.labels),
		MayDiffer: r.audit.MayDiffer(),
	}
	open := slices.Repeat([]bool{true}, s.Rows)
	for row, label := range r.labels {
		open[row] = false
		s.count(label, r.turn[row] < 0)
	}
	if r.plan.Teaching || r.plan.Learned {
		s.Facts = r.facts
	}

	if r.plan.Teaching {
		s.Stage = Teaching
		s.Queued = s.Rows - s.Reviewed
		s.due = r.untaught(r.taughtRounds())
		s.Due = len(s.due)
		return s
	}

	s.Pays = r.audit.Length()
	s.Length = r.auditLength()
	s.Audited, s.top = r.auditResult(s.Length)
	s.Settled = s.top == len(r.ranking) || s.Audited == len(r.order)
	s.due = r.queue(s.top, open)
	s.Queued = len(s.due)
	s.Kept = s.Rows - s.Reviewed - s.Queued

	switch {
	case !s.Settled && s.Audited < s.Length:
		s.Stage = Audit
		s.due = slices.DeleteFunc(slices.Clone(r.order[s.Audited:s.Length]), r.hasLabel)
		s.Unaudited = len(s.due)
	case s.Queued > 0:
		s.Stage = Queue
	default:
		s.Stage = Done
	}
	s.due = r.distinct(s.due)
	s.Due = len(s.due)
	return s
}

// count adds a label, which may be from before the audit, to the counts.
func (s *Status) count(label store.Label, beforeAudit bool) {
	switch {
	case label.GivenUp:
		s.GivenUp++
	case label.Answer == "":
		s.Untold++
	}
	if s.Model != "" && label.Model == "" && !label.Known {
		s.ByPerson++
	}

	switch {
	case label.Known:
		s.Known++
	case label.Run != "" && label.Run != s.Run:
		s.Earlier++
	case label.Copy:
		s.Copies++
	case beforeAudit:
		s.Asked++
		s.Taught++
	default:
		s.Asked++
	}
}

// queue returns the open rows that may not keep their answer if the top of the ranking
// may. The least trusted come first, which more auditing would not save.
func (r *Review) queue(top int, open []bool) (rows []int) {
	for row := range r.rows {
		if open[row] && !r.mayKeep(row) {
			rows = append(rows, row)
		}
	}
	for _, row := range slices.Backward(r.ranking[top:]) {
		if open[row] && r.mayKeep(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// mayKeep reports whether an audit could let a row keep its answer. The caller holds the lock.
func (r *Review) mayKeep(row int) bool { return r.place[row] >= 0 && !r.revoted(row) && !r.again[row] }
