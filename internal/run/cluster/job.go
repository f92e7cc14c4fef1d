package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

const jobKind = "mirror_row"

// A rowJob is one row of a file, in all the parts of a run that put it to the
// same models. Those share replies, for which two workers would both pay.
type rowJob struct {
	Run   string `json:"run"   river:"unique"`
	Part  int    `json:"part"  river:"unique"` // the first of those parts
	Index int    `json:"index" river:"unique"`
	// Models are those that it takes.
	Models []string `json:"models"`
	// Asked is a list of run.Row in JSON, for the parts that have no result. As a string
	// it can hold the NUL characters that jsonb cannot, and River's index takes it as one value.
	Asked string `json:"asked"`
}

// Kind implements [river.JobArgs].
func (rowJob) Kind() string { return jobKind }

// InsertOpts lets a row be queued again, but only once its job has ended.
func (rowJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{
		MaxAttempts: 2 * patientAttempts,
		UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
			rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
			rivertype.JobStateRunning, rivertype.JobStateScheduled,
		}},
	}
}

// modelsOf returns the models that a part takes, sorted, as PROVIDER/NAME. Workers
// know a model by that alone.
func modelsOf(p store.Part) []string {
	var names []string
	for task := &p.Task; task != nil; task = task.Then {
		for _, source := range task.Models {
			names = append(names, run.NameOf(source).Short())
		}
		if task.Reflector != nil {
			names = append(names, run.NameOf(*task.Reflector).Short())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// queueFor returns the queue of the jobs that take exactly these models, given
// sorted. Each version has its own, since another may vote otherwise.
func queueFor(version string, names []string) string {
	key, _ := json.Marshal(append([]string{version}, names...))
	sum := sha256.Sum256(key)
	return fmt.Sprintf("mirror_%x", sum[:12])
}

// queuesServedBy returns the queue of every set of the models, given sorted.
func queuesServedBy(version string, names []string) (queues []string) {
	sets := [][]string{nil}
	for _, name := range names {
		for _, set := range sets {
			set = append(slices.Clip(set), name)
			sets = append(sets, set)
			queues = append(queues, queueFor(version, set))
		}
	}
	return queues
}
