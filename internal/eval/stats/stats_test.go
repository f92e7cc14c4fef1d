package stats

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mirror/mirror/calibrate"
)

// Reference values come from SciPy 1.17 and statsmodels 0.15, by the calls
// named beside them.

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestProportion(t *testing.T) {
	// proportion_confint(k, n, method="wilson")
	same(t, Proportion(0, 10), Interval{0, 0, 0.27753279986288926, 10})
	same(t, Proportion(10, 10), Interval{1, 0.7224672001371106, 1, 10})
	same(t, Proportion(1, 3), Interval{1.0 / 3, 0.06149194472039626, 0.7923403991979523, 3})
	same(t, Proportion(645, 995), Interval{645.0 / 995, 0.618052036169699, 0.6772901298916686, 995})
	same(t, Proportion(0, 0), Interval{High: 1})
	for n := 1; n < 100; n++ {
		if low, high := Proportion(0, n).Low, Proportion(n, n).High; low != 0 || high != 1 {
			t.Errorf("with n = %d the ends are %v and %v", n, low, high)
		}
	}
}

func TestMean(t *testing.T) {
	// ttest_1samp(xs, 0).confidence_interval()
	same(t, Mean([]float64{4, 7, 10, 4, 4, 6, 9}), Interval{44.0 / 7, 3.9758029781834283, 8.595625593245142, 7})
	same(t, Mean([]float64{1, 2}), Interval{1.5, -4.853102368087347, 7.853102368087347, 2})
	same(t, Mean([]float64{3, 3, 3}), Interval{3, 3, 3, 3})
	same(t, Mean([]float64{3}), Interval{3, 3, 3, 1})
	same(t, Mean(nil), Interval{})

	large := make([]float64, 1_000_000)
	for i := range large {
		large[i] = float64(i%2*2 - 1)
	}
	same(t, Mean(large), Interval{0, -0.001959967336, 0.001959967336, len(large)})
}

func TestPaired(t *testing.T) {
	for _, tc := range []struct {
		Paired
		p         float64 // mcnemar(table, exact=True)
		low, high float64 // norm.interval of the adjusted difference
		needed    float64 // the least n at which the exact test has 80% power, summed with binom
	}{
		{Paired{600, 30, 15, 123}, 0.035697803555194696, 0.0020844138696950315, 0.03687662509134393, 1274},
		{Paired{95, 5, 0, 0}, 0.0625, -0.000921416314404476, 0.09896063200067898, 157},
		{Paired{90, 0, 6, 4}, 0.03125, -0.11196029734421054, -0.005686761479318882, 131},
		{Paired{1, 1, 7, 12}, 0.0703125, -0.5083593066664394, -0.013379823768343235, 37},
		{Paired{5000, 520, 480, 4000}, 0.2174482932041415, -0.0022032092739820933, 0.010201609593918104, 49553},
		{Paired{10, 3, 2, 5}, 1, -0.18948698050546248, 0.2803960714145534, 817},
		{Paired{50, 0, 0, 50}, 1, -0.027174584791170155, 0.027174584791170155, 0},
		{Paired{}, 1, -1, 1, 0},
	} {
		same(t, tc.McNemar(), tc.p)
		difference := float64(tc.OnlyA-tc.OnlyB) / float64(max(tc.N(), 1))
		same(t, tc.Difference(), Interval{difference, tc.low, tc.high, tc.N()})
		n, ok := tc.Needed()
		if ok != (tc.needed > 0) || math.Abs(float64(n)-tc.needed) > 0.12*tc.needed {
			t.Errorf("%+v needs %d, %v, want about %v", tc.Paired, n, ok, tc.needed)
		}
	}
}

// TestDifferenceCoverage sums, over every possible table, the chance that the
// interval holds the true difference.
func TestDifferenceCoverage(t *testing.T) {
	for _, n := range []int{5, 20, 100} {
		for _, truth := range [][2]float64{{0.001, 0.001}, {0.01, 0.002}, {0.03, 0.001}, {0.05, 0.03}, {0.3, 0.1}} {
			onlyA, onlyB := truth[0], truth[1]
			var covered float64
			for a := range n + 1 {
				for b := range n - a + 1 {
					d := Paired{OnlyA: a, OnlyB: b, Both: n - a - b}.Difference()
					if d.Low <= onlyA-onlyB && onlyA-onlyB <= d.High {
						covered += distuv.Binomial{N: float64(n), P: onlyA}.Prob(float64(a)) *
							distuv.Binomial{N: float64(n - a), P: onlyB / (1 - onlyA)}.Prob(float64(b))
					}
				}
			}
			if !(covered >= 0.94) {
				t.Errorf("n = %d, chances %v: coverage is %.3f", n, truth, covered)
			}
		}
	}
}

func TestTestedIntervalAgreesWithItsTest(t *testing.T) {
	for _, level := range []int{0, 10, 100_000} {
		for a := range 80 {
			for b := range 80 {
				pair := Paired{OnlyA: a, OnlyB: b, Both: level}
				for _, p := range []float64{pair.McNemar(), 10 * pair.McNemar()} {
					if in := pair.Tested(p); (in.Sign() != 0) != (p <= Alpha) {
						t.Errorf("%+v has p = %v and the interval %+v", pair, p, in)
					}
				}
			}
		}
	}
}

func TestMeanDifference(t *testing.T) {
	differences := func(gained, lost, level int) []float64 {
		ups := slices.Repeat([]float64{1}, gained)
		downs := slices.Repeat([]float64{-1}, lost)
		return slices.Concat(ups, downs, make([]float64, level))
	}
	same(t, MeanDifference([]Stratum{{1, differences(30, 15, 723)}}), Paired{600, 30, 15, 123}.Difference())
	// With 1 and -1 added to each x: statistics.fmean(x), and statistics.pvariance(x) / len(x).
	same(t, MeanDifference([]Stratum{{0.75, differences(30, 15, 723)}, {0.25, []float64{0.5, 0.5, 0, -0.5, 1, 0}}}),
		Interval{0.0771484375, -0.05333177138801159, 0.1763025506087908, 774})
	same(t, MeanDifference(slices.Repeat([]Stratum{{0.125, []float64{1}}}, 8)).High, 1.0)
}

func TestHolm(t *testing.T) {
	// multipletests(ps, method="holm")
	same(t, Holm([]float64{0.04, 0.001, 0.03, 0.5, 0.03, 0.7}), []float64{0.15, 0.006, 0.15, 1, 0.15, 1})
	same(t, Holm(nil), []float64{})
}

func TestErrorCurve(t *testing.T) {
	outcomes := []calibrate.Outcome{
		{Confidence: 0.5}, {Confidence: 0.9, Correct: true}, {Confidence: 0},
		{Confidence: 0.9}, {Confidence: 0.9, Correct: true},
	}
	same(t, ErrorCurve(outcomes), []CurvePoint{{0.9, 0.6, 1.0 / 3, 3}, {0.5, 0.8, 0.5, 4}})
	same(t, ErrorCurve(nil), []CurvePoint{})
}
