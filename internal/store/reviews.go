package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/mirror/mirror"
)

// A Step is one change to the review of a run. A review is its steps, numbered
// from 0 and never altered. A step is stored as JSON, so its fields, and those
// of the types in it, may be added to but never changed.
type Step struct {
	// Plan begins the review, or begins it anew while it has had no label.
	Plan *Plan `json:"plan,omitempty"`
	// Audit sets how many rows to audit.
	Audit *int `json:"audit,omitempty"`
	// Labels replace any earlier ones of their rows.
	Labels []Label `json:"labels,omitempty"`
	// Undo takes back the label of this row.
	Undo *int `json:"undo,omitempty"`
	// Failure notes a row for which a model gave no label.
	Failure *Failure `json:"failure,omitempty"`
}

// A Failure is one try of a model that gave a row no label.
type Failure struct {
	Row int `json:"row"`
	// Unreadable says that all replies came, and held no answer.
	Unreadable bool `json:"unreadable,omitempty"`
}

// Terms are what a review promises, and who judges it.
type Terms struct {
	MaxError float64 `json:"max_error"`
	Delta    float64 `json:"delta"`
	// Always lists the labels whose rows all go to the queue.
	Always []string `json:"always_review,omitempty"`
	// Model names the reviewer, unless that is a person.
	Model string `json:"model,omitempty"`
	// Asked is that model's task in JSON, with the settings that were given and no address.
	Asked string `json:"asked,omitempty"`
}

// A Plan is all that a review fixes before its first label.
type Plan struct {
	Terms
	// Seed gives the order of the audit.
	Seed string `json:"seed"`
	// Ranking lists the rows that may keep their vote, the most trusted first.
	Ranking []int `json:"ranking"`
	// Votes holds the CRC-32 of each row's answer, to tell if it changes later.
	Votes []uint32 `json:"votes"`
}

// A Label is a reviewer's answer for a row.
type Label struct {
	Row int `json:"row"` // an [Entry.Index]
	// Answer is in canonical form, and empty if the reviewer could not tell.
	Answer string `json:"answer"`
	// Agrees says that it is the same as the vote's answer.
	Agrees bool `json:"agrees,omitempty"`
	// Audit says that it was given for the audit, without sight of the vote.
	// Vote is then the vote's answer.
	Audit bool   `json:"audit,omitempty"`
	Vote  string `json:"vote,omitempty"`
	// GivenUp says that a model kept failing on the row, and that the user gave it up.
	GivenUp bool `json:"given_up,omitempty"`
	// Usage is what it took, if a model gave it.
	Usage mirror.Usage `json:"usage,omitzero"`
}

// AddStep stores a step under its number, and reports false if that is taken.
// The caller then reads what it has missed, and thinks again.
func (s *Store) AddStep(runID string, number int, step Step) (bool, error) {
	added, err := s.exec(`
		INSERT INTO mirror_review_steps (run_id, number, created_at, step) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING`, runID, number, time.Now().UnixMicro(), toJSON{step})
	return added > 0, err
}

// Steps returns the steps of a run's review, from the given number on.
func (s *Store) Steps(ctx context.Context, runID string, from int) ([]Step, error) {
	return query(ctx, s, func(rows *sql.Rows) (step Step, err error) {
		err = rows.Scan(fromJSON{&step})
		return step, err
	}, `SELECT step FROM mirror_review_steps WHERE run_id = $1 AND number >= $2 ORDER BY number`, runID, from)
}
