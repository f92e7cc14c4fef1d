package provider_test

// The bodies in this file are those that the vendors document, or that their
// users have captured.

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/trace"
	"github.com/mirror/mirror/provider"
)

func TestOneStatusTwoMeanings(t *testing.T) {
	const (
		overQuota = `{"error":{"type":"insufficient_quota","code":"insufficient_quota","message":%q}}`
		google    = `[{"error":{"code":429,"message":"You exceeded your current quota.","status":"RESOURCE_EXHAUSTED",
			"details":[
			{"@type":"type.googleapis.com/google.rpc.QuotaFailure",
			"violations":[{"quotaId":"GenerateRequests%sPerProjectPerModel-FreeTier"}]},
			{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"34s"}]}}]`
		coded  = `{"type":"error","error":{"type":"invalid_request_error","details":{"error_code":%q}}}`
		router = `{"error":{"code":%d,"message":%q,"metadata":{%s}}}`
	)
	type verdict struct {
		Retry, Fatal bool
		Wait         time.Duration
	}
	retry := verdict{Retry: true}
	fatal := verdict{Fatal: true}
	row := verdict{}
	fails := func(status int, format string, args ...any) answer {
		return answer{status: status, body: fmt.Sprintf(format, args...)}
	}
	const settle = "Retry after in-flight requests settle."
	inFlight := fails(402, router, 402, settle, `"limit_source":"openrouter_in_flight_budget"`)
	inFlight.header = http.Header{"Retry-After": {"5"}}
	for name, c := range map[string]struct {
		vendor   string
		response answer
		want     verdict
		says     string
	}{
		"tokens a minute": {
			"dashscope", fails(429, overQuota, "You exceeded your current quota."), retry, "current quota",
		},
		"the same, elsewhere": {
			"openai", fails(429, overQuota, "You exceeded your current quota."), fatal, "add credit",
		},
		"free quota": {"dashscope", fails(429, overQuota, "Free allocated quota exceeded."), fatal, "add credit"},
		"debt": {
			"dashscope", fails(400, `{"error":{"type":"Arrearage","code":"Arrearage","message":"Access denied."}}`),
			fatal, "add credit",
		},
		"credit in flight": {"openrouter", inFlight, verdict{Retry: true, Wait: 5 * time.Second}, "settle"},
		"no credit": {
			"openrouter", fails(402, router, 402, "Insufficient credits.", `"limit_source":"openrouter_credits"`),
			fatal, "add credit",
		},
		"guardrail": {
			"openrouter", fails(403, router, 403, "Request blocked: patterns detected", `"patterns":["x"]`), row,
			"blocked",
		},
		"moderation": {"openrouter", fails(403, router, 403, "No.", `"reasons":["x"]`), row, "No."},
		"budget": {
			"openrouter", fails(403, router, 403, "Key limit exceeded.", `"limit_source":"openrouter_key_limit"`),
			fatal, "raise the limit",
		},
		"the upstream's words": {
			"openrouter",
			fails(400, router, 400, "Provider returned error",
				`"raw":"{\"error\":{\"message\":\"Its API key takes 1 image.\"}}"`),
			row, "Provider returned error: Its API key takes 1 image.",
		},
		"a minute's quota": {
			"gemini", fails(429, google, "PerMinute"), verdict{Retry: true, Wait: 34 * time.Second}, "quota",
		},
		"a day's quota":           {"gemini", fails(429, google, "PerDay"), fatal, "tomorrow"},
		"an organization on hold": {"anthropic", fails(400, coded, "organization_on_hold"), fatal, "administrator"},
		"a disabled cipher key":   {"anthropic", fails(400, coded, "cmek_key_disabled"), fatal, "administrator"},
		"no workspace": {
			"anthropic",
			fails(400, "%s", claude.failure("invalid_request_error",
				"anthropic-workspace-id is required when authenticating with an identity-linked API key")),
			fatal, "set ANTHROPIC_WORKSPACE_ID",
		},
	} {
		m, _ := openVendor(c.vendor, config{Model: "m", BaseURL: serve(t, c.response).URL})
		_, err := m.Complete(t.Context(), question())
		e, ok := errors.AsType[*provider.Error](err)
		if !ok || (verdict{e.Retryable, e.Fatal, e.RetryAfter}) != c.want || !strings.Contains(e.Message, c.says) {
			t.Errorf("%s: error = %#v, want %+v and %q", name, e, c.want, c.says)
		}
	}
}

