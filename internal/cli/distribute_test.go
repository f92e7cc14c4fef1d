//go:build unix

package cli

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/postgres"
	"github.com/mirror/mirror/internal/testenv/standin"
)

func TestDistributedRunSurvivesKillAndRestart(t *testing.T) {
	if testing.Short() {
		t.Skip("waits about a minute for River to take back a dead worker's rows")
	}
	t.Parallel()
	const rows, slots = 10_000, 16
	pg := postgres.Start(t, "fsync=off")
	db := pg.Database(t)
	input := sums(t, rows)
	server := standin.Start(t, standin.Config{Delay: 2 * time.Millisecond})
	const run = "run -m vllm/adder --samples 3 --wave 2 --trace"

	submitter := spawn(t, run, input, "--distribute", "--db", db)
	worker := func() *process {
		return spawn(t, "worker -m vllm/adder --base-url", server.URL, "--db", db).says("Working on")
	}
	first := worker()
	second := worker()
	third := worker()
	second.gets(syscall.SIGKILL).exits(-1)
	until(t, "the middle of the run", func() bool { return server.Calls() > rows })
	restartedAt := server.Calls()
	pg.Restart(t, time.Second)

	local := standin.Start(t, standin.Config{})
	want := spawn(t, run, input, "--base-url", local.URL).exits(exitDone)
	got := submitter.exits(exitDone)
	sameLines(t, got, want)
	if n := strings.Count(got, "\n"); n != rows || restartedAt > local.Calls()*3/4 {
		t.Errorf("%d rows, with the restart at call %d of %d; want %d, and about the middle",
			n, restartedAt, local.Calls(), rows)
	}
	repeats := server.Repeats()
	if repeats > slots || server.Calls()-repeats != local.Calls() {
		t.Errorf("%d calls of which %d repeated; want %d distinct, and at most %d repeated",
			server.Calls(), repeats, local.Calls(), slots)
	}
	if countJobs(t, db, `errors IS NOT NULL`) == 0 {
		t.Error("no job was taken back, so the killed worker held none")
	}
	first.gets(syscall.SIGTERM).exits(exitDone)
	third.gets(syscall.SIGTERM).exits(exitDone)
	t.Logf("%d calls, %d repeated", server.Calls(), repeats)
}

// A vote that outlasts River's patience with a silent job is left with its worker.
func TestLongCallIsNotTakenBack(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for River's rescuer to pass")
	}
	t.Parallel()
	db := postgres.Start(t, "fsync=off").Database(t)
	server := standin.Start(t, standin.Config{Delay: 42 * time.Second})
	// The first worker leads, and judges the other's job besides its own.
	submitter := spawn(t, "run -m vllm/adder --method cot --distribute --db", db, sums(t, 2))
	for range 2 {
		spawn(t, "worker -m vllm/adder --concurrency 1 --base-url", server.URL, "--db", db).says("Working on")
	}
	submitter.exits(exitDone)
	rescued := countJobs(t, db, `errors IS NOT NULL`)
	if rescued > 0 || server.Calls() != 2 {
		t.Errorf("%d jobs taken back and %d calls; want 0 and 2", rescued, server.Calls())
	}
}

// countJobs counts the jobs in the queue that meet a condition in SQL.
func countJobs(t *testing.T, db, condition string) int {
	t.Helper()
	return postgres.Value[int](t, db, `SELECT COUNT(*) FROM mirror_queue.river_job WHERE `+condition)
}

func TestDistribute(t *testing.T) {
	t.Parallel()
	pg := postgres.Start(t, "fsync=off")
	for name, test := range map[string]func(t *testing.T, db string){
		"output equals a local run's":    testSameOutput,
		"leave and come back":            testDetach,
		"cancel and continue":            testCancel,
		"worker drains":                  testDrain,
		"worker with a bad key":          testBadKey,
		"a priced chain":                 testChain,
		"examples go with the rows":      testExamples,
		"documents go through the store": testDocuments,
	} {
		t.Run(name, func(t *testing.T) { test(t, pg.Database(t)) })
	}
}

