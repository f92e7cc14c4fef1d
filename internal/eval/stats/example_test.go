package stats_test

import (
	"fmt"

	"github.com/mirror/mirror/internal/eval/stats"
)

func ExamplePaired() {
	p := stats.Paired{Both: 640, OnlyA: 26, OnlyB: 18, Neither: 84}
	d := p.Difference()
	needed, _ := p.Needed()
	fmt.Printf("%+.1f points (%+.1f to %+.1f), p = %.2f\n", 100*d.Value, 100*d.Low, 100*d.High, p.McNemar())
	fmt.Println("questions to settle it:", needed)
	// Output:
	// +1.0 points (-0.7 to +2.8), p = 0.29
	// questions to settle it: 4238
}
