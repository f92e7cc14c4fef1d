package openai

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
)

// The fields that services differ on. Their quirks are named after them.
const (
	fieldTemperature   = "temperature"           // refused: leave it out
	fieldSeed          = "seed"                  // likewise
	fieldFormat        = "response_format"       // likewise, where it is ours
	fieldCap           = "max_tokens"            // refused: use the other cap
	fieldCompletionCap = "max_completion_tokens" // likewise
	fieldThinking      = "enable_thinking"       // demanded: send false
)

// encode returns the body for req, and a warning for each setting left out.
func (m *Model) encode(req mirror.Request, quirks []string) (body []byte, warnings []string, err error) {
	fields := make(map[string]any, len(req.Extra)+6)
	for name, value := range req.Extra {
		fields[name] = value
	}
	for _, name := range []string{"n", "stream", "stream_options", fieldSeed} {
		delete(fields, name) // a call is for one whole reply, with a seed of its own
	}
	fields["model"], fields["messages"] = m.name, messages(req.Messages)

	optional := func(name, quirk string, value any) {
		if slices.Contains(quirks, quirk) {
			warnings = append(warnings, wire.Dropped(m.name, name))
		} else {
			fields[name] = value
		}
	}
	if req.Temperature != nil {
		optional(fieldTemperature, temperatureQuirk(*req.Temperature), *req.Temperature)
	}
	optional(fieldSeed, fieldSeed, req.Seed)
	if req.Schema != nil {
		optional(fieldFormat, wire.ValueQuirk(fieldFormat, req.Schema), map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": "answer", "schema": req.Schema},
		})
	}
	if req.MaxTokens > 0 {
		name := m.capField
		if slices.Contains(quirks, name) {
			name = m.otherCap()
		}
		fields[name] = req.MaxTokens
	}
	if slices.Contains(quirks, fieldThinking) {
		fields[fieldThinking] = false
		warnings = append(warnings, m.name+" thinks only when streaming, so thinking was turned off")
	}
	if body, err = json.Marshal(fields); err != nil {
		return nil, nil, fmt.Errorf("the request is not valid JSON: %w", err)
	}
	return body, warnings, nil
}

// messages returns a list that encodes as the given one does. Most messages are
// plain text, and as bare structs they skip a map and a second pass.
func messages(list []mirror.Message) []any {
	type plain struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	out := make([]any, len(list))
	for i, m := range list {
		if m.Parts == nil && len(m.Extra) == 0 {
			out[i] = plain{m.Role, m.Content}
		} else {
			out[i] = m
		}
	}
	return out
}

func (m *Model) otherCap() string {
	if m.capField == fieldCap {
		return fieldCompletionCap
	}
	return fieldCap
}

func temperatureQuirk(t float64) string {
	return fieldTemperature + "=" + strconv.FormatFloat(t, 'g', -1, 64)
}

// suspects returns the quirks that could explain a refusal.
func (m *Model) suspects(r *wire.Refusal, req mirror.Request) (quirks []string) {
	if req.Temperature != nil && r.Blames(fieldTemperature) {
		quirks = append(quirks, temperatureQuirk(*req.Temperature))
	}
	if r.Blames(fieldSeed) {
		quirks = append(quirks, fieldSeed)
	}
	if req.Schema != nil && r.Blames(fieldFormat, "json_schema", "schema") {
		quirks = append(quirks, wire.ValueQuirk(fieldFormat, req.Schema))
	}
	// A cap that is merely too high must not be sent under another name, which
	// some servers would ignore.
	unknownField := slices.ContainsFunc([]string{"unsupported", "not supported", "unrecognized", "unknown", "not permitted"}, r.Says)
	if req.MaxTokens > 0 && unknownField && r.Blames(m.capField) {
		quirks = append(quirks, m.capField)
	}
	if r.Blames(fieldThinking) && req.Extra[fieldThinking] == nil { // or one caller would decide for all
		quirks = append(quirks, fieldThinking)
	}
	return quirks
}
