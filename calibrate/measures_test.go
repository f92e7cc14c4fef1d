package calibrate

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Reference values in this package's tests come from SciPy 1.17 and
// scikit-learn 1.9, by the calls named beside them.

// sample is 160 votes of ten, 123 of them right.
var sample = outcomesOf(
	level{3.0 / 12, 1, 3}, level{5.0 / 12, 4, 6}, level{7.0 / 12, 9, 5}, level{8.0 / 12, 7, 8},
	level{9.0 / 12, 16, 4}, level{10.0 / 12, 24, 5}, level{11.0 / 12, 62, 6},
)

func outcomesOf(levels ...level) []Outcome {
	var outcomes []Outcome
	for _, l := range levels {
		outcomes = append(outcomes, slices.Repeat([]Outcome{
			{Confidence: l.confidence, Correct: true},
		}, int(l.right))...)
		outcomes = append(outcomes, slices.Repeat([]Outcome{
			{Confidence: l.confidence, Correct: false},
		}, int(l.wrong))...)
	}
	return outcomes
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestMeasures(t *testing.T) {
	auroc, _ := AUROC(sample)
	near(t, "AUROC", auroc, 0.7539002417051197, 1e-12)          // roc_auc_score
	near(t, "Brier", Brier(sample), 0.14756944444444442, 1e-12) // brier_score_loss
	near(t, "ECE", ECE(sample), 0.034375, 1e-12)                // calibration_curve, weighted by bin size
	near(t, "ECE of one wrong at 1", ECE([]Outcome{{Confidence: 1, Correct: false}}), 1, 0)
	oneBin := []Outcome{{Confidence: 0.92, Correct: true}, {Confidence: 1}}
	near(t, "ECE within one bin", ECE(oneBin), 0.46, 1e-12)
	near(t, "measures of nothing", ECE(nil)+ECEFloor(nil)+Brier(nil), 0, 0)
}

func TestAUROCEdges(t *testing.T) {
	allRight := []Outcome{{Confidence: 0.5, Correct: true}, {Confidence: 0.9, Correct: true}}
	for _, outcomes := range [][]Outcome{nil, allRight, {{Confidence: 0.5}}} {
		if got, ok := AUROC(outcomes); ok {
			t.Errorf("AUROC(%v) = %v, want none", outcomes, got)
		}
	}
	if got, ok := AUROC(outcomesOf(level{0.8, 7, 3})); got != 0.5 || !ok {
		t.Errorf("AUROC of a constant = %v, %v, want 0.5", got, ok)
	}
}

func TestBinEdges(t *testing.T) {
	for n := 1; n <= 200; n++ {
		for k := 0; k <= n; k++ {
			want := max((10*k+n-1)/n-1, 0)
			for _, share := range []float64{float64(k) / float64(n), 1 - float64(n-k)/float64(n)} {
				if got := binOf(share); got != want {
					t.Fatalf("%d/%d as %v is in bin %d, want %d", k, n, share, got, want)
				}
			}
		}
	}
}

func TestReliability(t *testing.T) {
	got := Reliability([]Outcome{
		{Confidence: 1, Correct: true},
		{Confidence: 0.1, Correct: true},
		{Confidence: 0},
		{Confidence: 0.3},
		{Confidence: 0.31, Correct: true},
	})
	want := []Bin{{0.05, 0.5, 2}, {0.3, 0, 1}, {0.31, 1, 1}, {1, 1, 1}}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestECEFloor(t *testing.T) {
	// The mean absolute deviation of poisson_binom or binom in each bin.
	for name, tc := range map[string]struct {
		outcomes       []Outcome
		want, relative float64
	}{
		"sample": {sample, 0.06082760478041568, 1e-9},
		"mixed bin": {
			[]Outcome{
				{Confidence: 0.91, Correct: true},
				{Confidence: 0.95, Correct: true},
				{Confidence: 0.99, Correct: true},
				{Confidence: 1, Correct: true},
				{Confidence: 0.93, Correct: true},
			}, 0.0700431732, 1e-9,
		},
		"rare errors":  {outcomesOf(level{0.999, 10_000, 0}), 0.0002500949280271777, 1e-7},
		"certain":      {outcomesOf(level{0, 0, 50}, level{1, 0, 50}), 0, 0},
		"normal limit": {outcomesOf(level{0.75, 10_000, 0}), 0.0034548167351903985, 0.01},
		"at its onset": {outcomesOf(level{0.5, 101, 0}), 0.03979461869358941, 0.01},
	} {
		near(t, name, ECEFloor(tc.outcomes), tc.want, tc.want*tc.relative)
	}
}
