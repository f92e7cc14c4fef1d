package calibrate

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func mustFit(t *testing.T, outcomes []Outcome, opts Options) (*Profile, Report) {
	t.Helper()
	p, r, err := Fit(outcomes, opts)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := json.Marshal(r); err != nil {
		t.Fatalf("the report holds a NaN or an infinity: %v", err)
	}
	return p, r
}

func TestLogisticFit(t *testing.T) {
	// optimize.minimize of log_loss + 2(slope-1)² + 2intercept², with slope ≥ 0.
	levels := levelsOf(sample)
	m := fitMap(Logistic, levels)
	near(t, "slope", m.Slope, 1.00017516, 1e-6)
	near(t, "intercept", m.Intercept, -0.06752399, 1e-6)

	for i, l := range levels {
		levels[i].right, levels[i].wrong = l.wrong, l.right
	}
	m = fitMap(Logistic, levels)
	near(t, "slope where accuracy falls", m.Slope, 0, 0)
	near(t, "intercept where accuracy falls", m.Intercept, -1.0579623, 1e-6)
}

func TestIsotonicFit(t *testing.T) {
	// IsotonicRegression, with the two half labels as sample weights.
	want := []Point{
		{3.0 / 12, 0.3333333333333333}, {5.0 / 12, 0.4}, {(14*7 + 15*8) / 29.0 / 12, 0.5517241379310345},
		{9.0 / 12, 0.8}, {10.0 / 12, 0.8275862068965517}, {11.0 / 12, 0.9051094890510949},
	}
	if diff := cmp.Diff(want, fitMap(Isotonic, levelsOf(sample)).Points, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestFitChoosesTheMapThatMadeTheData(t *testing.T) {
	for kind, chance := range map[MapKind]func(float64) float64{
		Identity: func(c float64) float64 { return c },
		Logistic: func(c float64) float64 { return sigmoid(0.6*logit(c) - 1) },
		Isotonic: func(c float64) float64 { return 0.3 + 0.5*math.Round(c-0.1) },
	} {
		rng := rand.New(rand.NewPCG(1, 0))
		w := votesOfTen(0.9, chance)
		chosen := map[MapKind]int{}
		for range 20 {
			m, _ := choose(w.draw(1000, rng), rng)
			chosen[m.Kind]++
		}
		if chosen[kind] < 14 {
			t.Errorf("data from a %s map chose %v", kind, chosen)
		}
	}
}

// Where confidence says nothing, no map can have a Brier score under ¼ on new
// questions, though one scored on its own labels does.
func TestAfterIsHeldOut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	w := votesOfTen(1, func(float64) float64 { return 0.5 })
	const trials = 50
	var reported, inSample float64
	for range trials {
		outcomes := w.draw(40, rng)
		p, r := mustFit(t, outcomes, Options{})
		reported += r.After.Brier / trials
		inSample += Brier(appendMapped(nil, p.Map, outcomes)) / trials
	}
	if reported < 0.25 || inSample >= 0.25 {
		t.Errorf("Brier is %.4f as reported and %.4f in sample, want them either side of 0.25", reported, inSample)
	}
}

func TestFitRefuses(t *testing.T) {
	for _, tc := range []struct {
		outcomes []Outcome
		opts     Options
		want     string
	}{
		{nil, Options{}, "too few labelled questions to calibrate: 0"},
		{sample[:MinLabels-1], Options{}, "too few labelled questions to calibrate: 19"},
		{outcomesOf(level{0, 0, 90}, level{0.8, 8, 2}), Options{}, "10 of 100 questions got one"},
		{[]Outcome{{Confidence: 0.5}, {Confidence: math.NaN()}}, Options{}, "outcome 2 has confidence NaN"},
		{[]Outcome{{Confidence: 1.5, Correct: true}}, Options{}, "outcome 1 has confidence 1.5"},
		{[]Outcome{{Confidence: 0, Correct: true}}, Options{}, "stands for no answer"},
		{sample, Options{MaxError: 20}, "for 20% give 0.2"},
		{sample, Options{MaxError: -0.1}, "maximum error"},
		{sample, Options{MaxError: math.NaN()}, "maximum error"},
		{sample, Options{MaxError: 0.2, Delta: 0.9}, "for 90% confidence give 0.1"},
		{sample, Options{Delta: math.NaN()}, "delta"},
	} {
		if _, _, err := Fit(tc.outcomes, tc.opts); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got error %v, want %q", err, tc.want)
		}
	}
}

