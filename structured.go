package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mirror/mirror/answer"
)

// noToolCalls is the answer of a reply that could have called a tool and chose not to.
var noToolCalls = answer.Answer{Text: "[]", Key: "no tool calls"}

// jsonReader reads any JSON value. Its format is valid.
var jsonReader, _ = answer.NewReader(answer.Format{Kind: answer.JSON})

// suitedTo returns s, or a Solver like it that votes on JSON if c asks for
// JSON or offers tools.
func (s *Solver) suitedTo(c Conversation) (*Solver, error) {
	schema, wantsJSON := c.wantsJSON()
	offersTools := c.offersTools()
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
	if f := s.config.Format; err == nil && (f.Choices != nil || f.Pattern != "" || f.Schema != nil || !slices.Contains([]answer.Kind{"", answer.Auto, answer.JSON}, f.Kind)) {
		suited.warnings = append(suited.warnings, "the request has tools or a response_format, so the kind, choices, pattern and schema were not used")
	}
	return suited, err
}

// readToolCalls returns the answer that tool calls vote for: their names and
// arguments, as a JSON array. Calls made together have no order, so they are sorted.
func readToolCalls(calls []ToolCall) (answer.Answer, bool) {
	type call struct {
		Arguments json.RawMessage `json:"arguments"`
		Name      string          `json:"name"`
	}
	list := make([]call, len(calls))
	for i, c := range calls {
		arguments := cmp.Or(c.Arguments, "{}")
		canonical, ok := jsonReader.Read("", arguments)
		if !ok || !json.Valid([]byte(arguments)) {
			return answer.Answer{}, false
		}
		list[i] = call{json.RawMessage(canonical.Text), c.Name}
	}
	slices.SortFunc(list, func(a, b call) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), bytes.Compare(a.Arguments, b.Arguments))
	})
	text, _ := json.Marshal(list)
	return jsonReader.Read("", string(text))
}

// fieldAgreement returns, for each field of the winning JSON value, the share
// of all replies that gave it the same value.
func fieldAgreement(r Result) map[string]float64 {
	winner := answer.Fields(r.Answer)
	shares := make(map[string]float64, len(winner))
	for _, v := range r.Votes {
		for pointer, value := range answer.Fields(v.Answer) {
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
