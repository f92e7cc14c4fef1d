package proxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/proxy/internal/api"
)

// A job is a request and the vote that will answer it.
type job struct {
	api.Request
	task      *servedTask
	config    mirror.Config // the task's, with the request's changes
	question  mirror.Question
	onAbstain string
	named     bool // the client chose the model
	events    bool // the stream tells of each call
}

// Limits on what a request can make the server compile or wait for.
const (
	maxOptionBytes = 64 << 10
	maxDeadline    = 24 * time.Hour
)

// eventsOption is the one option of a request that is no setting of a task.
const eventsOption = "events"

// newJob returns the job for a request: the server's vote, with the client's changes.
func (s *server) newJob(model string, req api.Request) (*job, error) {
	t, err := s.taskFor(model)
	if err != nil {
		return nil, err
	}
	j := &job{Request: req, task: t, config: t.Solver}
	j.config.Strict = true
	j.applySampling()
	if err := j.applyOptions(); err != nil {
		return nil, err
	}
	if err := j.applyCaps(s.config.MaxSamples); err != nil {
		return nil, err
	}

	if name, ok := strings.CutPrefix(model, namedPrefix); ok {
		voter, err := s.namedVoter(name)
		if err != nil {
			return nil, err
		}
		j.named = true
		j.config.Model = nil
		j.config.Panel = []mirror.Voter{voter}
		j.config.Reflector = voter
	}
	if j.config.Profile != nil {
		j.TakeTypedOutput(t.resolved.Schema)
	}
	j.question, err = t.question(j.Conversation)
	return j, err
}

// applySampling applies the request's seed, temperature and cap on tokens. The last
// two are the client's terms for every call, so they also hold for a second vote.
func (j *job) applySampling() {
	switch {
	case j.Seed != nil:
		j.config.Seed = *j.Seed
	case !j.task.FixedSeed:
		j.config.Seed = rand.Int64()
	}
	j.config.Temperature = cmp.Or(j.Temperature, j.config.Temperature)
	j.config.MaxTokens = cmp.Or(j.MaxTokens, j.config.MaxTokens)

	if j.config.Then == nil || j.config.Then.Profile != nil {
		return
	}
	second := *j.config.Then
	second.Temperature = cmp.Or(j.Temperature, second.Temperature)
	if j.MaxTokens > 0 {
		second.MaxTokens = min(j.MaxTokens, cmp.Or(second.MaxTokens, j.MaxTokens))
	}
	j.config.Then = &second
}

