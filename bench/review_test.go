//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// BenchmarkReviewPage reviews a run of 100,000 made-up results through the page's
// routes: the whole audit, and 500 rows of the queue. It times each answer from
// its sending until the next row has arrived, and takes the command's peak memory.
func BenchmarkReviewPage(b *testing.B) {
	binary, db := buildMirror(b), storeVotes(b, 100_000)
	forgetPeak()
	cmd := exec.CommandContext(b.Context(), binary, "review", "last", "--db", db, "--listen", "127.0.0.1:0", "--json")
	stdout, err := cmd.StdoutPipe()
	began := time.Now()
	if err != nil || cmd.Start() != nil {
		b.Fatal("the command did not start")
	}
	var served struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&served); err != nil {
		b.Fatal(err)
	}
	opening := time.Since(began)

	var view struct {
		Stage string
		Card  struct {
			Row   int
			Audit bool
		}
	}
	address, token, _ := strings.Cut(served.URL, "#token=")
	call := func(method, route, body string) {
		req, err := http.NewRequestWithContext(b.Context(), method, address+route, strings.NewReader(body))
		if err != nil {
			b.Fatal(err)
		}
		req.Header.Set("Authorization", "Bearer "+token)
		req.Header.Set("Content-Type", "application/json")
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			b.Fatal(err)
		}
		defer res.Body.Close()
		if err := json.NewDecoder(res.Body).Decode(&view); err != nil {
			b.Fatal(res.Status, err)
		}
	}
	var waits []time.Duration
	call(http.MethodGet, "state", "")
	for queued := 0; queued < 500; queued += bit(view.Stage != "audit") {
		truth := "no"
		if view.Card.Row%70 > 20 || view.Card.Row%7 > 1 {
			truth = "yes"
		}
		body := fmt.Sprintf(`{"row": %d, "audit": %v, "answer": %q}`, view.Card.Row, view.Card.Audit, truth)
		sent := time.Now()
		call(http.MethodPost, "label", body)
		waits = append(waits, time.Since(sent))
	}
	_ = cmd.Process.Signal(syscall.SIGINT)
	if cmd.Wait() != nil {
		b.Fatal("the command failed")
	}
	slices.Sort(waits)
	slow := waits[len(waits)*99/100]
	megabytes := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	b.ReportMetric(float64(len(waits)), "answers")
	b.ReportMetric(opening.Seconds(), "s-to-open")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(slow.Seconds()*1000, "ms-p99")
	b.ReportMetric(waits[len(waits)-1].Seconds()*1000, "ms-most")
	b.ReportMetric(megabytes, "MB")
	if slow > 100*time.Millisecond || megabytes >= 200 {
		b.Errorf("the next row takes %v and the command %.0f MB; want 100 ms and under 200 MB", slow, megabytes)
	}
}

// storeVotes returns the path of a store with one run, in which every row is
// answered yes, by 4 to 10 of ten replies.
func storeVotes(b *testing.B, rows int) string {
	path := filepath.Join(b.TempDir(), "store.db")
	st, err := store.Open(b.Context(), path)
	if err != nil {
		b.Fatal(err)
	}
	defer st.Close()
	run, err := st.Begin(b.Context(), store.Header{Command: "run", Parts: []store.Part{{
		Rows: rows, Layout: store.Layout{Columns: []string{"question"}},
		Task: store.Task{
			Models:   []calibrate.Source{{Name: "vllm/adder"}},
			Settings: mirror.Settings{Format: answer.Format{Kind: answer.YesNo}},
		},
	}}})
	if err != nil {
		b.Fatal(err)
	}
	const writers = 200
	text := strings.Repeat("A message from a customer. ", 10)
	item := store.Item{Question: text, Row: store.Row{Cells: []store.Cell{{Text: text}}}}
	var wg sync.WaitGroup
	for first := range writers {
		wg.Go(func() {
			for i := first; i < rows; i += writers {
				count := 4 + (i+1)%7
				e := store.Entry{Index: i, Item: item, Result: mirror.Result{
					Answer: "yes", Confidence: float64(count+1) / 12, Samples: 10,
					Votes: []vote.Count{{Answer: "yes", Count: count}}, Reply: text,
				}}
				if err := st.Put(run.ID, e); err != nil {
					b.Error(err)
				}
			}
		})
	}
	wg.Wait()
	return path
}
