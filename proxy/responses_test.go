package proxy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

func (f fixture) respond(fields string) response {
	f.t.Helper()
	return f.post(responsesPath, `{"model":"mirror","input":"How many jars?"`+strings.TrimSuffix(","+fields, ",")+"}")
}

func TestResponses(t *testing.T) {
	model := votesFor("18")
	start(t, voting(model)).respond(`"instructions":"Be brief.","max_output_tokens":40,
		"store":true,"metadata":{"a":"b"},
		"reasoning":{"effort":"low"},"top_p":0.5,"tools":[],"tool_choice":"auto","previous_response_id":null`).has(
		"object", `"response"`, "status", `"completed"`, "metadata", `{"a":"b"}`, "store", "false",
		"output.0.content", `[{"type":"output_text","text":"So the answer is 18.","annotations":[]}]`,
		"usage.total_tokens", "60", "mirror.answer", `"18"`)
	asDocument(t, model.requests()[0]).has("Messages.0", `{"role":"system","content":"Be brief."}`,
		"Question", `"How many jars?"`, "MaxTokens", "40", "Extra", `{"reasoning_effort":"low","top_p":0.5}`)
}

func TestResponsesInput(t *testing.T) {
	model := votesFor("1")
	start(t, voting(model)).respond(`"input":[
		{"role":"user","content":[{"type":"input_text","text":"Look."},{"type":"input_image","image_url":"data:,"}]},
		{"type":"reasoning"},
		{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},
		{"type":"function_call","call_id":"b","name":"g","arguments":"{}"},
		{"type":"function_call_output","call_id":"a","output":"1"},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Seen."}]},
		{"role":"user","content":"And?"}]`)
	asDocument(t, model.requests()[0].Messages[:4]).has("", `[
		{"role":"user","content":[
			{"type":"text","text":"Look."},
			{"type":"image_url","image_url":{"url":"data:,","detail":"auto"}}]},
		{"role":"assistant","content":null,"tool_calls":[
			{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}},
			{"id":"b","type":"function","function":{"name":"g","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"a","content":"1"},
		{"role":"assistant","content":[{"type":"text","text":"Seen."}]}]`)
}

func TestResponsesStructured(t *testing.T) {
	const format = `"text":{"format":{"type":"json_schema","name":"jar","strict":true,"schema":` + sizeSchema + `}}`
	model := says(`It is {"size": 2}`)
	start(t, voting(model)).respond(format).has(
		"output.0.content.0.text", `"{\"size\":2}"`,
		"mirror.fields", `{"/size":1}`,
	)
	asDocument(t, model.requests()[0].Extra).has("",
		`{"response_format":{"type":"json_schema","json_schema":{"name":"jar","strict":true,"schema":`+sizeSchema+`}}}`)

	start(t, voting(says("No idea."))).respond(format).has(
		"output.0.content.0.text", `"No idea."`,
		"mirror.abstained", "true",
	)
	start(t, voting(says(""))).respond(format).has("output.0.content.0.type", `"refusal"`, "mirror.abstained", "true")

	model = &script{replies: []mirror.Reply{{ToolCalls: []mirror.ToolCall{{ID: "c1", Name: "weigh", Arguments: "{}"}}}}}
	const forced = `"tools":[{"type":"function","name":"weigh","parameters":{}}],
		"tool_choice":{"type":"function","name":"weigh"}`
	start(t, voting(model)).respond(forced).has(
		"output.0.type", `"function_call"`, "output.0.call_id", `"c1"`, "output.0.name", `"weigh"`, "output.1", "null")
	asDocument(t, model.requests()[0].Extra).has(
		"tools", `[{"type":"function","function":{"name":"weigh","parameters":{}}}]`,
		"tool_choice", `{"type":"function","function":{"name":"weigh"}}`,
	)
}

func TestResponsesStream(t *testing.T) {
	r := start(t, voting(votesFor("18"))).respond(`"stream":true`)
	events := r.events()
	kinds := strings.Fields(`created in_progress output_item.added content_part.added output_text.delta
		output_text.done content_part.done output_item.done completed`)
	if len(events) != len(kinds) {
		t.Fatalf("got %d events, want %d:\n%s", len(events), len(kinds), r.text)
	}
	for i, kind := range kinds {
		events[i].has("type", `"response.`+kind+`"`, "sequence_number", fmt.Sprint(i))
		if !strings.Contains(r.text, "event: response."+kind+"\ndata: ") {
			t.Errorf("no event is named %s", kind)
		}
	}
	events[2].has("item.content", "[]")
	events[3].has("part.text", `""`)
	events[4].has(
		"delta", `"So the answer is 18."`,
		"item_id", asDocument(t, events[8].at("response.output.0.id")).text,
	)
	events[8].has("response.mirror.answer", `"18"`, "response.usage.total_tokens", "60")
}

func TestResponsesRefusals(t *testing.T) {
	f := start(t, voting(votesFor("1")))
	for fields, param := range map[string]string{
		`"previous_response_id":"resp_1"`:        "previous_response_id",
		`"conversation":"c"`:                     "conversation",
		`"background":true`:                      "background",
		`"input":null`:                           "input",
		`"input":3`:                              "input",
		`"input":[{"content":"x"}]`:              "input",
		`"input":[{"type":"item_reference"}]`:    "input",
		`"text":{"format":{"type":"grammar"}}`:   "text.format",
		`"tools":[{"type":"web_search"}]`:        "tools",
		`"stream":true,"mirror":{"events":true}`: "mirror.events",
		`"input":[{"role":"user","content":[{"type":"input_image","file_id":"f"}]}]`: "input",
	} {
		f.respond(fields).refused(400, param, param)
	}
}

// Gemini refuses a tool's result unless the call comes back with its signature.
func TestResponsesCarryASignature(t *testing.T) {
	const extra = `{"google":{"thought_signature":"c2ln+/=="}}`
	model := replies(calling("weigh", "{}"))
	model.replies[0].ToolCalls[0].ExtraContent = []byte(extra)
	f := start(t, voting(model))
	const tools = `"tools":[{"type":"function","name":"weigh"}]`
	call := f.respond(tools)
	model.requests()

	callID := asDocument(t, call.at("output.0.call_id")).text
	output := `{"type":"function_call_output","output":"3","call_id":` + callID + "}"
	made := asDocument(t, call.at("output.0")).text
	f.respond(tools + `,"input":[{"role":"user","content":"Weigh it."},` + made + "," + output + "]")
	asDocument(t, model.requests()[0].Messages).has(
		"1.tool_calls.0.extra_content", extra,
		"1.tool_calls.0.id", `"c1"`,
		"2.tool_call_id", `"c1"`,
	)
}

func TestItemReferenceNamesTheCure(t *testing.T) {
	r := start(t, voting(votesFor("1"))).respond(`"input":[{"type":"item_reference","id":"msg_1"}]`)
	r.refused(400, "input", "store to false, or use .chat()")
}
