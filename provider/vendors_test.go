package provider_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	known "github.com/mirror/mirror/internal/model/vendors"
	"github.com/mirror/mirror/vote"
)

// A delivery is where a request went, and with what.
type delivery struct {
	URL  string
	Keys []string // every header that holds one
	Caps []string
}

// deliver makes one call through a transport that dials nothing.
func deliver(t *testing.T, vendor, baseURL string) (d delivery) {
	t.Helper()
	client := &http.Client{Transport: transport(func(w http.ResponseWriter, r *http.Request) {
		d.URL = r.URL.String()
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			if value := r.Header.Get(name); name == "Authorization" || strings.Contains(value, "key-of-") {
				d.Keys = append(d.Keys, name+": "+value)
			}
		}
		var fields map[string]any
		_ = json.NewDecoder(r.Body).Decode(&fields)
		for name, value := range fields {
			if value == 99.0 {
				d.Caps = append(d.Caps, name)
			}
		}
		if vendor == claude.name {
			claude.says("18").ServeHTTP(w, r)
		} else {
			openAI.says("18").ServeHTTP(w, r)
		}
	})}
	m, err := openVendor(vendor, config{Model: "m", BaseURL: baseURL, Client: client})
	if err != nil {
		t.Fatal(err)
	}
	req := question()
	req.MaxTokens = 99
	mustComplete(t, m, req)
	return d
}

var vendors = map[string]struct{ variable, url, cap string }{
	"anthropic": {"ANTHROPIC_API_KEY", "https://api.anthropic.com/v1/messages", "max_tokens"},
	"openai":    {"OPENAI_API_KEY", "https://api.openai.com/v1/chat/completions", "max_completion_tokens"},
	"azure": {
		"AZURE_OPENAI_API_KEY", "https://resource.example/openai/v1/chat/completions", "max_completion_tokens",
	},
	"gemini": {
		"GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", "max_tokens",
	},
	"dashscope": {
		"DASHSCOPE_API_KEY", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions", "max_tokens",
	},
	"deepseek":   {"DEEPSEEK_API_KEY", "https://api.deepseek.com/chat/completions", "max_tokens"},
	"openrouter": {"OPENROUTER_API_KEY", "https://openrouter.ai/api/v1/chat/completions", "max_tokens"},
	"ollama":     {"OLLAMA_API_KEY", "http://127.0.0.1:11434/v1/chat/completions", "max_tokens"},
	"vllm":       {"VLLM_API_KEY", "http://127.0.0.1:8000/v1/chat/completions", "max_tokens"},
}

func TestVendors(t *testing.T) {
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://resource.example/")
	for name, v := range vendors {
		t.Setenv(v.variable, " key-of-"+name+"\n")
	}
	for _, name := range append(known.Names(), "anthropic") {
		t.Run(name, func(t *testing.T) {
			v := vendors[name]
			want := delivery{v.url, []string{"Authorization: Bearer key-of-" + name}, []string{v.cap}}
			if name == "azure" {
				want.Keys = slices.Insert(want.Keys, 0, "Api-Key: key-of-azure")
			}
			if diff := cmp.Diff(want, deliver(t, name, "")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}

			t.Setenv(v.variable, "")
			got := deliver(t, name, "http://moved.example/v1")
			if got.Keys != nil || !strings.HasPrefix(got.URL, "http://moved.example/v1/") {
				t.Errorf("moved, with no key of its own: %+v", got)
			}
			if _, err := openVendor(name, config{Model: "m"}); (err == nil) != (name == "ollama" || name == "vllm") {
				t.Errorf("with no key: error = %v", err)
			}
		})
	}
}

