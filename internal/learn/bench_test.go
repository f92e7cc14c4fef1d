package learn

import (
	"fmt"
	"runtime"
	"testing"
)

// eachSize runs a benchmark at two numbers of rows, so that one run shows how it grows.
func eachSize(b *testing.B, run func(b *testing.B, rows int)) {
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) { run(b, rows) })
	}
}

// reportMemory reports the size of the live heap, which includes value.
func reportMemory(b *testing.B, value any) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.HeapAlloc)/1e6, "live-MB")
	runtime.KeepAlive(value)
}

func BenchmarkNearest(b *testing.B) {
	for _, words := range []int{12, 200} {
		b.Run(fmt.Sprint("words=", words), func(b *testing.B) {
			eachSize(b, func(b *testing.B, rows int) {
				m := newMaker(1)
				index := NewIndex(m.texts(rows, words))
				questions := m.texts(500, words)
				for i := 0; b.Loop(); i++ {
					index.Nearest(questions[i%len(questions)], 5, nil)
				}
				reportMemory(b, index)
			})
		})
	}
}

// BenchmarkFirstRound measures all that comes before the first row can be shown.
func BenchmarkFirstRound(b *testing.B) {
	eachSize(b, func(b *testing.B, rows int) {
		sheet, _ := newMaker(1).sheet(rows, 77, 0.2, true)
		var l *Learner
		for b.Loop() {
			l = New(sheet)
			l.Teach(Progress{})
		}
		reportMemory(b, l)
	})
}

// BenchmarkLaterRound measures a refit with a fifth of the rows labelled.
func BenchmarkLaterRound(b *testing.B) {
	eachSize(b, func(b *testing.B, rows int) {
		sheet, truth := newMaker(1).sheet(rows, 77, 0.2, true)
		l := New(sheet)
		p := Progress{Labels: map[int]string{}}
		for row := range rows / 5 {
			p.Labels[row] = truth[row]
		}
		for b.Loop() {
			l.Teach(p)
		}
	})
}
