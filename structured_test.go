package mirror_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/vote"
)

// conversation reads a request in OpenAI's form.
func conversation(t *testing.T, request string) (c mirror.Question) {
	t.Helper()
	if err := json.Unmarshal([]byte(request), &c.Extra); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(c.Extra["messages"], &c.Messages); err != nil {
		t.Fatal(err)
	}
	delete(c.Extra, "messages")
	return c
}

func asJSON(t *testing.T, v any) (tree any) {
	t.Helper()
	data, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(data, &tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestConversationReachesSamplesUnchanged(t *testing.T) {
	const messages = `[
		{"role": "developer", "content": "Be brief.", "name": "ops"},
		{"role": "user", "content": "Hello."},
		{"role": "assistant", "content": null, "tool_calls": [{"id": "1"}]},
		{"role": "tool", "content": "", "tool_call_id": "1"},
		{"role": "user", "content": [{"type": "text", "text": "TEXT", "cache": 1},
			{"type": "image_url", "image_url": {"url": "u"}}]}]`
	c := conversation(t, `{"top_k": 3, "messages": `+messages+`}`)
	model := play("1")
	solver := newSolver(t, mirror.Config{
		Model:    model,
		Settings: mirror.Settings{Method: mirror.MethodCoT, Prompts: mirror.Prompts{Sample: "([QUESTION])"}},
	})
	if _, err := solver.Answer(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	req := model.requests[0]
	want := asJSON(t, json.RawMessage(strings.Replace(messages, "TEXT", "(TEXT)", 1)))
	diff := cmp.Diff(want, asJSON(t, req.Messages))
	if diff != "" || string(req.Extra["top_k"]) != "3" || req.Question != "TEXT" {
		t.Errorf("question %q, extra %s, messages (-want +got):\n%s", req.Question, req.Extra, diff)
	}
	if diff := cmp.Diff(asJSON(t, json.RawMessage(messages)), asJSON(t, c.Messages)); diff != "" {
		t.Errorf("the caller's conversation was changed:\n%s", diff)
	}
}

// replying returns a script whose samples are the given replies.
func replying(replies ...mirror.Reply) (*script, mirror.Config) {
	s := play(strings.Repeat("0 ", len(replies)))
	return s, mirror.Config{
		Settings: mirror.Settings{Samples: len(replies), Stop: vote.Never, Wave: 3},
		Model: mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
			reply, err := s.Complete(ctx, req)
			if req.Purpose == mirror.PurposeReflect {
				return reply, err
			}
			return replies[req.Index], nil
		}),
	}
}

func TestVoteOnJSON(t *testing.T) {
	const schema = `{"required": ["name"]}`
	replies := []mirror.Reply{
		{Text: `{"name": "Ada", "age": 36}`},
		{Text: `{"age": 36.0, "name": "Ada"}`},
		{Text: `{"name": "Ada", "age": 63}`},
		{Text: `{"age": 36}`},
	}
	check := func(r mirror.Result) {
		t.Helper()
		if r.Answer != `{"age":36,"name":"Ada"}` || r.Invalid != 1 ||
			!cmp.Equal(r.Fields, map[string]float64{"/name": 0.75, "/age": 0.5}) {
			t.Errorf("answer %s, %d invalid, fields %v", r.Answer, r.Invalid, r.Fields)
		}
	}

	model, config := replying(replies...)
	r, err := newSolver(t, config).Answer(t.Context(), conversation(t, `{
		"messages": [{"role": "user", "content": "Who?"}],
		"response_format": {"type": "json_schema", "json_schema": {"schema": `+schema+`}}}`))
	if err != nil {
		t.Fatal(err)
	}
	check(r)
	guided, reflection := model.request(t, mirror.PurposeGuided, 3), model.request(t, mirror.PurposeReflect, 2)
	if strings.Contains(guided.Messages[0].Content, "So the answer is") || guided.Extra["response_format"] == nil ||
		reflection.Extra["response_format"] != nil {
		t.Errorf("guided: %+v\nreflection: %+v", guided, reflection)
	}

	model, config = replying(replies...)
	config.Format = answer.Format{Schema: []byte(schema)}
	check(solve(t, config))
	req := model.request(t, mirror.PurposeSample, 0)
	if req.Schema == nil || !strings.Contains(req.Messages[0].Content, `{"required":["name"]}`) {
		t.Errorf("the schema did not reach the model: %+v", req)
	}
}

func TestJSONObjectMode(t *testing.T) {
	const note = `{"note": "a <think>b</think> c"}`
	_, config := replying(mirror.Reply{Text: "18"}, mirror.Reply{Text: note})
	config.Kind = answer.Number
	r, err := newSolver(t, config).Answer(t.Context(), conversation(t, `{
		"messages": [{"role": "user", "content": "Who?"}],
		"response_format": {"type": "json_object"}}`))
	if err != nil || r.Reply != note || r.Invalid != 1 || len(r.Warnings) != 1 {
		t.Errorf("want the object whole, the number invalid, and a warning about the kind: %+v, %v", r, err)
	}
}

const findTool = `{"type": "function", "function": {"name": "find", "parameters": {"required": ["city"]}}}`

func TestInvalidToolCalls(t *testing.T) {
	call := func(name, arguments string) mirror.Reply {
		return mirror.Reply{ToolCalls: []mirror.ToolCall{{Name: name, Arguments: arguments}}}
	}
	for choice, want := range map[string]struct{ invalid, warnings int }{
		`"auto"`:     {2, 1},
		`"required"`: {4, 0},
		`{"type": "function", "function": {"name": "find"}}`: {4, 0},
	} {
		prose := mirror.Reply{Text: "It is cold."}
		_, config := replying(prose, prose,
			call("other", `{"city": 1}`), call("find", `{}`), call("find", `{"city": 1}`))
		r, err := newSolver(t, config).Answer(t.Context(), conversation(t,
			`{"tools": [`+findTool+`], "tool_choice": `+choice+`, "messages": [{"role": "user", "content": `+
				`"Where?"}]}`))
		if err != nil || r.Invalid != want.invalid || len(r.Warnings) != want.warnings {
			t.Errorf("with the choice %s, want %+v: %+v, %v", choice, want, r, err)
		}
	}
}

func TestVoteOnToolCalls(t *testing.T) {
	calls := func(arguments ...string) (r mirror.Reply) {
		for _, a := range arguments {
			r.ToolCalls = append(r.ToolCalls, mirror.ToolCall{ID: a, Name: "find", Arguments: a})
		}
		return r
	}
	first := calls(`{"city": "Oslo"}`, `{"city":"Bern"}`)
	model, config := replying(first, mirror.Reply{Text: "It is cold."},
		calls(`{"city": `), calls(`{"city": "Bern"}`, `{ "city":"Oslo"}`))
	c := conversation(t, `{"tools": [`+findTool+`], "messages": [{"role": "user", "content": "Where?"}, {"role": `+
		`"tool", "content": "…"}]}`)
	r, err := newSolver(t, config).Answer(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	const want = `[{"arguments":{"city":"Bern"},"name":"find"},{"arguments":{"city":"Oslo"},"name":"find"}]`
	if r.Answer != want || r.Votes[0].Count != 2 || r.Votes[1].Answer != "[]" || r.Invalid != 1 ||
		!cmp.Equal(r.ToolCalls, first.ToolCalls) {
		t.Errorf("%+v", r)
	}
	if got := model.request(t, mirror.PurposeSample, 0).Messages[0].Content; got != "Where?" {
		t.Errorf("the sample prompt is %q, want the question alone", got)
	}
	reflection := model.request(t, mirror.PurposeReflect, 1)
	if last := reflection.Messages[2]; string(reflection.Extra["tool_choice"]) != `"none"` ||
		!strings.Contains(last.Content, `find({"city": "Oslo"})`) {
		t.Errorf("the reflection cannot see the calls or may make one: %+v", reflection)
	}

	config.Profile = profileOf(t, config.Settings)
	_, err = newSolver(t, config).Answer(t.Context(), c)
	wantRefusal(t, err, "tools")
}
