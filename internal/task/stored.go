package task

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/models"
)

// Stored is a task as a run's header keeps it. It holds no secret. It is stored
// as JSON, so its fields may be added to but never changed.
type Stored struct {
	Input
	// Label names the method among others, as in "self@20".
	Label         string             `json:"label"`
	Models        []calibrate.Source `json:"models"`
	Reflector     *calibrate.Source  `json:"reflector,omitempty"`
	Settings      mirror.Settings    `json:"settings"`
	Seed          int64              `json:"seed"`
	Profile       *calibrate.Profile `json:"profile,omitempty"`
	MinConfidence float64            `json:"min_confidence,omitempty"`
	Deadline      time.Duration      `json:"deadline,omitempty"`
	TokenLimit    int                `json:"token_limit,omitempty"`
	// Then is the task that takes the questions on which this one abstains.
	Then *Stored `json:"then,omitempty"`
	// Prices change no answer, so a run goes on under others.
	Prices Prices `json:"prices,omitempty"`
}

// Store returns a checked task as it is stored, with its models as source tells them.
func (t *Task) Store(source func(models.Spec) calibrate.Source) Stored {
	s := Stored{
		Input: t.Input, Label: t.Label(), Settings: t.InForce, Seed: t.Seed,
		Profile: t.Profile, MinConfidence: t.MinConfidence, Deadline: t.Deadline, TokenLimit: t.TokenLimit,
	}
	for _, spec := range t.Voters {
		s.Models = append(s.Models, source(spec))
	}
	if t.Reflects != nil {
		s.Reflector = new(source(*t.Reflects))
	}
	if s.Prices = PricesOf(t); t.Next != nil {
		s.Then = new(t.Next.Store(source))
		s.Then.Prices = nil
	}
	return s
}

// Task returns the checked task that was stored.
func (s Stored) Task() *Task {
	// A run that lacks a setting is older than it, and keeps the old behaviour.
	s.Settings.Restate = cmp.Or(s.Settings.Restate, mirror.RestateNever)
	t := &Task{Input: s.Input, Models: namesOf(s.Models, s.Reflector), InForce: s.Settings, Config: mirror.Config{
		Seed: s.Seed, Profile: s.Profile, MinConfidence: s.MinConfidence, Deadline: s.Deadline, TokenLimit: s.TokenLimit,
	}}
	if s.Profile == nil { // or else it has the settings
		t.Settings = s.Settings
	}
	spec := func(source calibrate.Source) models.Spec {
		spec, _ := models.Parse(source.Name) // it was written from a Spec
		return spec
	}
	for _, source := range s.Models {
		t.Voters = append(t.Voters, spec(source))
	}
	if s.Reflector != nil {
		t.Reflects = new(spec(*s.Reflector))
	}
	if t.Prices = s.Prices; s.Then != nil {
		t.Next = s.Then.Task()
		t.Next.mark("seed", origin{})
	}
	return t
}

func namesOf(voters []calibrate.Source, reflector *calibrate.Source) Names {
	n := Names{First: voters[0].Name}
	for _, source := range voters[1:] {
		n.With = append(n.With, source.Name)
	}
	if reflector != nil {
		n.Reflector = reflector.Name
	}
	return n
}

// ReadableSettings returns the settings as JSON that leaves <, > and & as they are.
func (s Stored) ReadableSettings() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(s.Settings)
	return bytes.TrimSpace(buf.Bytes()), err
}
