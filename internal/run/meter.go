package run

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/store"
)

// A meter follows how far a run has come. It is safe for concurrent use.
type meter struct {
	began time.Time
	spent func() (spent mirror.Usage, reused int)

	mu      sync.Mutex
	sum     Summary
	samples []sample // the latest, at most one a second, which give the pace
}

// A sample is how many rows were done at some time.
type sample struct {
	at   time.Time
	done int
}

func newMeter(run store.Run, spent func() (mirror.Usage, int)) *meter {
	sum := Summary{Run: run.ID, Rows: run.Rows(), Parts: len(run.Parts)}
	for _, part := range run.Parts {
		if part.Then != nil {
			sum.Chained += part.Rows
		}
	}
	if len(run.Parts) == 1 {
		sum.Labels = map[string]int{}
		for _, label := range kind.TraitsOf(run.Parts[0].Settings.Format).Labels {
			sum.Labels[label] = 0
		}
	}

	now := time.Now()
	return &meter{began: now, spent: spent, sum: sum, samples: []sample{{at: now}}}
}

// add counts a finished row.
func (m *meter) add(e store.Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sum.count(e.Result)
	m.sum.countDetails(e)
	m.takeSample()
}

// set replaces the counts, for a run whose rows are finished elsewhere.
func (m *meter) set(counts store.Counts) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sum.Counts = counts
	if spent, _ := m.spent(); spent.Calls == 0 { // no worker has begun, so there is no pace
		m.samples = []sample{{time.Now(), counts.Done}}
	}
	m.takeSample()
}

// takeSample notes how many rows are done now. The caller holds the lock.
func (m *meter) takeSample() {
	const window = 60
	now := sample{time.Now(), m.sum.Done}
	due := now.at.Sub(m.samples[len(m.samples)-1].at) >= time.Second
	spent, reused := m.spent()
	switch {
	case due:
		m.samples = append(m.samples[max(0, len(m.samples)-window):], now)
	case reused > 0 && spent.OutputTokens == 0: // the pace of stored replies would promise too much
		m.samples = append(m.samples[:0], now)
	}
}

// summary returns how the run stands now.
func (m *meter) summary() Summary {
	m.mu.Lock()
	defer m.mu.Unlock()
	sum := m.sum
	sum.Spent, sum.Reused = m.spent()
	sum.Seconds = time.Since(m.began).Seconds()
	return sum
}

// status is the line of progress.
func (m *meter) status() (share float64, text string) {
	sum := m.summary()
	m.mu.Lock()
	from := m.samples[0]
	m.mu.Unlock()

	facts := []string{term.Int(sum.Done) + "/" + sum.Total()}
	if pace := float64(sum.Done-from.done) / time.Since(from.at).Seconds(); pace > 0 {
		rate := fmt.Sprintf("%.0f/s", pace)
		if pace < 5 {
			rate = fmt.Sprintf("%.1f/min", 60*pace)
		}
		facts = append(facts, rate, term.Seconds(float64(sum.Rows-sum.Done)/pace)+" left")
	}
	facts = append(facts, term.Count(sum.Spent.InputTokens+sum.Spent.OutputTokens, "token"))
	if sum.Spent.Cost > 0 {
		facts = append(facts, term.Money(sum.Spent.Cost)+" spent")
	}
	if sum.Known > 0 && sum.Parts == 1 { // pooled over methods, it would mean nothing
		facts = append(facts, term.Percent(sum.Accuracy())+" right")
	}
	if sum.Failed > 0 {
		facts = append(facts, term.Int(sum.Failed)+" failed")
	}
	return float64(sum.Done) / float64(sum.Rows), strings.Join(facts, ", ")
}