func testSameOutput(t *testing.T, db string) {
	server := standin.Start(t, standin.Config{})
	input := sums(t, 60)
	profile := filepath.Join(t.TempDir(), "profile.json")
	odd := filepath.Join(t.TempDir(), "odd.jsonl")
	const chat = `[{"role": "user", "content": "5 and 6?"}, {"role": "assistant", "content": "11"}, ` +
		`{"role": "user", "content": "7 and 8?"}]`
	writeFile(t, odd, `{"question": "1 \u0000 <&> 2 é?", "answer": "3.0", "n": 1.50}
		{"question": `+chat+`, "answer": ["many", "15"]}`)

	spawn(t, "worker -m vllm/adder -m vllm/steady -m vllm/stubborn --base-url", server.URL, "--db", db)
	spawn(t, "calibrate -m vllm/adder --samples 5 --distribute --db", db, input, "-o", profile).exits(exitDone)

	for _, line := range []string{
		"run --trace " + odd,
		"run --trace --with vllm/stubborn --reflector vllm/steady --seed 7 --min-confidence 0.6 " + input,
		"run --trace --paper --limit 5 --system Count. --kind number " + input,
		"run --temperature 0 --kind json --limit 5 " + input,
		"run --trace --then vllm/steady --min-confidence 0.65 " +
			"--price vllm/adder=1,2 --price vllm/steady=10,20 --limit 20 " + input,
		"run --profile " + profile + " " + input,
		"eval --json -m vllm/steady --compare cot --compare mirror@6,wave=1 --limit 20 " + input,
	} {
		line += " -m vllm/adder --base-url " + server.URL
		local := spawn(t, line)
		spread := spawn(t, line, "--distribute", "--db", db)
		sameLines(t, withoutRun(spread.exits(exitDone)), withoutRun(local.exits(exitDone)))
		for said := range strings.Lines(local.said()) {
			if strings.HasPrefix(said, "warning:") {
				spread.says(said)
			}
		}
	}
}

// withoutRun drops the fields of an evaluation that tell which run it was.
func withoutRun(output string) string {
	return regexp.MustCompile(`"(run|created)":"[^"]*"`).ReplaceAllString(output, "")
}

func testDetach(t *testing.T, db string) {
	server := standin.Start(t, standin.Config{})
	input := sums(t, 30)
	run := "run -m vllm/adder --with vllm/steady " + input
	partial := spawn(t, "worker -m vllm/adder -m vllm/mute --base-url", server.URL, "--db", db).says("Serving")
	for range 2 {
		submitter := spawn(t, run, "--distribute", "--db", db)
		submitter.says("no worker is taking the rows").says("-m vllm/adder -m vllm/steady")
		submitter.gets(syscall.SIGINT).says("the same command comes back, and 'mirror runs cancel").exits(exitFailed)
	}
	jobs := countJobs(t, db, `TRUE`)
	if jobs != 30 || server.Calls() > 0 {
		t.Fatalf("%d jobs and %d calls; want 30 and 0", jobs, server.Calls())
	}
	partial.gets(syscall.SIGTERM).exits(exitDone)

	worker := spawn(t, "worker -m vllm/steady -m vllm/adder --base-url", server.URL, "--db", db)
	until(t, "every result", func() bool {
		return postgres.Value[int](t, db, `SELECT COUNT(*) FROM mirror_results`) == 30
	})
	worker.gets(syscall.SIGTERM).says("Answered 30 rows").exits(exitDone)
	got := spawn(t, run, "--distribute", "--db", db).says("30 of 30 rows").says("Spent 0 calls").exits(exitDone)
	sameLines(t, got, spawn(t, run, "--base-url", server.URL).exits(exitDone))
}

func testCancel(t *testing.T, db string) {
	stuck := standin.Start(t, standin.Config{Delay: time.Hour})
	run := "run -m vllm/adder --distribute " + sums(t, 1200) + " --method cot --db"
	worker := spawn(t, "worker -m vllm/adder --base-url", stuck.URL, "--db", db)
	submitter := spawn(t, run, db)
	until(t, "a call", func() bool { return stuck.Calls() > 0 })
	spawn(t, "runs cancel last --db", db).says("at 0 of 1,200 rows").exits(exitDone)
	submitter.says("was cancelled; the same command continues").exits(exitFailed)
	worker.gets(syscall.SIGTERM).exits(exitDone) // at once, so its calls have ended
	if list := spawn(t, "runs --db", db).exits(exitDone); !strings.Contains(list, "cancelled") {
		t.Errorf("the runs are\n%s", list)
	}
	if left := countJobs(t, db, `finalized_at IS NULL`); left > 0 {
		t.Errorf("%d jobs are left", left)
	}

	spawn(t, "worker -m vllm/adder --base-url", standin.Start(t, standin.Config{}).URL, "--db", db)
	spawn(t, run, db).says("Spent 1,200 calls").exits(exitDone)
	spawn(t, "runs cancel last --db", db).says("is done").exits(exitUsage)
}

