package provider_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/provider/anthropic"
	"github.com/mirror/mirror/provider/openai"
)

const testKey = "sk-stand-in-0123456789"

// config is what the Configs of all providers have in common.
type config struct {
	Model, BaseURL, Key string
	Timeout             time.Duration
	Client              *http.Client
}

// A service is a provider, and the responses that its vendor would send.
type service struct {
	name, keyVariable string
	// reply is a response with this text and finish reason, for 7 and 3 tokens.
	reply         func(text, finish string) string
	whole, cut    string // finish reasons
	blocked       string
	failure       func(kind, message string) string
	spent         answer
	empty, thinks string // whole responses: with null content; with thinking beside the text "18"
	callsTool     string // add(a: 1)
	refusesSchema answer
	carriesSchema string // the field that asks the service to enforce one
}

func openVendor(vendor string, c config) (mirror.Model, error) {
	if vendor == "anthropic" {
		return anthropic.New(anthropic.Config(c))
	}
	return openai.New(openai.Config{
		Vendor: vendor, Model: c.Model, BaseURL: c.BaseURL, Key: c.Key, Timeout: c.Timeout, Client: c.Client,
	})
}

func quote(s string) []byte {
	text, _ := json.Marshal(s)
	return text
}

var openAI = service{
	name: "openai", keyVariable: "OPENAI_API_KEY",
	reply: func(text, finish string) string {
		return fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%s},"finish_reason":%q}],
			"usage":{"prompt_tokens":7,"completion_tokens":3,
			"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":2}}}`, quote(text), finish)
	},
	whole: "stop", cut: "length", blocked: "content_filter",
	failure: func(kind, message string) string {
		return fmt.Sprintf(`{"error":{"type":%q,"message":%s,"param":null,"code":null}}`, kind, quote(message))
	},
	spent: answer{
		status: 429,
		body:   `{"error":{"type":"insufficient_quota","code":"insufficient_quota","message":"Over quota."}}`,
	},
	empty: `{"error":null,"choices":[{"message":{"content":null},"finish_reason":"stop"}]}`,
	thinks: `{"choices":[{"message":{"content":"18","reasoning":"26?","reasoning_content":"26?"},
		"finish_reason":"stop"}]}`,
	callsTool: `{"choices":[{"finish_reason":"tool_calls","message":{"content":null,
		"tool_calls":[{"id":"c1","type":"function","function":{"name":"add","arguments":"{\"a\":1}"}}]}}]}`,
	refusesSchema: answer{status: 400, body: `{"error":{"message":"Not possible here.","param":"response_format"}}`},
	carriesSchema: "response_format",
}

var claude = service{
	name: "anthropic", keyVariable: "ANTHROPIC_API_KEY",
	reply: func(text, finish string) string {
		return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"text","text":%s}],"stop_reason":%q,
			"usage":{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":4,
			"output_tokens":3}}`, quote(text), finish)
	},
	whole: "end_turn", cut: "max_tokens", blocked: "refusal",
	failure: func(kind, message string) string {
		return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s}}`, kind, quote(message))
	},
	spent: answer{
		status: 429,
		body: `{"type":"error","error":{"type":"rate_limit_error",
			"details":{"error_code":"enforced_spend_limit_reached"}}}`,
	},
	empty: `{"type":"message","content":null,"stop_reason":"end_turn"}`,
	thinks: `{"type":"message","stop_reason":"end_turn","content":[{"type":"thinking","thinking":"26?"},
		{"type":"redacted_thinking","data":"26"},{"type":"text","text":"1"},{"type":"text","text":"8"}]}`,
	callsTool: `{"type":"message","stop_reason":"tool_use",
		"content":[{"type":"tool_use","id":"c1","name":"add","input":{"a":1}}]}`,
	refusesSchema: answer{status: 400, body: `{"type":"error","error":{"type":"invalid_request_error",
		"message":"output_config.format.schema: 'minimum' is not supported"}}`},
	carriesSchema: "output_config",
}

// eachService runs a test against every provider.
func eachService(t *testing.T, test func(*testing.T, service)) {
	for _, s := range []service{openAI, claude} {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

// An answer is a stand-in's response. Its status defaults to 200.
type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	_, _ = io.WriteString(w, a.body)
}

func (s service) says(text string) answer { return answer{body: s.reply(text, s.whole)} }

// A standIn is a server on loopback that gives its responses in turn, and the
// last from then on.
type standIn struct {
	*httptest.Server
	mu       sync.Mutex
	requests []map[string]any
}

func serve(t *testing.T, script ...http.Handler) *standIn {
	t.Helper()
	s := &standIn{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var fields map[string]any
		body, _ := io.ReadAll(r.Body)
		if json.Unmarshal(body, &fields) != nil {
			t.Errorf("the request is not a JSON object: %s", body)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))

		s.mu.Lock()
		s.requests = append(s.requests, fields)
		next := script[min(len(s.requests), len(script))-1]
		s.mu.Unlock()
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) seen() []map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// wantLast checks some fields of the last request, given as the members of a JSON
// object. A null stands for a field that is absent.
func (s *standIn) wantLast(t *testing.T, members string) {
	t.Helper()
	seen := s.seen()
	for name, want := range fields[any](t, members) {
		if diff := gocmp.Diff(want, seen[len(seen)-1][name]); diff != "" {
			t.Errorf("%s (-want +sent):\n%s", name, diff)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want one that says %q", err, part)
		}
	}
}

// model returns a vendor's Model for the stand-in, with quick retries.
func (s *standIn) model(t *testing.T, vendor string) mirror.Model {
	t.Helper()
	return mustOpen(t, vendor, config{BaseURL: s.URL})
}

func mustOpen(t *testing.T, vendor string, c config) mirror.Model {
	t.Helper()
	c.Model = "m"
	c.Key = testKey
	m, err := openVendor(vendor, c)
	if err != nil {
		t.Fatal(err)
	}
	return provider.Retry(m, provider.RetryConfig{Delay: time.Microsecond})
}

func question() mirror.Request {
	return mirror.Request{Conversation: mirror.NewQuestion("9 + 9?").Conversation}
}

func mustComplete(t *testing.T, m mirror.Model, req mirror.Request) mirror.Reply {
	t.Helper()
	reply, err := m.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func mentions(warnings []string, text string) bool {
	return slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, text) })
}

// transport answers requests in memory, so that no address is dialled.
type transport http.HandlerFunc

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	f(w, r)
	return w.Result(), nil
}
