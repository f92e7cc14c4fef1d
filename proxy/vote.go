package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/proxy/internal/api"
)

// complete returns the handler of a path that calls a model. It votes on what
// parse reads, or passes the request through. Where parse is nil there is no vote.
func (s *server) complete(parse func(*api.Body) (api.Request, error)) func(*exchange) error {
	return func(x *exchange) error {
		defer s.release(x)
		data, err := s.admit(x)
		if err != nil {
			return err
		}
		body, err := api.ParseBody(data)
		if err != nil {
			return err
		}
		x.log = append(x.log, slog.String("model", fmt.Sprintf("%.100s", body.Model)))
		switch {
		case !s.votes(body.Model):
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
		outcome, err := s.solve(x, j)
		if err == nil {
			x.respond(http.StatusOK, j.Whole(outcome))
		}
		return err
	}
}

// solve runs a job's vote, records it, and returns what to say of it.
func (s *server) solve(x *exchange, j *job) (api.Outcome, error) {
	solver, err := mirror.New(j.prepare(j.config))
	if err != nil {
		return api.Outcome{}, j.reword(err)
	}
	share := limit.Share{Client: x.client() + j.User, Samples: solver.Settings().Samples}
	question := mirror.Question{Conversation: j.Conversation}
	if j.thenText != "" {
		question.Then = new(question.WithText(j.thenText))
	}
	r, err := solver.Answer(limit.WithShare(x.r.Context(), share), question)
	if _, refused := errors.AsType[*mirror.InputError](err); refused {
		return api.Outcome{}, j.reword(err)
	}
	calls := r.Trace
	if !j.config.Trace {
		r.Trace = nil
	}
	r.Warnings = append(r.Warnings, j.Warnings...)

	j.offer.metrics.vote(r)
	x.log = append(x.log, slog.Int("calls", r.Usage.Calls), slog.Int("tokens", r.Usage.InputTokens+r.Usage.OutputTokens))
	if err != nil {
		// A plain call would have been made before the service began to fail.
		if _, replied := api.PlainReply(calls); !replied || x.r.Context().Err() != nil {
			return api.Outcome{}, j.reword(err)
		}
		x.log = append(x.log, slog.String("error", explain(x.r.Context(), err).Code))
	}
	x.log = append(x.log, slog.Float64("confidence", r.Confidence), slog.Bool("abstained", r.Abstained), slog.String("stopped", string(r.Stopped)))
	if !j.Stream {
		header := x.w.Header()
		header.Set("X-Mirror-Confidence", strconv.FormatFloat(r.Confidence, 'f', -1, 64))
		header.Set("X-Mirror-Calibrated", strconv.FormatBool(r.Calibrated))
		header.Set("X-Mirror-Abstained", strconv.FormatBool(r.Abstained))
	}
	return j.outcome(r, calls)
}

// outcome returns what the client gets for a result.
func (j *job) outcome(r mirror.Result, calls []mirror.Call) (api.Outcome, error) {
	if !r.Abstained || j.onAbstain == abstainAnswer {
		return j.Outcome(r, calls), nil
	}
	reason := "The vote abstained: no reply held a valid answer."
	if r.Answer != "" {
		reason = fmt.Sprintf("The vote abstained: its confidence is %.3g.", r.Confidence)
	}
	if j.onAbstain == abstainRefuse {
		return api.Refusal(r, reason), nil
	}
	return api.Outcome{}, &api.Error{Status: http.StatusUnprocessableEntity, Code: "abstained", Message: reason, Result: &r}
}

// prepare returns c with what the server needs of any vote: every call, no
// confidence that a model made up, and the client's sampling in a second vote too.
func (j *job) prepare(c mirror.Config) mirror.Config {
	c.Trace, c.Panel = true, slices.Clone(c.Panel)
	if c.Model != nil {
		c.Model = j.Gauge.Wrap(c.Model)
	}
	for i, voter := range c.Panel {
		c.Panel[i].Model = j.Gauge.Wrap(voter.Model)
	}
	if c.Then != nil {
		if c.Then = new(j.prepare(*c.Then)); c.Then.Profile == nil {
			c.Then.Temperature = cmp.Or(j.Temperature, c.Then.Temperature)
			if j.MaxTokens > 0 {
				c.Then.MaxTokens = min(j.MaxTokens, cmp.Or(c.Then.MaxTokens, j.MaxTokens))
			}
		}
	}
	return c
}

// client tells clients apart, as far as a request shows. It may hold a key.
func (x *exchange) client() string {
	host, _, _ := net.SplitHostPort(x.r.RemoteAddr)
	return host + x.r.Header.Get("Authorization") + x.r.UserAgent()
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
