package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/keylock"
	"github.com/mirror/mirror/internal/llm"
)

// A Journal keeps each reply under a hash of its request, and serves it again
// in place of a call. Errors are not kept.
type Journal struct {
	store    *Store
	runID    string
	since    int64                 // older replies are ignored, and replaced
	inFlight keylock.Locks[string] // by hash, so that of equal requests only one is paid for
	reused   atomic.Int64
}

// Journal returns the journal as a run sees it.
func (s *Store) Journal(run Run) *Journal {
	j := &Journal{store: s, runID: run.ID}
	if run.Fresh {
		j.since = run.Created.UnixMicro()
	}
	return j
}

// Reused returns how many calls the journal has saved.
func (j *Journal) Reused() int { return int(j.reused.Load()) }

// Wrap returns m behind the journal. A reply is committed before it is
// returned. Models with one identity share their replies.
func (j *Journal) Wrap(identity string, m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		hash, err := hashRequest(identity, req)
		if err != nil {
			return mirror.Reply{}, err
		}
		unlock, err := j.inFlight.Lock(ctx, hash)
		if err != nil {
			return mirror.Reply{}, err
		}
		defer unlock()

		reply, found, err := j.get(ctx, hash)
		if found {
			j.reused.Add(1)
		}
		if found || err != nil {
			return reply, err
		}

		reply, err = m.Complete(ctx, req)
		if err != nil {
			return reply, err
		}
		return j.put(ctx, hash, identity, reply)
	})
}

// get returns the reply that the journal holds, and records that the run needs it.
func (j *Journal) get(ctx context.Context, hash string) (reply mirror.Reply, found bool, err error) {
	var payer string
	scan := func(rows *sql.Rows) (r mirror.Reply, err error) {
		err = rows.Scan(fromJSON{&r}, &payer)
		return r, err
	}
	replies, err := query(ctx, j.store, scan,
		`SELECT reply, run_id FROM mirror_replies WHERE request = $1 AND created_at >= $2`, hash, j.since)
	if err != nil || len(replies) == 0 {
		return reply, false, err
	}

	if payer != j.runID {
		err = j.store.recordReuse(j.runID, hash)
	}
	return replies[0], true, err
}

// recordReuse keeps another run's reply from [Store.RemoveReplies] for as long as this run is stored.
func (s *Store) recordReuse(runID, hash string) error {
	_, err := s.exec(`
		INSERT INTO mirror_reuses (request, run_id) SELECT $1, id FROM mirror_runs WHERE id = $2
		ON CONFLICT DO NOTHING`, hash, runID)
	return err
}

// put stores a reply, and returns the one that the journal then holds. That is
// another process's if it was first, so that all who share a store agree.
func (j *Journal) put(ctx context.Context, hash, identity string, reply mirror.Reply) (mirror.Reply, error) {
	changed, err := j.store.exec(`
		INSERT INTO mirror_replies (request, model, run_id, created_at, input_tokens, output_tokens, reply)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (request) DO UPDATE SET
			run_id = excluded.run_id, created_at = excluded.created_at,
			input_tokens = excluded.input_tokens, output_tokens = excluded.output_tokens, reply = excluded.reply
		WHERE mirror_replies.created_at < $8`,
		hash, identity, j.runID, max(time.Now().UnixMicro(), j.since),
		reply.InputTokens, reply.OutputTokens, toJSON{reply}, j.since)
	if err != nil || changed > 0 {
		return reply, err
	}

	first, found, err := j.get(ctx, hash)
	if found || err != nil {
		return first, err
	}
	return reply, nil
}

// Paid sums up the replies in the journal that a run paid for.
func (s *Store) Paid(ctx context.Context, runID string) (mirror.Usage, error) {
	scan := func(rows *sql.Rows) (u mirror.Usage, err error) {
		err = rows.Scan(&u.Calls, &u.InputTokens, &u.OutputTokens)
		return u, err
	}
	return queryOne(ctx, s, scan, `
		SELECT COUNT(*), COALESCE(SUM(input_tokens), 0), COALESCE(SUM(output_tokens), 0)
		FROM mirror_replies WHERE run_id = $1`, runID)
}

// hashRequest hashes all that decides a reply. Stored replies are found by it,
// so it must never change for a request that can be made today.
func hashRequest(identity string, req mirror.Request) (string, error) {
	h := sha256.New()
	err := json.NewEncoder(h).Encode(struct {
		Model       string                     `json:"model"`
		Messages    []mirror.Message           `json:"messages"`
		Extra       map[string]json.RawMessage `json:"extra,omitempty"`
		Schema      json.RawMessage            `json:"schema,omitempty"`
		Temperature *float64                   `json:"temperature,omitempty"`
		MaxTokens   int                        `json:"max_tokens,omitempty"`
		Seed        int32                      `json:"seed"`
		Logprobs    int                        `json:"logprobs,omitempty"`
		Attachments []string                   `json:"attachments,omitempty"`
	}{identity, req.Messages, llm.WithoutInert(req.Extra), req.Schema, req.Temperature, req.MaxTokens, req.Seed,
		req.Logprobs, llm.Digests(req.Attachments)})
	return hex.EncodeToString(h.Sum(nil)), err
}
