package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/vote"
)

const auditSeeds = 200

// BenchmarkAudit reviews recorded votes of ten, with the known answers as the
// reviewer. It counts the rows reviewed, and the reviews that break the limit.
func BenchmarkAudit(b *testing.B) {
	for _, c := range []struct {
		recording          string
		times              int
		maxError, reviewed float64
	}{
		{"choice-exams-gpt-3.5", 1, 0.1, 0.68},
		{"math-math500-phi-4", 1, 0.05, 0.40},
		{"math-math500-phi-4", 10, 0.05, 0.15},
	} {
		b.Run(fmt.Sprintf("%s/times=%d", c.recording, c.times), func(b *testing.B) {
			rows, _ := votedOutcomes(b, c.recording, vote.Never)
			rows = slices.Repeat(rows, c.times)
			audit := calibrate.Audit{Rows: len(rows), MaxError: c.maxError, Delta: 0.1}
			var needed []int
			for wrong := range audit.Keep(nil) + 2 {
				needed = append(needed, audit.Needed(wrong))
			}
			right := slices.DeleteFunc(slices.Clone(rows), func(o calibrate.Outcome) bool { return !o.Correct })
			var reviewed []float64
			var broken map[string]int
			for b.Loop() {
				reviewed, broken = nil, map[string]int{}
				for seed := range auditSeeds {
					share, breaks := simulateReview(audit, needed, rows, uint64(seed))
					reviewed = append(reviewed, share)
					for reviewer, broke := range breaks {
						broken[reviewer] += bit(broke)
					}
				}
			}
			share := stats.Mean(reviewed)
			b.ReportMetric(100*float64(len(right))/float64(len(rows)), "%right")
			b.ReportMetric(100*share.Value, "%reviewed")
			b.ReportMetric(100*(share.High-share.Value), "%reviewed-±")
			if share.Value > c.reviewed {
				b.Errorf("the share reviewed is %.3f, want at most %v", share.Value, c.reviewed)
			}
			for reviewer, n := range broken {
				b.ReportMetric(100*float64(n)/auditSeeds, "%broken-"+reviewer)
				if float64(n) > audit.Delta*auditSeeds {
					b.Errorf("the limit is broken in %d of %d reviews of the kind %s, want at most a tenth",
						n, auditSeeds, reviewer)
				}
			}
		})
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// simulateReview returns the share of rows that a review of the default length
// labels, and whether the limit is broken for each of three reviewers:
//
//	default  audits that many rows
//	eager    stops as soon as half the sheet is out of the queue
//	worst    knows the truth, and stops at any moment that breaks the limit, up to three times as late
func simulateReview(
	audit calibrate.Audit, needed []int, rows []calibrate.Outcome, seed uint64,
) (reviewed float64, broken map[string]bool) {
	rng := rand.New(rand.NewPCG(seed, 2))
	rows = slices.Clone(rows)
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	slices.SortStableFunc(rows, func(a, b calibrate.Outcome) int { return cmp.Compare(b.Confidence, a.Confidence) })
	answered := len(slices.DeleteFunc(slices.Clone(rows), func(o calibrate.Outcome) bool { return o.Confidence == 0 }))

	order := rng.Perm(len(rows))
	labelled := make([]bool, len(rows))
	var audited []int
	broken = map[string]bool{"worst": false}
	first := func(reviewer string, stops, breaks bool) bool {
		if _, stopped := broken[reviewer]; stopped || !stops {
			return false
		}
		broken[reviewer] = breaks
		return true
	}
	length, limit := audit.Length(), audit.Keep(nil)
	reached := limit
	allowed := 0
	for _, place := range order[:min(len(rows), 3*length)] {
		labelled[place] = true
		if rows[place].Correct || place >= answered {
			place = -1
		}
		audited = append(audited, place)
		if len(audited) == needed[allowed] { // only then can more be kept
			reached = max(reached, audit.Keep(audited))
			allowed++
		}
		top := min(reached, audit.Ceiling(audited), answered)

		var kept, wrong int
		for i, row := range rows[:top] {
			if !labelled[i] {
				kept++
				wrong += bit(!row.Correct)
			}
		}
		n := len(audited)
		breaks := wrong > limit
		queue := len(rows) - n - kept
		ends := n >= length || top == answered
		if first("default", ends, breaks) {
			reviewed = 1 - float64(kept)/float64(len(rows))
		}
		first("eager", ends || 2*queue <= len(rows), breaks)
		broken["worst"] = broken["worst"] || breaks
	}
	return reviewed, broken
}
