package openai

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
)

// The fields that services differ on. Each is also the name of a quirk.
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
	fields["model"], fields["messages"] = m.name, req.Messages

	optional := func(name string, value any) {
		if slices.Contains(quirks, name) {
			warnings = append(warnings, wire.Dropped(m.name, name))
		} else {
			fields[name] = value
		}
	}
	if req.Temperature != nil {
		optional(fieldTemperature, *req.Temperature)
	}
	optional(fieldSeed, req.Seed)
	if req.Schema != nil {
		optional(fieldFormat, map[string]any{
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

func (m *Model) otherCap() string {
	if m.capField == fieldCap {
		return fieldCompletionCap
	}
	return fieldCap
}

// diagnose returns the new quirk that explains a refusal, or "".
func (m *Model) diagnose(r *wire.Refusal, req mirror.Request, known []string) string {
	// A cap that is merely too high must not be sent under another name, which
	// some servers would ignore.
	unknownField := r.Says("unsupported") || r.Says("not supported") || r.Says("unrecognized") ||
		r.Says("unknown") || r.Says("not permitted")
	for _, suspect := range []struct {
		field   string
		applies bool
	}{
		{fieldTemperature, req.Temperature != nil},
		{fieldSeed, true},
		{fieldFormat, req.Schema != nil},
		{m.capField, req.MaxTokens > 0 && unknownField},
		{fieldThinking, true},
	} {
		if suspect.applies && r.Blames(suspect.field) && !slices.Contains(known, suspect.field) {
			return suspect.field
		}
	}
	return ""
}
