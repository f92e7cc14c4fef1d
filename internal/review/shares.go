package review

import (
	"cmp"
	"slices"

	"github.com/mirror/mirror/internal/learn"
)

// A Share is the part of a sheet, from 0 to 1, that would have a label had the reviewer
// labelled every row. It lies between Low and High with the confidence of the promise.
type Share struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// shares returns those of a finished review's labels, the largest first. The caller holds the lock.
func (r *Review) shares(s Status) []Share {
	labels := r.form.sharedLabels()
	if len(labels) == 0 {
		return nil
	}

	outcomes := make([]learn.Outcome, len(r.rows))
	for row := range r.rows {
		label, reviewed := r.labels[row]
		outcomes[row] = learn.Outcome{
			Answer:   r.form.classes(r.planned(row)),
			Label:    r.form.classes(label.Answer),
			Reviewed: reviewed,
		}
	}

	var shares []Share
	for _, share := range learn.Shares(labels, outcomes, r.ranking, r.order[:s.Audited], r.terms.Delta) {
		shares = append(shares, Share(share))
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Value, a.Value) })
	return shares
}
