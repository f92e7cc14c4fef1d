package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A world is a population of questions: each level holds the true shares of
// them that are right and wrong at its confidence.
type world []level

// worldOf has the confidences of votes of n, each decay times as common as the one above.
func worldOf(n int, decay float64, chance func(confidence float64) float64) world {
	var w world
	for votes := 1; votes <= n; votes++ {
		c, weight := float64(votes+1)/float64(n+2), math.Pow(decay, float64(n-votes))
		w = append(w, level{c, weight * chance(c), weight * (1 - chance(c))})
	}
	return w
}

func votesOfTen(decay float64, chance func(float64) float64) world { return worldOf(10, decay, chance) }

func (w world) draw(n int, rng *rand.Rand) []Outcome {
	var ends []float64 // of the right and then the wrong share of each level
	var total float64
	for _, l := range w {
		ends = append(ends, total+l.right, total+l.count())
		total += l.count()
	}
	outcomes := make([]Outcome, n)
	for i := range outcomes {
		j, _ := slices.BinarySearch(ends, total*rng.Float64())
		outcomes[i] = Outcome{Confidence: w[j/2].confidence, Correct: j%2 == 0}
	}
	return outcomes
}

// errorFrom returns the true error among the questions that reach a threshold.
func (w world) errorFrom(threshold float64) float64 {
	var wrong, all float64
	for _, l := range w {
		if l.confidence >= threshold {
			wrong, all = wrong+l.wrong, all+l.count()
		}
	}
	return wrong / all
}

func TestGuaranteeInSimulation(t *testing.T) {
	const trials, labels = 2000, 200
	p := promise{maxError: 0.2, delta: 0.1}
	allowed := p.delta + 2*math.Sqrt(p.delta*(1-p.delta)/trials) // for the simulation's own noise
	justOver := func(float64) float64 { return 0.799 }
	for name, tc := range map[string]struct {
		world     world
		certified float64 // the least share of trials that must find a threshold
	}{
		"calibrated":                 {votesOfTen(0.7, func(c float64) float64 { return c }), 0.85},
		"overconfident":              {votesOfTen(0.7, func(c float64) float64 { return c * c }), 0.2},
		"few unanimous":              {worldOf(40, 1.02, func(c float64) float64 { return c }), 0.25},
		"just over everywhere":       {votesOfTen(0.7, justOver), 0},
		"just over, many thresholds": {worldOf(100, 1, justOver), 0},
		"just over below the top":    {world{{0.5, 7.99, 2.01}, {0.7, 13.9, 6.1}, {0.9, 18, 2}}, 0.8},
	} {
		rng := rand.New(rand.NewPCG(1, 0))
		var certified, broken, naive float64
		for range trials {
			cuts := cutsOf(levelsOf(tc.world.draw(labels, rng)))
			if c, ok := p.certify(cuts); ok {
				certified++
				if tc.world.errorFrom(c.threshold) > p.maxError {
					broken++
				}
			}
			if slices.ContainsFunc(cuts, func(c cut) bool {
				return c.wrong <= p.maxError*c.answered && tc.world.errorFrom(c.threshold) > p.maxError
			}) {
				naive++
			}
		}
		certified, broken, naive = certified/trials, broken/trials, naive/trials
		t.Logf("%s: certified %.3f, broken %.3f, broken by trusting the observed error %.3f",
			name, certified, broken, naive)
		if broken > allowed || certified < tc.certified {
			t.Errorf("%s: want broken at most %.3f and certified at least %v", name, allowed, tc.certified)
		}
		if naive <= allowed {
			t.Errorf("%s: this world is too easy to tell a valid procedure from an invalid one", name)
		}
	}
}

// A user who takes the limit that was offered has chosen it from the labels,
// which the proof does not cover.
func TestOfferedLimitInSimulation(t *testing.T) {
	const trials = 1000
	for _, w := range []world{
		votesOfTen(0.7, func(c float64) float64 { return c * c }),
		votesOfTen(0.7, func(float64) float64 { return 0.799 }),
	} {
		rng := rand.New(rand.NewPCG(1, 0))
		var broken float64
		for range trials {
			limit, c := promise{0.05, 0.1}.attainable(cutsOf(levelsOf(w.draw(200, rng))))
			if w.errorFrom(c.threshold) > limit {
				broken++
			}
		}
		t.Logf("broken %.3f", broken/trials)
		if broken/trials > 0.12 {
			t.Error("want about a tenth at most")
		}
	}
}

func TestBounds(t *testing.T) {
	// beta.ppf(0.9, wrong+1, answered-wrong)
	want := []float64{
		0.14973726624012532, 0.16614435673157676, 0.17703396808350502, 0.22404082993181698,
		0.24008714769238493, 0.2661466866131072, 0.27951729276306747,
	}
	for i, c := range cutsOf(levelsOf(sample)) {
		near(t, "bound", c.bound(0.1), want[i], 1e-9)
	}
}

func TestCertify(t *testing.T) {
	for name, tc := range map[string]struct {
		levels []level
		want   float64 // the threshold, or 0 for none
	}{
		"the lowest that passes":    {levelsOf(sample), 0.75},
		"a thin top is skipped":     {[]level{{0.5, 20, 30}, {0.8, 95, 5}, {0.9, 2, 1}}, 0.8},
		"a failure ends the walk":   {[]level{{0.5, 150, 0}, {0.9, 40, 10}}, 0},
		"ten right are not enough":  {[]level{{0.9, 10, 0}}, 0},
		"eleven right just suffice": {[]level{{0.9, 11, 0}}, 0.9},
	} {
		c, ok := promise{0.2, 0.1}.certify(cutsOf(tc.levels))
		if ok != (tc.want > 0) || ok && c.threshold != tc.want {
			t.Errorf("%s: got %+v, %v, want threshold %v", name, c, ok, tc.want)
		}
	}
}

func TestStartIgnoresLabels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	p := promise{0.2, 0.1}
	for range 100 {
		outcomes := worldOf(40, 1, func(c float64) float64 { return c }).draw(200, rng)
		want := p.start(cutsOf(levelsOf(outcomes)))
		for i := range outcomes {
			outcomes[i].Correct = rng.IntN(2) == 0
		}
		if got := p.start(cutsOf(levelsOf(outcomes))); got != want {
			t.Fatalf("other labels moved the start from %d to %d", want, got)
		}
	}
}

func TestLabelsNeeded(t *testing.T) {
	p := promise{0.2, 0.1}
	w := world{{0.5, 70, 70}, {0.9, 51, 9}}
	n := p.labelsNeeded(cutsOf(w), 200)
	rng := rand.New(rand.NewPCG(1, 0))
	const trials = 1000
	var certified float64
	for range trials {
		if _, ok := p.certify(cutsOf(levelsOf(w.draw(n, rng)))); ok {
			certified++
		}
	}
	near(t, "the share certified with the labels asked for", certified/trials, 0.8, 0.05)

	if n := p.labelsNeeded(cutsOf(world{{0.5, 70, 70}, {0.9, 45, 15}}), 200); n != 0 {
		t.Errorf("asked for %d labels, though the error is above the limit", n)
	}
	if n := p.labelsNeeded(cutsOf(world{{0.5, 150, 0}, {0.9, 40, 10}}), 200); n == 0 {
		t.Error("asked for no labels, though the error over all answers is far below the limit")
	}
}
