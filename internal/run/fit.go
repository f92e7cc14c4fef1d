package run

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// CheckFittable refuses a set that has too few questions to fit a profile to, before any is paid for.
func CheckFittable(set *dataset.Set, path string) error {
	if set.Len < calibrate.MinLabels {
		return llm.Invalid("too few labels: %s has %s, and a profile needs at least %d; about 200 are a good start",
			path, term.Count(set.Len, "row"), calibrate.MinLabels)
	}
	distinct := map[string]bool{}
	for item, err := range set.Items() {
		distinct[item.Question.Hash()] = true
		if err != nil || len(distinct) == calibrate.MinLabels {
			return err
		}
	}
	return tooFewQuestions(len(distinct))
}

func tooFewQuestions(n int) error {
	return llm.Invalid("too few labels: the rows hold %s, and a profile needs at least %d",
		term.Count(n, "distinct question"), calibrate.MinLabels)
}

// Fit fits a profile to the graded results of a part, and records how they were made.
// Weight says how many rows each stands for, and is nil for a plain random sample.
func Fit(
	part store.Part, graded iter.Seq2[store.Entry, error], weight func(store.Entry) float64, opt calibrate.Options,
) (*calibrate.Profile, calibrate.Report, error) {
	seen := evidence{questions: map[string]bool{}, compared: map[string]bool{}, systems: map[string]bool{}}
	for e, err := range graded {
		if err != nil {
			return nil, calibrate.Report{}, err
		}
		if e.Result.Correct != nil { // or else its known record has only free fields
			seen.add(e, weight)
		}
	}
	if len(seen.questions) < calibrate.MinLabels {
		return nil, calibrate.Report{}, tooFewQuestions(len(seen.questions))
	}

	opt.Seed = part.Seed
	profile, report, err := calibrate.Fit(seen.outcomes, opt)
	if err != nil {
		return nil, report, err
	}
	report.Warnings = append(report.Warnings, seen.warnings(part.Settings, profile)...)

	profile.Models = part.Models
	profile.Reflector = part.Reflector
	profile.Template = part.Template
	profile.Voted = part.Settings.Method == mirror.MethodDirect && !seen.probabilities
	profile.Compared = slices.Sorted(maps.Keys(seen.compared))
	profile.History = seen.history
	if len(seen.systems) > 1 || !seen.systems[""] {
		profile.Systems = slices.Sorted(maps.Keys(seen.systems))
	}
	fitted := part.Settings
	fitted.Params = llm.WithoutInert(fitted.Params)
	profile.Settings, err = SettingsJSON(fitted)
	return profile, report, err
}

// evidence is what a profile is fitted to, with all that limits what it can vouch for.
type evidence struct {
	outcomes      []calibrate.Outcome
	questions     map[string]bool // by hash
	compared      map[string]bool // the ways in which replies were
	systems       map[string]bool // the rows' system messages, with "" for a row that has none
	history       bool            // some row has earlier turns or an attachment
	probabilities bool            // some confidence is a model's probability
}

func (ev *evidence) add(e store.Entry, weight func(store.Entry) float64) {
	r := e.Result
	outcome := calibrate.Outcome{Confidence: r.Confidence, Correct: *r.Correct}
	if weight != nil {
		outcome.Weight = weight(e)
	}
	ev.outcomes = append(ev.outcomes, outcome)
	ev.questions[QuestionOf(e.Item).Hash()] = true
	ev.probabilities = ev.probabilities || r.Probabilities != nil
	if r.Answer != "" {
		ev.compared[string(cmp.Or(r.Compared, mirror.ComparedValue))] = true
	}

	ev.history = ev.history || QuestionOf(e.Item).Attachments != nil
	turns := 0
	for _, m := range e.Messages {
		if m.Role == "system" || m.Role == "developer" {
			ev.systems[m.Content] = true
			continue
		}
		turns++
		ev.history = ev.history || turns > 1 || m.Parts != nil
	}
	if turns == len(e.Messages) {
		ev.systems[""] = true
	}
}

// warnings tells how a better profile could be had.
func (ev *evidence) warnings(s mirror.Settings, profile *calibrate.Profile) []string {
	var warnings []string
	if repeats := len(ev.outcomes) - len(ev.questions); 10*repeats > len(ev.outcomes) {
		warnings = append(warnings, fmt.Sprintf("%d rows repeat an earlier question; "+
			"unless the real questions repeat as often, remove them and fit again", repeats))
	}
	stopsEarly := s.Stop != vote.Never && s.Method != mirror.MethodDirect && s.Samples > 1
	if g := profile.Guarantee; g != nil && !g.Certified && stopsEarly {
		warnings = append(warnings,
			"an early stop blurs the surest votes with the rest; try --stop never, which reuses these replies")
	}
	return warnings
}
