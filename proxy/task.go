package proxy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/proxy/internal/api"
)

// The names of the models that vote.
const (
	ownModel    = "mirror"
	namedPrefix = "mirror/"
	taskPrefix  = "mirror:"
)

// votes reports whether a model is the server's own. Without tasks, a name such
// as "mirror:latest" is left to the upstream.
func (s *server) votes(model string) bool {
	return model == ownModel || strings.HasPrefix(model, namedPrefix) || len(s.offers) > 1 && strings.HasPrefix(model, taskPrefix)
}

// A Task is a vote that clients ask for by name. Its prompts are its own, so a
// request with a system message is not taken as it is unless it says so.
type Task struct {
	// Name makes it the model "mirror:NAME". A Task with no name is the model
	// "mirror" itself, in place of [Config.Solver].
	Name string
	// Template words the question. The last user text fills its slot, as in
	// "Is this spam? {message}", unless it is so worded already.
	Template string
	// ThenTemplate, if set, words that text anew for the Solver's second vote.
	ThenTemplate string

	// These are as in [Config].
	Solver    mirror.Config
	FixedSeed bool
	OnAbstain string
}

// The values of [Config.OnAbstain].
const (
	abstainAnswer = "answer"
	abstainRefuse = "refuse"
	abstainError  = "error"
)

func checkOnAbstain(name, value string) error {
	if !slices.Contains([]string{"", abstainAnswer, abstainRefuse, abstainError}, value) {
		return api.Invalid(name, "must be one of answer, refuse, error, not %.40q", value)
	}
	return nil
}

// An offer is a checked Task.
type offer struct {
	Task
	model                string          // as clients name it
	plain                bool            // it is Config.Solver, and no Task
	settings             mirror.Settings // in force for a request that changes none
	wording, thenWording prompt.Template
	metrics              *voteMetrics
}

// offers returns the votes that c serves, "mirror" first.
func (c Config) offers() ([]*offer, error) {
	all := []*offer{{Task: Task{Solver: c.Solver, FixedSeed: c.FixedSeed, OnAbstain: c.OnAbstain}, model: ownModel, plain: true}}
	for _, t := range c.Tasks {
		switch {
		case t.Name == "" && all[0].plain:
			all[0] = &offer{Task: t, model: ownModel}
		case slices.ContainsFunc(all, func(o *offer) bool { return o.Name == t.Name }):
			return nil, fmt.Errorf("two tasks are named %q; give one of them another name", t.Name)
		default:
			all = append(all, &offer{Task: t, model: taskPrefix + t.Name})
		}
	}
	for _, o := range all {
		if err := o.check(); err != nil && o.Name != "" {
			return nil, fmt.Errorf("the task %s: %w", o.Name, err)
		} else if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (o *offer) check() error {
	solver, err := mirror.New(o.Solver)
	if err != nil {
		return err
	}
	if err := checkOnAbstain("OnAbstain", o.OnAbstain); err != nil {
		return err
	}
	o.settings, o.OnAbstain = solver.Settings(), cmp.Or(o.OnAbstain, abstainAnswer)
	if o.wording, err = prompt.ParseTemplate(o.Template); err == nil {
		o.thenWording, err = prompt.ParseTemplate(o.ThenTemplate)
	}
	if err != nil {
		return fmt.Errorf("the template %w", err)
	}
	return nil
}

// word returns the question for a client's text, and notes that of a second vote.
func (j *job) word(text string) (string, bool) {
	if o := &j.offer; o.ThenTemplate != "" && (o.Template == "" || !o.wording.Fits(text)) {
		j.thenText, _ = o.thenWording.Word(text) // or else the first's will do
	}
	return j.offer.wording.Word(text)
}

// offer returns the vote that a request for a model starts from.
func (s *server) offer(model string) (*offer, error) {
	if !strings.HasPrefix(model, taskPrefix) {
		return s.offers[0], nil
	}
	var known []string
	for _, o := range s.offers {
		if known = append(known, o.model); o.model == model {
			return o, nil
		}
	}
	return nil, noSuchModel(fmt.Sprintf("the server has no task %.100q; ask for %s, or start it with --task", model[len(taskPrefix):], strings.Join(known, " or ")))
}
