package api

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"
)

// A Body is a request's JSON object. Reading a field takes it out, so that
// what is left can be passed on. The first fault found is kept.
type Body struct {
	// Model is the model that the client asked for.
	Model string

	fields map[string]json.RawMessage
	err    error
}

// ParseBody reads as much of a request as it takes to route it.
func ParseBody(data []byte) (*Body, error) {
	b := new(Body)
	if err := json.Unmarshal(data, &b.fields); err != nil {
		const message = "the body is not a JSON object; check its quotes and brackets"
		return nil, &Error{Status: http.StatusBadRequest, Code: "invalid_json", Message: message}
	}
	b.take("model", &b.Model, "a string")
	if b.Model == "" {
		b.refuse("model", `is missing; ask for "mirror" to get a vote`)
	}
	return b, b.err
}

// take decodes a field and removes it. It reports whether the field had a value.
func (b *Body) take(name string, into any, want string) bool {
	found := b.peek(name, into, want)
	delete(b.fields, name)
	return found
}

// peek is take, but leaves the field in place.
func (b *Body) peek(name string, into any, want string) bool {
	if !b.has(name) {
		return false
	}
	if json.Unmarshal(b.fields[name], into) != nil {
		b.refuse(name, "must be %s", want)
		return false
	}
	return true
}

func (b *Body) has(name string) bool { return given(b.fields[name]) }

func given(value json.RawMessage) bool { return value != nil && string(value) != "null" }

// put sets a field, to a value that was decoded from JSON or is plain text.
func (b *Body) put(name string, value any) { b.fields[name] = encode(value) }

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

func (b *Body) refuse(name, reason string, args ...any) {
	if b.err == nil {
		b.err = Invalid(name, reason, args...)
	}
}

// request takes the fields that both APIs have. Of the caps, the last given holds.
func (b *Body) request(caps ...string) Request {
	r := Request{User: string(b.fields["user"]) + string(b.fields["safety_identifier"])}
	b.take("stream", &r.Stream, "true or false")
	b.take("seed", &r.Seed, "a whole number")
	b.take("temperature", &r.Temperature, "a number from 0 to 2")
	b.take("mirror", &r.Options, `an object, such as {"samples": 5}`)

	for _, name := range caps {
		if !b.take(name, &r.MaxTokens, "a whole number") {
			continue
		}
		r.CapField = name
		if r.MaxTokens < 1 {
			b.refuse(name, "must be 1 or more, not %d", r.MaxTokens)
		}
	}

	choices := 1
	b.take("n", &choices, "a whole number")
	if choices != 1 {
		b.refuse("n", `must be 1, since a vote has one winner; for more replies set "mirror": {"samples": N}`)
	}
	return r
}

// An envelope is what every part of a response has in common.
type envelope struct {
	id, model string
	created   int64
}

func (b *Body) envelope(idPrefix string) envelope {
	return envelope{id: idPrefix + rand.Text(), model: b.Model, created: time.Now().Unix()}
}

// finish gives r the fields that are left, in the terms of Chat Completions.
func (b *Body) finish(r Request) (Request, error) {
	var format struct{ Type string }
	b.peek("response_format", &format, "an object with a type")
	r.json = format.Type == "json_object" || format.Type == "json_schema"
	r.Conversation.Extra = b.fields
	r.findConfidenceFields()
	return r, b.err
}
