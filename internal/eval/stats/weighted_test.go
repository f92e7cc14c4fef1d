package stats

import (
	"math/rand/v2"
	"testing"
)

func TestShareOfEqualWeightsIsAProportion(t *testing.T) {
	for _, weight := range []float64{1, 7.5} {
		for hits := range 11 {
			var s Share
			for i := range 10 {
				s.Add(i < hits, weight)
			}
			same(t, s.Interval(), Proportion(hits, 10))
		}
	}
}

// Some rows are all labelled, and of the others a random few, which stand for them all.
func TestWeightedIntervalsHoldTheTruth(t *testing.T) {
	const trials = 1000
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		inHand, rightInHand int
		others, audited     int
		accuracy            float64 // of the others
	}{
		{200, 90, 2800, 100, 0.92},
		{200, 90, 2800, 30, 0.98},
		{1000, 1000, 1000, 100, 0.5},
		{20, 0, 10_000, 40, 0.7},
	} {
		truth := (float64(c.rightInHand) + c.accuracy*float64(c.others)) / float64(c.inHand+c.others)
		covered := 0
		for range trials {
			var s Share
			for i := range c.inHand {
				s.Add(i < c.rightInHand, 1)
			}
			for range c.audited {
				s.Add(random.Float64() < c.accuracy, float64(c.others)/float64(c.audited))
			}
			if in := s.Interval(); in.Low <= truth && truth <= in.High {
				covered++
			}
		}
		if covered < 0.93*trials {
			t.Errorf("%+v: the interval holds the truth in %d of %d trials", c, covered, trials)
		}
	}
}

func TestWeightedMean(t *testing.T) {
	xs := []float64{4, 7, 10, 4}
	same(t, WeightedMean(xs, []float64{3, 3, 3, 3}), Mean(xs))

	heavy := WeightedMean(xs, []float64{1, 1, 7, 1})
	same(t, heavy.Value, 8.5)
	if heavy.High-heavy.Value <= Mean(xs).High-Mean(xs).Value {
		t.Errorf("unequal weights narrow the interval to %+v", heavy)
	}
}

func TestResample(t *testing.T) {
	items := []string{"a", "b", "c"}
	same(t, Resample(items, []float64{1, 1, 1}, 3), items)
	same(t, Resample(items, []float64{1, 2.4, 2.6}, 6), []string{"a", "b", "b", "c", "c", "c"})
	same(t, Resample(items, []float64{1, 10, 10}, 2), []string{"b", "c"})
}
