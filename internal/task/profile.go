package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/model"
)

// Whether a profile applies to a vote is the Solver's to decide. This file refuses
// what a Solver is never shown: the names of models, a file's columns, and a zero
// that was given on purpose.

func contradicts(name, fittedWith string) error {
	const reason = "contradicts the profile, which was fitted with %s; leave it out, or fit a new profile"
	return Lookup(name).refuse(fmt.Errorf(reason, fittedWith))
}

// adoptProfile takes over the profile's template, unless something given contradicts it.
func (p *Plan) adoptProfile() error {
	profile := p.Vote.Profile
	if profile == nil {
		return nil
	}
	switch fitted := DescribeTemplate(profile.Template); {
	case p.Given("template") && p.Input.Template != profile.Template:
		return contradicts("template", fitted)
	case p.Input.QuestionColumn != "" && profile.Template != "":
		return contradicts("question-column", fitted)
	}
	p.Input.Template = profile.Template
	return p.spec.checkCleared(p.Vote.Settings)
}

// checkCleared refuses a zero that is given in place of a setting of a profile.
func (s *Spec) checkCleared(fitted mirror.Settings) error {
	profile := &Spec{Vote: mirror.Config{Settings: fitted}}
	for _, setting := range Settings {
		cleared := s.Given(setting.Name) && setting.Type.isZero(s)
		if cleared && setting.Use&Profiled != 0 && !setting.Type.isZero(profile) {
			return contradicts(setting.Name, "it set")
		}
	}
	return nil
}

// CheckWeights refuses local models whose weights are not those that a profile was
// fitted on. Weights returns the SHA-256 of a model's, or "" for one that is not local.
func (p *Plan) CheckWeights(weights func(model.Name) string) error {
	return p.spec.locate(p.checkProfileModels(func(name model.Name, fitted calibrate.Source) bool {
		return weights(name) == fitted.Weights
	}))
}

// checkProfileModels refuses models that are not the same as the profile's, if there is one.
func (p *Plan) checkProfileModels(same func(model.Name, calibrate.Source) bool) error {
	profile := p.spec.Vote.Profile
	if profile == nil {
		return nil
	}
	switch reflector := *cmp.Or(profile.Reflector, &profile.Models[0]); {
	case !same(p.Voters[0], profile.Models[0]):
		return contradicts("model", DescribeModels(profile.Models[0]))
	case !slices.EqualFunc(p.Voters, profile.Models, same):
		return contradicts("with", "the voters "+DescribeModels(profile.Models...))
	case !same(p.Reflector, reflector):
		return contradicts("reflector", DescribeModels(reflector))
	}
	return nil
}

// DescribeTemplate names a template in a sentence.
func DescribeTemplate(template string) string {
	if template == "" {
		return "no template"
	}
	return fmt.Sprintf("the template %.80q", template)
}

// DescribeModels names models in a sentence.
func DescribeModels(models ...calibrate.Source) string {
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.Name
		if m.Weights != "" {
			names[i] += fmt.Sprintf(" (weights %.12s)", m.Weights)
		}
	}
	return strings.Join(names, ", ")
}
