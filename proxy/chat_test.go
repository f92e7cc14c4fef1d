package proxy

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

func TestChat(t *testing.T) {
	model := votesFor("26", "18", "18", "18", "18", "18", "18")
	start(t, voting(model)).chat("").has(
		"object", `"chat.completion"`, "model", `"mirror"`,
		"choices", `[{"index":0,"logprobs":null,"finish_reason":"stop",
			"message":{"role":"assistant","content":"So the answer is 18.","refusal":null}}]`,
		"mirror.votes", `[{"answer":"18","count":6},{"answer":"26","count":1}]`, "mirror.reflections", "1",
		"usage", `{"prompt_tokens":80,"completion_tokens":40,"total_tokens":120}`)
}

func TestConversationReachesEverySample(t *testing.T) {
	const (
		history = `{"role":"developer","content":"Be brief."},{"role":"user","content":"Hi","name":"ann"},` +
			`{"role":"assistant","content":null,"tool_calls":[{"id":"1"}]},` +
			`{"role":"tool","content":"ok","tool_call_id":"1"}`
		image = `{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}`
	)
	model := votesFor("3")
	const last = `{"role":"user","content":[{"type":"text","text":"Count."},` + image + `]}`
	start(t, voting(model)).chat(`"messages":[` + history + `,` + last + `],
		"top_p":0.9,"novel":{"a":[1]},"n":1,"stream":false,"stream_options":null,"seed":4,
		"mirror":{"samples":3,"stop":"never"},
		"temperature":0,"max_tokens":50,"max_completion_tokens":70`).warns("temperature 0")

	requests := model.requests()
	if len(requests) != 3 {
		t.Fatalf("got %d calls, want 3", len(requests))
	}
	for _, req := range requests {
		asDocument(t, req.Messages[:4]).has("", "["+history+"]")
		asDocument(t, req).has("Messages.4.content.1", image, "Extra", `{"top_p":0.9,"novel":{"a":[1]}}`,
			"Question", `"Count."`, "Temperature", "0", "MaxTokens", "70")
	}
}

func TestSeeds(t *testing.T) {
	model := votesFor("3")
	seeds := func(f fixture, fields string) (seeds []int32) {
		f.chat(fields)
		for _, req := range model.requests() {
			seeds = append(seeds, req.Seed)
		}
		slices.Sort(seeds)
		return slices.Compact(seeds)
	}
	random := start(t, voting(model))
	fixed := start(t, Config{Solver: mirror.Config{Model: model}, FixedSeed: true})
	zero := seeds(random, `"seed":0`)
	switch {
	case len(zero) != 4:
		t.Errorf("four calls have the seeds %v", zero)
	case !slices.Equal(zero, seeds(random, `"seed":0`)), !slices.Equal(zero, seeds(fixed, "")):
		t.Error("one seed gave different calls")
	case slices.Equal(seeds(random, ""), seeds(random, "")), slices.Equal(zero, seeds(fixed, `"seed":1`)):
		t.Error("different seeds gave the same calls")
	}
}

const sizeSchema = `{"type":"object","required":["size"],"properties":{"size":{"type":"integer"}}}`

func TestJSONVote(t *testing.T) {
	format := jsonSchema(`{"type":"object","required":["size"],
		"properties":{"size":{"type":"integer"},"colour":{"type":"string"}}}`)
	const inOrder = `{"size": 2, "colour": "red"}`
	const fenced = "Here:\n```json\n" + inOrder + "\n```"
	for first, content := range map[string]string{inOrder: inOrder, fenced: `{"colour":"red","size":2}`} {
		model := says(first, `{"colour":"blue","size":2}`, `{"colour":"red","size":2}`, `{"size":"big"}`)
		start(t, voting(model)).chat(format+`,"mirror":{"samples":4}`).has(
			"choices.0.message.content", asDocument(t, content).text,
			"mirror.invalid", "1", "mirror.fields", `{"/size":0.75,"/colour":0.5}`)
	}
}

