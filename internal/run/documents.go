package run

import (
	"context"

	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/document"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/store"
)

// keptItems yields the rows of the part, each once the store has its attachments for a run.
// From then on they are read from there: by this process, by workers and by a review.
func (p Part) keptItems(ctx context.Context, st *store.Store, runID string) Items {
	keep := func(item dataset.Item) error {
		for _, a := range document.Attachments(item.Row.Documents) {
			if err := st.KeepDocument(ctx, runID, a, p.Set.ReadAttachment); err != nil {
				return err
			}
		}
		return nil
	}

	return func(yield func(dataset.Item, error) bool) {
		for item, err := range p.Items() {
			if err == nil {
				err = keep(item)
			}
			item.Question = st.Attach(ctx, item.Question)
			if !yield(item, err) || err != nil {
				return
			}
		}
	}
}

// Attached sums up the attachments of some rows.
type Attached struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
	// Names are those of the first few.
	Names []string `json:"names"`
	// Tokens is a guess at how many a model counts in those of one row.
	Tokens int `json:"guessed_tokens"`
}

// attachedTo sums up the attachments of the items.
func attachedTo(items Items) (Attached, error) {
	const mostNames = 10
	var sum Attached
	rows := 0
	for item, err := range items {
		if err != nil {
			return sum, err
		}
		if item.Question.Text() != "" {
			rows++
		}
		sum.Tokens += limit.AttachmentTokens(item.Question.Attachments)
		for _, a := range item.Question.Attachments {
			sum.Count++
			sum.Bytes += a.Size
			if len(sum.Names) < mostNames {
				sum.Names = append(sum.Names, a.Name)
			}
		}
	}
	sum.Tokens /= max(rows, 1)
	return sum, nil
}

// attached sums up the workload's attachments or, if nobody has counted them, those of its first row.
func (w Workload) attached() Attached {
	if w.Attached.Count > 0 {
		return w.Attached
	}
	sum, _ := attachedTo(func(yield func(dataset.Item, error) bool) { yield(w.First, nil) })
	return sum
}
