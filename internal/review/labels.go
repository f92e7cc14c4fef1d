package review

import (
	"context"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
)

// complete returns labels as they are to be stored, each held against the plan, and
// with a copy for each equal row that has no other label. The caller holds the lock.
func (r *Review) complete(ctx context.Context, labels []store.Label) ([]store.Label, error) {
	covered := map[int]bool{}
	for _, label := range labels {
		covered[label.Row] = true
	}

	var all []store.Label
	add := func(label store.Label) error {
		label, err := r.judge(ctx, label)
		all = append(all, label)
		return err
	}
	for _, label := range labels {
		if err := add(label); err != nil {
			return nil, err
		}
		if label.Copy {
			continue
		}

		duplicate := label
		duplicate.Copy = true
		duplicate.Usage = mirror.Usage{}
		for _, row := range r.equal[r.rows[label.Row].key] {
			if covered[row] || !r.follows(row, label.Row) {
				continue
			}
			covered[row] = true
			duplicate.Row = row
			if err := add(duplicate); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// follows reports whether a row takes the new label of an equal one: if it has no
// label, or the same as that had. The caller holds the lock.
func (r *Review) follows(row, leader int) bool {
	label, ok := r.labels[row]
	if !ok {
		return true
	}
	old, ok := r.labels[leader]
	return ok && old.Answer == label.Answer
}

// judge fills in how a label stands to its row and to the plan. The caller holds the lock.
func (r *Review) judge(ctx context.Context, label store.Label) (_ store.Label, err error) {
	row := label.Row
	label.Key = r.rows[row].key
	if isOwn(label) || label.Run == r.run.ID {
		label.Over = r.rows[row].known
	}

	// Only the answer that was ranked can be vouched for.
	if r.plan != nil && r.turn[row] >= 0 && !r.revoted(row) {
		label.Agrees, err = r.same(ctx, row, r.planned(row), label.Answer)
	}

	// A correction keeps its row's part in the audit. In sight of the answer, it cannot agree anew.
	if old, ok := r.labels[row]; ok {
		label.Agrees = label.Agrees && (label.Audit || old.Agrees)
		label.Audit = old.Audit
	}
	return label, err
}

// byPerson returns an answer for a row as a person's label, whoever the reviewer is.
func (r *Review) byPerson(row int, answer string, blind bool) store.Label {
	label := store.Label{Row: row, Answer: answer, Audit: blind}
	if r.terms.Model != "" {
		label.Run = r.run.ID
		label.Time = time.Now()
	}
	return label
}

// give stores a label, and returns the answer that its row then has. A label that
// the row has already stands, unless this one is to replace it.
func (r *Review) give(ctx context.Context, label store.Label, replace bool) (answer string, err error) {
	err = r.update(ctx, func() (*store.Step, error) {
		answer = label.Answer
		if old, ok := r.labels[label.Row]; ok && (!replace || old.Answer == answer) {
			answer = old.Answer
			return nil, nil
		}
		labels, err := r.complete(ctx, []store.Label{label})
		return &store.Step{Labels: labels}, err
	})
	return answer, err
}

// undo takes back a row's label with its copies, and returns it. It returns nil if there was none.
func (r *Review) undo(ctx context.Context, row int) (undone *store.Label, err error) {
	err = r.update(ctx, func() (*store.Step, error) {
		label, ok := r.labels[row]
		if !ok {
			undone = nil
			return nil, nil
		}

		undone = &label
		step := &store.Step{Remove: []int{row}}
		for _, other := range r.equal[r.rows[row].key] {
			if other != row && r.labels[other].Copy && r.follows(other, row) {
				step.Remove = append(step.Remove, other)
			}
		}
		return step, nil
	})
	return undone, err
}
