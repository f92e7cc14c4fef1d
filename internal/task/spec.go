// Package task holds a way to ask: who votes, how, and in what words.
//
// A [Spec] is a task as it was given, by flags, a file or a request, each of which
// gives values for the one table of [Settings]. [Spec.Plan] checks it before anything
// is paid for, and returns a [Plan], which never changes.
//
// What a user must mend is refused with a [*mirror.InputError].
package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/provider"
)

// A Spec is the settings of a task as they were given, and where each was given.
// The zero value gives none.
type Spec struct {
	// Name is empty unless the task comes from a file, or was given one.
	Name string
	// Vote has no models and no Then. A zero setting is left to the profile or the default.
	Vote   mirror.Config
	Input  Input
	Models Models
	Bounds model.Bounds
	Prices model.Prices
	// AnyPrice is that of the task's models that Prices does not name.
	AnyPrice provider.Price
	// Then is the model or the task file that answers where the vote abstains.
	Then string
	// OnAbstain is what the proxy responds when a vote abstains.
	OnAbstain string
	// Paper asks for the paper's settings, which [Merge] fills in.
	Paper bool
	// Files are those that the settings were read from.
	Files []string

	origins map[string]origin // by the name of each setting that was given
}

// Input says how the rows of a file become questions, and what their results are called.
type Input struct {
	Template       string
	QuestionColumn string
	AnswerColumn   string
	AnswerIndex    string
	Columns        []string
	Separator      string
	Sheet          string
	HeaderRows     int
	Prefix         string
	Attach         string
	// Examples is the path of a file of labelled rows, which is read in the same way.
	Examples string
}

// An origin is where a setting was given.
type origin struct {
	// place stands for the setting in a message. It is empty for a flag or an
	// option, which the caller has its own name for.
	place string
	// file says that the setting stands in a file. Files get passed around.
	file bool
}

// Given reports whether the setting of that name was given a value, even its zero.
func (s *Spec) Given(name string) bool {
	_, given := s.origins[name]
	return given
}

// Set gives a setting its value, as a flag would. A list takes all the texts,
// and any other setting the last.
func (s *Spec) Set(name string, texts ...string) error {
	setting := Lookup(name)
	s.mark(name, origin{})
	return setting.refuse(setting.Type.fromTexts(s, texts))
}

func (s *Spec) mark(name string, from origin) {
	if s.origins == nil {
		s.origins = map[string]origin{}
	}
	s.origins[name] = from
}

func (s *Spec) clone() *Spec {
	clone := *s
	clone.origins = maps.Clone(s.origins)
	return &clone
}

// Merge returns the settings that any of the specs gives. A later one wins.
func Merge(specs ...*Spec) *Spec {
	paper := false
	for _, s := range specs {
		if s.Given("paper") {
			paper = s.Paper
		}
	}

	merged := new(Spec)
	for _, s := range specs {
		if paper && s.Paper {
			merged.take(paperSpec(s.origins["paper"]))
		}
		merged.take(s)
	}
	return merged
}

// take copies the settings that other gives.
func (s *Spec) take(other *Spec) {
	for _, setting := range Settings {
		if !other.Given(setting.Name) {
			continue
		}
		if rival := setting.Replaces; s.Given(rival) && !other.Given(rival) {
			Lookup(rival).Type.clear(s)
			delete(s.origins, rival)
		}
		setting.Type.override(s, other)
		s.mark(setting.Name, other.origins[setting.Name])
	}
	s.Files = slices.Concat(s.Files, other.Files)
}

// markNonZero counts each setting of s that is not zero as given, and returns s.
func (s *Spec) markNonZero(from func(name string) origin) *Spec {
	for _, setting := range Settings {
		if !setting.Type.isZero(s) {
			s.mark(setting.Name, from(setting.Name))
		}
	}
	return s
}

// paperSpec returns the settings that paper stands for.
func paperSpec(from origin) *Spec {
	s := &Spec{Vote: mirror.Config{Settings: mirror.Paper()}}
	return s.markNonZero(func(name string) origin {
		return origin{place: fmt.Sprintf("%s sets %s, and that", cmp.Or(from.place, "--paper"), name)}
	})
}

// locate makes the refusal of a setting tell where that was given.
func (s *Spec) locate(err error) error {
	refusal, ok := errors.AsType[*mirror.InputError](err)
	if !ok {
		return err
	}
	setting := Lookup(refusal.Name)
	if setting == nil || s.origins[setting.Name].place == "" {
		return err
	}
	return llm.Invalid("%s %s", s.origins[setting.Name].place, refusal.Reason)
}
