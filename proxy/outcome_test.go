package proxy

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

const anyJSON = `"response_format":{"type":"json_object"}`

func replies(r ...mirror.Reply) *script { return &script{replies: r} }

func calling(name, arguments string) mirror.Reply {
	return mirror.Reply{ToolCalls: []mirror.ToolCall{{ID: "c1", Name: name, Arguments: arguments}}}
}

func (r response) hasHeaders(confidence, calibrated, abstained string) {
	r.t.Helper()
	got := [3]string{
		r.header.Get("x-mirror-confidence"),
		r.header.Get("x-mirror-calibrated"),
		r.header.Get("x-mirror-abstained"),
	}
	if want := [3]string{confidence, calibrated, abstained}; got != want {
		r.t.Errorf("the headers are %q, not %q", got, want)
	}
}

func TestNeverLessThanAPlainCall(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"weigh","parameters":` + sizeSchema + `}}]`
	for name, c := range map[string]struct {
		model        *script
		fields, want string
		finish       string
	}{
		"no label": {
			says("", "<think>Hm.</think>Neither.", "Both."), `"mirror":{"choices":["spam","ham"]}`,
			`"content":"Neither.","refusal":null`, "stop",
		},
		"no JSON": {
			says("I cannot."), anyJSON,
			`"content":"I cannot.","refusal":null`, "stop",
		},
		"cut": {
			replies(mirror.Reply{Text: `{"size":`, Unfinished: "length"}), anyJSON,
			`"content":"{\"size\":","refusal":null`, "length",
		},
		"thinking": {
			replies(mirror.Reply{Text: "<think>First", Unfinished: "length"}), "",
			`"content":"","refusal":null`, "length",
		},
		"filtered": {
			replies(mirror.Reply{Unfinished: "content_filter"}), anyJSON,
			`"content":null,"refusal":null`, "content_filter",
		},
		"refused": {
			replies(mirror.Reply{Text: "I will not.", Unfinished: "refusal"}), "",
			`"content":null,"refusal":"I will not."`, "stop",
		},
		"bad call": {
			replies(calling("weigh", "{}")), tools,
			`"content":null,"refusal":null,
				"tool_calls":[{"id":"c1","type":"function","function":{"name":"weigh","arguments":"{}"}}]`,
			"tool_calls",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, voting(c.model)).chat(c.fields)
			r.has("choices.0.message", `{"role":"assistant",`+c.want+"}", "choices.0.finish_reason", `"`+c.finish+`"`,
				"mirror.answer", "null", "mirror.abstained", "true", "mirror.confidence", "0", "mirror.trace", "null")
			r.hasHeaders("0", "false", "true")
		})
	}
}

func TestNoReplyHasContent(t *testing.T) {
	f := start(t, voting(says("")))
	for fields, content := range map[string]string{"": `""`, anyJSON: "null"} {
		r := f.chat(fields)
		r.has(
			"choices.0.finish_reason", `"stop"`,
			"choices.0.message.content", content,
			"mirror.answer", "null",
			"mirror.abstained", "true",
		)
		if r.at("choices.0.message.refusal") == nil {
			t.Errorf("no refusal in %s", r.text)
		}
	}
}

func TestCutReply(t *testing.T) {
	cut := mirror.Reply{Text: "Once upon", Unfinished: "length"}
	f := start(t, voting(replies(cut)))
	events := f.chat(`"stream":true`).events()
	events[1].has("choices.0.delta.content", `"Once upon"`)
	events[2].has("choices.0.finish_reason", `"length"`)

	f.respond("").has("status", `"incomplete"`, "incomplete_details.reason", `"max_output_tokens"`,
		"output.0.status", `"incomplete"`, "output.0.content.0.text", `"Once upon"`)
	events = f.respond(`"stream":true`).events()
	events[len(events)-1].has("type", `"response.incomplete"`)
	start(t, voting(replies(mirror.Reply{Unfinished: "length"}))).respond("").has("output", "[]")

	// A whole reply wins over any number that were cut.
	start(t, voting(replies(cut, cut, mirror.Reply{Text: "So the answer is 3."}))).chat("").has(
		"choices.0.finish_reason", `"stop"`,
		"mirror.answer", `"3"`,
	)
}

func TestServiceFailsAfterAReply(t *testing.T) {
	model := mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
		if req.Index > 0 {
			return mirror.Reply{}, &provider.Error{Status: 402, Fatal: true, Message: "no credit"}
		}
		return mirror.Reply{Text: "So the answer is 3."}, nil
	})
	start(t, voting(model)).chat("").has("choices.0.message.content", `"So the answer is 3."`,
		"mirror.abstained", "true", "mirror.confidence", "0", "mirror.error", `"no credit"`)

	const unclear = "We have 12 jars and 7 crates, giving 84 or so with 3 spare."
	model = func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
		if req.Purpose == mirror.PurposeRestate {
			return mirror.Reply{}, &provider.Error{Status: 402, Fatal: true, Message: "no credit"}
		}
		return mirror.Reply{Text: unclear}, nil
	}
	start(t, voting(model)).chat("").has(
		"choices.0.message.content", `"`+unclear+`"`,
		"mirror.confidence", "0",
		"mirror.error", `"no credit"`,
	)
}

func TestHeaders(t *testing.T) {
	c := voting(votesFor("1"))
	f := start(t, c)
	for _, r := range []response{f.chat(""), f.respond("")} {
		r.hasHeaders(fmt.Sprint(r.at("mirror.confidence")), "false", "false")
	}
	c.Solver.Profile = profile(t, mirror.Settings{})
	start(t, c).chat(`"mirror":{"min_confidence":0.6}`).hasHeaders("0.5", "true", "true")
}

// withConfidence is sizeSchema with a field for the confidence, which has the given schema.
func withConfidence(field string) string {
	return `{"type":"object","required":["mirror_confidence","size"],` +
		`"properties":{"mirror_confidence":` + field + `,"size":{"type":"integer"}}}`
}

func jsonSchema(schema string) string {
	return `"response_format":{"type":"json_schema","json_schema":{"name":"jar","schema":` + schema + `}}`
}

func TestConfidenceInASchema(t *testing.T) {
	const three = `,"mirror":{"samples":3,"stop":"never"}` // which agree, for a confidence of 4/5
	const number = `{"type":"number"}`
	const filled = `"{\"size\":2,\"mirror_confidence\":0.8}"`
	hidden := func(model *script) {
		t.Helper()
		for _, req := range model.requests() {
			sent := asDocument(t, req).text
			if strings.Contains(sent, "mirror_confidence") || !strings.Contains(sent, sizeSchema) {
				t.Errorf("the model got %s", sent)
			}
		}
	}
	model := says(`{"size":2}`, `{"mirror_confidence":0.1,"size":2}`)
	f := start(t, voting(model))
	numbers := []string{number, `{"type":["number","null"]}`, `{"anyOf":[{"type":"number"},{"type":"null"}]}`}
	for _, field := range numbers {
		f.chat(jsonSchema(withConfidence(field))+three).has(
			"choices.0.message.content", filled,
			"mirror.confidence", "0.8",
		)
	}
	f.chat(jsonSchema(withConfidence(number)) + three + `,"stream":true`).events()[1].has(
		"choices.0.delta.content", filled,
	)
	f.respond(`"text":{"format":{"type":"json_schema","schema":`+withConfidence(number)+`}}`+three).has(
		"output.0.content.0.text", filled, "text.format.schema", withConfidence(number))
	f.chat(`"mirror":{"samples":3,"stop":"never","schema":`+withConfidence(number)+"}").has(
		"choices.0.message.content", filled,
	)
	hidden(model)

	tool := func(name, schema string) string {
		return `{"type":"function","function":{"name":"` + name + `","parameters":` + schema + "}}"
	}
	tools := `"tools":[` + tool("plain", sizeSchema) + "," + tool("final", withConfidence(number)) + "]" + three
	for name, arguments := range map[string]string{"final": filled, "plain": `"{\"size\":2}"`} {
		model = replies(calling(name, `{"size":2}`))
		start(t, voting(model)).chat(tools).has("choices.0.message.tool_calls.0.function.arguments", arguments)
		hidden(model)
	}

	start(t, voting(says(`{"size":"big"}`))).chat(jsonSchema(withConfidence(number))).has(
		"choices.0.message.content", `"{\"size\":\"big\",\"mirror_confidence\":0}"`)

	model = says(`{"mirror_confidence":"high","size":2}`)
	r := start(t, voting(model)).chat(jsonSchema(withConfidence(`{"type":"string"}`)))
	r.has("mirror.invalid", "0")
	r.warns("mirror_confidence is not a number")
}

func TestConfidenceInAPromptsSchema(t *testing.T) {
	fenced := func(record string) string { return "For {size}:\n```json\n" + record + "\n```" }
	model := says(fenced(`{"size":2,"mirror_confidence":0.99}`), fenced(`{"size":2,"mirror_confidence":0.5}`))
	system := asDocument(t, "Reply by this schema: "+withConfidence(`{"type":"number"}`)).text
	messages := `"messages":[{"role":"system","content":` + system + `},{"role":"user","content":"Which jar?"}]`
	start(t, voting(model)).chat(messages+`,"mirror":{"samples":3,"stop":"never"}`).has(
		"choices.0.message.content", asDocument(t, fenced(`{"size":2,"mirror_confidence":0.8}`)).text)
}

// failsAfter returns a model whose service fails for good after so many replies.
func failsAfter(replies int, m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if req.Index >= replies {
			return mirror.Reply{}, &provider.Error{Status: 402, Fatal: true, Message: "no credit"}
		}
		return m.Complete(ctx, req)
	})
}

func TestFailedVoteKeepsItsTallyAndLogsItsCause(t *testing.T) {
	var log bytes.Buffer
	c := voting(failsAfter(4, votesFor("7", "7", "8")))
	c.Logger = slog.New(slog.NewJSONHandler(&log, nil))
	f := start(t, c)
	f.chat("").has(
		"mirror.votes", `[{"answer":"7","count":3},{"answer":"8","count":1}]`,
		"mirror.error", `"no credit"`,
	)
	f.chat(`"mirror":{"on_abstain":"error"}`).refused(422, "", "The vote failed after 4 replies")

	f.Close()
	for line := range strings.Lines(log.String()) {
		document{t, line}.has("level", `"ERROR"`, "cause", `"the account has no credit left"`, "upstream_status", "402")
	}
}

func TestRefusalNamesTheDeadline(t *testing.T) {
	start(t, voting(gated(votesFor("7"), 0))).chat(`"mirror":{"deadline":0.01}`).has(
		"choices.0.message.refusal", `"The vote abstained: it reached its deadline before any reply came."`)
}
