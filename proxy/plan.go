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
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/proxy/internal/api"
)

// A job is a request and the vote that will answer it.
type job struct {
	api.Request
	offer     offer // as the server has it
	config    mirror.Config
	onAbstain string
	thenText  string // the question as a second vote words it, if that differs
	named     bool   // the client chose the model
	events    bool   // tell of each call
}

// Limits on what a request can make the server compile or wait for.
const (
	maxOptionBytes = 64 << 10
	maxDeadline    = 24 * time.Hour
)

// plan returns the job for a request: the server's vote, with the client's changes.
func (s *server) plan(model string, req api.Request) (*job, error) {
	o, err := s.offer(model)
	if err != nil {
		return nil, err
	}
	j := &job{Request: req, offer: *o, config: o.Solver}
	switch {
	case req.Seed != nil:
		j.config.Seed = *req.Seed
	case !o.FixedSeed:
		j.config.Seed = rand.Int64()
	}
	if req.Temperature != nil {
		j.config.Temperature = req.Temperature
	}
	if req.MaxTokens > 0 {
		j.config.MaxTokens = req.MaxTokens
	}
	if err := s.applyOptions(j); err != nil {
		return nil, err
	}
	if name, ok := strings.CutPrefix(model, namedPrefix); ok {
		voter, err := s.voter(name)
		if err != nil {
			return nil, err
		}
		j.named, j.config.Model, j.config.Panel, j.config.Reflector = true, nil, []mirror.Voter{voter}, voter
	}
	if !j.Reword(j.word) {
		return nil, api.Invalid("messages", "cannot fill %s, which has several slots; write the whole question as it does", task.DescribeTemplate(o.Template))
	}
	if j.config.Strict = true; j.config.Profile != nil {
		j.TakeTypedOutput(o.settings.Schema)
	}
	return j, s.applyCaps(j)
}

// applyOptions applies the request's "mirror" object: events, and the settings of a task.
func (s *server) applyOptions(j *job) error {
	maps.DeleteFunc(j.Options, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for name, value := range j.Options {
		if len(value) > maxOptionBytes {
			return api.Invalid(fmt.Sprintf("mirror.%.40s", name), "is over the limit of %d KiB; shorten it", maxOptionBytes>>10)
		}
	}
	if events := j.Options["events"]; events != nil && json.Unmarshal(events, &j.events) != nil {
		return api.Invalid("mirror.events", "must be true or false")
	}
	if _, can := j.Responder.(api.Reporter); j.events && (!can || !j.Stream) {
		return api.Invalid("mirror.events", `needs "stream": true, at /v1/chat/completions`)
	}
	delete(j.Options, "events")
	options, err := task.ReadOptions(j.Options)
	if err == nil {
		j.config, err = options.Apply(j.config, j.offer.settings)
	}
	if e, ok := errors.AsType[*mirror.InputError](err); ok && e.Name != "" {
		return api.Invalid("mirror."+e.Name, "%s", e.Reason)
	} else if err != nil {
		return err
	}
	j.onAbstain = cmp.Or(options.OnAbstain, j.offer.OnAbstain)
	j.config.AsIs = j.config.AsIs || !options.Given("as-is") && j.hasOwnPrompt()
	return checkOnAbstain("mirror.on_abstain", j.onAbstain)
}

// hasOwnPrompt reports whether a request is an application's, which says for
// itself how to reply, and neither it nor the server says how to ask or read.
func (j *job) hasOwnPrompt() bool {
	c := j.config
	c.DayFirst, c.Kind = false, cmp.Or(c.Kind, answer.Auto)
	return j.offer.plain && c.Profile == nil && c.Prompts == mirror.Prompts{} && reflect.DeepEqual(c.Format, answer.Format{Kind: answer.Auto}) &&
		slices.ContainsFunc(j.Conversation.Messages, func(m mirror.Message) bool { return m.Role == "system" || m.Role == "developer" })
}

// applyCaps keeps a job within what the server allows.
func (s *server) applyCaps(j *job) error {
	own, c := &j.offer.Solver, &j.config
	longest := cmp.Or(own.Deadline, maxDeadline)
	switch {
	case c.Deadline > longest:
		return api.Invalid("mirror.deadline", "must be above 0 and at most %v seconds on this server", longest.Seconds())
	case c.Samples > s.MaxSamples:
		return api.Invalid("mirror.samples", "must be at most %d on this server, not %d", s.MaxSamples, c.Samples)
	case own.TokenLimit > 0 && c.TokenLimit > own.TokenLimit:
		return api.Invalid("mirror.token_limit", "must be at most %d on this server, not %d", own.TokenLimit, c.TokenLimit)
	case own.MaxTokens > 0 && c.MaxTokens > own.MaxTokens && own.Profile == nil:
		// Not refused, since many clients send a large cap that no one chose.
		c.MaxTokens = own.MaxTokens
		j.Warnings = append(j.Warnings, fmt.Sprintf("%s was lowered to this server's cap of %d", cmp.Or(j.CapField, "max_tokens"), own.MaxTokens))
	}
	return nil
}

// modelName matches names such as "org/model-1.5:8b", and no URL or path that
// is absolute or climbs.
var modelName = regexp.MustCompile(`^\w[\w.+-]*([/:]+\w[\w.+-]*)*$`)

func isModelName(name string) bool {
	return len(name) <= 200 && modelName.MatchString(name) && !strings.Contains(name, "//")
}

// voter returns the model that a client names.
func (s *server) voter(name string) (mirror.Voter, error) {
	switch {
	case s.offers[0].Solver.Profile != nil:
		return mirror.Voter{}, api.Invalid("model", `contradicts the profile, which holds for the server's own model; ask for "mirror"`)
	case s.Named == nil:
		return mirror.Voter{}, api.Invalid("model", `cannot name another model on this server; ask for "mirror"`)
	case !isModelName(name):
		return mirror.Voter{}, api.Invalid("model", "must be mirror/NAME, where NAME is a model at the server's upstream, not an address or a file")
	}
	model, err := s.Named(name)
	if err != nil {
		return mirror.Voter{}, noSuchModel(err.Error())
	}
	return mirror.Voter{Name: name, Model: model}, nil
}
