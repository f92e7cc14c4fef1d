package api

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/kind/record"
)

// TakeTypedOutput makes a request for JSON of one that forces a call of a tool
// whose parameters are the given schema. That is how most frameworks ask for a
// typed output. The [Outcome] then gives the JSON as that call.
func (r *Request) TakeTypedOutput(wanted json.RawMessage) {
	extra := r.Conversation.Extra
	if wanted == nil || r.json {
		return
	}
	tools := gjson.GetBytes(extra["tools"], "#.function").Array()
	choice := gjson.ParseBytes(extra["tool_choice"])
	if choice.Str != "required" {
		chosen := choice.Get("function.name").Str
		tools = slices.DeleteFunc(tools, func(tool gjson.Result) bool { return tool.Get("name").Str != chosen })
	}
	if len(tools) != 1 || !record.SameSchema(wanted, json.RawMessage(tools[0].Get("parameters").Raw)) {
		return
	}

	r.json = true
	r.tool = tools[0].Get("name").Str
	r.Confidence.content = slices.Contains(r.Confidence.tools, r.tool)
	for _, name := range []string{"tools", "tool_choice", "parallel_tool_calls", "response_format"} {
		delete(extra, name)
	}
}
