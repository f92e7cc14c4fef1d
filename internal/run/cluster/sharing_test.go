package cluster

import (
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/testenv/postgres"
)

// This file tests a database that holds more than this version's queue.

func (r rig) count(from string) int {
	r.Helper()
	return postgres.Value[int](r.T, r.url, `SELECT COUNT(*) FROM `+from)
}

// serveCounting starts a sound worker, and returns the count of its calls.
func (r rig) serveCounting() *atomic.Int64 {
	calls := new(atomic.Int64)
	r.serve(func(string) error {
		calls.Add(1)
		return nil
	})
	return calls
}

// queueAll queues the run's rows, and does not wait for them.
func (r rig) queueAll() {
	f, err := r.Cluster.follow(r.Context(), r.run, func(run.QueueState) {})
	must(r.T, err)
	must(r.T, r.submit(r.Context(), f, r.items()))
}

// addOtherProgram puts River in its default schema, with a long job and a finished one
// that a worker's settings would have discarded and deleted. The function that it
// returns checks that they are as they were, and that no worker has joined that River.
func (r rig) addOtherProgram() (checkUntouched func()) {
	migrator, err := rivermigrate.New(riverpgxv5.New(r.pool), &rivermigrate.Config{Logger: noLog})
	must(r.T, err)
	_, err = migrator.Migrate(r.Context(), rivermigrate.DirectionUp, nil)
	must(r.T, err)
	postgres.Exec(r.T, r.url, fmt.Sprintf(`
		INSERT INTO river_job (kind, args, max_attempts, state, attempt, attempted_at, finalized_at, metadata) VALUES
			('report', '{"run": "%s"}', 5, 'running', 1, now() - interval '1 hour', NULL, '{"output": "half"}'),
			('email', '{}', 5, 'completed', 1, now() - interval '1 hour', now() - interval '1 hour', '{}')`, r.run.ID))

	const query = `SELECT json_agg(job ORDER BY id)::text FROM river_job AS job WHERE kind <> 'mirror_row'`
	before := postgres.Value[string](r.T, r.url, query)
	return func() {
		r.Helper()
		if after := postgres.Value[string](r.T, r.url, query); after != before {
			r.Errorf("the other program's jobs were\n%s\nand are\n%s", before, after)
		}
		if r.count(`river_leader`)+r.count(`river_queue`) > 0 {
			r.Error("a worker has joined the other program's River")
		}
	}
}

func (r rig) testOtherProgram() {
	checkUntouched := r.addOtherProgram()
	r.serveCounting()
	r.wantRun(0, rows, nil)
	must(r.T, r.Cancel(r.Context(), r.run.ID))
	checkUntouched()
}

// A worker would cancel the jobs of another store, since it does not find their run.
func (r rig) testOtherStore() {
	postgres.Exec(r.T, r.url, `CREATE SCHEMA "Team B"`)
	other := newRig(r.T, r.url+"&search_path=%22Team%20B%22")
	other.queueAll()

	r.serveCounting()
	r.wantRun(0, rows, nil)
	if n := r.count(other.jobTable() + ` WHERE state = 'available' AND attempt = 0`); n != rows {
		r.Errorf("%d of the other store's jobs are as they were, want %d", n, rows)
	}
}

func (r rig) testMissingPrivilege(pg *postgres.Server) {
	for _, remedy := range []string{"the advice", "a schema made for the user"} {
		owner := pg.Database(r.T)
		guest := pg.Guest(r.T, owner)
		postgres.Exec(r.T, owner, `GRANT CREATE ON SCHEMA public TO PUBLIC`, `CREATE TABLE river_job (id BIGINT)`)
		st, err := store.Open(r.Context(), guest)
		must(r.T, err)
		_, err = Open(r.Context(), st, guest)
		must(r.T, st.Close())

		statement := regexp.MustCompile(`GRANT [^']+`).FindString(fmt.Sprint(err))
		if statement == "" {
			r.Fatalf("got the error %v; want one that advises a grant", err)
		}
		if remedy != "the advice" {
			user := postgres.Value[string](r.T, guest, `SELECT current_user::text`)
			statement = `CREATE SCHEMA mirror_queue AUTHORIZATION ` + user
		}
		postgres.Exec(r.T, owner, statement)

		granted := newRig(r.T, guest)
		granted.serveCounting()
		granted.wantRun(0, rows, nil)
	}
}

