package task

import (
	"cmp"
	"os"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
)

// Models are the names of a task's models, as the user wrote them.
type Models struct {
	First     string
	With      []string
	Reflector string
	// BaseURL is the address of the first, and of the others of its provider that have none.
	BaseURL string
}

// A source is who chose a model's address, which decides whether a key may go there.
type source int

const (
	byUser    source = iota // in a flag or the environment
	byFile                  // a task file, which may be someone else's
	byProfile               // likewise
)

// A choice is a model's name, with who chose it.
type choice struct {
	name string
	by   source
}

// nameModels finds the voters and the reflector: as given, or else in the profile,
// or else in the environment.
func (p *Plan) nameModels() error {
	voters, reflector := p.spec.choices()
	for _, voter := range voters {
		name, err := p.resolveName(voter)
		if err != nil {
			return err
		}
		p.Voters = append(p.Voters, name)
	}

	p.Reflector = p.Voters[0]
	if reflector.name != "" {
		name, err := p.resolveName(reflector)
		if err != nil {
			return err
		}
		p.Reflector = name
	}

	for _, name := range p.Models() {
		if name.File() != "" {
			p.Files = append(p.Files, name.File())
		}
	}
	if first := p.Voters[0]; p.spec.Models.BaseURL != "" && !first.Remote() {
		return p.Refuse("base-url", "does not go with %s; name the server's model, as in -m vllm/NAME", first.Provider)
	}
	return p.checkProfileModels(func(name model.Name, fitted calibrate.Source) bool {
		other, err := model.Parse(fitted.Name)
		return err == nil && other.Provider == name.Provider && (!name.Remote() || other.Model == name.Model)
	})
}

// choices returns the names that the voters and the reflector go by. The reflector may have none.
func (s *Spec) choices() (voters []choice, reflector choice) {
	var fitted Models
	if profile := s.Vote.Profile; profile != nil {
		fitted = modelsOf(profile)
	}

	environment := os.Getenv("MIRROR_MODEL")
	typed := []string{environment}
	if !s.origins["model"].file {
		typed = append(typed, s.Models.First)
	}
	if !s.origins["with"].file {
		typed = append(typed, s.Models.With...)
	}
	if !s.origins["reflector"].file {
		typed = append(typed, s.Models.Reflector)
	}
	choose := func(name string) choice {
		switch {
		case slices.Contains(typed, name):
			return choice{name, byUser}
		case name == s.Models.First || name == s.Models.Reflector || slices.Contains(s.Models.With, name):
			return choice{name, byFile}
		}
		return choice{name, byProfile}
	}

	first := cmp.Or(s.Models.First, fitted.First, environment, model.Local)
	with := s.Models.With
	if len(with) == 0 {
		with = fitted.With
	}
	for _, name := range append([]string{first}, with...) {
		voters = append(voters, choose(name))
	}
	return voters, choose(cmp.Or(s.Models.Reflector, fitted.Reflector))
}

// resolveName gives a model its address, and sees to it that the user's key goes only
// where the user has said. The first model that it is called for is the first voter.
func (p *Plan) resolveName(c choice) (model.Name, error) {
	name, err := model.Parse(c.name)
	if err != nil {
		return name, llm.AsInvalid(err)
	}

	atBase := len(p.Voters) == 0 || name.Provider == p.Voters[0].Provider && name.URL == ""
	if atBase && p.spec.Models.BaseURL != "" {
		name.URL = p.spec.Models.BaseURL
		c.by = byUser
		if p.spec.origins["base-url"].file {
			c.by = byFile
		}
	}

	switch {
	case c.by == byFile && name.SendsKeyAway():
		return name, llm.Invalid("the task would send your key to %s; if you trust that server, "+
			"name it yourself, with -m, --base-url, --with or --reflector", name)
	case c.by == byProfile && name.SendsKeyAway():
		return name, llm.Invalid("the profile would send your key to %s; if you trust that server, "+
			"name that model yourself, with -m, --with or --reflector", name)
	case c.by == byFile:
		name.Keyless = name.URL != "" && name.HasKey()
	}
	return name, nil
}

func modelsOf(profile *calibrate.Profile) Models {
	m := Models{First: profile.Models[0].Name}
	for _, voter := range profile.Models[1:] {
		m.With = append(m.With, voter.Name)
	}
	if profile.Reflector != nil {
		m.Reflector = profile.Reflector.Name
	}
	return m
}

// takeFirstModel gives s the first model of another task, trusted as far as it is there.
func (s *Spec) takeFirstModel(other *Spec) {
	s.Models.First = other.Models.First
	s.mark("model", other.origins["model"])
	if other.Models.First == "" && other.Vote.Profile != nil {
		s.Models.First = other.Vote.Profile.Models[0].Name
		s.mark("model", origin{file: true})
	}
}

// Plain returns the plan that has p's first model, and otherwise only the flags.
func (p *Plan) Plain(flags *Spec) (*Plan, error) {
	plain := new(Spec)
	plain.takeFirstModel(p.spec)
	plain.Models.BaseURL = p.spec.Models.BaseURL
	plain.mark("base-url", p.spec.origins["base-url"])
	if p.Replays() {
		plain.Vote.Method = mirror.MethodSelf
		plain.mark("method", origin{})
	}
	return Merge(plain, flags).Plan()
}

// Models returns every model of the plan once: the voters, the reflector, and those of Then.
func (p *Plan) Models() []model.Name { return ModelsOf(p) }

// ModelsOf returns every model of the plans once.
func ModelsOf(plans ...*Plan) []model.Name {
	var names []model.Name
	for _, vote := range Votes(plans...) {
		for _, name := range append(slices.Clip(vote.Voters), vote.Reflector) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Replays reports whether any model of the plan is a recording.
func (p *Plan) Replays() bool {
	return slices.ContainsFunc(p.Models(), func(n model.Name) bool { return n.Provider == model.Replay })
}
