package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"

	"github.com/mirror/mirror"
)

// Remove deletes a run, with its results and its review. Its replies stay in the journal.
func (s *Store) Remove(id string) error {
	_, err := s.execWithin(bulk*s.Patience, `DELETE FROM mirror_runs WHERE id = $1`, id)
	return err
}

// unpaid selects the replies whose run has been removed.
const unpaid = `NOT EXISTS (SELECT 1 FROM mirror_runs WHERE id = mirror_replies.run_id)`

// RemoveReplies deletes every reply that no stored run has paid for or reused,
// and counts them. A SQLite file then holds no trace of anything deleted from it.
func (s *Store) RemoveReplies(ctx context.Context) (int64, error) {
	unrecorded, err := query(ctx, s, scanText, `SELECT run_id FROM mirror_reuses WHERE request = ''`)
	if err != nil {
		return 0, err
	}
	for _, id := range unrecorded {
		if err := s.recoverReuses(ctx, id); err != nil {
			return 0, err
		}
	}

	removed, err := s.execWithin(bulk*s.Patience, `DELETE FROM mirror_replies WHERE `+unpaid+`
		AND NOT EXISTS (SELECT 1 FROM mirror_reuses WHERE request = mirror_replies.request)`)
	if err != nil {
		return 0, err
	}
	return removed, s.scrub(ctx)
}

// scrub rids the store's files of what has been deleted.
func (s *Store) scrub(ctx context.Context) error {
	scrub := func(ctx context.Context) error { return s.engine.scrub(ctx, s.db) }
	return s.failure(s.retryWithin(ctx, bulk*s.Patience, scrub))
}

// recoverReuses records which replies of removed runs were reused by a run that
// is older than format 3. They are those whose content stands in its traces.
func (s *Store) recoverReuses(ctx context.Context, runID string) error {
	traced, err := s.tracedContent(ctx, runID)
	if err != nil {
		return err
	}

	type stored struct {
		request string
		reply   mirror.Reply
	}
	scan := func(rows *sql.Rows) (r stored, err error) {
		err = rows.Scan(&r.request, fromJSON{&r.reply})
		return r, err
	}
	for after := ""; ; {
		page, err := query(ctx, s, scan, `SELECT request, reply FROM mirror_replies
			WHERE request > $1 AND `+unpaid+` ORDER BY request LIMIT 256`, after)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			after = r.request
			if !traced[contentOf(r.reply)] {
				continue
			}
			if err := s.recordReuse(runID, r.request); err != nil {
				return err
			}
		}
	}
}

// content is a hash of what a model wrote in a reply.
type content [sha256.Size]byte

func contentOf(r mirror.Reply) content {
	data, _ := json.Marshal([]any{r.Text, r.Reasoning, r.ToolCalls}) // it was read from JSON
	return sha256.Sum256(data)
}

// tracedContent returns the content of every reply in a run's traces.
func (s *Store) tracedContent(ctx context.Context, runID string) (map[content]bool, error) {
	run, err := queryOne(ctx, s, scanRun, selectRuns+`WHERE id = $1`, runID)
	if err != nil {
		return nil, err
	}
	traced := map[content]bool{}
	for part := range run.Parts {
		for e, err := range s.Entries(ctx, runID, part, Traced) {
			if err != nil {
				return nil, err
			}
			for _, call := range e.Result.Trace {
				traced[contentOf(call.Reply)] = true
			}
		}
	}
	return traced, nil
}
