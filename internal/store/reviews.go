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
	// Sources says of other runs, by their IDs, whether their labels hold for this one.
	Sources map[string]bool `json:"sources,omitempty"`
	// Teach sets how many rows to teach, and Audit how many to audit.
	Teach *int `json:"teach,omitempty"`
	Audit *int `json:"audit,omitempty"`

	// Remove takes back the labels of some rows. Format 2 had Undo, for one row.
	Remove []int `json:"remove,omitempty"`
	Undo   *int  `json:"undo,omitempty"`
	// Labels replace any earlier ones of their rows.
	Labels []Label `json:"labels,omitempty"`
	// Again lists rows to be asked because the task does not allow the label that they had.
	Again []int `json:"again,omitempty"`
	// Failure notes a row for which a model gave no label.
	Failure *Failure `json:"failure,omitempty"`

	// Round adds a round of teaching, and Facts say what had been learned by then.
	Round *Round `json:"round,omitempty"`
	Facts *Facts `json:"facts,omitempty"`
	// Plan begins the review or ends its teaching, or does so anew while the audit has
	// had no label. The rows that have a label by then take no part in the audit.
	Plan *Plan `json:"plan,omitempty"`

	// Time is when the step was stored.
	Time time.Time `json:"-"`
}

// A Round is rows that are labelled before the learner is fitted again.
type Round struct {
	Rows []int `json:"rows"`
	// Guesses has the learner's answer for each of Rows.
	Guesses     []string `json:"guesses"`
	Spreadsheet bool     `json:"spreadsheet,omitempty"`
}

// Facts tell what a learner has learned. A row's first answer is that of the column
// under check, or else the vote's.
type Facts struct {
	// Rows counts those learned from. The first answer was right on FirstRight of
	// them, and the learner, with the row's own label hidden, on LearnerRight.
	Rows         int `json:"rows"`
	FirstRight   int `json:"first_right"`
	LearnerRight int `json:"learner_right"`
	// Changed counts the other rows whose answer it changes, most often From one label To another.
	Changed int    `json:"changed"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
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
	// Check names the column whose labels are being finished.
	Check string `json:"check,omitempty"`
}

// A Plan is all that a review fixes before its audit.
type Plan struct {
	Terms
	// Seed gives the order of the audit.
	Seed string `json:"seed"`
	// InHand says that the review takes labels which were given elsewhere. One of format 2 does not.
	InHand bool `json:"in_hand,omitempty"`
	// Teaching says that the fields below await the learner, and Learned that they are the learner's.
	Teaching bool `json:"teaching,omitempty"`
	Learned  bool `json:"learned,omitempty"`

	// Ranking lists the rows that may keep their answer, the most trusted first.
	Ranking []int `json:"ranking"`
	// Answers holds, by row, those answers that are not the vote's.
	Answers map[int]string `json:"answers,omitempty"`
	// Votes holds the CRC-32 of each row's vote, to tell if it changes later.
	Votes []uint32 `json:"votes"`
}

// A Label is a reviewer's answer for a row.
type Label struct {
	Row int `json:"row"` // an [Entry.Index]
	// Answer is in canonical form, and empty if the reviewer could not tell.
	Answer string `json:"answer"`
	// Agrees says that it is the same as the plan's answer.
	Agrees bool `json:"agrees,omitempty"`
	// Audit says that it was given without sight of that answer.
	Audit bool `json:"audit,omitempty"`
	// GivenUp says that a model kept failing on the row, and that the user gave it up.
	GivenUp bool `json:"given_up,omitempty"`
	// Usage is what it took, if a model gave it.
	Usage mirror.Usage `json:"usage,omitzero"`
	// Tab names the browser's tab in which it was given.
	Tab string `json:"tab,omitempty"`

	// Key is the same for equal rows, in any run. Format 2 had none.
	Key string `json:"key,omitempty"`
	// Copy says that it was given to an equal row.
	Copy bool `json:"copy,omitempty"`
	// Known says that it is the file's known answer. Over is the known answer that
	// the row had when any other label was given.
	Known bool   `json:"known,omitempty"`
	Over  string `json:"over,omitempty"`

	// Run, Model and Time are set where it is not from this review's reviewer. They say
	// in which run it was given, by which model unless by a person, and when.
	Run   string    `json:"run,omitempty"`
	Model string    `json:"model,omitempty"`
	Time  time.Time `json:"time,omitzero"`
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
		var created int64
		err = rows.Scan(fromJSON{&step}, &created)
		step.Time = time.UnixMicro(created)
		return step, err
	}, `SELECT step, created_at FROM mirror_review_steps
		WHERE run_id = $1 AND number >= $2 ORDER BY number`, runID, from)
}

// Reviewed returns the IDs of the runs whose review has begun.
func (s *Store) Reviewed(ctx context.Context) ([]string, error) {
	return query(ctx, s, scanValue[string], `SELECT run_id FROM mirror_review_steps WHERE number = 0`)
}
