package proxy

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/display"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/proxy/internal/api"
)

// A parser reads a body as a request for a vote, in the terms of one API.
type parser func(*api.Body) (api.Request, error)

// noVote is the parser of the paths that only pass through.
func noVote(*api.Body) (api.Request, error) {
	const reason = "cannot be a vote at this path; use /v1/chat/completions or /v1/responses"
	return api.Request{}, api.Invalid("model", reason)
}

// complete returns the handler of a path that calls a model. It votes on what
// parse reads, or passes the request through.
func (s *server) complete(parse parser) func(*request) error {
	return func(r *request) error {
		defer s.release(r)
		data, body, err := s.readBody(r)
		if err != nil {
			return err
		}
		if !s.votes(body.Model) {
			return s.forward(r, data)
		}

		parsed, err := parse(body)
		if err != nil {
			return err
		}
		j, err := s.newJob(body.Model, parsed)
		if err != nil {
			return err
		}
		if j.Stream {
			return s.stream(r, j, noEvents)
		}

		outcome, err := j.run(r)
		if err != nil {
			return err
		}
		r.respond(http.StatusOK, j.Whole(outcome))
		return nil
	}
}

// readBody admits a request, and returns its body both as it came and parsed.
// The caller must release the request.
func (s *server) readBody(r *request) ([]byte, *api.Body, error) {
	data, err := s.admit(r)
	if err != nil {
		return nil, nil, err
	}
	body, err := api.ParseBody(data)
	if err != nil {
		return nil, nil, err
	}
	r.log(slog.String("model", fmt.Sprintf("%.100s", body.Model)))
	return data, body, nil
}

// run takes the job's vote, records it, and returns what to say of it.
func (j *job) run(r *request) (api.Outcome, error) {
	config := withModels(j.config, j.Confidence.Hide)
	config.Trace = true // if no reply wins, the response is one of the calls
	solver, err := mirror.New(config)
	if err != nil {
		return api.Outcome{}, j.blame(err)
	}
	share := limit.Share{Client: r.client() + j.User, Samples: solver.Settings().Samples}
	result, err := solver.Answer(limit.WithShare(r.Context(), share), j.question)
	if llm.IsInvalid(err) {
		return api.Outcome{}, j.blame(err)
	}

	calls := result.Trace
	if !j.config.Trace {
		result.Trace = nil
	}
	result.Warnings = append(result.Warnings, j.Warnings...)
	j.task.metrics.countVote(result)
	r.logUsage(result)

	if err != nil {
		// A reply that came before the service failed is what a plain call would have given.
		_, replied := api.PlainReply(calls)
		if !replied || r.Context().Err() != nil {
			return api.Outcome{}, j.blame(err)
		}
		r.level = slog.LevelError
		r.logError(err)
	}
	r.log(
		slog.Float64("confidence", result.Confidence),
		slog.Bool("abstained", result.Abstained),
		slog.String("stopped", string(result.Stopped)),
	)
	if !j.Stream {
		setResultHeaders(r.w.Header(), result)
	}
	return j.outcome(result, calls)
}

func (r *request) logUsage(result mirror.Result) {
	usage := result.Usage
	r.log(slog.Int("calls", usage.Calls), slog.Int("tokens", usage.InputTokens+usage.OutputTokens))
	if result.Lost > 0 {
		r.log(slog.Int("failed_calls", result.Lost))
	}
}

func setResultHeaders(header http.Header, result mirror.Result) {
	header.Set("X-Mirror-Confidence", strconv.FormatFloat(result.Confidence, 'f', -1, 64))
	header.Set("X-Mirror-Calibrated", strconv.FormatBool(result.Calibrated))
	header.Set("X-Mirror-Abstained", strconv.FormatBool(result.Abstained))
}

// outcome returns what the client gets for a result.
func (j *job) outcome(result mirror.Result, calls []mirror.Call) (api.Outcome, error) {
	if !result.Abstained {
		return j.Outcome(result, calls, ""), nil
	}
	reason := display.Abstention(result)

	switch j.onAbstain {
	case abstainRefuse:
		return api.Refusal(result, reason), nil
	case abstainError:
		status := http.StatusUnprocessableEntity
		return api.Outcome{}, &api.Error{Status: status, Code: "abstained", Message: reason, Result: &result}
	}
	return j.Outcome(result, calls, reason), nil
}

// withModels returns c with each of its voters' models wrapped, in both votes of a chain.
func withModels(c mirror.Config, wrap func(mirror.Model) mirror.Model) mirror.Config {
	if c.Model != nil {
		c.Model = wrap(c.Model)
	}
	c.Panel = slices.Clone(c.Panel)
	for i, voter := range c.Panel {
		c.Panel[i].Model = wrap(voter.Model)
	}
	if c.Then != nil {
		c.Then = new(withModels(*c.Then, wrap))
	}
	return c
}

// blame makes a Solver's error name the field of the request that caused it, if one did.
func (j *job) blame(err error) error {
	if e, ok := errors.AsType[*mirror.InputError](err); ok {
		switch {
		case j.Options[e.Name] != nil:
			return api.Invalid("mirror."+e.Name, "%s", e.Reason)
		case e.Name == "max_tokens" && j.CapField != "":
			return api.Invalid(j.CapField, "%s", e.Reason)
		case (e.Name == "kind" || e.Name == "schema") && j.Conversation.Extra["response_format"] != nil:
			return api.Invalid("response_format", "%s", e.Reason)
		}
	}
	if e, ok := errors.AsType[*provider.Error](err); ok && e.Status == http.StatusNotFound && j.named {
		return noSuchModel(e.Message)
	}
	return err
}
