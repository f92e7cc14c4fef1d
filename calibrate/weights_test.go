package calibrate

import (
	"math"
	"testing"
)

func TestFitFollowsWeights(t *testing.T) {
	// 400 hard rows of which half are right, and 200 that stand for 3,600 of which nine in ten are.
	var outcomes []Outcome
	for i := range 400 {
		outcomes = append(outcomes, Outcome{Confidence: 0.6, Correct: i%2 == 0})
	}
	for i := range 200 {
		outcomes = append(outcomes, Outcome{Confidence: 0.6, Correct: i%10 > 0, Weight: 18})
	}

	p, r := mustFit(t, outcomes, Options{})
	for name, got := range map[string]float64{
		"the accuracy": r.Accuracy,
		"the map":      p.Map.at(0.6),
		"the bin":      r.Before.Bins[0].Accuracy,
		"the ECE":      0.6 + r.Before.ECE,
	} {
		if math.Abs(got-0.86) > 0.02 {
			t.Errorf("%s gives %.3f, want 0.86", name, got)
		}
	}
	if _, _, err := Fit(outcomes, Options{MaxError: 0.2}); err == nil {
		t.Error("weighted outcomes gave a guarantee")
	}
}

func TestAuditOfAPartlyLabelledSheet(t *testing.T) {
	partly := Audit{Rows: 500, Labelled: 500, MaxError: 0.05, Delta: 0.1}
	same := Audit{Rows: 500, MaxError: 0.1, Delta: 0.1}
	if partly.MayDiffer() != 50 || partly.Length() != same.Length() || partly.Needed(3) != same.Needed(3) {
		t.Errorf("%+v is not the test of %+v", partly, same)
	}

	for _, rows := range []int{0, 40} {
		few := Audit{Rows: rows, Labelled: 1000, MaxError: 0.05, Delta: 0.1}
		if got := few.Keep(nil); got != rows || few.Length() > rows {
			t.Errorf("%+v keeps %d rows, and audits %d", few, got, few.Length())
		}
	}
}