func TestFitWarns(t *testing.T) {
	for _, tc := range []struct {
		outcomes  []Outcome
		certified bool
		want      []string
	}{
		{sample, true, nil},
		{outcomesOf(level{0.6, 50, 0}, level{0.9, 150, 0}), true, []string{"all 200 answers are right"}},
		{
			outcomesOf(level{0.6, 0, 50}, level{0.9, 0, 150}), false,
			[]string{"all 200 answers are wrong", "more labels are unlikely to help"},
		},
		{
			outcomesOf(level{0.6, 5, 5}, level{0.9, 9, 1}), false,
			[]string{"20 labelled answers", "labels in all should do"},
		},
		{outcomesOf(level{0.8, 190, 10}), true, []string{"the same confidence"}},
		{append(outcomesOf(level{0, 0, 40}), sample...), true, []string{"40 of 200 questions got no answer"}},
	} {
		p, r := mustFit(t, tc.outcomes, Options{MaxError: 0.2})
		if !slices.EqualFunc(r.Warnings, tc.want, strings.Contains) {
			t.Errorf("got warnings %q, want %q", r.Warnings, tc.want)
		}
		if chance, abstain := p.Apply(0.9); !inside(chance) || abstain == tc.certified {
			t.Errorf("%q: Apply(0.9) = %v, %v", tc.want, chance, abstain)
		}
	}
}

func TestFitWarnsOfAMapThatMayNotHelp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	warnings := func(chance func(float64) float64) (n int) {
		for range 30 {
			_, r := mustFit(t, votesOfTen(0.7, chance).draw(200, rng), Options{})
			n += strings.Count(strings.Join(r.Warnings, ""), "no better than")
		}
		return n
	}
	if warnings(func(c float64) float64 { return c - 0.06 }) == 0 {
		t.Error("no warning where the confidence was nearly calibrated already")
	}
	if n := warnings(func(c float64) float64 { return c / 2 }); n > 0 {
		t.Errorf("%d warnings where the confidence was twice too high", n)
	}
}

func TestNoAnswerIsNeverAnswered(t *testing.T) {
	p, r := mustFit(t, outcomesOf(level{0, 0, 10}, level{0.5, 40, 0}, level{0.9, 150, 0}), Options{MaxError: 0.5})
	want := Guarantee{MaxError: 0.5, Delta: 0.1, Certified: true, Threshold: 0.5, Answered: 0.95}
	if *p.Guarantee != want {
		t.Errorf("got %+v, want %+v", *p.Guarantee, want)
	}
	if got := r.After.Bins[0]; got != (Bin{Count: 10}) {
		t.Errorf("the lowest held-out bin is %+v, want ten at chance 0", got)
	}
}

// TestFitProperties checks, on arbitrary outcomes, all that must always hold.
func TestFitProperties(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 150 {
		steps := []int{1, 3, 12, 1000}[rng.IntN(4)]
		base, slope := rng.Float64()*1.4-0.2, rng.Float64()*4-2
		outcomes := make([]Outcome, MinLabels+rng.IntN(150))
		for i := range outcomes {
			c := float64(1+rng.IntN(steps)) / float64(steps)
			outcomes[i] = Outcome{Confidence: c, Correct: rng.Float64() < base+slope*(c-0.5)}
		}
		opts := Options{MaxError: 0.01 + 0.6*rng.Float64(), Delta: 0.5 * rng.Float64(), Seed: rng.Int64()}
		p, r := mustFit(t, outcomes, opts)

		slices.Reverse(outcomes)
		if p2, r2 := mustFit(t, outcomes, opts); !cmp.Equal(p, p2) || !cmp.Equal(r, r2) {
			t.Fatal("the order of the outcomes changed the fit")
		}

		var file bytes.Buffer
		if err := p.Write(&file); err != nil {
			t.Fatal(err)
		}
		if read, err := ReadProfile(&file); err != nil || !cmp.Equal(p, read) {
			t.Fatalf("the profile changed on its way through a file: %v %s", err, cmp.Diff(p, read))
		}

		var last float64
		for i := range 101 {
			chance, _ := p.Apply(float64(i) / 100)
			if chance < last || !isShare(chance) {
				t.Fatalf("%+v gives %v after %v", p.Map, chance, last)
			}
			last = chance
		}

		a := r.Abstention
		if a.Certified != (a.Bound <= a.MaxError) {
			t.Fatalf("the bound contradicts the test: %+v", a)
		}
		if a.Attainable > 0 {
			opts.MaxError = a.Attainable
			p, _ := mustFit(t, outcomes, opts)
			if !p.Guarantee.Certified || p.Guarantee.Answered != a.AttainableAnswered {
				t.Fatalf("%+v was offered, but gives %+v", a, p.Guarantee)
			}
		}
	}
}
