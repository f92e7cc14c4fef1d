package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/table"
)

// BenchmarkFiles checks a file and writes it back in the same format.
// It reports the most memory that the Go runtime held meanwhile.
func BenchmarkFiles(b *testing.B) {
	for _, ext := range []string{"jsonl", "json", "csv", "xlsx", "parquet"} {
		for _, rows := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", ext, rows), func(b *testing.B) {
				dir := b.TempDir()
				words := filepath.Join(dir, "words.parquet")
				in := filepath.Join(dir, "in."+ext)
				out := filepath.Join(dir, "out."+ext)
				writeWordRows(b, words, rows)
				copyRows(b, words, in)

				debug.FreeOSMemory()
				peak := 0.0
				for b.Loop() {
					peak = max(peak, copyRows(b, in, out))
				}
				b.ReportMetric(peak, "MB")
				b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*rows), "µs/row")
				if peak > 200 {
					b.Errorf("held %.0f MB; the target is under 200", peak)
				}
			})
		}
	}
}

// writeWordRows writes questions of 300 bytes, all different, with numbers as answers.
func writeWordRows(b *testing.B, path string, n int) {
	type row struct {
		ID       int     `parquet:"id"`
		Question string  `parquet:"question"`
		Answer   float64 `parquet:"answer"`
	}
	rows := make([]row, n)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		var words strings.Builder
		for words.Len() < 300 {
			words.WriteString(strconv.FormatUint(uint64(rng.Uint32()), 36) + " ")
		}
		rows[i] = row{i, words.String(), float64(i) / 2}
	}
	if err := parquet.WriteFile(path, rows); err != nil {
		b.Fatal(err)
	}
}

// copyRows returns the most memory held, in MB, at every thousandth row and at the end.
func copyRows(b *testing.B, in, out string) (peak float64) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	measure := func() {
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		peak = max(peak, float64(m.Sys-m.HeapReleased)/1e6)
	}

	set, err := dataset.Open(in, nil, dataset.Options{NeedKnown: true, Infer: true})
	check(err)
	defer set.Close()
	w, err := table.Create(out, os.Stdout, set.Layout, []string{"mirror_answer"})
	check(err)
	defer w.Close()

	for item, err := range set.Items() {
		check(err)
		check(w.Write(item.Row, item.Known.Text, []any{item.Known.Text}))
		if item.Index%1000 == 0 {
			measure()
		}
	}
	check(w.Commit())
	measure()
	return peak
}
