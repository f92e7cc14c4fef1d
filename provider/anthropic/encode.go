package anthropic

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/mirror/mirror/provider/internal/wire"
)

// thinkingQuirk is that of a model whose thinking cannot be turned off.
const thinkingQuirk = "thinking"

func (t *translation) schemaQuirk() string { return wire.ValueQuirk("response_format", t.schema) }

func (t *translation) effortQuirk() string {
	return wire.ValueQuirk("reasoning_effort", []byte(t.Output.Effort))
}

// suspects returns the quirks that could explain a refusal.
func (t *translation) suspects(r *wire.Refusal) (quirks []string) {
	if t.unthinking && r.Blames("thinking") {
		quirks = append(quirks, thinkingQuirk)
	}
	if t.Output.Effort != "" && r.Blames("effort") {
		quirks = append(quirks, t.effortQuirk())
	}
	if t.ToolChoice.forced() && r.Blames("tool_choice") && !r.Says("not found") {
		quirks = append(quirks, forcedQuirk)
	}
	if t.schema != nil && r.Blames("output_config", "output_format", "format", "schema") {
		quirks = append(quirks, t.schemaQuirk())
	}
	return quirks
}

// encode returns the body for a service with these quirks, and a warning for each setting left out.
func (t *translation) encode(quirks []string) (body []byte, warnings []string, err error) {
	r := t.request
	ignored := slices.Clip(t.ignored)
	instruct := func(text string) { r.System = append(slices.Clip(r.System), textBlock(text)) }

	switch {
	case t.schema == nil:
	case slices.Contains(quirks, t.schemaQuirk()):
		ignored = append(ignored, "response_format")
		if !t.inPrompt {
			instruct(jsonOnly + " It must follow this JSON Schema:\n" + string(t.schema))
		}
	default:
		r.Output.Format = format{"json_schema", simplify(t.schema)}
	}

	if t.unthinking && !slices.Contains(quirks, thinkingQuirk) {
		r.Thinking = json.RawMessage(`{"type":"disabled"}`)
	} else if t.insists {
		ignored = append(ignored, "reasoning_effort")
	}
	if r.Output.Effort != "" && slices.Contains(quirks, t.effortQuirk()) {
		r.Output.Effort = ""
		ignored = append(ignored, "reasoning_effort")
	}

	if r.ToolChoice.forced() && slices.Contains(quirks, forcedQuirk) {
		instruct(r.ToolChoice.inWords())
		r.ToolChoice = toolChoice{Type: "auto", Serial: r.ToolChoice.Serial}
		warnings = append(warnings, t.Model+" refuses a forced tool_choice, so it was only told to call the tool; "+
			"use auto, or another model")
	}
	for _, setting := range ignored {
		warnings = append(warnings, wire.Dropped(t.Model, setting))
	}

	body, err = json.Marshal(r)
	if err == nil && len(t.params) > 0 {
		body, err = withParams(body, t.params)
	}
	if err != nil {
		return nil, nil, untranslatable("the request", err)
	}
	return body, warnings, nil
}

// withParams adds the user's fields to a body. Where both have an object of one name,
// such as output_config, it gets the members of both.
func withParams(body []byte, params map[string]json.RawMessage) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}
	for name, value := range params {
		var ours, theirs map[string]json.RawMessage
		if json.Unmarshal(fields[name], &ours) == nil && json.Unmarshal(value, &theirs) == nil {
			maps.Copy(ours, theirs)
			value, _ = json.Marshal(ours) // it was read from JSON
		}
		fields[name] = value
	}
	return json.Marshal(fields)
}
