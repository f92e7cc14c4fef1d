//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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

// reviewerPace is how long the reviewer takes for a row, some twenty times faster than
// a person. The learner is fitted meanwhile.
const reviewerPace = 20 * time.Millisecond

// BenchmarkReviewPage reviews made-up results with 77 labels through the page's routes:
// two rounds of teaching, and 300 rows of the audit. It times the first row from the
// command's start, and each answer from its sending until the next row has arrived.
func BenchmarkReviewPage(b *testing.B) {
	binary := buildMirror(b)
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) { measurePage(b, binary, rows) })
	}
}

func measurePage(b *testing.B, binary string, rows int) {
	db := storeVotes(b, rows)
	forgetPeak()
	cmd := exec.CommandContext(b.Context(), binary, "review", "last", "--db", db, "--listen", "127.0.0.1:0", "--json")
	stdout, err := cmd.StdoutPipe()
	check(b, err)

	began := time.Now()
	check(b, cmd.Start())
	var served struct{ URL string }
	check(b, json.NewDecoder(stdout).Decode(&served))
	page := &reviewPage{b: b}
	page.address, page.token, _ = strings.Cut(served.URL, "#token=")
	page.post("state", "{}")
	first := time.Since(began)

	var waits []time.Duration
	for page.Stage == "teaching" && page.Round <= 2 {
		waits = append(waits, page.answer())
	}
	page.post("teaching/end", "{}")
	for range 300 {
		waits = append(waits, page.answer())
	}
	check(b, cmd.Process.Signal(syscall.SIGINT))
	check(b, cmd.Wait())

	slices.Sort(waits)
	longest := waits[len(waits)-1]
	megabytes := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	b.ReportMetric(float64(len(waits)), "answers")
	b.ReportMetric(first.Seconds(), "s-to-first-row")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "ms-p99")
	b.ReportMetric(longest.Seconds()*1000, "ms-most")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(megabytes, "MB")
	if first > 30*time.Second || longest > 100*time.Millisecond || megabytes >= 1000 {
		b.Errorf("the first row takes %v, a later one up to %v, and the command %.0f MB; want 30 s, 100 ms and 1 GB",
			first, longest, megabytes)
	}
}

// A reviewPage is a tab of the review's page, with part of its view.
type reviewPage struct {
	b              *testing.B
	address, token string

	Stage string
	Round int
	Card  struct {
		Row   int
		Audit bool
	}
}

func (p *reviewPage) post(route, body string) {
	req, err := http.NewRequestWithContext(p.b.Context(), http.MethodPost, p.address+route, strings.NewReader(body))
	check(p.b, err)
	req.Header.Set("Authorization", "Bearer "+p.token)
	req.Header.Set("Mirror-Tab", "benchmark")

	res, err := http.DefaultClient.Do(req)
	check(p.b, err)
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		p.b.Fatal(route, ": ", res.Status)
	}
	check(p.b, json.NewDecoder(res.Body).Decode(p))
}

// answer labels the row on show, and returns how long the next one took.
func (p *reviewPage) answer() time.Duration {
	time.Sleep(reviewerPace)
	label := intent(p.Card.Row - 1)
	sent := time.Now()
	p.post("label", fmt.Sprintf(`{"row": %d, "audit": %v, "answer": %q}`, p.Card.Row, p.Card.Audit, label))
	return time.Since(sent)
}

const intents = 77

// intent returns a row's true label.
func intent(row int) string { return fmt.Sprint("intent_", row%intents) }

// madeUpEntry returns a row of twelve words, a third of them typical of its label. A fifth of the votes are wrong.
func madeUpEntry(row int) store.Entry {
	rng := rand.New(rand.NewPCG(uint64(row), 5))
	words := make([]string, 12)
	for i := range words {
		word := rng.IntN(1 + rng.IntN(20_000))
		if i%3 == 0 {
			word = 20_000 + 30*(row%intents) + rng.IntN(60)
		}
		words[i] = strconv.FormatInt(int64(word)*2654435761%1e9, 36)
	}
	text := strings.Join(words, " ")

	count := 6 + rng.IntN(5)
	votes := []vote.Count{{Answer: intent(row), Count: count}, {Answer: intent(row + 1), Count: 10 - count}}
	if rng.IntN(10) < 10-count {
		votes[0].Answer, votes[1].Answer = votes[1].Answer, votes[0].Answer
	}
	return store.Entry{
		Index: row,
		Item:  store.Item{Question: text, Row: store.Row{Cells: []store.Cell{{Text: text}}}},
		Result: mirror.Result{
			Answer:     votes[0].Answer,
			Confidence: float64(count+1) / 12,
			Samples:    10,
			Votes:      votes,
			Reply:      "So the answer is " + votes[0].Answer,
		},
	}
}

// storeVotes returns the path of a store with one run of made-up rows.
func storeVotes(b *testing.B, rows int) string {
	path := filepath.Join(b.TempDir(), "store.db")
	st, err := store.Open(b.Context(), path)
	check(b, err)
	defer st.Close()

	var format answer.Format
	for row := range intents {
		format.Choices = append(format.Choices, intent(row))
	}
	task := store.Task{Models: []calibrate.Source{{Name: "vllm/adder"}}, Settings: mirror.Settings{Format: format}}
	part := store.Part{Rows: rows, Layout: store.Layout{Columns: []string{"question"}}, Task: task}
	run, err := st.Begin(b.Context(), store.Header{Command: "run", Parts: []store.Part{part}})
	check(b, err)

	const writers = 200
	var wg sync.WaitGroup
	for first := range writers {
		wg.Go(func() {
			for row := first; row < rows; row += writers {
				if err := st.Put(run.ID, madeUpEntry(row)); err != nil {
					b.Error(err)
				}
			}
		})
	}
	wg.Wait()
	return path
}
