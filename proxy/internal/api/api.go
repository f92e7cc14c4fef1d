// Package api converts between OpenAI's wire formats and those of package
// mirror. It does no I/O.
package api

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/mirror/mirror"
)

// A Request is a client's call for a vote, whichever API it came by.
type Request struct {
	Conversation mirror.Conversation
	Stream       bool
	Seed         *int64
	Temperature  *float64
	// MaxTokens is 0 if the client set no cap. CapField is its name for the cap.
	MaxTokens int
	CapField  string
	// Options is the request's "mirror" object.
	Options map[string]json.RawMessage
	// Warnings tell of fields that will have no effect.
	Warnings []string
	// User is the client's name for whom it asks.
	User string
	// Confidence says where in the reply the client wants the vote's confidence.
	Confidence ConfidenceFields

	Responder
	json bool   // the client asked for JSON
	tool string // and wants it as a call of this tool
}

// A Responder words the response to one request.
type Responder interface {
	// Whole returns the body of a response that is not streamed.
	Whole(Outcome) any
	// Opening returns the events that start a stream.
	Opening() []Event
	// Closing returns the events that deliver a result and end the stream.
	Closing(Outcome) []Event
	// Failure returns the event that ends a stream which has no result.
	Failure(*Error) Event
}

// A Reporter is a [Responder] whose stream can tell of a vote in progress.
type Reporter interface {
	Progress(call mirror.Call, sofar mirror.Result) Event
}

// An Event is one server-sent event.
type Event struct {
	Name string
	// Data is sent as JSON, unless it is a string.
	Data any
}

// An Error is a failed request, in OpenAI's shape.
type Error struct {
	Status  int
	Code    string
	Message string
	// Param is the request's field at fault, if one is.
	Param string
	// Result is that of the vote, if the error is that it abstained.
	Result *mirror.Result
}

func (e *Error) Error() string { return e.Message }

// InvalidValue is the code of an [Error] in a field of the request.
const InvalidValue = "invalid_value"

// Invalid returns the 400 for a field. The reason goes on from the field's name.
func Invalid(param, reason string, args ...any) *Error {
	message := param + " " + fmt.Sprintf(reason, args...)
	return &Error{Status: http.StatusBadRequest, Code: InvalidValue, Param: param, Message: message}
}

// Body returns the error as a response's body.
func (e *Error) Body() map[string]any {
	kind := "invalid_request_error"
	switch {
	case e.Status == http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case e.Status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	body := object{"error": object{"message": e.Message, "type": kind, "param": nullable(e.Param), "code": e.Code}}
	if e.Result != nil {
		body["mirror"] = e.Result
	}
	return body
}

type object = map[string]any

func nullable(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
