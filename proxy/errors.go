package proxy

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/proxy/internal/api"
)

// statusHungUp is the customary status, in logs, of a request whose client left.
const statusHungUp = 499

func noSuchModel(message string) error {
	return &api.Error{Status: http.StatusNotFound, Code: "model_not_found", Param: "model", Message: message}
}

// clientError returns what a client is told of an error.
func clientError(ctx context.Context, err error) *api.Error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*mirror.InputError](err); ok {
		return &api.Error{Status: http.StatusBadRequest, Code: api.InvalidValue, Param: e.Name, Message: e.Error()}
	}

	ended := context.Cause(ctx)
	if errors.Is(ended, context.Canceled) {
		return &api.Error{Status: statusHungUp, Code: "cancelled", Message: "the request was cancelled"}
	}
	if ended != nil {
		return &api.Error{Status: http.StatusServiceUnavailable, Code: "unavailable", Message: ended.Error()}
	}
	status, code := upstreamStatus(err)
	return &api.Error{Status: status, Code: code, Message: err.Error()}
}

// upstreamStatus returns the status and the code for a model's error. The upstream's
// status is passed on only where it means the same to the client. Its 401, for one,
// is about the server's key.
func upstreamStatus(err error) (status int, code string) {
	if e, ok := errors.AsType[*provider.Error](err); ok {
		switch {
		case e.Timeout:
			return http.StatusGatewayTimeout, "upstream_timeout"
		case e.Status == http.StatusTooManyRequests:
			return e.Status, "upstream_rate_limit"
		case !e.Fatal && refusesBody(e.Status):
			return http.StatusBadRequest, "upstream_refused"
		}
	}
	return http.StatusBadGateway, "upstream_error"
}

func refusesBody(status int) bool {
	return status == http.StatusBadRequest ||
		status == http.StatusRequestEntityTooLarge ||
		status == http.StatusUnprocessableEntity
}

// logError adds an error's code and its cause to the request's line of the log.
func (r *request) logError(err error) {
	r.log(slog.String("error", clientError(r.Context(), err).Code))
	upstream, ok := errors.AsType[*provider.Error](err)
	if !ok {
		return
	}
	r.log(slog.String("cause", causeOf(upstream)))
	if upstream.Status != 0 {
		r.log(slog.Int("upstream_status", upstream.Status))
	}
}

// causeOf says why a service failed in our own words, since its words may quote the prompt.
func causeOf(e *provider.Error) string {
	switch {
	case e.Status == 0: // no response came, so the words are ours
		return e.Message
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusForbidden:
		return "the service refused the server's key, or its use of this model"
	case e.Status == http.StatusPaymentRequired:
		return "the account has no credit left"
	case e.Status == http.StatusNotFound:
		return "the service has no such model or path"
	case e.Status == http.StatusTooManyRequests && e.Fatal && e.RetryAfter == 0:
		return "the account's quota is spent"
	case e.Status == http.StatusTooManyRequests:
		return "the service's rate limit is reached"
	case e.Status >= http.StatusInternalServerError:
		return "the service is failing"
	case e.Fatal:
		return "the service refuses every call; the response has its words"
	case e.Status >= http.StatusBadRequest:
		return "the service refused the call; the response has its words"
	}
	return "the service's response could not be used"
}

// fail records an error and, unless a response has begun, responds with it.
func (r *request) fail(err error) {
	e := clientError(r.Context(), err)
	r.status = e.Status
	r.logError(err)
	if r.begun {
		return
	}

	header := r.w.Header()
	switch {
	case e.Code == errQueueFull.Code, e.Status == http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	case header.Get("X-Should-Retry") == "":
		// Calls have had their retries, and an SDK's would repeat the whole vote.
		header.Set("X-Should-Retry", "false")
	}
	if upstream, ok := errors.AsType[*provider.Error](err); ok && upstream.RetryAfter > 0 {
		seconds := int(math.Ceil(upstream.RetryAfter.Seconds()))
		header.Set("Retry-After", strconv.Itoa(seconds))
	}
	switch e.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusRequestEntityTooLarge:
		header.Set("Connection", "close") // or net/http would wait for the body first
		defer r.discardBriefly()
	}
	r.respond(e.Status, e.Body())
}

// discardBriefly discards for a moment what the client is still sending. Many clients
// read nothing until they have sent all, and would see only a broken pipe.
func (r *request) discardBriefly() {
	control := http.NewResponseController(r.w)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
