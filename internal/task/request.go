package task

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
)

// ReadOptions reads the options of a request to the proxy. A refusal bears the
// option's name. No option names a file, a model or an address. Others are the names
// of the options that are no settings, which the caller reads for itself.
func ReadOptions(options map[string]json.RawMessage, others ...string) (*Spec, error) {
	s := new(Spec)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if slices.Contains(others, name) {
			continue
		}
		setting := Lookup(name)
		if setting == nil || setting.Use&RequestOption == 0 || strings.Contains(name, "-") {
			names := slices.Concat(namesOf(RequestOption), others)
			slices.Sort(names)
			known := strings.ReplaceAll(strings.Join(names, ", "), "-", "_")
			return nil, llm.Refuse(fmt.Sprintf("%.40s", name), "is not an option; use %s", known)
		}
		if err := setting.Type.fromJSON(s, options[name]); err != nil {
			return nil, setting.refuse(err)
		}
		s.mark(setting.Name, origin{})
	}
	return s, nil
}

// Apply returns a server's vote with the settings that s gives in place of its own.
// InForce are the vote's settings once it is resolved.
func (s *Spec) Apply(vote mirror.Config, inForce mirror.Settings) (mirror.Config, error) {
	if len(s.origins) == 0 {
		return vote, nil
	}
	if s.Given("shots") && vote.Examples == nil {
		return vote, llm.Refuse("shots", "says how many examples to show, and this vote has none; leave it out")
	}
	if vote.Profile != nil {
		if err := s.checkCleared(inForce); err != nil {
			return vote, err
		}
	}
	vote = Merge(s).over(vote, RequestOption)
	if vote.Then != nil && vote.Then.Profile == nil { // the second vote is asked the same question
		vote.Then = new(s.over(*vote.Then, PartOfQuestion))
	}
	return vote, nil
}

// over returns vote with those of the given settings that have a use.
func (s *Spec) over(vote mirror.Config, use Use) mirror.Config {
	if s.Given("kind") || s.Given("choices") || s.Given("schema") { // the rest of the format would not fit
		vote.Format = answer.Format{DayFirst: vote.DayFirst}
		vote.Descriptions = nil
	}
	changed := &Spec{Vote: vote}
	for _, setting := range Settings {
		if s.Given(setting.Name) && setting.Use&use != 0 {
			setting.Type.override(changed, s)
		}
	}
	return changed.Vote
}
