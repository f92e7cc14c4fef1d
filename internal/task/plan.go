package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/prompt"
)

// A Plan is a checked task. Nothing changes it, so it may be shared.
type Plan struct {
	// Name is empty unless the task comes from a file, or was given one.
	Name string
	// Vote is resolved: it has the settings in force. It has no models and no Then.
	Vote   mirror.Config
	Input  Input
	Voters []model.Name
	// Reflector is the first voter, unless another model was named.
	Reflector model.Name
	Bounds    model.Bounds
	OnAbstain string
	// Files are those that the task was read from, or will read.
	Files []string
	// Then answers the questions on which this vote abstains, or is nil.
	Then *Plan

	spec  *Spec
	first *Plan // which this one takes over from where it is silent, or nil
}

// ErrCannotReflect refuses the method mirror on a recording.
var ErrCannotReflect = llm.Invalid("a recording cannot reflect, so it cannot serve --method mirror; add --method self")

// Plan checks the task. It reads the file that Then names, and downloads and calls nothing.
func (s *Spec) Plan() (*Plan, error) { return s.planChain(nil) }

func (s *Spec) planChain(first *Plan) (*Plan, error) {
	p, err := s.plan(first)
	if err != nil || s.Then == "" {
		return p, err
	}
	second, err := p.secondSpec()
	if err != nil {
		return nil, err
	}
	return p.chain(second)
}

// plan checks the task's own vote, and leaves out Then.
func (s *Spec) plan(first *Plan) (*Plan, error) {
	p := &Plan{
		Name:      s.Name,
		Input:     s.Input,
		Bounds:    s.Bounds,
		OnAbstain: s.OnAbstain,
		Files:     slices.Clone(s.Files),
		spec:      s.clone(),
		first:     first,
	}
	for _, step := range []func() error{p.nameModels, p.resolveVote, p.adoptProfile} {
		if err := step(); err != nil {
			return nil, s.locate(err)
		}
	}
	if p.Vote.Method == mirror.MethodMirror && p.Replays() {
		return nil, ErrCannotReflect
	}
	return p, nil
}

func (p *Plan) resolveVote() error {
	vote, err := p.Config(nil).Resolve()
	p.Vote = vote
	return err
}

// Given reports whether the setting of that name was given a value, even its zero.
func (p *Plan) Given(name string) bool { return p.spec.Given(name) }

// Refuse returns the refusal of a setting, which tells where that was given.
func (p *Plan) Refuse(name, format string, args ...any) error {
	return p.spec.locate(Lookup(name).refuse(fmt.Errorf(format, args...)))
}

// Config returns what a Solver is made from, with the voter for each model in place.
// Voter may be nil, for a Config that is only resolved or previewed. Its settings are
// as they were given, so that their defaults follow if a request changes some.
func (p *Plan) Config(voter func(model.Name) mirror.Voter) mirror.Config {
	config := p.ownConfig(voter)
	if p.first != nil {
		config = p.spec.withZeros(config.Inherit(p.first.Vote))
	}
	if p.Then != nil {
		// A Config cannot tell a zero that is given from silence, so such a vote takes over now.
		second := p.Then.ownConfig(voter)
		if len(p.Then.spec.zeros()) > 0 {
			second = p.Then.Config(voter)
		}
		config.Then = &second
	}
	return config
}

func (p *Plan) ownConfig(voter func(model.Name) mirror.Voter) mirror.Config {
	config := p.spec.Vote
	config.Panel = make([]mirror.Voter, len(p.Voters))
	if voter == nil {
		return config
	}
	for i, name := range p.Voters {
		config.Panel[i] = voter(name)
	}
	config.Reflector = voter(p.Reflector)
	return config
}

// Preview checks a question, and tells what it would take.
func (p *Plan) Preview(q mirror.Question) (mirror.Preview, error) { return p.Config(nil).Preview(q) }

// Change returns the plan that results if change alters the given settings of each
// vote in the chain. It is passed that vote's plan as it was.
func (p *Plan) Change(change func(vote *mirror.Config, was *Plan)) (*Plan, error) {
	changed := func(was *Plan) *Spec {
		spec := was.spec.clone()
		change(&spec.Vote, was)
		return spec
	}
	first, err := changed(p).plan(p.first)
	if err != nil || p.Then == nil {
		return first, err
	}
	return first.chain(changed(p.Then))
}

// Restore returns the plan of a stored run from its exported fields, which were
// checked when the run began.
func Restore(p Plan, prices model.Prices) (*Plan, error) {
	p.spec = &Spec{Vote: p.Vote, Input: p.Input, Prices: prices}
	if p.Vote.Profile != nil {
		p.spec.Vote.Settings = mirror.Settings{Params: p.Vote.Params} // the profile has the rest
	}
	vote, err := p.ownConfig(nil).Resolve()
	p.Vote = vote
	p.spec.Vote = vote // which takes over nothing more from a first vote
	return &p, err
}

// Short names the task by its name, or else by its first model.
func (p *Plan) Short() string { return cmp.Or(p.Name, p.Voters[0].Short()) }

// Label names the task's method among others, as in "self@20".
func (p *Plan) Label() string {
	switch method := p.Vote.Method; {
	case p.Then != nil:
		return p.Alone().Label() + " then " + p.Then.Short()
	case method == mirror.MethodCoT || method == mirror.MethodDirect:
		return string(method)
	default:
		return fmt.Sprintf("%s@%d", method, p.Vote.Samples)
	}
}

// WordsText reports whether the task words a lone text by its template. One that
// only has a profile's template leaves the wording to the user.
func (p *Plan) WordsText() bool { return p.Given("template") || p.Name != "" }

// Question returns the question that a lone text stands for.
func (p *Plan) Question(text string) (mirror.Question, error) {
	template, _ := prompt.ParseTemplate(p.Input.Template) // it was checked when given
	worded := text
	if p.WordsText() && strings.TrimSpace(text) != "" {
		var ok bool
		worded, ok = template.Word(text)
		if !ok {
			return mirror.Question{}, llm.Invalid("%s has several slots, which one text cannot fill; "+
				"write the whole question as it does, or give a file to 'mirror run'",
				DescribeTemplate(p.Input.Template))
		}
	}
	q := mirror.NewQuestion(worded)

	wordedAlready := p.Input.Template != "" && template.Fits(text)
	if !p.Rewords() || wordedAlready {
		return q, nil
	}
	second, err := p.Then.Question(text)
	q.Then = &second
	return q, err
}
