package proxy

import (
	"encoding/json"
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
	"github.com/mirror/mirror/proxy/internal/api"
)

// A job is a request and the vote that will answer it.
type job struct {
	api.Request
	config  mirror.Config
	named   bool    // the client chose the model
	events  bool    // tell of each call
	seconds float64 // the deadline, as the client gave it
}

// An option is a field of a request's "mirror" object.
type option struct {
	want     string
	mayBeOff bool // its zero value means something
	target   func(*job) any
}

var options = map[string]option{
	"samples":        {"a whole number from 1", false, func(j *job) any { return &j.config.Samples }},
	"method":         {"mirror, self or cot", false, func(j *job) any { return &j.config.Method }},
	"stop":           {"beta, decided or never", false, func(j *job) any { return &j.config.Stop }},
	"wave":           {"a whole number from 1", false, func(j *job) any { return &j.config.Wave }},
	"reflect":        {"dissent or always", false, func(j *job) any { return &j.config.Reflect }},
	"kind":           {"the name of a kind, such as number", false, func(j *job) any { return &j.config.Kind }},
	"choices":        {"a list of strings", true, func(j *job) any { return &j.config.Choices }},
	"pattern":        {"a regular expression", true, func(j *job) any { return &j.config.Pattern }},
	"schema":         {"a JSON Schema", false, func(j *job) any { return &j.config.Schema }},
	"day_first":      {"true or false", true, func(j *job) any { return &j.config.DayFirst }},
	"min_confidence": {"a number from 0 to 1", true, func(j *job) any { return &j.config.MinConfidence }},
	"deadline":       {"a number of seconds above 0", false, func(j *job) any { return &j.seconds }},
	"token_limit":    {"a whole number from 1", false, func(j *job) any { return &j.config.TokenLimit }},
	"trace":          {"true or false", true, func(j *job) any { return &j.config.Trace }},
	"events":         {"true or false", true, func(j *job) any { return &j.events }},
}

// Limits on what a request can make the server compile or wait for.
const (
	maxOptionBytes = 64 << 10
	maxDeadline    = 24 * time.Hour
)

// plan returns the job for a request: the server's vote, with the client's changes.
func (s *server) plan(model string, req api.Request) (*job, error) {
	j := &job{Request: req, config: s.Solver}
	switch {
	case req.Seed != nil:
		j.config.Seed = *req.Seed
	case !s.FixedSeed:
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
	if s.Solver.Profile != nil {
		if err := s.keepCalibrated(j); err != nil {
			return nil, err
		}
	}
	return j, s.applyCaps(j)
}

func (s *server) applyOptions(j *job) error {
	maps.DeleteFunc(j.Options, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if j.Options["kind"] != nil || j.Options["choices"] != nil || j.Options["schema"] != nil {
		// The rest of the server's format would not fit, and its slices are shared.
		j.config.Format = answer.Format{DayFirst: j.config.DayFirst}
	}
	for _, name := range slices.Sorted(maps.Keys(j.Options)) {
		o, known := options[name]
		switch {
		case !known:
			return api.Invalid(fmt.Sprintf("mirror.%.40s", name), "is not an option; use %s", strings.Join(slices.Sorted(maps.Keys(options)), ", "))
		case len(j.Options[name]) > maxOptionBytes:
			return api.Invalid("mirror."+name, "is over the limit of %d KiB; shorten it", maxOptionBytes>>10)
		}
		target := o.target(j)
		switch err := json.Unmarshal(j.Options[name], target); {
		case err != nil, isOff(target) && !o.mayBeOff:
			return api.Invalid("mirror."+name, "must be %s", o.want)
		case isOff(target) && s.Solver.Profile != nil && !isOff(o.target(&job{config: mirror.Config{Settings: s.settings}})):
			// A Solver would take the zero for "not set", and use the profile's value.
			return contradiction("mirror."+name, "with it")
		}
	}
	if _, can := j.Responder.(api.Reporter); j.events && (!can || !j.Stream) {
		return api.Invalid("mirror.events", `needs "stream": true, at /v1/chat/completions`)
	}
	return nil
}

// isOff reports whether target points to a zero value or an empty list.
func isOff(target any) bool {
	v := reflect.ValueOf(target).Elem()
	return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
}

// applyCaps keeps a job within what the server allows.
func (s *server) applyCaps(j *job) error {
	own, c := &s.Solver, &j.config
	if j.seconds != 0 {
		longest := maxDeadline
		if own.Deadline > 0 {
			longest = own.Deadline
		}
		if j.seconds < 0 || j.seconds > longest.Seconds() {
			return api.Invalid("mirror.deadline", "must be above 0 and at most %v seconds on this server", longest.Seconds())
		}
		c.Deadline = max(1, time.Duration(j.seconds*float64(time.Second)))
	}
	switch {
	case c.Samples > s.MaxSamples:
		return api.Invalid("mirror.samples", "must be at most %d on this server, not %d", s.MaxSamples, c.Samples)
	case own.TokenLimit > 0 && c.TokenLimit > own.TokenLimit:
		return api.Invalid("mirror.token_limit", "must be at most %d on this server, not %d", own.TokenLimit, c.TokenLimit)
	case own.MaxTokens > 0 && c.MaxTokens > own.MaxTokens && own.Profile == nil:
		// Not refused, since many clients send a large cap that no one chose.
		c.MaxTokens = own.MaxTokens
		j.Warnings = append(j.Warnings, fmt.Sprintf("%s was lowered to this server's cap of %d", j.CapField, own.MaxTokens))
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
	case s.Solver.Profile != nil:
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
