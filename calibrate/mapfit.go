package calibrate

import (
	"math"
	"slices"
)

// kinds lists the candidate maps, simplest first.
var kinds = []MapKind{Identity, Logistic, Isotonic}

// fitMap fits a map of one kind to levels, lowest first. Questions with no
// answer are left out, since their chance is 0 under any map.
func fitMap(kind MapKind, levels []level) Map {
	levels = answered(levels)
	switch {
	case len(levels) == 0 || kind == Identity:
		return Map{Kind: Identity}
	case kind == Logistic:
		return fitLogistic(levels)
	}
	return fitIsotonic(levels)
}

// answered drops the level of the questions with no answer.
func answered(levels []level) []level {
	if len(levels) > 0 && levels[0].confidence == 0 {
		return levels[1:]
	}
	return levels
}

// shrink is the precision of the prior on a logistic map's slope and intercept:
// a standard deviation of ½ each, which weighs about as much as twenty labels.
const shrink = 4.0

// fitLogistic finds the most probable logistic map under a normal prior that is
// centred on the identity, so few labels move it little, and labels that are
// all alike cannot drive it to 0 or 1.
func fitLogistic(levels []level) Map {
	m := newton(levels, Map{Kind: Logistic, Slope: 1}, true)
	if m.Slope < 0 {
		// The cost is convex, so the best rising map lies on the boundary.
		m = newton(levels, Map{Kind: Logistic}, false)
	}
	return m
}

// newton minimizes the negative log posterior from m, halving any step that overshoots.
func newton(levels []level, m Map, freeSlope bool) Map {
	xs := make([]float64, len(levels))
	for i, l := range levels {
		xs[i] = logit(l.confidence)
	}
	cost := func(a, b float64) float64 {
		sum := shrink * ((a-1)*(a-1) + b*b) / 2
		for i, l := range levels {
			z := a*xs[i] + b
			sum += l.count()*(max(z, 0)+math.Log1p(math.Exp(-math.Abs(z)))) - l.right*z
		}
		return sum
	}
	a, b := m.Slope, m.Intercept
	for range 100 {
		ga, gb := shrink*(a-1), shrink*b     // gradient
		haa, hab, hbb := shrink, 0.0, shrink // Hessian
		for i, l := range levels {
			x := xs[i]
			p := sigmoid(a*x + b)
			g, h := l.count()*p-l.right, l.count()*p*(1-p)
			ga, gb = ga+g*x, gb+g
			haa, hab, hbb = haa+h*x*x, hab+h*x, hbb+h
		}
		da, db := 0.0, gb/hbb
		if freeSlope {
			det := haa*hbb - hab*hab
			da, db = (hbb*ga-hab*gb)/det, (haa*gb-hab*ga)/det
		}
		const tolerance = 1e-7
		for now := cost(a, b); math.Hypot(da, db) > tolerance && cost(a-da, b-db) > now; {
			da, db = da/2, db/2
		}
		a, b = a-da, b-db
		if math.Hypot(da, db) <= tolerance {
			break
		}
	}
	m.Slope, m.Intercept = a, b
	return m
}

// fitIsotonic pools adjacent levels until accuracy rises with confidence, and
// puts a point at the centre of each pool. Half a right answer is added to the
// lowest level and half a wrong one to the highest, so no chance is 0 or 1.
func fitIsotonic(levels []level) Map {
	levels = slices.Clone(levels)
	levels[0].right += 0.5
	levels[len(levels)-1].wrong += 0.5

	var pools []level
	for _, l := range levels {
		for len(pools) > 0 {
			last := pools[len(pools)-1]
			if last.right/last.count() < l.right/l.count() {
				break
			}
			share := last.count() / (last.count() + l.count())
			l = level{l.confidence + share*(last.confidence-l.confidence), last.right + l.right, last.wrong + l.wrong}
			pools = pools[:len(pools)-1]
		}
		pools = append(pools, l)
	}
	m := Map{Kind: Isotonic}
	for _, l := range pools {
		m.Points = append(m.Points, Point{l.confidence, l.right / l.count()})
	}
	return m
}
