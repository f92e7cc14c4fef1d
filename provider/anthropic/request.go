package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

const (
	defaultMaxTokens = 16384 // thinking counts too, and many models think unasked
	jsonOnly         = "Reply with one JSON value and nothing else."
)

// request is the body of a call.
type request struct {
	Model         string          `json:"model"`
	MaxTokens     int             `json:"max_tokens"`
	System        []block         `json:"system,omitempty"`
	Messages      []turn          `json:"messages"`
	StopSequences []string        `json:"stop_sequences,omitempty"`
	Tools         []tool          `json:"tools,omitempty"`
	ToolChoice    toolChoice      `json:"tool_choice,omitzero"`
	Thinking      json.RawMessage `json:"thinking,omitempty"`
	CacheControl  json.RawMessage `json:"cache_control,omitempty"`
	Metadata      struct {
		UserID string `json:"user_id"`
	} `json:"metadata,omitzero"`
	Output struct {
		Effort string `json:"effort,omitempty"`
		Format format `json:"format,omitzero"`
	} `json:"output_config,omitzero"`
}

type format struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

// A translation is a request in Anthropic's shape, and what it had to leave out.
type translation struct {
	request
	schema   json.RawMessage // for the service to enforce
	inPrompt bool            // the prompt gives the schema too
	serial   bool            // one tool call at most
	// unthinking says that thinking is to be off, and insists that the user asked for that.
	unthinking, insists bool
	params              map[string]json.RawMessage // the user's fields that go as they are
	ignored             []string
}

func translate(model string, req mirror.Request) (*translation, error) {
	t := &translation{schema: req.Schema, inPrompt: req.Schema != nil, params: map[string]json.RawMessage{}}
	t.Model = model
	if req.Temperature != nil && !req.AnyTemperature {
		t.ignore("temperature")
	}
	for i, m := range req.Messages {
		if err := t.addMessage(m); err != nil {
			return nil, untranslatable(fmt.Sprintf("message %d", i+1), err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(req.Extra)) {
		set := t.setField
		if slices.Contains(req.Params, name) {
			set = t.setParam
		}
		if err := set(name, req.Extra[name]); err != nil {
			return nil, untranslatable(name, err)
		}
	}

	brief := req.Brief || req.Logprobs > 0
	t.unthinking = t.Thinking == nil && (t.insists || brief && t.Output.Effort == "")
	var thinking struct {
		Budget int `json:"budget_tokens"`
	}
	_ = json.Unmarshal(t.Thinking, &thinking) // the service judges it; the cap must only leave it room
	t.MaxTokens = cmp.Or(req.MaxTokens, t.MaxTokens, defaultMaxTokens+max(thinking.Budget, 0))
	t.settleToolChoice()
	t.markCache(req)
	return t, nil
}

func untranslatable(what string, err error) error {
	return &provider.Error{
		Message: fmt.Sprintf("%s cannot be sent to Anthropic: %v; change it, or use another provider", what, err),
		Status:  http.StatusBadRequest,
	}
}

func (t *translation) ignore(setting string) {
	if !slices.Contains(t.ignored, setting) {
		t.ignored = append(t.ignored, setting)
	}
}

// setParam takes one of the user's own fields. It translates those that the service
// knows by another name, and leaves the rest for the service to judge.
func (t *translation) setParam(name string, value json.RawMessage) error {
	switch name {
	case "reasoning_effort", "stop", "user", "safety_identifier", "thinking", "cache_control":
		if name == "reasoning_effort" && string(value) == `"none"` {
			t.insists = true
			return nil
		}
		return t.setField(name, value)
	}
	t.params[name] = value
	return nil
}

// setField translates a field of OpenAI's request.
func (t *translation) setField(name string, value json.RawMessage) error {
	if isNull(value) {
		return nil
	}
	switch name {
	case "model", "messages", "n", "stream", "stream_options", "seed": // a call is for one whole, fresh reply
	case "store", "metadata", "service_tier", "prompt_cache_key": // they change no reply
	case "max_tokens", "max_completion_tokens":
		return decode(value, &t.MaxTokens)
	case "stop":
		return t.setStop(value)
	case "response_format":
		return t.setFormat(value)
	case "tools":
		return t.setTools(value)
	case "tool_choice":
		return t.setToolChoice(value)
	case "parallel_tool_calls":
		t.serial = string(value) == "false"
	case "user", "safety_identifier":
		return decode(value, &t.Metadata.UserID)
	case "reasoning_effort":
		if err := decode(value, &t.Output.Effort); err != nil {
			return err
		}
		if t.Output.Effort == "none" || t.Output.Effort == "minimal" {
			t.Output.Effort = ""
			t.ignore(name)
		}
	case "thinking":
		t.Thinking = value
	case "cache_control":
		t.CacheControl = value
	default:
		t.ignore(name)
	}
	return nil
}

func (t *translation) setStop(value json.RawMessage) error {
	stops := make([]string, 1)
	if decode(value, &stops[0]) != nil {
		if err := decode(value, &stops); err != nil {
			return err
		}
	}
	for _, stop := range stops {
		if strings.TrimSpace(stop) == "" {
			t.ignore(fmt.Sprintf("stop %q", stop))
		} else {
			t.StopSequences = append(t.StopSequences, stop)
		}
	}
	return nil
}

func (t *translation) setFormat(value json.RawMessage) error {
	var f struct {
		Type       string
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	}
	if err := decode(value, &f); err != nil {
		return err
	}
	switch {
	case f.Type == "json_schema" && !isNull(f.JSONSchema.Schema):
		t.schema = f.JSONSchema.Schema
		t.inPrompt = false
	case f.Type == "json_schema", f.Type == "json_object":
		t.System = append(t.System, textBlock(jsonOnly))
	case f.Type != "text":
		return fmt.Errorf("the type %.40q is unknown", f.Type)
	}
	return nil
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// decode is [json.Unmarshal] with an error that names no Go type. An absent
// value leaves into as it is.
func decode(value json.RawMessage, into any) error {
	if !isNull(value) && json.Unmarshal(value, into) != nil {
		return fmt.Errorf("%.60q does not have the form that OpenAI's API gives it", value)
	}
	return nil
}
