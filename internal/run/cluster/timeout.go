package cluster

import (
	"context"
	"encoding/json"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/mirror/mirror/internal/model/limit"
)

// River takes a job back once it has run for longer than its timeout. No fixed
// timeout would do: one call may take ten minutes, yet the rows of a dead worker
// should return in one. So a long job keeps recording how far it has come, as
// its output, and its timeout counts from there.
const (
	// beat is the time between two records.
	beat = 5 * time.Second
	// silence is how long a job may go without one. River looks every 30 seconds.
	silence = 20 * time.Second
)

// Timeout is asked for before a job is worked, and by River's rescuer.
func (s *shift) Timeout(job *river.Job[row]) time.Duration {
	if _, ours := s.held.Load(attempt{job.ID, job.Attempt}); ours {
		return -1 // none
	}
	var reached time.Time
	_ = json.Unmarshal(job.Output(), &reached) // a young job has no output
	return max(reached.Sub(*job.AttemptedAt), 0) + silence
}

type attempt struct {
	job    int64
	number int
}

// Middleware holds a job, and records its time, for as long as it is worked.
func (s *shift) Middleware(*rivertype.JobRow) []rivertype.WorkerMiddleware {
	hold := func(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
		s.held.Store(attempt{job.ID, job.Attempt}, true)
		defer s.held.Delete(attempt{job.ID, job.Attempt})
		working, done := context.WithCancel(context.Background())
		defer done()
		go s.record(working, job)
		return work(ctx)
	}
	return []rivertype.WorkerMiddleware{river.WorkerMiddlewareFunc(hold)}
}

// record keeps a job's output at the time by the database's clock, until ctx ends.
func (s *shift) record(ctx context.Context, job *rivertype.JobRow) {
	for began := time.Now(); limit.Sleep(ctx, beat) == nil; {
		// If this fails for good, the job is done twice at worst.
		_ = s.store.Persist(ctx, func(ctx context.Context) error {
			_, err := s.jobs.JobUpdate(ctx, job.ID, &river.JobUpdateParams{Output: job.AttemptedAt.Add(time.Since(began))})
			return err
		})
	}
}
