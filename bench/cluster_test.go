package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/postgres"
	"github.com/mirror/mirror/internal/testenv/standin"
)

// BenchmarkClusterScaling times one run on one worker and on four, each with a
// server of its own that has 16 slots and takes 200 ms a call.
func BenchmarkClusterScaling(b *testing.B) {
	const rows, target = 800, 3.5
	c := newClusterRig(b, rows)
	pg := postgres.Start(b)
	server := standin.Config{Slots: 16, Delay: 200 * time.Millisecond}
	for b.Loop() {
		one, calls := c.run(pg.Database(b), 1, server)
		four, _ := c.run(pg.Database(b), 4, server)
		speedup := one.Seconds() / four.Seconds()
		b.ReportMetric(float64(calls)/one.Seconds(), "calls/s-one")
		b.ReportMetric(float64(calls)/four.Seconds(), "calls/s-four")
		b.ReportMetric(speedup, "speedup")
		if speedup < target {
			b.Errorf("four workers are %.2f times as fast as one; want %.1f", speedup, target)
		}
	}
}

// BenchmarkClusterDatabase measures what a call costs the database, its share of
// the queue included, with four workers whose servers take 20 ms.
func BenchmarkClusterDatabase(b *testing.B) {
	const rows = 10_000
	c := newClusterRig(b, rows)
	for b.Loop() {
		pg := postgres.Start(b)
		db := pg.Database(b)
		took, calls := c.run(db, 4, standin.Config{Slots: 16, Delay: 20 * time.Millisecond})

		logged := postgres.Value[float64](b, db, `SELECT wal_bytes FROM pg_stat_wal`)
		kept := postgres.Value[float64](b, db,
			`SELECT pg_total_relation_size('mirror_replies') + pg_total_relation_size('mirror_results')`)
		n := float64(calls)
		b.ReportMetric(n/rows, "calls/row")
		b.ReportMetric(n/took.Seconds(), "calls/s")
		b.ReportMetric(pg.Stop().Seconds()*1e3/n, "db-cpu-ms/call")
		b.ReportMetric(logged/n, "wal-B/call")
		b.ReportMetric(kept/n, "kept-B/call")
	}
}

// A clusterRig is the built command and a file of questions.
type clusterRig struct {
	b             *testing.B
	mirror, input string
}

func newClusterRig(b *testing.B, rows int) clusterRig {
	c := clusterRig{b, buildMirror(b), filepath.Join(b.TempDir(), "sums.txt")}
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "What is %d plus 7?\n", i)
	}
	if err := os.WriteFile(c.input, []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	return c
}

// run starts the workers, and times the submitting command from start to end.
func (c clusterRig) run(db string, workers int, config standin.Config) (took time.Duration, calls int) {
	servers := make([]*standin.Server, workers)
	for i := range servers {
		servers[i] = standin.Start(c.b, config)
		worker := exec.Command(c.mirror, "worker", "--db", db, "-m", "vllm/adder",
			"--base-url", servers[i].URL, "--concurrency", strconv.Itoa(config.Slots))
		log, _ := worker.StderrPipe()
		if err := worker.Start(); err != nil {
			c.b.Fatal(err)
		}
		defer func() {
			_ = worker.Process.Kill()
			_ = worker.Wait()
		}()
		if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.HasPrefix(line, "Serving") {
			c.b.Fatalf("the worker said %q", line)
		}
	}

	began := time.Now()
	submitter := exec.Command(c.mirror, "run", c.input, "-o", c.input+".jsonl",
		"-m", "vllm/adder", "--distribute", "--db", db)
	if out, err := submitter.CombinedOutput(); err != nil {
		c.b.Fatalf("%v: %s", err, out)
	}
	took = time.Since(began)
	for _, server := range servers {
		calls += server.Calls()
	}
	return took, calls
}
