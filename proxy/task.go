package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/proxy/internal/api"
)

// The names of the models that vote.
const (
	ownModel    = "mirror"
	namedPrefix = "mirror/"
	taskPrefix  = "mirror:"
)

// The values of [Config.OnAbstain].
const (
	abstainAnswer = "answer"
	abstainRefuse = "refuse"
	abstainError  = "error"
)

// A Task is a vote that clients ask for by name. Its prompts are its own, so it
// treats a request with a system message as [Config.Instruct] does.
type Task struct {
	// Name makes it the model "mirror:NAME". It is required.
	Name string

	// These are as in [Config].
	Solver    mirror.Config
	FixedSeed bool
	OnAbstain string
	Template  string
	Question  func(text string) (mirror.Question, error)
}

// A servedTask is a checked Task. That of the model "mirror" has no Name.
type servedTask struct {
	Task
	model    string        // as clients name it
	resolved mirror.Config // in force for a request that changes nothing
	template prompt.Template
	instruct bool // as [Config.Instruct]
	metrics  *voteMetrics
}

// servedTasks returns the votes that c serves, "mirror" first.
func (c Config) servedTasks() ([]*servedTask, error) {
	own, err := newServedTask(ownModel, Task{
		Solver:    c.Solver,
		FixedSeed: c.FixedSeed,
		OnAbstain: c.OnAbstain,
		Template:  c.Template,
		Question:  c.Question,
	})
	if err != nil {
		return nil, err
	}
	own.instruct = c.Instruct || c.Template != ""

	all := []*servedTask{own}
	for _, t := range c.Tasks {
		switch {
		case t.Name == "":
			return nil, errors.New(`a task has no name; give it one, or make it Config.Solver, the model "mirror"`)
		case slices.ContainsFunc(all, func(other *servedTask) bool { return other.Name == t.Name }):
			return nil, fmt.Errorf("two tasks are named %q; give one of them another name", t.Name)
		}
		served, err := newServedTask(taskPrefix+t.Name, t)
		if err != nil {
			return nil, fmt.Errorf("the task %s: %w", t.Name, err)
		}
		all = append(all, served)
	}
	return all, nil
}

func newServedTask(model string, t Task) (*servedTask, error) {
	resolved, err := t.Solver.Resolve()
	if err != nil {
		return nil, err
	}
	if _, err := mirror.New(resolved); err != nil { // which also checks the models
		return nil, err
	}
	t.OnAbstain = cmp.Or(t.OnAbstain, abstainAnswer)
	if !slices.Contains([]string{abstainAnswer, abstainRefuse, abstainError}, t.OnAbstain) {
		return nil, fmt.Errorf("OnAbstain must be one of answer, refuse, error, not %.40q", t.OnAbstain)
	}
	template, err := prompt.ParseTemplate(t.Template)
	if err != nil {
		return nil, fmt.Errorf("the template %w", err)
	}

	served := &servedTask{Task: t, model: model, resolved: resolved, template: template, instruct: true}
	if served.Question == nil {
		served.Question = served.fillTemplate
	}
	return served, nil
}

func (t *servedTask) fillTemplate(text string) (mirror.Question, error) {
	worded, ok := t.template.Word(text)
	if !ok {
		const format = "%s has several slots, which one text cannot fill; write the whole question as it does"
		return mirror.Question{}, fmt.Errorf(format, task.DescribeTemplate(t.Template))
	}
	return mirror.NewQuestion(worded), nil
}

// question returns what the task asks for a client's conversation.
func (t *servedTask) question(conversation mirror.Conversation) (mirror.Question, error) {
	given := mirror.Question{Conversation: conversation}
	text := given.Text()
	if strings.TrimSpace(text) == "" {
		return given, nil
	}
	q, err := t.Question(text)
	if err != nil {
		status := http.StatusBadRequest
		return q, &api.Error{Status: status, Code: api.InvalidValue, Param: "messages", Message: err.Error()}
	}

	inConversation := func(q mirror.Question) mirror.Question {
		worded := q.Text()
		q.Conversation = conversation
		if worded == text {
			return q
		}
		return q.WithText(worded)
	}
	if q.Then != nil {
		q.Then = new(inConversation(*q.Then))
	}
	return inConversation(q), nil
}

// votes reports whether a model is the server's own. Without tasks, a name such
// as "mirror:latest" is left to the upstream.
func (s *server) votes(model string) bool {
	if strings.HasPrefix(model, taskPrefix) {
		return len(s.tasks) > 1
	}
	return model == ownModel || strings.HasPrefix(model, namedPrefix)
}

// taskFor returns the vote that a request for a model starts from.
func (s *server) taskFor(model string) (*servedTask, error) {
	name, ok := strings.CutPrefix(model, taskPrefix)
	if !ok {
		return s.tasks[0], nil
	}
	var known []string
	for _, t := range s.tasks {
		if t.model == model {
			return t, nil
		}
		known = append(known, t.model)
	}
	const format = "the server has no task %.100q; ask for %s, or start it with --task"
	return nil, noSuchModel(fmt.Sprintf(format, name, strings.Join(known, " or ")))
}
