package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// An Entry is one row of a part, with its result.
type Entry struct {
	Part  int // in [Header.Parts]
	Index int // among the part's rows, from 0
	Item
	Result mirror.Result
}

// Put stores an entry of a run, in place of any earlier one for its row.
func (s *Store) Put(runID string, e Entry) error {
	r := e.Result
	r.Trace = nil
	var correct any // NULL without a known answer
	if r.Correct != nil {
		correct = bit(*r.Correct)
	}
	failed := r.Error != ""

	_, err := s.exec(`
		INSERT INTO mirror_results
			(run_id, part, row_index, failed, abstained, correct, replies, item, result, trace, lost)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (run_id, part, row_index) DO UPDATE SET
			failed = excluded.failed, abstained = excluded.abstained, correct = excluded.correct,
			replies = excluded.replies, item = excluded.item, result = excluded.result,
			trace = excluded.trace, lost = excluded.lost`,
		runID, e.Part, e.Index, bit(failed), bit(r.Abstained && !failed), correct, r.Samples+r.Reflections,
		toJSON{e.Item}, toJSON{r}, toJSON{e.Result.Trace}, r.Lost)
	if failure, ok := errors.AsType[*Error](err); ok && !failure.Passing {
		if removed := s.missing(s.command, runID); errors.Is(removed, ErrRemoved) {
			return removed
		}
	}
	return err
}

// RemoveFailed deletes the entries of a run's rows that failed or lost calls.
func (s *Store) RemoveFailed(runID string) error {
	_, err := s.exec(`DELETE FROM mirror_results WHERE run_id = $1 AND (failed = 1 OR lost > 0)`, runID)
	return err
}

// Answered returns, in order, the rows of a part from first to last that have an entry.
func (s *Store) Answered(ctx context.Context, runID string, part, first, last int) ([]int, error) {
	return query(ctx, s, scanValue[int], `
		SELECT row_index FROM mirror_results
		WHERE run_id = $1 AND part = $2 AND row_index BETWEEN $3 AND $4 ORDER BY row_index`, runID, part, first, last)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Detail says how much of an entry to read.
type Detail bool

// The levels of detail.
const (
	Brief  Detail = false // without the result's trace
	Traced Detail = true
)

// Entries yields the entries of a part in the order of their rows. An unfinished
// run may have gaps. It reads a page at a time: a small one first, and then as
// many rows as should fit in a few megabytes.
func (s *Store) Entries(ctx context.Context, runID string, part int, detail Detail) iter.Seq2[Entry, error] {
	const maxRows, maxBytes = 128, 4 << 20
	return func(yield func(Entry, error) bool) {
		next := pageQuery{runID: runID, part: part, size: 4, detail: detail}
		for {
			page, bytes, err := s.page(ctx, next)
			if err == nil && len(page) < next.size { // the end, unless the rest was removed
				err = s.missing(ctx, runID)
			}
			if err != nil {
				yield(Entry{}, err)
				return
			}

			for _, e := range page {
				if !yield(e, nil) {
					return
				}
				next.from = e.Index + 1
			}
			if len(page) < next.size {
				return
			}
			next.size = max(1, min(2*next.size, maxRows, next.size*maxBytes/bytes))
		}
	}
}

// Entry returns one entry, with its trace.
func (s *Store) Entry(ctx context.Context, runID string, part, index int) (Entry, error) {
	page, _, err := s.page(ctx, pageQuery{runID: runID, part: part, from: index, size: 1, detail: Traced})
	if err != nil {
		return Entry{}, err
	}
	if len(page) == 0 || page[0].Index != index {
		notFound := llm.Invalid("the result of row %d is %w", index+1, ErrNotFound)
		return Entry{}, cmp.Or(s.missing(ctx, runID), notFound)
	}
	return page[0], nil
}

// A pageQuery asks for up to size entries of a part, from an index on.
type pageQuery struct {
	runID  string
	part   int
	from   int
	size   int
	detail Detail
}

// page returns some entries, and how many bytes they were stored in.
func (s *Store) page(ctx context.Context, q pageQuery) (page []Entry, bytes int, err error) {
	scan := func(rows *sql.Rows) (Entry, error) {
		e := Entry{Part: q.part}
		var item, result, trace []byte
		if err := rows.Scan(&e.Index, &item, &result, &trace); err != nil {
			return e, err
		}
		bytes += len(item) + len(result) + len(trace)
		err := errors.Join(
			json.Unmarshal(item, &e.Item),
			json.Unmarshal(result, &e.Result),
			json.Unmarshal(trace, &e.Result.Trace),
		)
		return e, err
	}

	traceColumn := `'null'`
	if q.detail == Traced {
		traceColumn = `trace`
	}
	page, err = query(ctx, s, scan, `
		SELECT row_index, item, result, `+traceColumn+` FROM mirror_results
		WHERE run_id = $1 AND part = $2 AND row_index >= $3 ORDER BY row_index LIMIT $4`,
		q.runID, q.part, q.from, q.size)
	return page, bytes, err
}

// Counts sum up the results that a run has so far.
type Counts struct {
	Done      int `json:"done"` // failed rows included
	Failed    int `json:"failed"`
	Abstained int `json:"abstained"` // failed rows apart
	// Known counts the done rows with a known answer, and Correct those answered rightly.
	Known   int `json:"known"`
	Correct int `json:"correct"`
	// Replies counts those that the results rest on, reflections included.
	Replies int `json:"-"`
}

// Count counts the results of a run.
func (s *Store) Count(ctx context.Context, runID string) (Counts, error) {
	scan := func(rows *sql.Rows) (c Counts, err error) {
		err = rows.Scan(&c.Done, &c.Failed, &c.Abstained, &c.Known, &c.Correct, &c.Replies)
		return c, err
	}
	return queryOne(ctx, s, scan, `
		SELECT COUNT(*), COALESCE(SUM(failed), 0), COALESCE(SUM(abstained), 0),
			COUNT(correct), COALESCE(SUM(correct), 0), COALESCE(SUM(replies), 0)
		FROM mirror_results WHERE run_id = $1`, runID)
}
