package bench

import (
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/soak"
)

// BenchmarkSoak puts 20,000 votes through the proxy while a tenth of the
// upstream's calls fail. It fails on an unclean ending or a leak.
func BenchmarkSoak(b *testing.B) {
	for b.Loop() {
		r := soak.Run(b, soak.Config{Votes: 20_000, Clients: 200, FailEvery: 10, Attempts: 4, Stall: time.Second})
		b.ReportMetric(float64(r.Results), "results")
		b.ReportMetric(float64(r.Errors), "clean-errors")
		b.ReportMetric(float64(r.Calls), "calls")
		b.ReportMetric(float64(r.Faults), "faults")
		b.ReportMetric(float64(r.HeapGrowth)/1024, "heap-growth-KiB")
	}
}