func TestToolVote(t *testing.T) {
	const tools = `"tools":[
		{"type":"function","function":{"name":"weigh"}},
		{"type":"function","function":{"name":"now"}}]`
	calls := []mirror.ToolCall{{Name: "weigh", Arguments: `{"jar": 1}`}, {Name: "now"}}
	model := replies(mirror.Reply{ToolCalls: calls})
	f := start(t, voting(model))

	r := f.chat(tools)
	r.has("choices.0.finish_reason", `"tool_calls"`, "choices.0.message.content", "null",
		"choices.0.message.tool_calls.0.function", `{"name":"weigh","arguments":"{\"jar\": 1}"}`,
		"choices.0.message.tool_calls.1.function.arguments", `"{}"`)
	a := r.at("choices.0.message.tool_calls.0.id")
	b := r.at("choices.0.message.tool_calls.1.id")
	if a == "" || b == "" || a == b {
		t.Errorf("the calls have the ids %q and %q", a, b)
	}

	events := f.chat(tools + `,"stream":true`).events()
	events[1].has("choices.0.delta.tool_calls.0.index", "0", "choices.0.delta.tool_calls.1.index", "1")
	events[2].has("choices.0.finish_reason", `"tool_calls"`)

	start(t, voting(says("No need."))).chat(tools).has(
		"choices.0.finish_reason", `"stop"`, "choices.0.message.content", `"No need."`, "mirror.answer", `"[]"`)
}

func TestPanel(t *testing.T) {
	panel := []mirror.Voter{{Name: "a", Model: votesFor("1")}, {Name: "b", Model: votesFor("1")}}
	start(t, Config{Solver: mirror.Config{Panel: panel}}).chat("").has(
		"mirror.voters.1.model", `"b"`,
		"mirror.voters.1.samples", "2",
	)
}

func TestChatStream(t *testing.T) {
	f := start(t, voting(votesFor("18")))
	for _, usage := range []bool{false, true} {
		events := f.chat(fmt.Sprintf(`"stream":true,"stream_options":{"include_usage":%t}`, usage)).events()
		chunks := events[:len(events)-1]
		done := events[len(events)-1]
		chunks[0].has("choices.0.delta", `{"role":"assistant"}`)
		chunks[1].has("choices.0.delta", `{"content":"So the answer is 18."}`, "choices.0.finish_reason", "null")
		chunks[2].has("choices.0.finish_reason", `"stop"`, "usage", "null")
		last := chunks[len(chunks)-1]
		last.has("mirror.answer", `"18"`)
		if usage {
			last.has("choices", "[]", "usage.total_tokens", "60")
		}
		for _, chunk := range chunks {
			chunk.has("id", asDocument(t, last.at("id")).text, "object", `"chat.completion.chunk"`)
		}
		if done.text != "[DONE]" {
			t.Errorf("the stream ends with %s", done.text)
		}
	}
}

func TestEvents(t *testing.T) {
	f := start(t, voting(votesFor("1", "2")))
	events := f.chat(`"stream":true,"mirror":{"events":true,"samples":3,"wave":2,"trace":true}`).events()
	for i, purpose := range []string{"sample", "sample", "reflect", "guided"} {
		events[1+i].has("choices.0.delta", "{}", "mirror_event.call.purpose", `"`+purpose+`"`,
			"mirror_event.result.usage.calls", fmt.Sprint(i+1), "mirror_event.result.trace", "null")
	}
	events[len(events)-2].has("mirror.trace.3.purpose", `"guided"`)
}

func TestKeepAliveThenFailure(t *testing.T) {
	for path, body := range map[string]string{
		chatPath:      question(`"stream":true`),
		responsesPath: `{"model":"mirror","input":"?","stream":true}`,
	} {
		model := gated(fails(&provider.Error{Message: "it broke", Fatal: true}), 0)
		f := start(t, voting(model), func(s *server) { s.keepAlive = time.Millisecond })
		resp, err := f.open(t.Context(), http.MethodPost, path, body)
		if err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewReader(resp.Body)
		for comments := 0; comments < 2; {
			line, err := lines.ReadString('\n')
			if err != nil {
				t.Fatal(err)
			}
			comments += strings.Count(line, ": keep-alive")
		}
		close(model.open)
		rest, _ := io.ReadAll(lines)
		resp.Body.Close()
		events := response{document{t, string(rest)}, resp.StatusCode, resp.Header}.events()
		events[len(events)-1].has("error.message", `"it broke"`)
	}
}

