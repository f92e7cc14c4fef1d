package conformance

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
)

const (
	question  = "What is 9 + 9?"
	rightText = "So the answer is 18."
	rightJSON = `{"total":18,"unit":"pens"}`
)

var schema = map[string]any{
	"type": "object", "required": []string{"total", "unit"}, "additionalProperties": false,
	"properties": map[string]any{"total": map[string]any{"type": "integer"}, "unit": map[string]any{"type": "string"}},
}

// client keeps the SDK's retries, since the proxy must not set them off.
func (s site) client() *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(s.proxyURL), option.WithAPIKey(clientKey)))
}

// checkVote checks the field "mirror" of a response, and the usage beside it.
func (s site) checkVote(t *testing.T, response, answer string, tokens int64) {
	t.Helper()
	var got struct {
		Mirror struct {
			Answer      string
			Confidence  float64
			Reflections int
			Usage       struct{ Calls int32 }
		}
	}
	if err := json.Unmarshal([]byte(response), &got); err != nil {
		t.Fatal(err)
	}
	r := got.Mirror
	calls := s.calls.Load()
	if r.Answer != answer || r.Confidence <= 0.5 || r.Confidence >= 1 || r.Reflections != 1 {
		t.Errorf("result = %+v, want %s after one dissent", r, answer)
	}
	if r.Usage.Calls != calls || tokens != int64(10*calls) {
		t.Errorf("reported %d calls and %d tokens for %d calls of 10", r.Usage.Calls, tokens, calls)
	}
}

// canonical sorts the keys of a JSON text. Any other text stays as it is.
func canonical(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	out, _ := json.Marshal(value)
	return string(out)
}

func chatParams(model string) openai.ChatCompletionNewParams {
	messages := []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)}
	return openai.ChatCompletionNewParams{Model: model, Messages: messages}
}

func responseParams(model string) responses.ResponseNewParams {
	input := responses.ResponseNewParamsInputUnion{OfString: openai.String(question)}
	return responses.ResponseNewParams{Model: model, Input: input}
}

// chat returns a completion, and the JSON that should hold the result.
func chat(
	t *testing.T, c *openai.Client, streamed bool, p openai.ChatCompletionNewParams, opts ...option.RequestOption,
) (*openai.ChatCompletion, string, error) {
	if !streamed {
		completion, err := c.Chat.Completions.New(t.Context(), p, opts...)
		if err != nil {
			return nil, "", err
		}
		return completion, completion.RawJSON(), nil
	}
	p.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := c.Chat.Completions.NewStreaming(t.Context(), p, opts...)
	defer stream.Close()
	var all openai.ChatCompletionAccumulator
	var last string
	for stream.Next() {
		last = stream.Current().RawJSON()
		if !all.AddChunk(stream.Current()) {
			t.Errorf("the SDK drops the chunk %s", last)
		}
	}
	return &all.ChatCompletion, last, stream.Err()
}

// respond returns a response. A stream's deltas must add up to its text.
func respond(
	t *testing.T, c *openai.Client, streamed bool, p responses.ResponseNewParams, opts ...option.RequestOption,
) (*responses.Response, error) {
	if !streamed {
		return c.Responses.New(t.Context(), p, opts...)
	}
	stream := c.Responses.NewStreaming(t.Context(), p, opts...)
	defer stream.Close()
	var text strings.Builder
	var final responses.Response
	for stream.Next() {
		switch e := stream.Current().AsAny().(type) {
		case responses.ResponseTextDeltaEvent:
			text.WriteString(e.Delta)
		case responses.ResponseCompletedEvent:
			final = e.Response
		case responses.ResponseFailedEvent:
			return nil, errors.New(e.Response.Error.Message)
		case responses.ResponseErrorEvent:
			return nil, errors.New(e.Message)
		}
	}
	if text.String() != final.OutputText() {
		t.Errorf("the deltas give %q, and the response %q", &text, final.OutputText())
	}
	return &final, stream.Err()
}

// eachMode runs a test streamed and not, each on a site of its own.
func eachMode(t *testing.T, name string, test func(t *testing.T, s site, streamed bool)) {
	for mode, streamed := range map[string]bool{"whole": false, "streamed": true} {
		t.Run(name+" "+mode, func(t *testing.T) { test(t, newSite(t), streamed) })
	}
}

func TestGoChat(t *testing.T) {
	structured := chatParams("mirror")
	tools := chatParams("mirror")
	structured.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
		JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{
			Name: "order", Schema: schema, Strict: openai.Bool(true),
		},
	}
	record := shared.FunctionDefinitionParam{Name: "record", Parameters: schema}
	tools.Tools = append(tools.Tools, openai.ChatCompletionFunctionTool(record))
	for name, c := range map[string]struct {
		params                         openai.ChatCompletionNewParams
		content, calls, finish, answer string
	}{
		"text":        {chatParams("mirror"), rightText, "", "stop", "18"},
		"named model": {chatParams("mirror/other"), rightText, "", "stop", "18"},
		"schema":      {structured, rightJSON, "", "stop", rightJSON},
		"tools": {
			tools, "", "record" + rightJSON, "tool_calls", `[{"arguments":` + rightJSON + `,"name":"record"}]`,
		},
	} {
		eachMode(t, name, func(t *testing.T, s site, streamed bool) {
			got, raw, err := chat(t, s.client(), streamed, c.params)
			if err != nil || len(got.Choices) != 1 {
				t.Fatalf("error %v with %s", err, raw)
			}
			choice := got.Choices[0]
			calls := ""
			for _, call := range choice.Message.ToolCalls {
				if call.ID != "" && call.Type == "function" {
					calls += call.Function.Name + canonical(call.Function.Arguments)
				}
			}
			if canonical(choice.Message.Content) != c.content || calls != c.calls || choice.FinishReason != c.finish {
				t.Errorf("content, calls, finish = %q, %q, %q", choice.Message.Content, calls, choice.FinishReason)
			}
			s.checkVote(t, raw, c.answer, got.Usage.TotalTokens)
		})
	}
}

