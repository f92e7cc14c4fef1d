// Package task holds a way to ask: who votes, how, and in what words. A task
// comes from flags, a file, a request or a stored run, each of which gives
// values for the one table of [Settings]. [Task.Check] refuses a wrong one
// before anything is paid for, and a [Lineup] opens its Solver.
//
// What a user must mend is refused with a [*mirror.InputError].
package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/provider"
)

// A Task is a way to ask. Its methods return new tasks and leave it as it is,
// except for [Task.Set].
type Task struct {
	// Name is empty unless the task comes from a file, or was given one.
	Name string
	// Config lacks its models. A zero setting is left to the profile or the default.
	mirror.Config
	Input  Input
	Models Names
	Calls  Calls
	Prices Prices
	// AnyPrice is that of the models that Prices does not name.
	AnyPrice provider.Price
	// Onward is the model or the task file that answers where the vote abstains.
	Onward string
	// OnAbstain is what the proxy responds when a vote abstains.
	OnAbstain string
	// Paper says that the task has taken the paper's settings.
	Paper bool
	// Files are those that the task was read from, or will read.
	Files []string

	// InForce are the settings with the profile and the defaults applied.
	// Like Voters and Reflects, they are set by [Task.Check].
	InForce  mirror.Settings
	Voters   []models.Spec
	Reflects *models.Spec // nil where the first voter does
	Next     *Task        // what Onward names, checked

	paper bool
	given map[string]origin // by the setting's name
}

// Input says how the rows of a file become questions.
type Input struct {
	Template       string   `json:"template,omitempty"`
	QuestionColumn string   `json:"question_column,omitempty"`
	AnswerColumn   string   `json:"answer_column,omitempty"`
	AnswerIndex    string   `json:"answer_index,omitempty"`
	Columns        []string `json:"columns,omitempty"`
	Separator      string   `json:"separator,omitempty"`
}

// DefaultConcurrency is how many calls a command has in flight, unless told.
const DefaultConcurrency = 16

// Calls bounds the calls to a task's models. A zero field has its default.
type Calls struct {
	Timeout     time.Duration
	Concurrency int
	RPM, TPM    int
	Hedge       *provider.HedgeConfig
}

// An origin is where a setting was given.
type origin struct {
	// place stands for the setting in a message. It is empty for a flag or an
	// option, which the caller has its own name for.
	place string
	// file says that it stands in a file. Files get passed around.
	file bool
}

func refusef(format string, args ...any) error {
	return &mirror.InputError{Reason: fmt.Sprintf(format, args...)}
}

// Given reports whether the setting of that name was given a value, even its zero.
func (t *Task) Given(name string) bool {
	_, given := t.given[name]
	return given
}

func (t *Task) mark(name string, from origin) {
	if t.given == nil {
		t.given = map[string]origin{}
	}
	t.given[name] = from
}

// Set gives a setting its value, as a flag would. A list takes all the texts,
// and any other setting the last.
func (t *Task) Set(name string, texts ...string) error {
	s := Lookup(name)
	t.mark(name, origin{})
	return s.refuse(s.Type.set(t, texts))
}

// With returns t, with each setting that one of the others gives in place of
// its own. A later one wins.
func (t *Task) With(others ...*Task) *Task {
	u := *t
	u.given = maps.Clone(t.given)
	for _, other := range others {
		if other.paper {
			u.take(paper(other.given["paper"]))
		}
		u.take(other)
	}
	return &u
}

// take copies the settings that other gives.
func (t *Task) take(other *Task) {
	t.Files = slices.Concat(t.Files, other.Files)
	earlier := t.Prices
	for _, s := range Settings {
		from, given := other.given[s.Name]
		if !given {
			continue
		}
		if rival := s.Replaces; t.Given(rival) && !other.Given(rival) {
			Lookup(rival).Type.copy(t, new(Task))
			delete(t.given, rival)
		}
		s.Type.copy(t, other)
		t.mark(s.Name, from)
	}
	t.Prices = earlier.With(t.Prices)            // a flag wins for its own model only
	t.Paper, t.paper = t.Paper || t.paper, false // its settings have been taken
}

