package stats

import (
	"cmp"
	"slices"

	"github.com/mirror/mirror/calibrate"
)

// A CurvePoint is what comes of answering only at Threshold and above.
type CurvePoint struct {
	Threshold float64 `json:"threshold"`
	Answered  float64 `json:"answered"` // the share of all questions
	Error     float64 `json:"error"`    // the share of the answered that are wrong
	Count     int     `json:"count"`    // the number answered
}

// ErrorCurve returns a point for each distinct confidence, highest first, since
// no threshold can part equal confidences. Confidence 0 is no answer and gets
// no point, so the curve may end before every question is answered.
func ErrorCurve(outcomes []calibrate.Outcome) []CurvePoint {
	sorted := slices.SortedFunc(slices.Values(outcomes), func(a, b calibrate.Outcome) int {
		return cmp.Compare(b.Confidence, a.Confidence)
	})
	curve := []CurvePoint{}
	var wrong float64
	for i, o := range sorted {
		if !o.Correct {
			wrong++
		}
		answered := i + 1
		tiesWithNext := answered < len(sorted) && sorted[answered].Confidence == o.Confidence
		if o.Confidence <= 0 || tiesWithNext {
			continue
		}
		curve = append(curve, CurvePoint{
			Threshold: o.Confidence,
			Answered:  float64(answered) / float64(len(sorted)),
			Error:     wrong / float64(answered),
			Count:     answered,
		})
	}
	return curve
}