func TestGoResponses(t *testing.T) {
	structured := responseParams("mirror")
	structured.Text.Format = responses.ResponseFormatTextConfigParamOfJSONSchema("order", schema)
	for name, c := range map[string]struct {
		params       responses.ResponseNewParams
		text, answer string
	}{
		"text":   {responseParams("mirror"), rightText, "18"},
		"schema": {structured, rightJSON, rightJSON},
	} {
		eachMode(t, name, func(t *testing.T, s site, streamed bool) {
			got, err := respond(t, s.client(), streamed, c.params)
			if err != nil {
				t.Fatal(err)
			}
			if canonical(got.OutputText()) != c.text || got.Status != responses.ResponseStatusCompleted {
				t.Errorf("got %s", got.RawJSON())
			}
			s.checkVote(t, got.RawJSON(), c.answer, got.Usage.TotalTokens)
		})
	}
}

func TestGoContextReachesTheModel(t *testing.T) {
	s := newSite(t)
	p := chatParams("mirror")
	p.Messages = []openai.ChatCompletionMessageParamUnion{
		openai.DeveloperMessage("Be brief."), openai.UserMessage("Hello."), openai.AssistantMessage("Good day."),
		openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
			openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{
				URL: "data:image/png;base64,AAAA",
			}),
			openai.TextContentPart(question),
		}),
	}
	if _, _, err := chat(t, s.client(), false, p, option.WithJSONSet("top_k", 40)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"developer"`, `"Be brief."`, `"Hello."`, `"Good day."`, `"data:image/png;base64,AAAA"`, `"top_k":40`,
	} {
		if sent := s.last.Load().(string); !strings.Contains(sent, want) {
			t.Errorf("the model did not get %s in %s", want, sent)
		}
	}
}

func TestGoOtherModels(t *testing.T) {
	c := newSite(t).client()
	list, err := c.Models.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"mirror", "plain"} {
		if !slices.ContainsFunc(list.Data, func(m openai.Model) bool { return m.ID == id }) {
			t.Errorf("%s is not in %s", id, list.RawJSON())
		}
	}
	got, raw, err := chat(t, c, true, chatParams("plain"))
	if err != nil || got.Choices[0].Message.Content != "Hello" || strings.Contains(raw, "mirror") {
		t.Errorf("passing through: error %v, last chunk %s", err, raw)
	}
}

func TestGoErrors(t *testing.T) {
	three := option.WithJSONSet("mirror", map[string]any{"samples": 3})
	for name, c := range map[string]struct {
		model  string
		option option.RequestOption
		status int
		param  string
		calls  int32 // for each of the two APIs
	}{
		"wrong key": {"mirror", option.WithAPIKey("wrong"), 401, "", 0},
		"too many samples": {
			"mirror", option.WithJSONSet("mirror", map[string]any{"samples": 999}), 400, "mirror.samples", 0,
		},
		"failed vote": {"mirror/broken", three, 502, "", 3},
	} {
		eachMode(t, name, func(t *testing.T, s site, streamed bool) {
			_, _, chatErr := chat(t, s.client(), streamed, chatParams(c.model), c.option)
			_, responseErr := respond(t, s.client(), streamed, responseParams(c.model), c.option)
			checkError(t, chatErr, c.status, c.param)
			checkError(t, responseErr, c.status, c.param)
			if calls := s.calls.Load(); calls != 2*c.calls {
				t.Errorf("two votes made %d calls, want %d", calls, 2*c.calls)
			}
		})
	}
	eachMode(t, "no vote can serve it", func(t *testing.T, s site, streamed bool) {
		_, _, err := chat(t, s.client(), streamed, chatParams("mirror"), option.WithJSONSet("n", 2))
		checkError(t, err, 400, "n")
		continuing := option.WithJSONSet("previous_response_id", "resp_1")
		_, err = respond(t, s.client(), streamed, responseParams("mirror"), continuing)
		checkError(t, err, 400, "previous_response_id")
	})
}

func checkError(t *testing.T, err error, status int, param string) {
	t.Helper()
	e, ok := errors.AsType[*openai.Error](err)
	if !ok || e.StatusCode != status || e.Param != param || e.Message == "" || e.Type == "" {
		t.Errorf("error = %v, want a %d about %q", err, status, param)
	}
}

// A slow vote's stream has begun, with keep-alives, before its outcome is known.
func TestGoSlowStreams(t *testing.T) {
	t.Parallel()
	once := option.WithJSONSet("mirror", map[string]any{"method": "cot"})
	for _, model := range []string{"mirror/slow", "mirror/slow-broken"} {
		check := func(t *testing.T, s site, text string, err error) {
			t.Helper()
			broken := strings.HasSuffix(model, "broken")
			if broken && (err == nil || !strings.Contains(err.Error(), "out of order")) ||
				!broken && (err != nil || !strings.HasPrefix(text, "So the answer")) || s.calls.Load() != 1 {
				t.Errorf("text %q and error %v after %d calls", text, err, s.calls.Load())
			}
		}
		t.Run("chat "+model, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			got, _, err := chat(t, s.client(), true, chatParams(model), once)
			if len(got.Choices) == 0 {
				t.Fatalf("the stream did not begin: %v", err)
			}
			check(t, s, got.Choices[0].Message.Content, err)
		})
		t.Run("responses "+model, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			text := ""
			got, err := respond(t, s.client(), true, responseParams(model), once)
			if err == nil {
				text = got.OutputText()
			}
			check(t, s, text, err)
		})
	}
}
