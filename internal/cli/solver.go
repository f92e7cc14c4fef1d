package cli

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/models"
)

// maxConcurrency bounds --concurrency.
const maxConcurrency = 10_000

// solverFlags are the flags of every command that votes: who votes, and how.
type solverFlags struct {
	settingsFlags
	models        []string // only eval takes several
	with          []string
	reflector     string
	baseURL       string
	seed          int64
	timeout       time.Duration
	concurrency   int
	profilePath   string
	minConfidence float64

	// Set by the command before register, where its defaults are not these.
	randomSeed         bool // or else 0
	defaultConcurrency int  // or else 16; a local model's slots come first
}

func (f *solverFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	f.defaultConcurrency = cmp.Or(f.defaultConcurrency, 16)
	seed := "0"
	if f.randomSeed {
		seed = "random"
	}
	flags.StringArrayVarP(&f.models, "model", "m", nil, "`MODEL`: local, local/ORG/REPO, replay/PATH, openai/NAME, ollama/NAME… (default: $MIRROR_MODEL, or local)")
	flags.StringVar(&f.baseURL, "base-url", "", "`URL` of the model's server, which then needs no key")
	flags.StringArrayVar(&f.with, "with", nil, "another `MODEL` to vote; repeatable")
	flags.StringVar(&f.reflector, "reflector", "", "the `MODEL` that reflects (default: the first)")
	f.settingsFlags.register(flags)
	flags.Int64Var(&f.seed, "seed", 0, "the seed that every call's seed is made from (default "+seed+")")
	flags.StringVar(&f.profilePath, "profile", "", "calibrated confidence, and settings, from this `FILE` of 'mirror calibrate'")
	flags.Float64Var(&f.minConfidence, "min-confidence", 0, "abstain below this confidence, with no guarantee")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "the longest wait for one call")
	flags.IntVar(&f.concurrency, "concurrency", f.defaultConcurrency, "calls in flight; for a local model, its slots: 4")

	for name, values := range flagValues {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
	prefixes := models.Providers()
	for i := range prefixes[1:] { // "local" is a whole name
		prefixes[i+1] += "/"
	}
	for _, name := range []string{"model", "with", "reflector"} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(prefixes, cobra.ShellCompDirectiveNoSpace))
	}
}

// A plan is what the solver flags ask for, checked before anything is
// downloaded or called.
type plan struct {
	config    mirror.Config   // without its models
	settings  mirror.Settings // in force
	voters    []models.Spec
	reflector *models.Spec
}

// plan checks the flags of a command that takes one -m.
func (f *solverFlags) plan() (*plan, error) {
	if len(f.models) > 1 {
		return nil, usagef("-m is given %d times; add voters with --with, or compare models with 'mirror eval'", len(f.models))
	}
	settings, err := f.over(mirror.Settings{})
	if err != nil {
		return nil, err
	}
	return f.planFor(cmp.Or(f.models...), settings)
}

// planFor checks the flags with the given model, "" for the default, and settings.
func (f *solverFlags) planFor(model string, settings mirror.Settings) (p *plan, err error) {
	switch {
	case f.timeout <= 0:
		return nil, usagef("--timeout must be more than 0, such as 30s or 10m")
	case f.concurrency < 1 || f.concurrency > maxConcurrency:
		return nil, usagef("--concurrency must be from 1 to %d, not %d", maxConcurrency, f.concurrency)
	}
	if f.randomSeed && !f.flags.Changed("seed") {
		f.seed = int64(rand.Int32())
	}
	p = &plan{config: mirror.Config{Settings: settings, Seed: f.seed, MinConfidence: f.minConfidence}}
	if f.flags.Changed("profile") {
		if p.config.Profile, err = readProfile(f.profilePath); err != nil {
			return nil, err
		}
	}
	if err := f.nameModels(p, model); err != nil {
		return nil, err
	}
	solver, err := p.idleSolver()
	if input, ok := errors.AsType[*mirror.InputError](err); ok && f.paper && input.Name != "" && !f.flags.Changed(flagOf(input)) {
		return nil, usagef("--paper sets %s, and that %s", flagOf(input), input.Reason)
	} else if err != nil {
		return nil, err
	}
	p.settings = solver.Settings()
	if p.config.Profile != nil {
		if err := f.checkCleared(p.settings); err != nil {
			return nil, err
		}
	}
	if p.settings.Method == mirror.MethodMirror && p.replays() {
		return nil, errCannotReflect
	}
	return p, nil
}

var errCannotReflect = usagef("a recording cannot reflect, so it cannot serve --method mirror; add --method self")

// nameModels finds the voters and the reflector: in the flags, or else in the
// profile, or else in the environment.
func (f *solverFlags) nameModels(p *plan, model string) error {
	with, reflector := f.with, f.reflector
	typed := append([]string{model, reflector, os.Getenv("MIRROR_MODEL")}, with...)
	if profile := p.config.Profile; profile != nil {
		model = cmp.Or(model, profile.Models[0].Name)
		if len(with) == 0 {
			for _, source := range profile.Models[1:] {
				with = append(with, source.Name)
			}
		}
		if profile.Reflector != nil {
			reflector = cmp.Or(reflector, profile.Reflector.Name)
		}
	}
	names := append([]string{cmp.Or(model, os.Getenv("MIRROR_MODEL"), models.Local)}, with...)
	if reflector != "" {
		names = append(names, reflector)
	}
	specs := make([]models.Spec, len(names))
	for i, name := range names {
		spec, err := models.Parse(name)
		if err != nil {
			return usage(err)
		}
		specs[i] = spec
		if f.baseURL != "" && spec.Provider == specs[0].Provider && (i == 0 || spec.URL == "") {
			specs[i].URL = f.baseURL
		} else if !slices.Contains(typed, name) && spec.SendsKeyAway() { // profiles get passed around
			return usagef("the profile would send your key to %s; if you trust that server, name that model yourself, with -m, --with or --reflector", spec)
		}
	}
	if f.baseURL != "" && !specs[0].Remote() {
		return usagef("--base-url does not go with %s; name the server's model, as in -m vllm/NAME", specs[0].Provider)
	}
	p.voters = specs[:1+len(with)]
	if reflector != "" && specs[len(specs)-1] != specs[0] {
		p.reflector = &specs[len(specs)-1]
	}
	return p.checkModels(func(spec models.Spec, fitted calibrate.Source) bool {
		other, err := models.Parse(fitted.Name)
		return err == nil && other.Provider == spec.Provider && (!spec.Remote() || other.Name == spec.Name)
	})
}

// specs returns every model of the plan, the reflector last.
func (p *plan) specs() []models.Spec {
	if p.reflector == nil {
		return p.voters
	}
	return append(slices.Clip(p.voters), *p.reflector)
}

// replays reports whether any of the plan's models is a recording.
func (p *plan) replays() bool {
	return slices.ContainsFunc(p.specs(), func(s models.Spec) bool { return s.Provider == models.Replay })
}

// idleSolver returns a Solver that tells settings and previews, and cannot call.
func (p *plan) idleSolver() (*mirror.Solver, error) {
	config := p.config
	idle := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		return mirror.Reply{}, mirror.ErrFatal
	})
	config.Panel = slices.Repeat([]mirror.Voter{{Model: idle}}, len(p.voters))
	return mirror.New(config)
}

// preview checks a question, and tells what it would take.
func (p *plan) preview(question string) (mirror.Preview, error) {
	solver, err := p.idleSolver()
	if err != nil {
		return mirror.Preview{}, err
	}
	return solver.Preview(question)
}
