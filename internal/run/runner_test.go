package run

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/testenv/standin"
)

// A transcript is a Console that keeps what it is told.
type transcript struct {
	mu    sync.Mutex
	lines []string
}

func (c *transcript) Note(message string) { c.Warn(message) }

func (c *transcript) Warn(warnings ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lines = append(c.lines, warnings...)
}

func (*transcript) Progress(func() (float64, string)) func() { return func() {} }
func (*transcript) Download(string, int64, int64)            {}
func (*transcript) Stdin(context.Context) io.Reader          { return strings.NewReader("") }

// A fixture is a working folder with a store, and a stand-in that MIRROR_MODEL names.
type fixture struct {
	*testing.T
	store  *store.Store
	server *standin.Server
}

func newFixture(t *testing.T) *fixture {
	t.Chdir(t.TempDir())
	f := &fixture{T: t, server: standin.Start(t, standin.Config{})}
	t.Setenv("MIRROR_MODEL", "vllm/steady@"+f.server.URL)
	st, err := store.Open(t.Context(), "store.db")
	f.must(err)
	t.Cleanup(func() { st.Close() })
	f.store = st
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) wantRefusal(err error, words string) {
	f.Helper()
	if !llm.IsInvalid(err) || !strings.Contains(err.Error(), words) {
		f.Errorf("got %v, want a refusal with %q", err, words)
	}
}

// write writes a file, and returns its name.
func (f *fixture) write(name, text string) string {
	f.Helper()
	f.must(os.WriteFile(name, []byte(text), 0o600))
	return name
}

// rows writes a file with a line for each of n rows, in which the format is given the row's index.
func (f *fixture) rows(name, header, format string, n int) string {
	var text strings.Builder
	text.WriteString(header)
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return f.write(name, text.String())
}

func (f *fixture) sums(n int) string {
	return f.rows("sums.csv", "question,answer\n", "What is %d plus 0?,%[1]d", n)
}

func newRunner(version string) *Runner { return &Runner{Console: new(transcript), Version: version} }

// job returns the job of answering a file by the task of a text.
func (f *fixture) job(path, taskText string) Job {
	f.Helper()
	spec, err := task.Read(f.write("task.yaml", taskText))
	f.must(err)
	plan, err := spec.Plan()
	f.must(err)
	set, err := newRunner("").Read(f.Context(), plan, path, dataset.Options{})
	f.must(err)
	f.Cleanup(func() { set.Close() })
	return Job{Command: "run", Parts: []Part{{Plan: plan, Set: set}}}
}

func (f *fixture) run(r *Runner, job Job) *Outcome {
	f.Helper()
	f.must(r.Check(job))
	outcome, err := r.Run(f.Context(), f.store, job)
	f.must(err)
	return outcome
}

func TestStoppedRunContinuesAndPaysOnce(t *testing.T) {
	f := newFixture(t)
	job := f.job(f.sums(10), "method: self")

	frugal := newRunner("v1")
	frugal.Budget.MaxCalls = 15
	stopped, err := frugal.Run(t.Context(), f.store, job)
	if err == nil || !strings.Contains(err.Error(), "the same command continues") || stopped.Summary.Done == 10 {
		t.Fatalf("%+v, %v", stopped, err)
	}

	done := f.run(newRunner("v1"), job)
	sum := done.Summary
	if done.Run.ID != stopped.Run.ID || sum.Correct != 10 || sum.Reused != 15 || f.server.Calls() != 40 {
		t.Errorf("run %s after %s, with %d calls in all: %+v", done.Run.ID, stopped.Run.ID, f.server.Calls(), sum)
	}
}

func TestFreshRunIsContinuedUntilItIsDelivered(t *testing.T) {
	f := newFixture(t)
	job := f.job(f.sums(2), "method: cot")
	job.Fresh = true

	first := f.run(newRunner("v1"), job)
	again := f.run(newRunner("v1"), job)
	f.must(again.Delivered())
	anew := f.run(newRunner("v1"), job)
	if again.Run.ID != first.Run.ID || anew.Run.ID == first.Run.ID || f.server.Calls() != 4 {
		t.Errorf("runs %s, %s and %s, with %d calls", first.Run.ID, again.Run.ID, anew.Run.ID, f.server.Calls())
	}
}

func TestRunOutlivesAnUpgrade(t *testing.T) {
	f := newFixture(t)
	job := f.job(f.sums(2), "method: cot")
	before := f.run(newRunner("v1"), job)
	after := f.run(newRunner("v2"), job)
	stored, err := f.store.Run(t.Context(), before.Run.ID)
	f.must(err)
	if after.Run.ID != before.Run.ID || stored.Version != "v2" {
		t.Errorf("run %s became %s, of version %s", before.Run.ID, after.Run.ID, stored.Version)
	}
}