func TestBaseURLs(t *testing.T) {
	for _, c := range [][3]string{
		{"vllm", "http://h.example/v1/", "http://h.example/v1/chat/completions"},
		{"vllm", "http://h.example/v1/chat/completions", "http://h.example/v1/chat/completions"},
		{
			"azure", "https://h.example/openai/deployments/d?api-version=1",
			"https://h.example/openai/deployments/d/chat/completions?api-version=1",
		},
		{"anthropic", "http://h.example", "http://h.example/v1/messages"},
		{"anthropic", "http://h.example/v1/", "http://h.example/v1/messages"},
		{"anthropic", "http://h.example/v1/messages", "http://h.example/v1/messages"},
		{"anthropic", "http://h.example/gateway", "http://h.example/gateway/v1/messages"},
	} {
		if got := deliver(t, c[0], c[1]).URL; got != c[2] {
			t.Errorf("%s at %s called %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestSeeds(t *testing.T) {
	t.Run("0 is sent, in place of the conversation's", func(t *testing.T) {
		server := serve(t, openAI.says("18"))
		req := question()
		req.Extra = map[string]json.RawMessage{"seed": []byte("5"), "top_k": []byte("40")}
		req.Temperature = new(0.0)
		mustComplete(t, server.model(t, "vllm"), req)
		if sent := server.seen()[0]; sent["seed"] != 0.0 || sent["temperature"] != 0.0 || sent["top_k"] != 40.0 {
			t.Errorf("sent %v", sent)
		}
	})
	t.Run("each call has its own", func(t *testing.T) {
		server := serve(t, openAI.says("18"))
		settings := mirror.Settings{Samples: 20, Stop: vote.Never}
		solver, _ := mirror.New(mirror.Config{Model: server.model(t, "vllm"), Settings: settings})
		if _, err := solver.Ask(t.Context(), "9 + 9?"); err != nil {
			t.Fatal(err)
		}
		seeds := map[float64]bool{}
		for _, sent := range server.seen() {
			if seed, ok := sent["seed"].(float64); ok && seed >= 0 && seed <= math.MaxInt32 {
				seeds[seed] = true
			}
		}
		if len(seeds) != 20 {
			t.Errorf("20 calls had these seeds in range: %v", seeds)
		}
	})
}

func TestRefusedSettingIsDroppedOnce(t *testing.T) {
	for _, c := range []struct {
		vendor, refusal string
		gone, added     string
		warning         string
	}{
		{
			"openai", `{"error":{"code":"unsupported_value","param":"temperature","message":"Only 1."}}`, "temperature",
			"", "temperature",
		},
		{"gemini", `[{"error":{"code":400,"message":"Unknown name \"seed\"."}}]`, "seed", "", ""},
		{
			"vllm", `{"error":{"param":"max_tokens","message":"Unsupported parameter."}}`, "max_tokens",
			"max_completion_tokens", "",
		},
		{
			"azure", `{"error":{"message":"Unrecognized argument: max_completion_tokens"}}`, "max_completion_tokens",
			"max_tokens", "",
		},
		{
			"dashscope", `{"error":{"message":"parameter.enable_thinking must be false"}}`, "", "enable_thinking",
			"thinking",
		},
	} {
		t.Run(c.vendor, func(t *testing.T) {
			server := serve(t, answer{status: 400, body: c.refusal}, openAI.says("18"))
			m := server.model(t, c.vendor)
			req := question()
			req.Temperature = new(0.7)
			req.MaxTokens = 99
			for range 2 {
				if got := mustComplete(t, m, req); mentions(got.Warnings, c.warning) != (c.warning != "") {
					t.Errorf("warnings = %q, want one on %q", got.Warnings, c.warning)
				}
			}
			if got := carried(server, c.gone); c.gone != "" && !slices.Equal(got, []bool{true, false, false}) {
				t.Errorf("requests carried %s: %v", c.gone, got)
			}
			if got := carried(server, c.added); c.added != "" && !slices.Equal(got, []bool{false, true, true}) {
				t.Errorf("requests carried %s: %v", c.added, got)
			}
		})
	}
}

func TestRefusedTemperatureSparesOthers(t *testing.T) {
	server := serve(t, answer{status: 400, body: openAI.failure("", "temperature must be below 2")}, openAI.says("18"))
	m := server.model(t, "dashscope")
	req := question()
	for _, temperature := range []float64{2, 0.7} {
		req.Temperature = &temperature
		mustComplete(t, m, req)
	}
	if got := carried(server, "temperature"); !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("requests carried a temperature: %v", got)
	}
}

func TestHighCapIsNotRenamed(t *testing.T) {
	server := serve(t, answer{status: 400, body: openAI.failure("", "max_tokens is too large")})
	req := question()
	req.MaxTokens = 1 << 20
	if _, err := server.model(t, "vllm").Complete(t.Context(), req); err == nil || len(server.seen()) != 1 {
		t.Errorf("error = %v after %d calls, want an error after 1", err, len(server.seen()))
	}
}

func TestCompatibleServers(t *testing.T) {
	for name, c := range map[string]struct {
		choice, usage string
		want          mirror.Reply
	}{
		"content in parts": {
			`"message":{"content":[{"type":"thinking","text":"26"},{"type":"text","text":"18"}]}`, "null",
			mirror.Reply{Text: "18"},
		},
		"refusal": {
			`"message":{"content":null,"refusal":"No."}`, "null", mirror.Reply{Text: "No.", Unfinished: "refusal"},
		},
		"thinking in the total alone": {
			`"message":{"content":"18"}`, `{"prompt_tokens":7,"completion_tokens":3,"total_tokens":50}`,
			mirror.Reply{Text: "18", InputTokens: 7, OutputTokens: 43, ReasoningTokens: 40},
		},
		"cost and details": {
			`"message":{"content":"18"}`,
			`{"prompt_tokens":7,"completion_tokens":3,"cost":0.25,"prompt_tokens_details":null,
				"completion_tokens_details":{"reasoning_tokens":2}}`,
			mirror.Reply{Text: "18", InputTokens: 7, OutputTokens: 3, ReasoningTokens: 2, Cost: 0.25},
		},
		"DeepSeek's cache, and a cost of another form": {
			`"message":{"content":"18"}`, `{"prompt_tokens":7,"prompt_cache_hit_tokens":5,"cost":{"total":1}}`,
			mirror.Reply{Text: "18", InputTokens: 7, CachedTokens: 5},
		},
		"arguments as an object, after thinking": {
			`"message":{"reasoning_content":"Add.",
				"tool_calls":[{"id":"c","function":{"name":"add","arguments":{"a":1}}}]}`, "null",
			mirror.Reply{Reasoning: "Add.", ToolCalls: []mirror.ToolCall{{ID: "c", Name: "add", Arguments: `{"a":1}`}}},
		},
	} {
		body := fmt.Sprintf(`{"choices":[{"finish_reason":"stop",%s}],"usage":%s}`, c.choice, c.usage)
		got := mustComplete(t, serve(t, answer{body: body}).model(t, "ollama"), question())
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestErrorInsideAChoice(t *testing.T) {
	failed := answer{
		body: `{"choices":[{"message":{"content":"2"},"finish_reason":"error",
			"error":{"code":502,"message":"Down."}}]}`,
	}
	got := mustComplete(t, serve(t, failed, openAI.says("18")).model(t, "openrouter"), question())
	if got.Text != "18" {
		t.Errorf("got %+v, want the reply to a second try", got)
	}
}

func TestMessagesPassUnchanged(t *testing.T) {
	const list = `[{"role":"developer","content":"<b>"},{"role":"user","name":"n","content":"Q"},
		{"role":"assistant","content":null,"tool_calls":[]},
		{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,"}}]},{"role":"user","content":""}]`
	var req mirror.Request
	var want any
	err := errors.Join(json.Unmarshal([]byte(list), &req.Messages), json.Unmarshal([]byte(list), &want))
	if err != nil {
		t.Fatal(err)
	}
	server := serve(t, openAI.says("18"))
	mustComplete(t, server.model(t, "vllm"), req)
	if diff := cmp.Diff(want, server.seen()[0]["messages"]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
