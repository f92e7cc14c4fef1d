package review

import (
	"context"
	"encoding/json"
	"io"
	"maps"

	"github.com/tidwall/sjson"

	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// Where a row's final answer comes from.
const (
	sourceVote    = "vote"
	sourceReview  = "review"
	sourcePending = "pending" // the row may yet be asked
)

// The columns that a reviewed sheet gains. A record adds mirror_final.FIELD.
const (
	finalColumn  = "mirror_final"
	sourceColumn = "mirror_source"
)

// WriteFinal writes every row with its result, as a run does, and with its final
// answer and the source of that. The final answer is missing where the row awaits
// review, or the reviewer could not tell.
func (r *Review) WriteFinal(ctx context.Context, path string, stdout io.Writer, detail store.Detail) error {
	guard := StoredGuard(r.st, r.run)
	guard.writer = r
	x, err := run.NewExport(guard.Destination(ctx, path, stdout), r.layout)
	if err != nil {
		return llm.AsInvalid(err)
	}
	defer x.Close()
	final, err := r.finals(ctx)
	if err != nil {
		return err
	}
	x.MoreColumns = []string{finalColumn, sourceColumn}
	for _, fd := range r.form.fields {
		x.MoreColumns = append(x.MoreColumns, finalColumn+"."+fd.Name)
	}
	x.More = func(e store.Entry) (any, []any) {
		answer, source := final(e)
		cells := []any{nil, source}
		if answer != "" {
			cells[0] = answer
		}
		result, _ := e.Result.MarshalJSON() // it was read from JSON
		result, _ = sjson.SetBytes(result, "final", cells[0])
		result, _ = sjson.SetBytes(result, "source", source)
		for _, fd := range r.form.fields {
			cells = append(cells, fd.In(answer))
		}
		return json.RawMessage(result), cells
	}
	return x.Write(r.part, r.st.Entries(ctx, r.run.ID, 0, detail))
}

// finals returns a function that gives each row's final answer, as things stand now.
func (r *Review) finals(ctx context.Context) (final func(store.Entry) (answer, source string), err error) {
	err = r.take(ctx, func() (*store.Step, error) {
		labels := maps.Clone(r.labels)
		top := r.standing().top
		place, votes := r.place, r.plan.Votes
		final = func(e store.Entry) (string, string) {
			if label, reviewed := labels[e.Index]; reviewed {
				return label.Answer, sourceReview
			}
			at := place[e.Index]
			if 0 <= at && at < top && votes[e.Index] == checksum(e.Result.WithUnit()) {
				return e.Result.WithUnit(), sourceVote
			}
			return "", sourcePending
		}
		return nil, nil
	})
	return final, err
}
