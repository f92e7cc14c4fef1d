// Package review takes a stored run to a sheet of known quality. A reviewer
// audits random rows without seeing the vote, which shows how many rows may keep
// their vote, and then labels the rest, the queue. docs/calibration.md has the method.
package review

import (
	"context"
	"slices"
	"sync"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// A Review is the review of one run. It is safe for concurrent use, and several
// processes may work on one: all that it knows is in the store's steps.
type Review struct {
	st     *store.Store
	run    store.Run
	part   store.Part
	layout table.Layout // of the part
	// These are set once, when the review is opened.
	terms store.Terms
	dry   bool // no step is stored
	form  *form
	scope Scope
	votes []uint32 // as in [store.Plan], but of the answers as they are now

	mu    sync.Mutex
	steps int         // how many have been read
	plan  *store.Plan // nil until the review begins
	audit calibrate.Audit
	order []int // the rows, as the audit takes them
	turn  []int // each row's index in order
	place []int // each row's index in the ranking, or -1 if it is never kept

	length int // of the audit
	labels map[int]store.Label
	recent []int // the rows in the order that they were labelled
	fixed  bool  // there has been a label

	seeds    map[string]string // the audit's seed under each set of terms so far, by their JSON
	failures map[int]failures  // by row
}

// failures counts the tries in which a model gave a row no label.
type failures struct{ all, unreadable int }

// Open returns the review of a run, or nil if none has begun.
func Open(ctx context.Context, st *store.Store, run store.Run) (*Review, error) {
	r := newReview(st, run)
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	if r.plan == nil {
		return nil, nil
	}
	r.terms = r.plan.Terms
	_, err := r.survey(ctx)
	return r, err
}

// Labels returns how many rows of a run have a label from a person.
func Labels(ctx context.Context, st *store.Store, run store.Run) (int, error) {
	r := newReview(st, run)
	if err := r.refresh(ctx); err != nil {
		return 0, err
	}
	if r.plan == nil || r.plan.Model != "" {
		return 0, nil
	}
	return len(r.labels), nil
}

func newReview(st *store.Store, stored store.Run) *Review {
	return &Review{
		st:       st,
		run:      stored,
		part:     stored.Parts[0],
		layout:   run.LayoutOf(stored.Parts[0]),
		labels:   map[int]store.Label{},
		seeds:    map[string]string{},
		failures: map[int]failures{},
	}
}

// refresh reads the steps that others have taken. The caller holds the lock.
func (r *Review) refresh(ctx context.Context) error {
	steps, err := r.st.Steps(ctx, r.run.ID, r.steps)
	for _, step := range steps {
		r.apply(step)
		r.steps++
	}
	return err
}

func (r *Review) apply(step store.Step) {
	if step.Plan != nil {
		r.follow(step.Plan)
	}
	if step.Audit != nil {
		r.length = min(*step.Audit, r.audit.Rows)
	}
	for _, label := range step.Labels {
		r.labels[label.Row] = label
		r.recent = append(r.recent, label.Row)
		r.fixed = true
	}
	if step.Undo != nil {
		delete(r.labels, *step.Undo)
		r.recent = slices.DeleteFunc(r.recent, func(row int) bool { return row == *step.Undo })
	}
	if step.Failure != nil {
		count := r.failures[step.Failure.Row]
		count.all++
		if step.Failure.Unreadable {
			count.unreadable++
		}
		r.failures[step.Failure.Row] = count
	}
}

// hasLabel reports whether a row has a label. The caller holds the lock.
func (r *Review) hasLabel(row int) bool {
	_, ok := r.labels[row]
	return ok
}

// take stores the step that next gives, if it gives one. It calls next with
// every earlier step applied, and again if another process gets in first.
func (r *Review) take(ctx context.Context, next func() (*store.Step, error)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		if err := r.refresh(ctx); err != nil {
			return err
		}
		if conflict(r.plan.Terms, r.terms) != "" {
			return llm.Invalid("another command has begun the review of run %s anew, on other terms; "+
				"start this one again", r.run.ID)
		}
		step, err := next()
		if step == nil || err != nil {
			return err
		}
		if r.dry {
			r.apply(*step)
			return nil
		}
		added, err := r.st.AddStep(r.run.ID, r.steps, *step)
		if err != nil {
			return err
		}
		if added {
			r.apply(*step)
			r.steps++
			return nil
		}
	}
}

// Audit sets how many rows to audit, which may be fewer or more than pay.
func (r *Review) Audit(ctx context.Context, rows int) error {
	return r.take(ctx, func() (*store.Step, error) {
		if rows == r.length {
			return nil, nil
		}
		return &store.Step{Audit: &rows}, nil
	})
}

// entry returns a row with its result.
func (r *Review) entry(ctx context.Context, row int) (store.Entry, error) {
	return r.st.Entry(ctx, r.run.ID, 0, row)
}

// label returns an answer for a row as a label. An empty one is "cannot tell".
func (r *Review) label(e store.Entry, answer string, audit bool) store.Label {
	r.mu.Lock()
	ranked := r.plan.Votes[e.Index] == checksum(e.Result.WithUnit()) // no other vote can be vouched for
	r.mu.Unlock()
	label := store.Label{Row: e.Index, Answer: answer, Agrees: ranked && r.form.same(e, answer), Audit: audit}
	if audit {
		label.Vote = e.Result.WithUnit()
	}
	return label
}

// add stores a label unless its row has one, and returns the one that it then has.
func (r *Review) add(ctx context.Context, label store.Label) (store.Label, error) {
	err := r.take(ctx, func() (*store.Step, error) {
		if first, ok := r.labels[label.Row]; ok {
			label = first
			return nil, nil
		}
		return &store.Step{Labels: []store.Label{label}}, nil
	})
	return label, err
}
