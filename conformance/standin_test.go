package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/openai"
	"github.com/mirror/mirror/proxy"
)

const (
	clientKey = "client-key"
	// slowCall outlasts the proxy's wait before a stream's first keep-alive.
	slowCall = 2500 * time.Millisecond
)

// A standIn is an upstream whose first reply is wrong, and whose others are
// right. Each costs 7 and 3 tokens. A model whose name holds "slow" takes its
// time, and one whose name holds "broken" fails.
type standIn struct {
	calls atomic.Int32
	last  atomic.Value // the text of a request
}

func (s *standIn) complete(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Model      string
		Stream     bool
		Tools      []any
		ToolChoice any `json:"tool_choice"`
		Format     any `json:"response_format"`
	}
	body, _ := io.ReadAll(r.Body)
	if err := json.Unmarshal(body, &req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.last.Store(string(body))
	sum := 18
	if s.calls.Add(1) == 1 {
		sum = 26
	}
	if strings.Contains(req.Model, "slow") {
		time.Sleep(slowCall)
	}

	message := fmt.Sprintf(`"content":"So the answer is %d."`, sum)
	finish := "stop"
	switch {
	case strings.Contains(req.Model, "broken"):
		http.Error(w, `{"error":{"message":"out of order"}}`, http.StatusInternalServerError)
		return
	case req.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, choice := range []string{
			`"delta":{"role":"assistant","content":"Hel"}`, `"delta":{"content":"lo"},"finish_reason":"stop"`,
		} {
			const chunk = `data: {"id":"1","object":"chat.completion.chunk","created":1,"model":"plain",` +
				`"choices":[{"index":0,%s}]}` + "\n\n"
			fmt.Fprintf(w, chunk, choice)
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
		return
	case strings.Contains(string(body), "Checklist so far"):
		message = `"content":"They differ. <CHECKING> Add with care."`
	case req.Tools != nil && req.ToolChoice != "none" && !strings.Contains(string(body), "tool_call_id"):
		call := `{"id":"call_1","type":"function",` +
			`"function":{"name":"record","arguments":"{\"total\":%d,\"unit\":\"pens\"}"}}`
		message = fmt.Sprintf(`"content":null,"tool_calls":[`+call+`]`, sum)
		finish = "tool_calls"
	case req.Format != nil: // fenced, as models do
		message = fmt.Sprintf(`"content":%q`, fmt.Sprintf("```json\n{\"unit\": \"pens\", \"total\": %d}\n```", sum))
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"1","object":"chat.completion","created":1,"model":%q,
			"choices":[{"index":0,"finish_reason":%q,"message":{"role":"assistant",%s}}],
			"usage":{"prompt_tokens":7,"completion_tokens":3,"total_tokens":10}}`, req.Model, finish, message)
}

// A site is a proxy before a stand-in, both on loopback. The stand-in answers
// POST /reset with its count of calls, and starts afresh.
type site struct {
	*standIn
	proxyURL, upstreamURL string
}

func newSite(t *testing.T) site {
	t.Helper()
	s := &standIn{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"plain","object":"model","created":1,"owned_by":"test"}]}`)
	})
	mux.HandleFunc("POST /reset", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.calls.Swap(0)) })
	upstream := httptest.NewServer(mux)
	t.Cleanup(upstream.Close)

	base := upstream.URL + "/v1"
	named := func(name string) (mirror.Model, error) {
		return openai.New(openai.Config{Vendor: "vllm", Model: name, BaseURL: base, Key: "upstream-key"})
	}
	model, err := named("plain")
	if err != nil {
		t.Fatal(err)
	}
	handler, err := proxy.New(proxy.Config{
		Solver: mirror.Config{Model: model}, Named: named, Key: clientKey,
		Upstream: func(context.Context) (string, string, error) { return base, "upstream-key", nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return site{s, server.URL + "/v1", upstream.URL}
}
