package calibrate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// MinLabels is the fewest answered questions that [Fit] accepts.
const MinLabels = 20

// Options are the settings of [Fit]. The zero value fits a map and no threshold.
type Options struct {
	// MaxError is the highest share of wrong answers to allow among those
	// given, below 1. With 0 the profile abstains only where there is no answer.
	MaxError float64
	// Delta is the chance that the guarantee may fail, at most 0.5. 0 means 0.1.
	Delta float64
	// Seed deals the folds. The threshold does not depend on it.
	Seed int64
}

// Validate returns the error that [Fit] would give for these options, so that
// it can be had before any question is paid for.
func (o Options) Validate() error {
	switch {
	case o.MaxError != 0 && !inside(o.MaxError):
		return fmt.Errorf("the maximum error must lie between 0 and 1, not %v; for 20%% give 0.2", o.MaxError)
	case !(0 <= o.Delta && o.Delta <= 0.5):
		return fmt.Errorf("delta must lie between 0 and 0.5, not %v; for 90%% confidence give 0.1", o.Delta)
	}
	return nil
}

// A Report says how a fit went.
type Report struct {
	Labels   int `json:"labels"`
	Correct  int `json:"correct"`
	NoAnswer int `json:"no_answer"`
	// Accuracy is the share of the labels that were answered rightly, by their weights.
	Accuracy float64 `json:"accuracy"`

	// Map is the kind that was chosen among the Candidates. It need not have the
	// lowest score: a simpler kind stays unless it is clearly beaten.
	Map        MapKind     `json:"map"`
	Candidates []Candidate `json:"candidates"`

	// Before measures the uncalibrated confidence. After measures the same
	// questions, each under a map that was chosen and fitted without its fold.
	Before Measures `json:"before"`
	After  Measures `json:"after"`

	// Abstention is nil when no limit on the error was asked for.
	Abstention *Abstention `json:"abstention,omitempty"`

	// Warnings are for the user, and include why nothing could be certified.
	Warnings []string `json:"warnings"`
}

// A Candidate is a kind of map and its cross-validated [Brier] score.
type Candidate struct {
	Map   MapKind `json:"map"`
	Brier float64 `json:"brier"`
}

// Measures holds [ECE], [ECEFloor], [Brier] and [Reliability] of one score.
type Measures struct {
	ECE   float64 `json:"ece"`
	Floor float64 `json:"ece_floor"`
	Brier float64 `json:"brier"`
	Bins  []Bin   `json:"bins"`
}

// Abstention is a profile's guarantee and the evidence for it.
type Abstention struct {
	Guarantee

	// Wrong of the Count labelled questions that reach the threshold were
	// wrong. Error is their share, and Bound its exact upper limit at confidence
	// 1-Delta. If nothing was certified, they describe the threshold that failed.
	Count int     `json:"count"`
	Wrong int     `json:"wrong"`
	Error float64 `json:"error"`
	Bound float64 `json:"bound"`

	// The rest is set only if nothing was certified.

	// LabelsNeeded is about how many labels in all would certify a threshold,
	// or 0 if more are unlikely to help.
	LabelsNeeded int `json:"labels_needed,omitempty"`
	// Attainable is the lowest MaxError, in whole percent, that these labels do
	// certify, or 0 if none. AttainableAnswered is the share that it answers.
	Attainable         float64 `json:"attainable,omitempty"`
	AttainableAnswered float64 `json:"attainable_answered,omitempty"`
}

// Fit fits a profile to outcomes that carry the uncalibrated confidence. Their
// order does not matter. The caller then fills in the models and settings.
//
// Fewer than [MinLabels] answers are an error. Answers that are all right or
// all wrong, and a MaxError that cannot be certified, give a usable profile
// and a warning; in the last case it abstains on everything.
func Fit(outcomes []Outcome, opts Options) (*Profile, Report, error) {
	if err := opts.Validate(); err != nil {
		return nil, Report{}, err
	}
	r := Report{Labels: len(outcomes)}
	for i, o := range outcomes {
		switch {
		case !isShare(o.Confidence):
			return nil, Report{}, fmt.Errorf("outcome %d has confidence %v; it must lie from 0 to 1", i+1, o.Confidence)
		case !(o.Weight >= 0) || math.IsInf(o.Weight, 1):
			return nil, Report{}, fmt.Errorf("outcome %d has weight %v; it must be 0 or more", i+1, o.Weight)
		case o.weight() != 1 && opts.MaxError > 0:
			return nil, Report{}, fmt.Errorf("outcome %d has a weight, and a guarantee needs a random sample", i+1)
		case o.Confidence == 0 && o.Correct:
			return nil, Report{}, fmt.Errorf("outcome %d is correct with confidence 0, which stands for no answer", i+1)
		case o.Confidence == 0:
			r.NoAnswer++
		case o.Correct:
			r.Correct++
		}
	}
	switch answers := r.Labels - r.NoAnswer; {
	case r.Labels < MinLabels:
		return nil, Report{}, fmt.Errorf("too few labelled questions to calibrate: %d; "+
			"give at least %d, and about 200 if you can", r.Labels, MinLabels)
	case answers < MinLabels:
		return nil, Report{}, fmt.Errorf("too few answers to calibrate: %d of %d questions got one, "+
			"and %d are needed; check the kind of answer, or label more", answers, r.Labels, MinLabels)
	}

	outcomes = slices.SortedFunc(slices.Values(outcomes), func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(a.Confidence, b.Confidence), cmp.Compare(a.label(), b.label()),
			cmp.Compare(a.weight(), b.weight()))
	})
	scaleWeights(outcomes)
	for _, o := range outcomes {
		r.Accuracy += o.weight() * o.label()
	}
	r.Accuracy /= totalWeight(outcomes)

	rng := rand.New(rand.NewPCG(uint64(opts.Seed), 0))
	p := &Profile{Version: version, Labels: r.Labels}
	p.Map, r.Candidates = choose(outcomes, rng)
	r.Map = p.Map.Kind
	r.Before, r.After = measure(outcomes), measure(heldOut(outcomes, rng))

	cuts := cutsOf(levelsOf(outcomes))
	if opts.MaxError > 0 {
		r.Abstention = abstention(promise{opts.MaxError, cmp.Or(opts.Delta, 0.1)}, cuts, r.Labels)
		p.Guarantee = new(r.Abstention.Guarantee)
	}
	r.Warnings = r.warnings(len(cuts))
	return p, r, nil
}

