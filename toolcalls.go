package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mirror/mirror/answer"
)

// noCall is the answer of a reply that could have called a tool and chose not to.
var noCall = answer.Answer{Text: "[]", Key: "no tool calls"}

// A toolbox is the tools that a conversation offers, as one vote needs them.
type toolbox struct {
	schemas  map[string]json.RawMessage // of each tool's arguments
	readers  map[string]*answer.Reader  // for the tools called so far
	required bool                       // a reply must call one
}

// toolbox returns nil if the model may call no tool.
func (c Conversation) toolbox() *toolbox {
	type tool struct {
		Function struct {
			Name       string
			Parameters json.RawMessage
		}
	}
	var (
		tools  []tool
		chosen tool
		choice = c.Extra["tool_choice"]
	)
	if c.Extra["tools"] == nil || json.Unmarshal(c.Extra["tools"], &tools) != nil || len(tools) == 0 || string(choice) == `"none"` {
		return nil
	}
	_ = json.Unmarshal(choice, &chosen) // it names a tool, or else is a word
	box := &toolbox{
		schemas:  map[string]json.RawMessage{},
		readers:  map[string]*answer.Reader{},
		required: string(choice) == `"required"` || chosen.Function.Name != "",
	}
	for _, t := range tools {
		if chosen.Function.Name == "" || chosen.Function.Name == t.Function.Name {
			box.schemas[t.Function.Name] = t.Function.Parameters
		}
	}
	return box
}

// read returns the answer that calls vote for: their names and arguments, as a
// JSON array. Calls made together have no order, so they are sorted. They are
// invalid if one is of a tool not on offer, or breaks its tool's schema.
func (box *toolbox) read(calls []ToolCall) (answer.Answer, bool) {
	type call struct {
		Arguments json.RawMessage `json:"arguments"`
		Name      string          `json:"name"`
	}
	list := make([]call, len(calls))
	for i, c := range calls {
		arguments := cmp.Or(c.Arguments, "{}")
		if _, offered := box.schemas[c.Name]; !offered || !json.Valid([]byte(arguments)) {
			return answer.Answer{}, false
		}
		canonical, ok := box.reader(c.Name).Read("", arguments)
		if !ok {
			return answer.Answer{}, false
		}
		list[i] = call{json.RawMessage(canonical.Text), c.Name}
	}
	slices.SortFunc(list, func(a, b call) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), bytes.Compare(a.Arguments, b.Arguments))
	})
	text, _ := json.Marshal(list)
	return anyJSON.Read("", string(text))
}

// anyJSON reads any JSON value. Its format is valid.
var anyJSON, _ = answer.NewReader(answer.Format{Kind: answer.JSON})

// reader returns the reader of a tool's arguments. A schema that cannot be
// compiled is the service's to judge, and checks nothing here.
func (box *toolbox) reader(name string) *answer.Reader {
	if box.readers[name] == nil {
		r, _ := answer.NewReader(answer.Format{Kind: answer.JSON, Schema: box.schemas[name]})
		box.readers[name] = cmp.Or(r, anyJSON)
	}
	return box.readers[name]
}