func testDrain(t *testing.T, db string) {
	server := standin.Start(t, standin.Config{Delay: 300 * time.Millisecond})
	input := sums(t, 8)
	want, calls := unbroken(t, input)
	submitter := spawn(t, "run -m vllm/adder --distribute --db", db, input)
	worker := spawn(t, "worker -m vllm/adder --concurrency 3 --base-url", server.URL, "--db", db)
	until(t, "a call", func() bool { return server.Calls() > 0 })
	worker.gets(syscall.SIGTERM).exits(exitDone)
	if held := countJobs(t, db, `state = 'running' OR errors IS NOT NULL`); held > 0 {
		t.Errorf("%d jobs were not given back cleanly", held)
	}

	spawn(t, "worker -m vllm/adder --concurrency 50 --base-url", server.URL, "--db", db)
	sameLines(t, submitter.exits(exitDone), string(want))
	if server.Calls() != calls {
		t.Errorf("%d calls, want %d", server.Calls(), calls)
	}
}

func testBadKey(t *testing.T, db string) {
	const key = "sk-not-for-the-store"
	submitter := spawn(t, "run -m vllm/locked --distribute --db", db, sums(t, 40))
	server := standin.Start(t, standin.Config{})
	cmd := mirrorIn(t, t.TempDir(), "worker", "-m", "vllm/locked", "--base-url", server.URL, "--db", db)
	cmd.Env = append(cmd.Env, "VLLM_API_KEY="+key)
	log, err := cmd.CombinedOutput()
	showsPassword := bytes.Contains(log, []byte(postgres.Password))
	if exitStatus(err) != exitFailed || !bytes.Contains(log, []byte("the key was refused")) || showsPassword {
		t.Errorf("the worker ended with %v:\n%s", err, log)
	}

	submitter.says("no worker is taking the rows").gets(syscall.SIGINT).says("0 of 40 rows").exits(exitFailed)
	if n := countJobs(t, db, `state = 'available' AND attempt = 0`); n != 40 {
		t.Errorf("%d jobs are as they were, want 40", n)
	}
	all := postgres.Value[string](t, db, `SELECT database_to_xml(true, false, '')::text`)
	if strings.Contains(all, key) || !strings.Contains(all, "vllm/locked") {
		t.Errorf("the database holds the key, or not the run")
	}
}

func TestDistributeRefuses(t *testing.T) {
	const db = " --db postgres://127.0.0.1:1/unused"
	run := "run " + sums(t, 40) + " --distribute"
	const twoAddresses = "-m vllm/a@http://127.0.0.1:1 -m vllm/a@http://127.0.0.1:2"
	const sevenModels = "-m vllm/a -m vllm/b -m vllm/c -m vllm/d -m vllm/e -m vllm/f -m vllm/g"
	calibrate := "calibrate -o p.json --distribute " + sums(t, 40)
	for line, want := range map[string]string{
		run:                                     "--distribute needs a database that all the machines share",
		run + db + " --max-calls 5":             "--max-calls cannot be kept across workers",
		run + db + " --max-cost 5":              "--max-cost cannot be kept across workers",
		run + db + " --rpm 5":                   "--rpm does not go with --distribute",
		run + db + " --tpm 5":                   "--tpm does not go with --distribute",
		run + db + " --timeout 5s":              "--timeout does not go with --distribute",
		run + db + " --concurrency 5":           "--concurrency does not go with --distribute",
		run + db + " --method self -m replay/x": "workers do not serve replay models",
		"worker -m local" + db:                  "plain local may be another model",
		calibrate + db + " -m local":            "bound to a local model's weights",
		"worker -m vllm/a --db x.db":            "a worker needs a database that all the machines share",
		"worker -m replay/x" + db:               "workers do not serve replay models",
		"worker -m vllm/a --rpm 0" + db:         "--rpm",
		"worker " + twoAddresses + db:           "vllm/a is named at two addresses",
		"worker " + sevenModels + db:            "at most 6 models",
	} {
		p := spawn(t, line)
		p.exits(exitUsage)
		if !strings.Contains(p.said(), want) {
			t.Errorf("%s: want %q", line, want)
		}
	}
}
