package task

import (
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model"
)

// Second returns the plan of a model or a task file that is given p's questions, as a
// reviewer is. The flags win over it. Where both are silent, it takes over how p reads
// a file, and of p's vote what [mirror.Config.Inherit] says.
func (p *Plan) Second(modelOrFile string, flags *Spec) (*Plan, error) {
	own, err := readSecond(modelOrFile)
	if err != nil {
		return nil, err
	}
	return Merge(p.inputFor(own), own, flags).planChain(p)
}

func readSecond(modelOrFile string) (*Spec, error) {
	if IsFile(modelOrFile) {
		return Read(modelOrFile)
	}
	own := new(Spec)
	return own, own.Set("model", strings.TrimSpace(modelOrFile))
}

// inputFor returns the settings by which a second task reads a file as p does.
func (p *Plan) inputFor(second *Spec) *Spec {
	if second.Vote.Profile != nil { // which has its own template
		return new(Spec)
	}
	input := &Spec{Input: p.Input}
	return input.markNonZero(func(string) origin { return origin{} })
}

// secondSpec returns the task that p's setting Then names. If that names no model,
// address or price, it has those of p.
func (p *Plan) secondSpec() (*Spec, error) {
	first := p.spec
	own, err := readSecond(first.Then)
	if err != nil {
		return nil, err
	}
	if own.Then != "" {
		return nil, p.Refuse("then", "names a task that hands on in its turn; keep to a chain of two")
	}
	second := Merge(p.inputFor(own), own)

	switch {
	case !IsFile(first.Then):
		second.mark("model", first.origins["then"]) // it is trusted no further than where it was named
	case second.Models.First == "" && second.Vote.Profile == nil:
		second.takeFirstModel(first)
	}

	name, err := model.Parse(second.Models.First)
	if err != nil { // it is left to the environment, as p's was
		name = model.Name{Provider: p.Voters[0].Provider}
	}
	hasAddress := name.URL != "" || second.Given("base-url") || second.Vote.Profile != nil
	if name.Provider == p.Voters[0].Provider && !hasAddress {
		second.Models.BaseURL = first.Models.BaseURL
		second.mark("base-url", first.origins["base-url"])
	}
	if name.Provider == p.Voters[0].Provider {
		second.takeInertParams(first)
	}
	if name.Provider == model.Replay && !IsFile(first.Then) {
		second.Vote.Method = mirror.MethodSelf
	}

	second.takePrices(first)
	return second, nil
}

// chain returns p, which hands on to nothing yet, with a second vote.
func (p *Plan) chain(second *Spec) (*Plan, error) {
	then, err := second.plan(p)
	if err != nil {
		return nil, p.spec.locate(err)
	}
	chained := *p
	chained.Then = then
	chained.Files = slices.Concat(p.Files, then.Files)
	if _, err := chained.Config(nil).Resolve(); err != nil {
		return nil, p.spec.locate(err)
	}
	return &chained, nil
}

// Alone returns p as it would be if it handed no question on.
func (p *Plan) Alone() *Plan {
	alone := *p
	alone.Then = nil
	return &alone
}

// Votes returns a plan for each vote of the plans: each alone, and then its second.
func Votes(plans ...*Plan) []*Plan {
	var votes []*Plan
	for _, p := range plans {
		votes = append(votes, p.Alone())
		if p.Then != nil {
			votes = append(votes, p.Then)
		}
	}
	return votes
}

// Rewords reports whether p has a second vote that words questions in its own way.
func (p *Plan) Rewords() bool {
	if p.Then == nil {
		return false
	}
	return p.Then.Input.Template != p.Input.Template || p.Then.Input.QuestionColumn != p.Input.QuestionColumn
}

// zeros returns the parts of the question for which s gives a zero on purpose, as in "multi: false".
func (s *Spec) zeros() []*Setting {
	var zeros []*Setting
	for _, setting := range Settings {
		if setting.Use&PartOfQuestion != 0 && s.Given(setting.Name) && setting.Type.isZero(s) {
			zeros = append(zeros, setting)
		}
	}
	return zeros
}

// withZeros returns a vote with the zeros of s in place of what it has taken over.
func (s *Spec) withZeros(vote mirror.Config) mirror.Config {
	changed := &Spec{Vote: vote}
	for _, setting := range s.zeros() {
		setting.Type.clear(changed)
	}
	return changed.Vote
}