// scaleWeights makes the weights sum to the number of plain outcomes that would tell as much.
func scaleWeights(outcomes []Outcome) {
	var squares float64
	for _, o := range outcomes {
		squares += o.weight() * o.weight()
	}
	scale := totalWeight(outcomes) / squares
	for i, o := range outcomes {
		outcomes[i].Weight = scale * o.weight()
	}
}

func measure(outcomes []Outcome) Measures {
	return Measures{ECE(outcomes), ECEFloor(outcomes), Brier(outcomes), Reliability(outcomes)}
}

func abstention(p promise, cuts []cut, labels int) *Abstention {
	c, ok := p.certify(cuts)
	a := &Abstention{
		Guarantee: Guarantee{MaxError: p.maxError, Delta: p.delta, Certified: ok},
		Count:     int(c.answered),
		Wrong:     int(c.wrong),
		Error:     c.wrong / c.answered,
		Bound:     c.bound(p.delta),
	}
	if ok {
		a.Threshold, a.Answered = c.threshold, c.answered/float64(labels)
		return a
	}
	a.LabelsNeeded = p.labelsNeeded(cuts, labels)
	a.Attainable, c = p.attainable(cuts)
	a.AttainableAnswered = c.answered / float64(labels)
	return a
}

// warnings returns what the user should know, given how many distinct
// confidences the answers have. It is never nil.
func (r *Report) warnings(confidences int) []string {
	warnings := []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }

	answers := r.Labels - r.NoAnswer
	switch r.Correct {
	case answers:
		warn("all %d answers are right, so the profile cannot learn what a wrong one looks like; "+
			"add harder questions if real ones are harder", answers)
	case 0:
		warn("all %d answers are wrong; "+
			"check that the known answers are in the right column and of the same kind as the model's", answers)
	}
	if answers < 100 {
		warn("%d labelled answers give only a rough fit; about 200 give a steadier one", answers)
	}
	if r.NoAnswer*10 > r.Labels {
		warn("%d of %d questions got no answer; check the kind of answer and the token cap", r.NoAnswer, r.Labels)
	}
	if confidences == 1 {
		warn("every answer has the same confidence, so none can be told from another; " +
			"draw more replies, or raise the temperature")
	}
	if r.Map != Identity && r.After.Brier > r.Before.Brier {
		warn("on held-out questions, fitting did no better than the uncalibrated confidence; " +
			"more labels would show whether the map helps")
	}
	if a := r.Abstention; a != nil && !a.Certified {
		warn("%s", a.advice())
	}
	return warnings
}

// advice says why nothing was certified and what the user can do.
func (a *Abstention) advice() string {
	s := fmt.Sprintf("an error of at most %.4g%% cannot be certified "+
		"(%d of the %d most confident answers are wrong), so the profile abstains on everything; ",
		100*a.MaxError, a.Wrong, a.Count)
	switch {
	case a.LabelsNeeded > 0:
		s += fmt.Sprintf("about %d labels in all should do, if they fall like these", a.LabelsNeeded)
	case a.Wrong > 0 && atMost(float64(a.Wrong-1), float64(a.Count), a.MaxError) < 0.9:
		s += "that may be bad luck, so more labels may help, but these cannot tell how many"
	default:
		s += "more labels are unlikely to help"
	}
	if a.Attainable > 0 {
		s += fmt.Sprintf("; these labels certify a maximum error of %v, with %.0f%% of questions answered",
			a.Attainable, 100*a.AttainableAnswered)
	}
	return s
}
