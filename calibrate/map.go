package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A MapKind names a family of maps.
type MapKind string

// The kinds of map, simplest first.
const (
	Identity MapKind = "identity" // the confidence as it is
	Logistic MapKind = "logistic" // logit(chance) = Slope × logit(confidence) + Intercept
	Isotonic MapKind = "isotonic" // straight lines between Points, level beyond them
)

// A Map takes an uncalibrated confidence to the chance of being right.
// A higher confidence never gets a lower chance.
type Map struct {
	Kind      MapKind `json:"kind"`
	Slope     float64 `json:"slope,omitempty"`
	Intercept float64 `json:"intercept,omitempty"`
	Points    []Point `json:"points,omitempty"`
}

// A Point is a corner of an [Isotonic] map.
type Point struct {
	Confidence float64 `json:"confidence"`
	Chance     float64 `json:"chance"`
}

func (m Map) at(confidence float64) float64 {
	switch {
	case confidence == 0:
		return 0
	case m.Kind == Logistic:
		return sigmoid(m.Slope*logit(confidence) + m.Intercept)
	case m.Kind == Isotonic && len(m.Points) > 0:
		i, found := slices.BinarySearchFunc(m.Points, confidence, func(p Point, c float64) int {
			return cmp.Compare(p.Confidence, c)
		})
		if found || i == 0 || i == len(m.Points) {
			return m.Points[min(i, len(m.Points)-1)].Chance
		}
		a, b := m.Points[i-1], m.Points[i]
		return a.Chance + (b.Chance-a.Chance)*(confidence-a.Confidence)/(b.Confidence-a.Confidence)
	}
	return min(confidence, 1)
}

func (m Map) check() error {
	switch m.Kind {
	case Identity:
	case Logistic:
		if m.Slope < 0 {
			return errors.New(`the map's "slope" is negative`)
		}
	case Isotonic:
		if len(m.Points) == 0 {
			return errors.New(`the map has no "points"`)
		}
		for i, p := range m.Points {
			if !isShare(p.Confidence) || !isShare(p.Chance) {
				return fmt.Errorf("point %d of the map lies outside 0 to 1", i+1)
			}
			if i > 0 && (p.Confidence <= m.Points[i-1].Confidence || p.Chance < m.Points[i-1].Chance) {
				return fmt.Errorf("point %d of the map is out of order", i+1)
			}
		}
	default:
		return fmt.Errorf(`the map's "kind" is %.40q, not %s, %s or %s`, m.Kind, Identity, Logistic, Isotonic)
	}
	if m.Kind != Isotonic && len(m.Points) > 0 || m.Kind != Logistic && (m.Slope != 0 || m.Intercept != 0) {
		return errors.New("the map has a field that does not go with its kind")
	}
	return nil
}

// logit stays finite at 0 and 1.
func logit(p float64) float64 {
	p = min(max(p, 1e-6), 1-1e-6)
	return math.Log(p / (1 - p))
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
