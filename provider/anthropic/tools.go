package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/mirror/mirror/provider/internal/wire"
)

type tool struct {
	Name        string                     `json:"name"`
	Description string                     `json:"description,omitempty"`
	InputSchema map[string]json.RawMessage `json:"input_schema"`
	Strict      bool                       `json:"strict,omitempty"`
}

type toolChoice struct {
	Type   string `json:"type"`
	Name   string `json:"name,omitempty"`
	Serial bool   `json:"disable_parallel_tool_use,omitempty"`
}

// forcedQuirk is that of a model that cannot be made to call a tool.
const forcedQuirk = "tool_choice"

func (c toolChoice) forced() bool { return c.Type == "any" || c.Type == "tool" }

// inWords returns the instruction that stands in for a forced choice.
func (c toolChoice) inWords() string {
	if c.Name != "" {
		return "Respond by calling the tool " + c.Name + "."
	}
	return "Respond by calling one of the tools."
}

func (t *translation) setTools(value json.RawMessage) error {
	var tools []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        map[string]json.RawMessage
			Strict            bool
		}
	}
	if err := decode(value, &tools); err != nil {
		return err
	}
	for _, offered := range tools {
		f := offered.Function
		if offered.Type != "function" {
			return fmt.Errorf("a tool of type %.40q is not a function", offered.Type)
		}
		if f.Parameters == nil {
			f.Parameters = map[string]json.RawMessage{}
		}
		f.Parameters["type"] = json.RawMessage(`"object"`) // optional for OpenAI, required here
		t.Tools = append(t.Tools, tool{f.Name, f.Description, f.Parameters, f.Strict})
	}
	return nil
}

var choiceTypes = map[string]string{"auto": "auto", "none": "none", "required": "any"}

func (t *translation) setToolChoice(value json.RawMessage) error {
	var mode string
	var named struct{ Function struct{ Name string } }
	switch {
	case decode(value, &mode) == nil && choiceTypes[mode] != "":
		t.ToolChoice.Type = choiceTypes[mode]
	case decode(value, &named) == nil && named.Function.Name != "":
		t.ToolChoice = toolChoice{Type: "tool", Name: named.Function.Name}
	default:
		return fmt.Errorf("%.60q is not auto, none, required or a named function", value)
	}
	return nil
}

// settleToolChoice combines the fields that bear on the choice, once all are read.
func (t *translation) settleToolChoice() {
	switch {
	case len(t.Tools) == 0:
		t.ToolChoice = toolChoice{}
	case t.serial && t.ToolChoice.Type != "none":
		t.ToolChoice.Type = cmp.Or(t.ToolChoice.Type, "auto")
		t.ToolChoice.Serial = true
	}
}

// toolUses translates an assistant's tool_calls.
func toolUses(value json.RawMessage) (blocks []block, err error) {
	var calls []struct {
		ID       string
		Function struct {
			Name      string
			Arguments wire.Arguments
		}
	}
	if err := decode(value, &calls); err != nil {
		return nil, err
	}
	for _, call := range calls {
		input := json.RawMessage(cmp.Or(call.Function.Arguments, "{}"))
		if isNull(input) || json.Unmarshal(input, &struct{}{}) != nil {
			return nil, fmt.Errorf("the arguments for %.40q are not a JSON object", call.Function.Name)
		}
		blocks = append(blocks, block{Type: "tool_use", ID: call.ID, Name: call.Function.Name, Input: input})
	}
	return blocks, nil
}
