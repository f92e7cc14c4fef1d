package job

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/term"
)

// Fit fits a profile to the results of a run, and records how they were made.
func Fit(part store.Part, graded iter.Seq2[store.Entry, error], opt calibrate.Options) (*calibrate.Profile, calibrate.Report, error) {
	var outcomes []calibrate.Outcome
	var chats dataset.Chats
	compared := map[string]bool{}
	distinct, voted := map[string]bool{}, part.Settings.Method == mirror.MethodDirect
	for e, err := range graded {
		if err != nil {
			return nil, calibrate.Report{}, err
		}
		if e.Result.Correct == nil { // its known record has only free fields
			continue
		}
		distinct[e.Chat.Question(e.Question).Hash()] = true
		if e.Result.Answer != "" {
			compared[string(cmp.Or(e.Result.Compared, mirror.ComparedValue))] = true
		}
		voted = voted && e.Result.Probabilities == nil
		chats.Add(e.Chat)
		outcomes = append(outcomes, calibrate.Outcome{Confidence: e.Result.Confidence, Correct: *e.Result.Correct})
	}
	if len(distinct) < calibrate.MinLabels {
		return nil, calibrate.Report{}, refusef("too few labels: the rows hold %s, and a profile needs at least %d",
			term.Count(len(distinct), "distinct question"), calibrate.MinLabels)
	}
	opt.Seed = part.Seed
	profile, fit, err := calibrate.Fit(outcomes, opt)
	if err != nil {
		return nil, fit, err
	}
	if repeats := len(outcomes) - len(distinct); 10*repeats > len(outcomes) {
		fit.Warnings = append(fit.Warnings, fmt.Sprintf(
			"%d rows repeat an earlier question; unless the real questions repeat as often, remove them and fit again", repeats))
	}
	profile.Models, profile.Reflector, profile.Template = part.Models, part.Reflector, part.Template
	profile.Voted = voted
	profile.Compared = slices.Sorted(maps.Keys(compared))
	profile.Systems, profile.History = chats.Systems(), chats.History
	profile.Settings, err = part.ReadableSettings()
	return profile, fit, err
}
