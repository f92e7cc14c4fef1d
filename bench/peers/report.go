//go:build linux

package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// report writes the measurements as Markdown.
func report(w io.Writer, entries []*entry) {
	fmt.Fprintf(w, "%d samples a vote, %d CPUs, %s. Median and range of %d rounds of %s with %d votes in flight.\n",
		*samples, runtime.NumCPU(), runtime.Version(), *rounds, *span, *inFlight)
	fmt.Fprintf(w, "Added latency is one vote at a time, less the upstream's %s.\n\n", delay)
	const columns = "| | Calls, replies a vote | Votes/s | CPU a vote, ms | Added p50, ms | Added p99, ms " +
		"| Votes timed | Peak MB | Peak MB, %d in flight |\n"
	fmt.Fprintf(w, columns, *crowd)
	fmt.Fprintln(w, "|---"+strings.Repeat("|--:", 8)+"|")
	for _, e := range entries {
		crowded := "not measured"
		if e.crowdPeak > 0 {
			crowded = fmt.Sprint(e.crowdPeak / 1e6)
		}
		if e.crowdFailed > 0 {
			crowded += fmt.Sprintf(" (%d failed)", e.crowdFailed)
		}
		name := strings.TrimSpace(e.name + " " + e.version)
		votes := float64(e.votes)
		drawn := fmt.Sprintf("%.3g, %.3g", float64(e.work.Calls)/votes, float64(e.work.Replies)/votes)
		added := fmt.Sprintf("%.1f | %.1f | %d", quantile(e.addedMs, 0.5), quantile(e.addedMs, 0.99), len(e.addedMs))
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %d | %s |\n",
			name, drawn, spread(e.rates, 0), spread(e.cpuMs, 2), added, e.peak/1e6, crowded)
	}

	i := slices.IndexFunc(entries, func(e *entry) bool { return e.name == "mirror" })
	if i < 0 {
		return
	}
	fmt.Fprintln(w)
	for _, e := range entries {
		switch e.name {
		case "mirror":
		case "floor":
			fmt.Fprintf(w, "- mirror takes %s times the floor's CPU.\n", spread(ratios(entries[i].cpuMs, e.cpuMs), 2))
		default:
			times := spread(ratios(e.cpuMs, entries[i].cpuMs), 1)
			fmt.Fprintf(w, "- mirror gives %s times the votes per CPU-second of %s.\n", times, e.name)
		}
	}
}

// ratios divides round by round.
func ratios(a, b []float64) (r []float64) {
	for i := range a {
		r = append(r, a[i]/b[i])
	}
	return r
}

func quantile(values []float64, p float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// spread returns the median and the range, with so many decimals.
func spread(values []float64, decimals int) string {
	s := slices.Sorted(slices.Values(values))
	n := len(values)
	return fmt.Sprintf("%.*f (%.*f–%.*f)", decimals, (s[(n-1)/2]+s[n/2])/2, decimals, s[0], decimals, s[n-1])
}
