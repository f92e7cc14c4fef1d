package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/provider/anthropic"
)

// A sent is what matters of a request.
type sent struct {
	Method, Path, Type, Version, Authorization, Key string
	Body                                            any
}

// A pair is our client and the vendor's, at one server with one response.
type pair struct {
	ours     *anthropic.Model
	theirs   sdk.MessageService
	requests chan sent
}

func newPair(t *testing.T, status int, response string) pair {
	t.Helper()
	requests := make(chan sent, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := r.Header.Get
		s := sent{
			r.Method, r.URL.RequestURI(), h("Content-Type"), h("Anthropic-Version"), h("Authorization"), h("X-Api-Key"),
			nil,
		}
		if err := json.NewDecoder(r.Body).Decode(&s.Body); err != nil {
			t.Error(err)
		}
		requests <- s
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, response)
	}))
	t.Cleanup(server.Close)
	ours, err := anthropic.New(anthropic.Config{Model: "claude", BaseURL: server.URL, Key: "test-key"})
	if err != nil {
		t.Fatal(err)
	}
	theirs := sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(),
		option.WithBaseURL(server.URL), option.WithAPIKey("test-key"), option.WithMaxRetries(0))
	return pair{ours, theirs.Messages, requests}
}

func message(stop sdk.StopReason) string {
	return fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","model":"claude","stop_reason":%q,
		"stop_sequence":null,
		"content":[{"type":"thinking","thinking":"Is it 26?","signature":"c2ln"},
		{"type":"text","text":"It is ","citations":null},
			{"type":"text","text":"18."},{"type":"tool_use","id":"toolu_1","name":"add","input":{"a":9,"b":9}}],
		"usage":{"input_tokens":1,"cache_creation_input_tokens":20,"cache_read_input_tokens":300,"output_tokens":4000,
			"output_tokens_details":{"thinking_tokens":3000}}}`, stop)
}

var (
	plainRequest = mirror.Request{Conversation: mirror.NewQuestion("Q").Conversation}
	plainParams  = sdk.MessageNewParams{
		Model: "claude", MaxTokens: 16384, Messages: []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock("Q"))},
	}
)

func TestAnthropicRequests(t *testing.T) {
	const offered = `"tools":[{"type":"function","function":{"name":"add","description":"Adds.","strict":true,
		"parameters":{"type":"object","properties":{"a":{"type":"number"}},"required":["a"]}}}]`
	tools := []sdk.ToolUnionParam{{OfTool: &sdk.ToolParam{
		Name: "add", Description: sdk.String("Adds."), Strict: sdk.Bool(true),
		InputSchema: sdk.ToolInputSchemaParam{
			Properties: map[string]any{"a": map[string]any{"type": "number"}}, Required: []string{"a"},
		},
	}}}
	type params = *sdk.MessageNewParams
	choosing := func(choice sdk.ToolChoiceUnionParam) func(params) {
		return func(p params) {
			p.Tools = tools
			p.ToolChoice = choice
		}
	}
	result := func(id, text string) sdk.ContentBlockParamUnion {
		b := sdk.NewToolResultBlock(id, text, false)
		b.OfToolResult.IsError = sdk.ToolResultBlockParam{}.IsError // unset
		return b
	}
	for name, c := range map[string]struct {
		fields string // of a request to OpenAI
		same   func(params)
	}{
		"settings": {`"max_completion_tokens":50,"stop":"END","user":"u",
			"top_p":0.5,"reasoning_effort":"low"`, func(p params) {
			p.MaxTokens = 50
			p.StopSequences = []string{"END"}
			p.Metadata.UserID = sdk.String("u")
			p.OutputConfig.Effort = sdk.OutputConfigEffortLow
		}},
		"history": {`"messages":[{"role":"system","content":"S"},{"role":"developer","content":"D"},
			{"role":"user","content":"U"},{"role":"assistant","content":"A"},
			{"role":"user","content":"Q"}]`, func(p params) {
			p.System = []sdk.TextBlockParam{{Text: "S"}, {Text: "D"}}
			p.Messages = []sdk.MessageParam{
				sdk.NewUserMessage(sdk.NewTextBlock("U")), sdk.NewAssistantMessage(sdk.NewTextBlock("A")),
				p.Messages[0],
			}
		}},
		"images and a document": {`"messages":[{"role":"user",
			"content":[{"type":"image_url","image_url":{"url":"https://h.example/a.png"}},
			{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}},
			{"type":"file","file":{"file_data":"data:application/pdf;base64,BBBB"}},
			{"type":"text","text":"Q"}]}]`, func(p params) {
			p.Messages = []sdk.MessageParam{sdk.NewUserMessage(
				sdk.NewImageBlock(sdk.URLImageSourceParam{URL: "https://h.example/a.png"}),
				sdk.NewImageBlockBase64("image/png", "AAAA"),
				sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: "BBBB"}), sdk.NewTextBlock("Q"))}
		}},
		"schema": {`"response_format":{"type":"json_schema",
			"json_schema":{"name":"n","schema":{"type":"object"}}}`, func(p params) {
			p.OutputConfig.Format.Schema = map[string]any{"type": "object"}
		}},
		"tool results": {offered + `,"messages":[{"role":"user","content":"Q"},
			{"role":"assistant","content":null,"tool_calls":[
			{"id":"1","type":"function","function":{"name":"add","arguments":"{\"a\":1}"}},
			{"id":"2","type":"function","function":{"name":"add","arguments":"{\"a\":2}"}}]},
			{"role":"tool","tool_call_id":"1","content":"R1"},
			{"role":"tool","tool_call_id":"2","content":"R2"}]`, func(p params) {
			p.Tools = tools
			p.Messages = []sdk.MessageParam{
				p.Messages[0],
				sdk.NewAssistantMessage(
					sdk.NewToolUseBlock("1", map[string]int{"a": 1}, "add"),
					sdk.NewToolUseBlock("2", map[string]int{"a": 2}, "add"),
				),
				sdk.NewUserMessage(result("1", "R1"), result("2", "R2")),
			}
		}},
		"no tool": {
			offered + `,"tool_choice":"none"`,
			choosing(sdk.ToolChoiceUnionParam{OfNone: new(sdk.NewToolChoiceNoneParam())}),
		},
		"some tool": {
			offered + `,"tool_choice":"required"`, choosing(sdk.ToolChoiceUnionParam{OfAny: &sdk.ToolChoiceAnyParam{}}),
		},
		"named tool": {
			offered + `,"tool_choice":{"type":"function","function":{"name":"add"}}`,
			choosing(sdk.ToolChoiceParamOfTool("add")),
		},
		"one tool": {offered + `,"parallel_tool_calls":false`,
			choosing(sdk.ToolChoiceUnionParam{
				OfAuto: &sdk.ToolChoiceAutoParam{DisableParallelToolUse: sdk.Bool(true)},
			})},
	} {
		t.Run(name, func(t *testing.T) {
			req := mirror.Request{Temperature: new(0.7), Seed: 5}
			params := plainParams
			err := json.Unmarshal([]byte(`{"messages":[{"role":"user","content":"Q"}],`+c.fields+"}"), &req.Extra)
			if err := errors.Join(err, json.Unmarshal(req.Extra["messages"], &req.Messages)); err != nil {
				t.Fatal(err)
			}
			c.same(&params)
			p := newPair(t, http.StatusOK, message(sdk.StopReasonEndTurn))
			_, theirErr := p.theirs.New(t.Context(), params)
			_, ourErr := p.ours.Complete(t.Context(), req)
			if err := errors.Join(theirErr, ourErr); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(<-p.requests, <-p.requests); diff != "" {
				t.Errorf("(-SDK +ours):\n%s", diff)
			}
		})
	}
}

func TestAnthropicReplies(t *testing.T) {
	for stop, unfinished := range map[sdk.StopReason]string{
		sdk.StopReasonEndTurn: "", sdk.StopReasonStopSequence: "", sdk.StopReasonToolUse: "",
		sdk.StopReasonMaxTokens: "length", sdk.StopReasonModelContextWindowExceeded: "length",
		sdk.StopReasonRefusal: "refusal", sdk.StopReasonPauseTurn: "pause_turn",
	} {
		p := newPair(t, http.StatusOK, message(stop))
		theirs, theirErr := p.theirs.New(t.Context(), plainParams)
		got, ourErr := p.ours.Complete(t.Context(), plainRequest)
		if err := errors.Join(theirErr, ourErr); err != nil {
			t.Fatal(err)
		}
		u := theirs.Usage
		want := mirror.Reply{
			Unfinished: unfinished, Warnings: got.Warnings,
			InputTokens:      int(u.InputTokens + u.CacheCreationInputTokens + u.CacheReadInputTokens),
			OutputTokens:     int(u.OutputTokens),
			CachedTokens:     int(u.CacheReadInputTokens),
			CacheWriteTokens: int(u.CacheCreationInputTokens),
			ReasoningTokens:  int(u.OutputTokensDetails.ThinkingTokens),
		}
		for _, block := range theirs.Content {
			switch b := block.AsAny().(type) {
			case sdk.TextBlock:
				want.Text += b.Text
			case sdk.ToolUseBlock:
				call := mirror.ToolCall{ID: b.ID, Name: b.Name, Arguments: string(b.Input)}
				want.ToolCalls = append(want.ToolCalls, call)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || got.Text != "It is 18." || got.InputTokens != 321 {
			t.Errorf("%s: got %+v (-SDK +ours):\n%s", stop, got, diff)
		}
	}
}

func TestAnthropicErrors(t *testing.T) {
	for _, c := range []struct {
		status       int
		kind         sdk.ErrorType
		code         sdk.ErrorCode
		retry, fatal bool
	}{
		{400, sdk.ErrorTypeInvalidRequestError, sdk.ErrorCodeImageDimensionsTooLarge, false, false},
		{401, sdk.ErrorTypeAuthenticationError, "", false, true},
		{402, sdk.ErrorTypeBillingError, "", false, true},
		{403, sdk.ErrorTypePermissionError, "", false, true},
		{404, sdk.ErrorTypeNotFoundError, "", false, true},
		{429, sdk.ErrorTypeRateLimitError, "", true, false},
		{429, sdk.ErrorTypeRateLimitError, sdk.ErrorCodeContractSpendLimitReached, false, true},
		{429, sdk.ErrorTypeRateLimitError, sdk.ErrorCodeEnforcedSpendLimitReached, false, true},
		{500, sdk.ErrorTypeAPIError, "", true, false},
		{504, sdk.ErrorTypeTimeoutError, "", true, false},
		{529, sdk.ErrorTypeOverloadedError, "", true, false},
	} {
		const failure = `{"type":"error","error":{"type":%q,"message":"No.","details":{"error_code":%q}}}`
		p := newPair(t, c.status, fmt.Sprintf(failure, c.kind, c.code))
		_, err := p.theirs.New(t.Context(), plainParams)
		if e, ok := errors.AsType[*sdk.Error](err); !ok || e.Type() != c.kind || e.ErrorCode() != c.code {
			t.Errorf("the SDK reads %+v as %v", c, err)
		}
		_, err = p.ours.Complete(t.Context(), plainRequest)
		e, ok := errors.AsType[*provider.Error](err)
		if !ok || e.Status != c.status || e.Retryable != c.retry || e.Fatal != c.fatal {
			t.Errorf("we read %+v as %#v", c, e)
		}
	}
}