// fields reads a JSON object's members, given without the braces.
func fields[T any](t *testing.T, members string) (m map[string]T) {
	t.Helper()
	if err := json.Unmarshal([]byte("{"+members+"}"), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestNegotiation(t *testing.T) {
	const (
		tools  = `"tools":[{"type":"function","function":{"name":"now"}}]`
		closed = `{"type":"object","properties":{"a":{"type":"string"}},"required":["a"],
			"additionalProperties":false}`
		noTools = `{"error":{"param":"reasoning_effort",
			"message":"Function tools with reasoning_effort are not supported in /v1/chat/completions."}}`
		noSchema = `{"error":{"message":"This response_format type is unavailable now","param":null}}`
		noValues = `{"error":{"param":"logprobs","message":"Unsupported parameter."}}`
	)
	for name, c := range map[string]struct {
		vendor, extra, schema string
		logprobs              int
		refusals              []string
		sent                  string // among the last request's fields; null for one that is absent
		warning               string
	}{
		"tools while reasoning": {
			vendor:   "openai",
			extra:    tools,
			refusals: []string{noTools},
			sent:     `"reasoning_effort":"none"`,
			warning:  "reasoning was turned off",
		},
		"a client drops the thinking": {
			vendor: "deepseek", extra: tools,
			refusals: []string{
				openAI.failure("", "The `reasoning_content` in the thinking mode must be passed back to the API."),
			},
			sent: `"thinking":{"type":"disabled"}`, warning: "reasoning was turned off",
		},
		"a forced tool": {
			vendor: "anthropic", extra: tools + `,"tool_choice":{"type":"function","function":{"name":"now"}}`,
			refusals: []string{claude.failure("invalid_request_error",
				`tool_choice: type "tool" and "any" are not supported for this model.`)},
			sent: `"tool_choice":{"type":"auto"},
				"system":[{"type":"text","text":"Respond by calling the tool now."}]`,
			warning: "forced",
		},
		"a closed schema": {
			vendor: "openai", schema: closed,
			sent: `"response_format":{"type":"json_schema",
				"json_schema":{"name":"answer","strict":true,"schema":` + closed + `}}`,
		},
		"strictness refused": {
			vendor: "openai", schema: closed, refusals: []string{openAI.refusesSchema.body},
			sent: `"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + closed + `}}`,
		},
		"our schema as any object": {
			vendor:   "deepseek",
			schema:   closed,
			refusals: []string{noSchema},
			sent:     `"response_format":{"type":"json_object"}`,
		},
		"a client's schema as any object": {
			vendor: "deepseek", refusals: []string{noSchema},
			extra: `"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object"}}}`,
			sent: `"response_format":{"type":"json_object"},"messages":[
				{"role":"system",
				"content":"Reply with one JSON object that follows this JSON Schema:\n{\"type\":\"object\"}"},
				{"role":"user","content":"9 + 9?"}]`,
		},
		"log-probabilities": {
			vendor:   "openai",
			logprobs: 9,
			sent: `"logprobs":true,"top_logprobs":20,"temperature":0,"max_completion_tokens":9,
				"reasoning_effort":null`,
		},
		"from a reasoner": {
			vendor:   "openai",
			logprobs: 9,
			refusals: []string{noValues},
			sent:     `"logprobs":true,"reasoning_effort":"none"`,
		},
		"from a local reasoner": {
			vendor: "vllm", logprobs: 9, sent: `"logprobs":true,"chat_template_kwargs":{"enable_thinking":false}`,
		},
		"five at most": {vendor: "dashscope", logprobs: 9, sent: `"top_logprobs":5,"enable_thinking":false`},
		"five behind a gateway": {
			vendor: "openrouter", logprobs: 9, sent: `"logprobs":true,"top_logprobs":5`,
			refusals: []string{
				`{"error":{"message":"Provider returned error",
					"metadata":{"raw":"Range of top_logprobs should be [0, 5]"}}}`,
			},
		},
		"from a model that must reason": {
			vendor: "openai", logprobs: 9,
			sent: `"logprobs":null,"top_logprobs":null,"reasoning_effort":null,
				"max_completion_tokens":null,"temperature":null`,
			refusals: []string{
				noValues,
				openAI.failure("", "Unsupported value: 'reasoning_effort' does not support 'none' with this model."),
				noValues,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var script []http.Handler
			for _, body := range c.refusals {
				script = append(script, answer{status: 400, body: body})
			}
			server := serve(t, append(script, speaking(c.vendor).says("18"))...)
			m := server.model(t, c.vendor)
			req := question()
			req.Extra = fields[json.RawMessage](t, c.extra)
			req.Logprobs = c.logprobs
			if c.schema != "" {
				req.Schema = []byte(c.schema)
			}
			for range 2 {
				if got := mustComplete(t, m, req).Warnings; mentions(got, c.warning) != (c.warning != "") {
					t.Errorf("warnings = %q, want one on %q", got, c.warning)
				}
			}
			seen := server.seen()
			if len(seen) != len(c.refusals)+2 {
				t.Errorf("two calls and %d refusals took %d requests", len(c.refusals), len(seen))
			}
			server.wantLast(t, c.sent)
		})
	}

	t.Run("tools on a model that must reason", func(t *testing.T) {
		server := serve(t, answer{status: 400, body: noTools})
		req := question()
		req.Extra = fields[json.RawMessage](t, tools)
		_, err := server.model(t, "openai").Complete(t.Context(), req)
		if err == nil || !strings.Contains(err.Error(), "use another model") {
			t.Errorf("error = %v", err)
		}
	})
}

func speaking(vendor string) service {
	if vendor == claude.name {
		return claude
	}
	return openAI
}

func TestOpenSchemaIsNotStrict(t *testing.T) {
	for _, members := range []string{
		`"properties":{"a":{"type":"string"}},"required":["a"]`,
		`"properties":{"a":{"type":"string"}},"additionalProperties":false`,
		`"properties":{"a":{}},"required":["a"],"additionalProperties":false`,
		`"properties":{"a":{"type":"array","items":{"type":["object","null"]}}},"required":["a"],
			"additionalProperties":false`,
	} {
		server := serve(t, openAI.says("{}"))
		req := question()
		req.Schema = []byte(`{"type":"object",` + members + "}")
		mustComplete(t, server.model(t, "openai"), req)
		sent := fmt.Sprint(server.seen()[0]["response_format"])
		if !strings.Contains(sent, "json_schema") || strings.Contains(sent, "strict") {
			t.Errorf("sent %s", sent)
		}
	}
}

func TestOnlyTheUsersSettingsAreWarnedOf(t *testing.T) {
	refuses := func(name string) answer { return answer{status: 400, body: openAI.failure("", "Unsupported: "+name)} }
	for vendor, script := range map[string][]http.Handler{
		"anthropic": {claude.says("18")},
		"openai":    {refuses("temperature"), refuses("seed"), openAI.says("18")},
	} {
		for warnings, temperature := range []*float64{nil, new(0.2)} {
			solver, _ := mirror.New(mirror.Config{
				Model:    serve(t, script...).model(t, vendor),
				Settings: mirror.Settings{Method: mirror.MethodCoT, Temperature: temperature},
			})
			if r, err := solver.Ask(t.Context(), "9 + 9?"); err != nil || len(r.Warnings) != warnings {
				t.Errorf("%s: error %v and warnings %q, want %d", vendor, err, r.Warnings, warnings)
			}
		}
	}
}

func TestRefusalNamesItsCategory(t *testing.T) {
	const refusal = `{"type":"message","content":[],"stop_reason":"refusal",
		"stop_details":{"type":"refusal","category":"reasoning_extraction"}}`
	server := serve(t, answer{body: refusal})
	got := mustComplete(t, server.model(t, "anthropic"), question())
	if got.Unfinished != "refusal" || !mentions(got.Warnings, "reasoning_extraction") {
		t.Errorf("got %+v", got)
	}
}

func TestCutPromptIsAFailedCall(t *testing.T) {
	counted := func(tokens int) answer {
		return answer{body: strings.Replace(openAI.reply("18", "stop"), ":7", fmt.Sprint(":", tokens), 1)}
	}
	for tokens, cut := range map[int]bool{
		2048: true, 2049: false, 2050: true, 2051: true, 2052: false, 16386: true, 514: false, 3: false,
		6000: true, 20482: true, 6007: false,
	} {
		_, err := serve(t, counted(tokens)).model(t, "ollama").Complete(t.Context(), question())
		if (err != nil) != cut || cut && !strings.Contains(err.Error(), "raise OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("%d tokens: error = %v", tokens, err)
		}
	}
	if got := mustComplete(t, serve(t, counted(2050), counted(2066)).model(t, "ollama"), question()); got.Text != "18" {
		t.Errorf("a whole prompt of such a length: got %+v", got)
	}
}

func TestLongThinkingIsKnownAgainByItsHash(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		hashOf := func(thinking string) string {
			body := strings.ReplaceAll(s.thinks, "26?", thinking)
			return mustComplete(t, serve(t, answer{body: body}).model(t, s.name), question()).ReasoningHash
		}
		long := strings.Repeat("Add them. ", 21)
		first := hashOf(long)
		if first == "" || hashOf(long) != first || hashOf(long+"Again.") == first || hashOf("Add.") != "" {
			t.Errorf("long thinking has the hash %q", first)
		}
	})
}

func TestHeaders(t *testing.T) {
	const parent = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"
	t.Setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
	eachService(t, func(t *testing.T, s service) {
		for given, want := range map[string]string{parent: parent, "not a trace": ""} {
			var got http.Header
			client := &http.Client{Transport: transport(func(w http.ResponseWriter, r *http.Request) {
				got = r.Header
				s.says("18").ServeHTTP(w, r)
			})}
			ctx := trace.Extract(t.Context(), http.Header{"Traceparent": {given}})
			_, err := mustOpen(t, s.name, config{Client: client}).Complete(ctx, question())
			namesWorkspace := got.Get("Anthropic-Workspace-Id") == "wrkspc_1"
			if err != nil || got.Get("Traceparent") != want || namesWorkspace != (s.name == claude.name) {
				t.Errorf("error %v after sending %v", err, got)
			}
		}
	})
}

func TestOpenRouterCostCountsTheUsersOwnKey(t *testing.T) {
	for ownKey, want := range map[bool]float64{true: 2.25, false: 0.25} {
		body := fmt.Sprintf(`{"choices":[{"message":{"content":"18"},"finish_reason":"stop"}],
			"usage":{"cost":0.25,"is_byok":%t,"cost_details":{"upstream_inference_cost":2}}}`, ownKey)
		got := mustComplete(t, serve(t, answer{body: body}).model(t, "openrouter"), question())
		if got.Cost != want {
			t.Errorf("is_byok %t: cost = %v, want %v", ownKey, got.Cost, want)
		}
	}
}