// paper returns the settings that --paper stands for.
func paper(from origin) *Task {
	t := &Task{Config: mirror.Config{Settings: mirror.Paper()}}
	for _, s := range Settings {
		if !s.Type.isZero(t) {
			t.mark(s.Name, origin{place: fmt.Sprintf("%s sets %s, and that", cmp.Or(from.place, "--paper"), s.Name)})
		}
	}
	return t
}

// ErrCannotReflect refuses the method mirror on a recording.
var ErrCannotReflect = refusef("a recording cannot reflect, so it cannot serve --method mirror; add --method self")

// Check returns t with its models named and its settings in force, or what is
// wrong with it. It downloads and calls nothing.
func (t *Task) Check() (_ *Task, err error) {
	t = t.With() // a copy
	t.Next = nil
	defer func() { err = t.blame(err) }()
	if err := t.nameModels(); err != nil {
		return nil, err
	}
	resolved, err := t.unopened().Resolve()
	if err != nil {
		return nil, err
	}
	t.InForce = resolved.Settings
	if err := t.adoptProfile(); err != nil {
		return nil, err
	}
	if t.InForce.Method == mirror.MethodMirror && t.Replays() {
		return nil, ErrCannotReflect
	}
	if t.Onward == "" {
		return t, nil
	}
	if t.Next, err = t.checkNext(); err != nil {
		return nil, err
	}
	t.Files = slices.Concat(t.Files, t.Next.Files)
	if _, err := t.unopened().Resolve(); err != nil {
		return nil, err
	}
	return t, nil
}

// blame makes the refusal of a setting tell where that was given.
func (t *Task) blame(err error) error {
	if e, ok := errors.AsType[*mirror.InputError](err); ok {
		if s := Lookup(e.Name); s != nil && t.given[s.Name].place != "" {
			return refusef("%s %s", t.given[s.Name].place, e.Reason)
		}
	}
	return err
}

// unopened returns the task's configuration, with no models.
func (t *Task) unopened() mirror.Config {
	return t.Configure(func(models.Spec) mirror.Voter { return mirror.Voter{} })
}

// Preview checks a question to a checked task, and tells what it would take.
func (t *Task) Preview(q mirror.Question) (mirror.Preview, error) { return t.unopened().Preview(q) }

// Words reports whether the task words a lone text by its template. One that
// only has a profile's template leaves the wording to the user.
func (t *Task) Words() bool { return t.Given("template") || t.Name != "" }

// Word returns the question that a lone text stands for under a checked task.
func (t *Task) Word(text string) (string, error) {
	if !t.Words() || strings.TrimSpace(text) == "" {
		return text, nil
	}
	wording, _ := prompt.ParseTemplate(t.Input.Template) // it was checked when given
	question, ok := wording.Word(text)
	if !ok {
		return "", refusef("%s has several slots, which one text cannot fill; write the whole question as it does, or give a file to 'mirror run'", DescribeTemplate(t.Input.Template))
	}
	return question, nil
}

// Configure returns a checked task's configuration, with its models in place.
func (t *Task) Configure(voter func(models.Spec) mirror.Voter) mirror.Config {
	config := t.Config
	for _, spec := range t.Voters {
		config.Panel = append(config.Panel, voter(spec))
	}
	if t.Reflects != nil {
		config.Reflector = voter(*t.Reflects)
	}
	if t.Next != nil {
		// It has taken over its settings already, so a zero among them is meant.
		config.Then = new(t.Next.Configure(voter).Inherit(mirror.Config{}))
		if !t.Next.Given("seed") {
			config.Then.Seed = 0 // so that it follows the first's
		}
	}
	return config
}

// Short names a checked task by its name, or else by its first model.
func (t *Task) Short() string { return cmp.Or(t.Name, t.Voters[0].Short()) }

// Label names a checked task's method among others, as in "self@20".
func (t *Task) Label() string {
	if t.Next != nil {
		return t.Alone().Label() + " then " + t.Next.Short()
	} else if m := t.InForce.Method; m == mirror.MethodCoT || m == mirror.MethodDirect {
		return string(m)
	}
	return fmt.Sprintf("%s@%d", t.InForce.Method, t.InForce.Samples)
}
