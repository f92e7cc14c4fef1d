package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/vote"
)

// This file decides whether a profile applies: to the settings, to a question,
// and to a vote as it went. No caller decides that again.

// under returns the settings that p was fitted with. It refuses any field of s
// that is set and differs from them, since p says nothing of such votes.
func (s Settings) under(p *calibrate.Profile) (Settings, error) {
	fitted, err := settingsOf(p)
	if err != nil {
		const reason = "has settings that are damaged, or from a newer version (%v); fit it again"
		return Settings{}, llm.Refuse("profile", reason, err)
	}
	s.Prompts = prompt.Or(s.Prompts, fitted.Prompts)
	if record.SameSchema(s.Schema, fitted.Schema) {
		s.Schema = nil
	}

	inert := llm.OnlyInert(s.Params)
	s.Params = llm.WithoutInert(s.Params)
	fitted.Params = llm.WithoutInert(fitted.Params)

	want, _ := fitted.byName() // they were read from JSON
	got, err := s.byName()
	if err != nil {
		return Settings{}, llm.Refuse("", "the settings are not valid: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if !reflect.DeepEqual(got[name], want[name]) {
			return Settings{}, contradiction(name, described(want[name]))
		}
	}
	if inert != nil {
		maps.Copy(inert, fitted.Params)
		fitted.Params = inert
	}
	return fitted, nil
}

// settingsOf returns the settings that a profile records, with their defaults.
func settingsOf(p *calibrate.Profile) (Settings, error) {
	var s Settings
	dec := json.NewDecoder(bytes.NewReader(p.Settings))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&s); err != nil {
		return Settings{}, err
	}
	if s.Method == MethodCoT {
		s.Samples = 1
	}
	s = s.withDefaults()
	return s, s.check()
}

// byName returns the non-zero settings by their names in JSON.
func (s Settings) byName() (map[string]any, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = json.Unmarshal(data, &fields)
	return fields, err
}

// described says with which value of a setting a profile was fitted.
func described(value any) string {
	text, _ := json.Marshal(value) // it was read from JSON
	switch {
	case value == nil:
		return "without it"
	case len(text) > 60:
		return "with another value"
	}
	return "with " + string(text)
}

func contradiction(name, fitted string) error {
	return llm.Refuse(name, "contradicts the profile, which was fitted %s; leave it out, or fit a new profile", fitted)
}

// fit returns q without a copy of the profile's own system prompt, and says how
// it is unlike the questions that the profile was fitted on, if it is.
func (c Config) fit(q Question) (_ Question, unlike string, err error) {
	p := c.Profile
	if p == nil {
		return q, "", nil
	}
	if len(q.Messages) > 1 && llm.IsSystem(q.Messages[0]) && llm.TextOf(q.Messages[0]) == c.System {
		q.Messages = q.Messages[1:]
	}
	if err := cmp.Or(c.checkSystems(q.Messages), checkExtra(q.Extra)); err != nil {
		if c.Strict {
			return q, "", err
		}
		return q, err.Error(), nil
	}

	turns := slices.DeleteFunc(slices.Clone(q.Messages), llm.IsSystem)
	template, _ := prompt.ParseTemplate(p.Template) // any question fits a broken one
	switch {
	case bytes.ContainsRune(q.Extra["tools"], '{'): // the model sees them even if it may call none
		unlike = "the profile was fitted without tools"
	case (len(turns) > 1 || q.hasMedia()) && !p.History:
		unlike = "the profile was fitted on lone questions, not on ones with history or attachments"
	case !q.hasExamplesOf(c.Settings):
		unlike = "the question's examples are not those that the profile was fitted with"
	case !template.Fits(q.Text()):
		const format = "the profile was fitted on questions worded by the template %.80q, and this one is not"
		unlike = fmt.Sprintf(format, p.Template)
	}
	return q, unlike, nil
}

// checkSystems refuses system messages other than those that the profile has seen.
func (c Config) checkSystems(messages []Message) error {
	seen := c.Profile.Systems
	if len(seen) > 0 && !slices.Contains(seen, "") && !slices.ContainsFunc(messages, llm.IsSystem) {
		return contradiction("system", "with a system message")
	}
	for _, m := range messages {
		switch {
		case !llm.IsSystem(m), slices.Contains(seen, llm.TextOf(m)):
		case c.System == "" && len(seen) == 0:
			return contradiction("system", "without a system message")
		default:
			return contradiction("system", "with another system message")
		}
	}
	return nil
}

// checkExtra refuses a field of a request that may change the replies.
func checkExtra(extra map[string]json.RawMessage) error {
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		if !isNeutral(name, extra[name]) {
			return contradiction(fmt.Sprintf("%.40s", name), "without it")
		}
	}
	return nil
}

// checkedElsewhere are the fields of a request that are checked as settings, or
// that only ask for more to be reported.
var checkedElsewhere = []string{
	"response_format", "tools", "tool_choice", "parallel_tool_calls", "logprobs", "top_logprobs",
}

// isNeutral reports whether a field has the value that leaving it out gives on
// any service. That is not so of a top_p of 1.
func isNeutral(name string, value json.RawMessage) bool {
	if name == "frequency_penalty" || name == "presence_penalty" {
		var penalty float64
		return json.Unmarshal(value, &penalty) == nil && penalty == 0
	}
	return llm.IsInert(name) || slices.Contains(checkedElsewhere, name) || string(value) == "null"
}

// judge calibrates the confidence in an answer and decides whether to abstain.
func (p *poll) judge(r *Result) {
	r.Abstained = false
	if profile := p.config.Profile; profile != nil {
		chance, tooLow := profile.Apply(r.Confidence)
		unlike := cmp.Or(p.unlike, p.unlikeVote(r))
		if unlike != "" {
			r.warn("the confidence is uncalibrated: " + unlike)
		}

		// The profile has seen only votes that ran their course, with every call.
		// A lost reply may be the one voter who would have disagreed, and a lost
		// reflection changes the replies after it.
		outside := unlike != "" || r.Lost > 0
		cutShort := p.stopped == "" || p.stopped == vote.ReasonDeadline || p.stopped == vote.ReasonTokens
		if !outside && !cutShort {
			r.Confidence = chance
			r.Calibrated = true
		}
		r.Uncovered = outside && profile.Guarantee != nil
		r.Abstained = tooLow || r.Uncovered
	}
	r.Abstained = r.Abstained || r.Confidence < p.config.MinConfidence
}

// unlikeVote says how r got its confidence in another way than the results that
// the profile was fitted on, if it did.
func (p *poll) unlikeVote(r *Result) string {
	profile := p.config.Profile
	if profile.Compared != nil && !slices.Contains(profile.Compared, string(r.Compared)) {
		return fmt.Sprintf("the profile was fitted on no replies that were compared by %s; fit it again", r.Compared)
	}
	switch {
	case p.config.Method != MethodDirect:
	case profile.Voted && r.Probabilities != nil:
		return "the profile was fitted on votes, and the model now gives probabilities; fit it again"
	case !profile.Voted && r.Probabilities == nil && !slices.Contains(r.Warnings, kind.BeginAlike):
		return "the profile was fitted on probabilities, and this is a vote"
	}
	return ""
}