func (r rig) testEarlierVersion() {
	r.queueAll()
	header := r.run.Header
	header.Version = "v2"
	upgraded, err := r.store.Begin(r.Context(), header)
	must(r.T, err)
	if upgraded.ID != r.run.ID {
		r.Fatal("the upgrade began another run")
	}

	r.run = upgraded
	r.serveCounting()
	r.wantRun(0, rows, nil)
	if n := r.count(r.jobTable() + ` WHERE queue = '` + queueFor("v1", []string{"vllm/m"}) + `'`); n > 0 {
		r.Errorf("%d jobs are left in the earlier version's queue", n)
	}
}

// queueAsFormat2 queues the run's rows as the release with format 2 did. It does so for
// another run too.
func (r rig) queueAsFormat2() {
	_, err := r.pool.Exec(r.Context(), `
		INSERT INTO river_job (kind, queue, max_attempts, args)
		SELECT 'mirror_row', $3, 8, jsonb_build_object(
			'run', run, 'part', 0, 'index', i, 'models', ARRAY['vllm/m'],
			'asked', format('[{"Part":0,"Item":{"Index":%s,"Question":"q%s"}}]', i, i))
		FROM generate_series(0, $2 - 1) AS i, unnest(ARRAY[$1, 'another']) AS run`,
		r.run.ID, rows, queueFor(r.run.Version, []string{"vllm/m"}))
	must(r.T, err)
}

// wantFormerQueueCleared checks that only the other run has jobs in the default schema.
func (r rig) wantFormerQueueCleared() {
	r.Helper()
	all := r.count(`river_job WHERE kind = 'mirror_row'`)
	others := r.count(`river_job WHERE args->>'run' = 'another'`)
	if all != rows || others != rows {
		r.Errorf("%d jobs are left, of which %d are the other run's; want only its %d", all, others, rows)
	}
}

// The earlier release has answered row 0. One of its workers has died on row 1, and
// another is still at row 2.
func (r rig) testFormerQueue() {
	checkUntouched := r.addOtherProgram()
	r.queueAsFormat2()
	must(r.T, r.store.Put(r.run.ID, store.Entry{Index: 0}))
	jobs := `kind = 'mirror_row' AND args->>'run' = '` + r.run.ID + `'`
	update := func(index, change string) {
		postgres.Exec(r.T, r.url, `UPDATE river_job SET `+change+` WHERE `+jobs+` AND args->>'index' = '`+index+`'`)
	}
	update("0", `state = 'completed', finalized_at = now()`)
	update("1", `state = 'running', attempted_at = now() - interval '1 minute'`)
	update("2", `state = 'running', attempted_at = now() - interval '1 minute',
		metadata = jsonb_build_object('output', now() + interval '1 minute')`)

	calls := r.serveCounting()
	var submitter sync.WaitGroup
	submitter.Go(func() { r.wantRun(0, rows-2, nil) })
	for r.count(`river_job WHERE `+jobs) > 2 && !r.Failed() {
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(time.Second) // in which row 2 must not be asked again
	must(r.T, r.store.Put(r.run.ID, store.Entry{Index: 2}))
	update("2", `state = 'completed', finalized_at = now()`)
	submitter.Wait()

	if calls.Load() != rows-2 {
		r.Errorf("%d calls, want %d", calls.Load(), rows-2)
	}
	r.wantFormerQueueCleared()
	checkUntouched()
}

func (r rig) testCancelFormerQueue() {
	checkUntouched := r.addOtherProgram()
	r.queueAsFormat2()
	must(r.T, r.Cancel(r.Context(), r.run.ID))
	r.wantFormerQueueCleared()
	checkUntouched()
}
