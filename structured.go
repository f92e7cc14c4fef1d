package mirror

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/jsonleaf"
)

// suitedTo returns s, or a Solver like it that votes on JSON if a conversation
// asks for JSON, by a schema or none, or offers tools.
func (s *Solver) suitedTo(wantsJSON bool, schema json.RawMessage, offersTools bool) (*Solver, error) {
	if !wantsJSON && !offersTools {
		return s, nil
	}
	config := s.config
	config.Format = answer.Format{Kind: answer.JSON, Schema: schema}
	if offersTools {
		if config.Profile != nil {
			return nil, contradiction("tools", nil)
		}
		config.Prompts = config.Prompts.or(toolPrompts)
	}
	suited, err := New(config)
	if input, ok := errors.AsType[*InputError](err); ok && input.Name == "kind" {
		return nil, contradiction("response_format", nil)
	}
	if f := s.config.Format; err == nil && (f.Choices != nil || f.Pattern != "" || f.Schema != nil || !slices.Contains([]answer.Kind{"", answer.Auto, answer.JSON}, f.Kind)) {
		suited.warnings = append(suited.warnings, "the request has tools or a response_format, so the kind, choices, pattern and schema were not used")
	}
	return suited, err
}

// fieldAgreement returns, for each field of the winning JSON value, the share
// of all replies that gave it the same value.
func fieldAgreement(r Result) map[string]float64 {
	winner := jsonleaf.Fields(r.Answer)
	shares := make(map[string]float64, len(winner))
	for _, v := range r.Votes {
		for pointer, value := range jsonleaf.Fields(v.Answer) {
			if winner[pointer] == value {
				shares[pointer] += float64(v.Count)
			}
		}
	}
	for pointer := range shares {
		shares[pointer] /= float64(r.Samples)
	}
	return shares
}

// compact removes the layout from valid JSON, so that a schema gives the same
// prompt wherever it was read from.
func compact(value json.RawMessage) json.RawMessage {
	out, _ := json.Marshal(value)
	return out
}
