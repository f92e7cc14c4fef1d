package cli

import (
	"os"
	"strconv"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/term"
)

func readProfile(path string) (*calibrate.Profile, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, usagef("--profile: %w; 'mirror calibrate' writes one", err)
	}
	defer f.Close()
	profile, err := calibrate.ReadProfile(decoded(f))
	if err != nil {
		return nil, usagef("%s: %w", path, err)
	}
	if len(profile.Models) == 0 {
		return nil, usagef("%s names no model, so nothing shows what it holds for; fit it again", path)
	}
	return profile, nil
}

// contradicts is the error for a flag that would void a profile.
func contradicts(flag, fittedWith string) error {
	return usagef("--%s contradicts the profile, which was fitted with %s; leave it out, or fit a new profile", flag, fittedWith)
}

// checkCleared refuses a flag that clears a setting of the profile. A Solver
// cannot see those, since it takes a zero setting for one not given.
func (f *settingsFlags) checkCleared(fitted mirror.Settings) error {
	for _, setting := range []struct {
		flag    string
		cleared bool
	}{
		{"system", f.given.System == "" && fitted.System != ""},
		{"pattern", f.given.Pattern == "" && fitted.Pattern != ""},
		{"day-first", !f.given.DayFirst && fitted.DayFirst},
	} {
		if setting.cleared && f.flags.Changed(setting.flag) {
			return contradicts(setting.flag, "it set")
		}
	}
	return nil
}

// checkModels refuses models that are not the same as the profile's, if there is one.
func (p *plan) checkModels(same func(models.Spec, calibrate.Source) bool) error {
	profile := p.config.Profile
	if profile == nil {
		return nil
	}
	names := make([]string, len(profile.Models))
	for i, source := range profile.Models {
		names[i] = describe(source)
	}
	if !same(p.voters[0], profile.Models[0]) {
		return contradicts("model", names[0])
	}
	for i := 1; i < max(len(p.voters), len(names)); i++ {
		if i >= min(len(p.voters), len(names)) || !same(p.voters[i], profile.Models[i]) {
			return contradicts("with", "the voters "+strings.Join(names, ", "))
		}
	}
	reflector, fitted := p.voters[0], profile.Models[0]
	if p.reflector != nil {
		reflector = *p.reflector
	}
	if profile.Reflector != nil {
		fitted = *profile.Reflector
	}
	if !same(reflector, fitted) {
		return contradicts("reflector", describe(fitted))
	}
	return nil
}

func describeTemplate(template string) string {
	if template == "" {
		return "no template"
	}
	return "the template " + strconv.Quote(term.Clip(template, 80))
}

func describe(s calibrate.Source) string {
	if s.Weights == "" {
		return s.Name
	}
	return s.Name + " (weights " + s.Weights[:min(12, len(s.Weights))] + ")"
}