// applyOptions applies the request's "mirror" object: events, and the settings of a task.
func (j *job) applyOptions() error {
	maps.DeleteFunc(j.Options, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for name, value := range j.Options {
		if len(value) > maxOptionBytes {
			param := fmt.Sprintf("mirror.%.40s", name)
			return api.Invalid(param, "is over the limit of %d KiB; shorten it", maxOptionBytes>>10)
		}
	}
	if err := j.readEvents(); err != nil {
		return err
	}

	options, err := task.ReadOptions(j.Options, eventsOption)
	if err != nil {
		return asOptionError(err)
	}
	j.config, err = options.Apply(j.config, j.task.resolved.Settings)
	if err != nil {
		return asOptionError(err)
	}
	if options.Given("choices") {
		j.config = withDescriptions(j.config, j.task.resolved)
	}
	if !options.Given("as-is") && j.hasOwnPrompt() {
		j.config.AsIs = true
	}
	j.onAbstain = cmp.Or(options.OnAbstain, j.task.OnAbstain)
	return nil
}

func (j *job) readEvents() error {
	given := j.Options[eventsOption]
	if given != nil && json.Unmarshal(given, &j.events) != nil {
		return api.Invalid("mirror.events", "must be true or false")
	}
	_, canReport := j.Responder.(api.Reporter)
	if j.events && (!canReport || !j.Stream) {
		return api.Invalid("mirror.events", `needs "stream": true, at /v1/chat/completions`)
	}
	return nil
}

// asOptionError makes the refusal of a setting that of its option.
func asOptionError(err error) error {
	if e, ok := errors.AsType[*mirror.InputError](err); ok && e.Name != "" {
		return api.Invalid("mirror."+e.Name, "%s", e.Reason)
	}
	return err
}

// withDescriptions gives a request's bare labels the descriptions that they have in
// the server's own vote, whatever their case.
func withDescriptions(c, own mirror.Config) mirror.Config {
	if c.Then != nil && c.Then.Profile == nil {
		c.Then = new(withDescriptions(*c.Then, *own.Then))
	}
	if c.Descriptions != nil || len(own.Descriptions) == 0 {
		return c
	}

	c.Descriptions = map[string]string{}
	for _, label := range c.Choices {
		i := slices.Index(own.Choices, label)
		if i < 0 {
			i = slices.IndexFunc(own.Choices, func(other string) bool { return strings.EqualFold(other, label) })
		}
		if i >= 0 && own.Descriptions[own.Choices[i]] != "" {
			c.Descriptions[label] = own.Descriptions[own.Choices[i]]
		}
	}
	return c
}

// hasOwnPrompt reports whether a request is an application's, which says for
// itself how to reply, and neither it nor the server says how to ask or read.
func (j *job) hasOwnPrompt() bool {
	c := &j.config
	if j.task.instruct || c.Profile != nil || c.Prompts != (mirror.Prompts{}) {
		return false
	}
	if !slices.ContainsFunc(j.Conversation.Messages, llm.IsSystem) {
		return false
	}
	unnamed := kind.Resolve(answer.Format{DayFirst: c.DayFirst})
	return reflect.DeepEqual(kind.Resolve(c.Format), unnamed)
}

// applyCaps keeps a job within what the server allows.
func (j *job) applyCaps(maxSamples int) error {
	own := &j.task.Solver
	c := &j.config
	longest := cmp.Or(own.Deadline, maxDeadline)
	switch {
	case c.Deadline > longest:
		const reason = "must be above 0 and at most %v seconds on this server"
		return api.Invalid("mirror.deadline", reason, longest.Seconds())
	case c.Samples > maxSamples:
		return overCap("mirror.samples", maxSamples, c.Samples)
	case own.TokenLimit > 0 && c.TokenLimit > own.TokenLimit:
		return overCap("mirror.token_limit", own.TokenLimit, c.TokenLimit)
	case own.MaxTokens > 0 && c.MaxTokens > own.MaxTokens && own.Profile == nil:
		// Not refused, since many clients send a large cap that no one chose.
		c.MaxTokens = own.MaxTokens
		field := cmp.Or(j.CapField, "max_tokens")
		j.Warnings = append(j.Warnings, fmt.Sprintf("%s was lowered to this server's cap of %d", field, own.MaxTokens))
	}
	return nil
}

func overCap(param string, most, given int) error {
	return api.Invalid(param, "must be at most %d on this server, not %d", most, given)
}

// modelName matches names such as "org/model-1.5:8b", and no URL or path that
// is absolute or climbs.
var modelName = regexp.MustCompile(`^\w[\w.+-]*([/:]+\w[\w.+-]*)*$`)

func isModelName(name string) bool {
	return len(name) <= 200 && modelName.MatchString(name) && !strings.Contains(name, "//")
}

// namedVoter returns the model that a client names.
func (s *server) namedVoter(name string) (mirror.Voter, error) {
	var refusal string
	switch {
	case s.config.Solver.Profile != nil:
		refusal = `contradicts the profile, which holds for the server's own model; ask for "mirror"`
	case s.config.Named == nil:
		refusal = `cannot name another model on this server; ask for "mirror"`
	case !isModelName(name):
		refusal = "must be mirror/NAME, where NAME is a model at the server's upstream, not an address or a file"
	}
	if refusal != "" {
		return mirror.Voter{}, api.Invalid("model", "%s", refusal)
	}

	model, err := s.config.Named(name)
	if err != nil {
		return mirror.Voter{}, noSuchModel(err.Error())
	}
	return mirror.Voter{Name: name, Model: model}, nil
}