func TestStoredTaskGivesItsPlanBack(t *testing.T) {
	f := newFixture(t)
	const text = "choices: 0, 1\nsamples: 3\nseed: 5\nmin-confidence: 0.9\nthen: vllm/big@URL\nprice: big=1,2"
	job := f.job(f.sums(2), strings.ReplaceAll(text, "URL", f.server.URL))
	part := f.run(newRunner("v1"), job).Run.Parts[0]

	plan, err := PlanOf(part.Task)
	f.must(err)
	price, _ := task.PricesOf(plan).Of(plan.Then.Voters[0])
	second := plan.Then.Vote
	if plan.Label() != "mirror@3 then vllm/big" || second.Seed != 5 || len(second.Choices) != 2 || price.Output != 2 {
		t.Errorf("%s, with a second vote of %+v at %+v", plan.Label(), second, price)
	}
}

func TestComparisonSwapsForTheTaskThatSaysSo(t *testing.T) {
	f := newFixture(t)
	const plain = "template: 'Is {a} plus {b} odd?'\nchoices: yes, no\nmethod: self\nsamples: 2\n"
	f.write("plain.yaml", plain)
	f.write("swapped.yaml", plain+"swap: a, b")
	data := f.rows("pairs.csv", "a,b,answer\n", "%d,100,yes", 3)

	for _, methods := range [][]string{{"plain.yaml", "swapped.yaml"}, {"swapped.yaml", "plain.yaml"}} {
		r := newRunner("v1")
		comparison := &Comparison{Runner: r, Data: []string{data}, Methods: methods}
		parts, err := comparison.Parts(t.Context(), new(task.Spec), new(task.Spec))
		f.must(err)
		if sum := f.run(r, Job{Command: "eval", Parts: parts}).Summary; sum.Done != 6 || sum.Failed != 0 {
			t.Errorf("%v: %+v", methods, sum)
		}
		comparison.Close()
	}
}

func TestBoundsInATaskFileAreRefusedAcrossWorkers(t *testing.T) {
	f := newFixture(t)
	r := newRunner("v1")
	r.Queue = func(context.Context, *store.Store, store.Run, []Items, func(QueueState)) error { return nil }
	f.must(r.Check(f.job(f.sums(1), "samples: 3")))
	for _, line := range []string{"rpm: 60", "tpm: 60", "concurrency: 2", "timeout: 5s", "hedge: auto"} {
		key, _, _ := strings.Cut(line, ":")
		f.wantRefusal(r.Check(f.job(f.sums(1), line)), "task.yaml, line 1: "+key+" does not go with --distribute")

		f.write("second.yaml", line)
		f.wantRefusal(r.Check(f.job(f.sums(1), "min-confidence: 0.5\nthen: second.yaml")), "second.yaml, line 1: "+key)
	}
}

func TestRowsThatDifferInAnImageAreDistinctQuestions(t *testing.T) {
	f := newFixture(t)
	const row = `{"answer": 2, "messages": [{"role": "user", "content": [` +
		`{"type": "text", "text": "What is 1 plus 1?"},` +
		`{"type": "image_url", "image_url": {"url": "data:image/png;base64,%d"}}]}]}`
	job := f.job(f.rows("images.jsonl", "", row, calibrate.MinLabels), "method: cot")
	f.must(CheckFittable(job.Parts[0].Set, "images.jsonl"))

	done := f.run(newRunner("v1"), job)
	entries := f.store.Entries(t.Context(), done.Run.ID, 0, store.Brief)
	profile, _, err := Fit(done.Run.Parts[0], entries, nil, calibrate.Options{})
	if err != nil || !profile.History {
		t.Errorf("%+v, %v", profile, err)
	}

	repeats := f.job(f.rows("repeats.csv", "id,question,answer\n", "%d,What is 1 plus 1?,2", 40), "method: cot")
	f.wantRefusal(CheckFittable(repeats.Parts[0].Set, "repeats.csv"), "the rows hold 1 distinct question")
}

func TestTopCostCoversRestatements(t *testing.T) {
	f := newFixture(t)
	topCost := func(restate string) float64 {
		loads, err := f.job(f.sums(3), "price: steady=1,1\nmethod: self\nrestate: "+restate).Workloads()
		f.must(err)
		preview, err := newRunner("v1").Preview(loads)
		f.must(err)
		return preview.MaxCost
	}
	// To restate a reply is to read it once more, which at these prices costs as much as to write it.
	if with, without := topCost("unsure"), topCost("never"); without == 0 || with < 2*without {
		t.Errorf("the top cost is %v with restatements, and %v without", with, without)
	}
}
