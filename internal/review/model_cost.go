package review

import (
	"context"
	"math"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
)

// Work is what a model has yet to do in a review.
type Work struct {
	// It is asked the Fewest rows if this round ends teaching, and the audit finds no more errors.
	Fewest, Most int
	// First is one of them, and Bytes about the mean size of their questions.
	First dataset.Item
	Bytes int
}

// Work returns what a model that is asked so has yet to do.
func (r *Review) Work(ctx context.Context, ask Asker) (w Work, err error) {
	rows, _, err := r.nextRows(ctx)
	if err != nil {
		return w, err
	}
	err = r.inspect(ctx, func() {
		unanswered := func(row int) bool { return r.rows[row].vote == "" && r.rows[row].column == "" }
		for row, place := range r.place {
			if !r.hasLabel(row) && place < 0 && (!r.plan.Teaching || unanswered(row)) {
				rows = append(rows, row)
			}
		}
		w.Most = len(r.distinct(r.mayBeAsked()))
	})
	if err != nil {
		return w, err
	}
	w.Fewest = len(r.distinct(rows))

	const sampleRows = 100
	sample := rows[:min(len(rows), sampleRows)]
	for _, row := range slices.Backward(sample) {
		e, err := r.entry(ctx, row)
		if err != nil {
			return w, err
		}
		if item := ask(e); item.Question.Text() != "" {
			w.First = item
			w.Bytes += len(item.Question.Text())
		}
	}
	w.Bytes /= max(len(sample), 1)
	return w, nil
}

// mayBeAsked returns the rows that may yet need a label. The caller holds the lock.
func (r *Review) mayBeAsked() (rows []int) {
	s := r.status()
	if s.Stage == Queue || s.Stage == Done {
		return s.due
	}
	for row, place := range r.place {
		safe := r.mayKeep(row) && place < s.MayDiffer && r.turn[row] >= s.Length
		if !safe && !r.hasLabel(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Cost returns what the model's labels took, and about what it would have taken
// for the rows that keep their answer, going by those like them in the audit.
func (r *Review) Cost(ctx context.Context) (used, saved mirror.Usage, err error) {
	err = r.inspect(ctx, func() {
		s := r.status()
		var alike mirror.Usage
		rows := 0
		for row, label := range r.labels {
			used.Add(label.Usage)
			if label.Audit && isOwn(label) && 0 <= r.place[row] && r.place[row] < s.top {
				alike.Add(label.Usage)
				rows++
			}
		}

		times := float64(s.Kept) / float64(max(rows, 1))
		scaled := func(n int) int { return int(math.Round(times * float64(n))) }
		saved = mirror.Usage{
			Calls:        scaled(alike.Calls),
			InputTokens:  scaled(alike.InputTokens),
			OutputTokens: scaled(alike.OutputTokens),
			Cost:         times * alike.Cost,
		}
	})
	return used, saved, err
}
