package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/mirror/mirror/internal/model/limit"
)

// River takes a job back once it has run for longer than its timeout. No fixed
// timeout would do: one call may take ten minutes, yet the rows of a dead worker
// should return in one. So a long job keeps recording the time, as its output,
// and its timeout counts from the last of these heartbeats.
const (
	heartbeatInterval = 5 * time.Second
	// maxSilence is how long a job may go without a heartbeat. River checks every 30 seconds.
	maxSilence = 20 * time.Second
)

// isAlive is the condition in SQL that a running job's worker has not gone silent.
var isAlive = fmt.Sprintf(`GREATEST(attempted_at, (metadata->>'output')::timestamptz) > now() - interval '%.0f s'`,
	maxSilence.Seconds())

// An attemptID names one try at a job.
type attemptID struct {
	job    int64
	number int
}

// Timeout returns how long a job may run. River asks before it starts a job of
// this worker, which gets no limit, and when it looks for the lost jobs of any.
func (e *executor) Timeout(job *river.Job[rowJob]) time.Duration {
	const noLimit = -1
	if _, ours := e.held.Load(attemptID{job.ID, job.Attempt}); ours {
		return noLimit
	}

	var heartbeat time.Time
	_ = json.Unmarshal(job.Output(), &heartbeat) // a young job has no output
	return max(heartbeat.Sub(*job.AttemptedAt), 0) + maxSilence
}

// Middleware marks a job as this worker's, and sends its heartbeats, for as long as it is in progress.
func (e *executor) Middleware(*rivertype.JobRow) []rivertype.WorkerMiddleware {
	hold := func(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
		id := attemptID{job.ID, job.Attempt}
		e.held.Store(id, true)
		defer e.held.Delete(id)

		working, done := context.WithCancel(context.Background())
		defer done()
		go e.sendHeartbeats(working, job)
		return work(ctx)
	}
	return []rivertype.WorkerMiddleware{river.WorkerMiddlewareFunc(hold)}
}

// sendHeartbeats keeps a job's output at the time by the database's clock, until ctx ends.
func (e *executor) sendHeartbeats(ctx context.Context, job *rivertype.JobRow) {
	began := time.Now()
	for limit.Sleep(ctx, heartbeatInterval) == nil {
		// If this fails for good, the job is done twice at worst.
		_ = e.store.Retry(ctx, func(ctx context.Context) error {
			now := job.AttemptedAt.Add(time.Since(began))
			_, err := e.jobs.JobUpdate(ctx, job.ID, &river.JobUpdateParams{Output: now})
			return err
		})
	}
}
