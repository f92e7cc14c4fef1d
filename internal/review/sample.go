package review

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// A Sample is the labelled rows on which a run's vote is scored. Rows that had a label
// before the audit were not drawn at random, so each stands for itself alone. Each
// audited row stands for its share of all the others. The queue's rows do not count,
// unless they and those before the audit are the whole sheet.
type Sample struct {
	// Before counts the rows of the first sort, and Audited those of the second.
	Before  int `json:"before_audit"`
	Audited int `json:"audited"`
	// Whole says that they stand for the whole sheet.
	Whole bool `json:"whole"`

	review *Review
	rows   map[int]sampled
}

// A sampled row has a label, and stands for so many rows.
type sampled struct {
	answer string
	weight float64
}

// SampleOf returns the sample of a run, or nil if it has no labels to be scored on. A
// run with no review has those of a review of the same rows, or else those in hand.
func SampleOf(ctx context.Context, st *store.Store, run store.Run) (*Sample, error) {
	reviewed, err := st.Reviewed(ctx)
	if err != nil || len(reviewed) == 0 {
		return nil, err
	}
	r, err := Open(ctx, st, run)
	if r == nil && err == nil {
		r, err = Begin(ctx, st, run, Options{Teach: new(0), Dry: true})
	}
	if llm.IsInvalid(err) { // it cannot be reviewed, or not before the user has named its labels
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	s, err := r.Sample(ctx)
	if s == nil || s.Whole || err != nil {
		return s, err
	}
	return r.borrowSample(ctx, s)
}

// Sample returns that of the review's own labels, or nil if it has none but known answers.
func (r *Review) Sample(ctx context.Context) (*Sample, error) {
	s := &Sample{review: r, rows: map[int]sampled{}}
	given := false
	err := r.inspect(ctx, func() {
		random := r.randomRows()
		for _, row := range random {
			s.rows[row] = sampled{r.labels[row].Answer, float64(len(r.order)) / float64(len(random))}
		}
		s.Audited = len(random)
		s.Whole = s.Audited > 0 || len(r.labels) == len(r.rows)

		for row, label := range r.labels {
			given = given || !label.Known
			if r.turn[row] < 0 || s.Whole && s.Audited == 0 {
				s.rows[row] = sampled{label.Answer, 1}
				s.Before++
			}
		}
	})
	if err != nil || !given || len(s.rows) == 0 {
		return nil, err
	}
	return s, nil
}

// borrowSample returns the sample of another review of the same sheet, if this one
// has all of its labels. Otherwise it returns own.
func (r *Review) borrowSample(ctx context.Context, own *Sample) (*Sample, error) {
	others, err := r.otherReviews(ctx)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		if other.run.Parts[0].Digest != r.part.Digest {
			continue
		}
		theirs, err := Open(ctx, r.st, other.run)
		if err != nil {
			return nil, err
		}
		s, err := theirs.Sample(ctx)
		if err != nil {
			return nil, err
		}
		if s != nil && s.Whole && own.includes(s) {
			s.review = r
			return s, nil
		}
	}
	return own, nil
}

func (s *Sample) includes(other *Sample) bool {
	for row, theirs := range other.rows {
		if mine, ok := s.rows[row]; !ok || mine.answer != theirs.answer {
			return false
		}
	}
	return true
}

// Complete reports whether the sample has every row of the sheet.
func (s *Sample) Complete() bool { return len(s.rows) == len(s.review.rows) }

// OverKnown reports whether the sample is a better key than the run's known answers.
// It is unless those are complete, and not under check.
func (s *Sample) OverKnown() bool { return !s.review.knownIsFull() || s.review.terms.Check != "" }

// Weight returns how many rows an entry stands for.
func (s *Sample) Weight(e store.Entry) float64 { return s.rows[e.Index].weight }

// Describe says which rows are scored, and what they stand for.
func (s *Sample) Describe() string {
	switch {
	case !s.Whole:
		return fmt.Sprintf("Scored on %s, which are no random sample: "+
			"until there is an audit, the figures say nothing of the other rows.", term.Count(s.Before, "labelled row"))
	case s.Audited == 0:
		return "Scored on the labels of all " + term.Count(s.Before, "row") + "."
	case s.Before == 0:
		return "Scored on the labels of " + term.Count(s.Audited, "row") + " that were audited at random."
	}
	others := len(s.review.rows) - s.Before
	return fmt.Sprintf("Scored on %s labelled before the audit, each counted once, and %s that stand for the other %s.",
		term.Count(s.Before, "row"), term.Count(s.Audited, "audited row"), term.Int(others))
}

// Entries yields every entry of the run. Those of the sample have their label as the
// known answer, and are graded by it; where the reviewer could not tell, the vote is wrong.
func (s *Sample) Entries(ctx context.Context, detail store.Detail) iter.Seq2[store.Entry, error] {
	r := s.review
	return func(yield func(store.Entry, error) bool) {
		for e, err := range r.st.Entries(ctx, r.run.ID, 0, detail) {
			row, ok := s.rows[e.Index]
			e.Key = store.Key{Known: row.answer}
			e.Result.Correct = nil
			if ok {
				e.Result.Correct = new(r.form.same(e, row.answer))
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// Uncalibrated yields the entries of the sample that a profile may be fitted to, each
// with its vote as it was before any profile.
func (s *Sample) Uncalibrated(ctx context.Context) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for e, err := range s.Entries(ctx, store.Brief) {
			if err == nil && e.Result.Correct == nil {
				continue
			}
			if err == nil {
				e.Result, err = uncalibrated(e.Result)
			}
			if err == nil && (e.Result.Error != "" || e.Result.Lost > 0) { // a profile is not applied to such votes
				continue
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func uncalibrated(r mirror.Result) (mirror.Result, error) {
	n := float64(r.Samples - r.Repeated)
	switch {
	case r.Escalated:
		return r, llm.Invalid("a profile is for one vote, and this run handed some rows to a second; " +
			"run the file without --then, which reuses the replies, and review that")
	case r.Calibrated && r.Probabilities != nil:
		r.Confidence = r.Scores.Agreement
	case r.Calibrated:
		r.Confidence = (math.Round(r.Scores.Agreement*n) + 1) / (n + 2)
	}
	return r, nil
}
