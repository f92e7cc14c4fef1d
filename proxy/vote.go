package proxy

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/proxy/internal/api"
)

// The names of the models that vote.
const (
	ownModel    = "mirror"
	namedPrefix = "mirror/"
)

// complete returns the handler of a path that calls a model. It votes on what
// parse reads, or passes the request through. Where parse is nil there is no vote.
func (s *server) complete(parse func(*api.Body) (api.Request, error)) func(*exchange) error {
	return func(x *exchange) error {
		select {
		case s.queue <- struct{}{}:
			defer func() { <-s.queue }()
		default:
			return errQueueFull
		}
		data, err := s.readBody(x)
		if err != nil {
			return err
		}
		body, err := api.ParseBody(data)
		if err != nil {
			return err
		}
		x.log = append(x.log, slog.String("model", fmt.Sprintf("%.100s", body.Model)))
		switch {
		case body.Model != ownModel && !strings.HasPrefix(body.Model, namedPrefix):
			return s.forward(x, data)
		case parse == nil:
			return api.Invalid("model", "cannot be a vote at this path; use /v1/chat/completions or /v1/responses")
		}
		req, err := parse(body)
		if err != nil {
			return err
		}
		j, err := s.plan(body.Model, req)
		if err != nil {
			return err
		}
		if req.Stream {
			return s.stream(x, j)
		}
		result, err := s.solve(x, j)
		if err == nil {
			x.respond(http.StatusOK, j.Whole(result))
		}
		return err
	}
}

// solve runs a job's vote and records it.
func (s *server) solve(x *exchange, j *job) (mirror.Result, error) {
	solver, err := mirror.New(j.config)
	if err != nil {
		return mirror.Result{}, j.reword(err)
	}
	r, err := solver.Solve(x.r.Context(), j.Conversation)
	if _, refused := errors.AsType[*mirror.InputError](err); refused {
		return r, j.reword(err)
	}
	r.Warnings = append(r.Warnings, j.Warnings...)

	s.metrics.vote(r)
	x.log = append(x.log, slog.Int("calls", r.Usage.Calls), slog.Int("tokens", r.Usage.InputTokens+r.Usage.OutputTokens))
	if err != nil {
		return r, j.reword(err)
	}
	x.log = append(x.log, slog.Float64("confidence", r.Confidence), slog.Bool("abstained", r.Abstained), slog.String("stopped", string(r.Stopped)))
	return r, nil
}

// reword puts a solver's error in the terms of the request.
func (j *job) reword(err error) error {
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

func noSuchModel(message string) error {
	return &api.Error{Status: http.StatusNotFound, Code: "model_not_found", Param: "model", Message: message}
}