func TestUpstreamErrors(t *testing.T) {
	for _, c := range []struct {
		err    provider.Error
		status int
	}{
		{provider.Error{Status: 400}, 400},
		{provider.Error{Status: 400, Fatal: true}, 502}, // a bad key, at some services
		{provider.Error{Status: 401, Fatal: true}, 502},
		{provider.Error{Status: 404, Fatal: true}, 502},
		{provider.Error{Status: 429, RetryAfter: 1500 * time.Millisecond}, 429},
		{provider.Error{Status: 503}, 502},
		{provider.Error{Timeout: true}, 504},
	} {
		c.err.Message = "the cause"
		f := start(t, voting(fails(&c.err)), func(s *server) { s.keepAlive = time.Hour })
		for _, fields := range []string{"", `"stream":true`} {
			r := f.chat(fields)
			r.refused(c.status, "", "the cause")
			if c.status == 429 && r.header.Get("Retry-After") != "2" {
				t.Errorf("Retry-After is %q", r.header.Get("Retry-After"))
			}
		}
	}
}

func TestBadRequests(t *testing.T) {
	model := votesFor("1")
	f := start(t, voting(model))
	for _, c := range [][3]string{
		{`"model":null`, "model", "is missing"},
		{`"model":7`, "model", "must be a string"},
		{`"model":"gpt"`, "model", "no OpenAI-compatible upstream"},
		{`"model":"mirror/gpt"`, "model", "cannot name another"},
		{`"messages":[]`, "messages", "is missing"},
		{`"messages":"hi"`, "messages", "must be a list"},
		{`"messages":[{"role":"user","content":5}]`, "messages", "must be a list"},
		{`"messages":[{"role":"system","content":"x"}]`, "", "has no question"},
		{`"messages":[{"role":"user","content":" "}],"stream":true`, "", "is empty"},
		{`"n":2`, "n", "must be 1"},
		{`"stream":"yes"`, "stream", "true or false"},
		{`"seed":1.5`, "seed", "whole number"},
		{`"temperature":3`, "temperature", "from 0 to 2"},
		{`"max_completion_tokens":0`, "max_completion_tokens", "1 or more"},
		{`"tools":{}`, "tools", "a list"},
		{`"functions":[]`, "functions", "use tools"},
		{`"modalities":["audio"]`, "modalities", "audio"},
		{`"response_format":"json"`, "response_format", "an object"},
		{`"response_format":{"type":"json_schema","json_schema":{"schema":{"$ref":"other.json"}}}`, "", "never loaded"},
		{`"mirror":3`, "mirror", "an object"},
		{`"mirror":{"base_url":"x"}`, "mirror.base_url", "not an option"},
		{`"mirror":{"event":true}`, "mirror.event", "deadline, events, free"},
		{`"mirror":{"samples":0}`, "mirror.samples", "from 1"},
		{`"mirror":{"samples":-1}`, "mirror.samples", "from 1"},
		{`"mirror":{"samples":65}`, "mirror.samples", "at most 64"},
		{`"mirror":{"method":"best"}`, "mirror.method", "one of"},
		{`"mirror":{"kind":"colour"}`, "mirror.kind", "one of auto"},
		{`"mirror":{"pattern":"("}`, "", "regular expression"},
		{`"mirror":{"pattern":"` + strings.Repeat("a", maxOptionBytes) + `"}`, "mirror.pattern", "over the limit"},
		{`"mirror":{"deadline":-1}`, "mirror.deadline", "above 0"},
		{`"mirror":{"deadline":1e300}`, "mirror.deadline", "at most"},
		{`"mirror":{"events":true}`, "mirror.events", "stream"},
	} {
		f.chat(c[0]).refused(400, c[1], c[2])
	}
	for _, body := range []string{"", "{", "[]", strings.Repeat(`{"a":`, 20_000)} {
		f.post(chatPath, body).refused(400, "", "not a JSON object")
	}
	f.post(chatPath, "null").refused(400, "model", "is missing")
	f.post("/v1/embeddings", question("")).refused(400, "model", "cannot be a vote")
	f.get(chatPath).refused(405, "", "POST")
	f.post("/chat/completions", question("")).refused(404, "", "/v1")
	if calls := model.requests(); len(calls) > 0 {
		t.Errorf("bad requests made %d calls", len(calls))
	}
}

// The options are the settings' own names in JSON, so that a setting which a
// Solver refuses by name is one that a client can find.
func TestOptionsReachTheirSettings(t *testing.T) {
	const given = `{"samples":3,"method":"self","stop":"never","wave":2,"reflect":"always","kind":"json",
		"choices":["a"],"pattern":"x","schema":{"type":"object"},"day_first":true}`
	j := job{task: new(servedTask)}
	if err := json.Unmarshal([]byte(given), &j.Options); err != nil {
		t.Fatal(err)
	}
	if err := j.applyOptions(); err != nil {
		t.Fatal(err)
	}
	asDocument(t, j.config.Settings).has("", given)
}
