package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/mirror/mirror"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	chatPath      = "/v1/chat/completions"
	responsesPath = "/v1/responses"
)

// A script is a model that gives its replies by index, over and over.
type script struct {
	replies []mirror.Reply

	mu   sync.Mutex
	seen []mirror.Request
}

func says(texts ...string) *script {
	s := new(script)
	for _, text := range texts {
		s.replies = append(s.replies, mirror.Reply{Text: text})
	}
	return s
}

// votesFor returns a script whose replies conclude with the given answers.
func votesFor(answers ...string) *script {
	s := says(answers...)
	for i := range s.replies {
		s.replies[i].Text = "So the answer is " + answers[i] + "."
	}
	return s
}

func (s *script) Complete(_ context.Context, req mirror.Request) (mirror.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, req)
	reply := s.replies[req.Index%len(s.replies)]
	if req.Purpose == mirror.PurposeReflect {
		reply = mirror.Reply{Text: "They differ. <CHECKING>Count again."}
	}
	reply.InputTokens = 10
	reply.OutputTokens = 5
	return reply, nil
}

// requests returns the calls since it was last called.
func (s *script) requests() []mirror.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.seen
	s.seen = nil
	return seen
}

func fails(err error) mirror.Model {
	return mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) { return mirror.Reply{}, err })
}

// A gate holds a model's calls, from a given index on, until it is opened.
type gate struct {
	mirror.Model
	from            int
	open            chan struct{}
	waiting, gaveUp chan struct{} // each gets a value for a call
}

func gated(m mirror.Model, from int) *gate {
	return &gate{m, from, make(chan struct{}), make(chan struct{}, 100), make(chan struct{}, 100)}
}

func (g *gate) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	if req.Index >= g.from {
		g.waiting <- struct{}{}
		select {
		case <-g.open:
		case <-ctx.Done():
			g.gaveUp <- struct{}{}
			return mirror.Reply{}, ctx.Err()
		}
	}
	return g.Model.Complete(ctx, req)
}

func voting(m mirror.Model) Config { return Config{Solver: mirror.Config{Model: m}} }

// A fixture is a proxy on a loopback port.
type fixture struct {
	*httptest.Server
	t *testing.T
}

func start(t *testing.T, c Config, adjust ...func(*server)) fixture {
	t.Helper()
	h, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range adjust {
		f(h.(*server))
	}
	s := httptest.NewServer(h)
	t.Cleanup(s.Close)
	return fixture{s, t}
}

// open sends a request. Headers come as names and values in turn.
func (f fixture) open(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, f.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	return f.Client().Do(req)
}

func (f fixture) do(method, path, body string, headers ...string) response {
	f.t.Helper()
	resp, err := f.open(f.t.Context(), method, path, body, headers...)
	if err != nil {
		f.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		f.t.Fatal(err)
	}
	return response{document{f.t, string(data)}, resp.StatusCode, resp.Header}
}

func (f fixture) get(path string) response {
	f.t.Helper()
	return f.do(http.MethodGet, path, "")
}

func (f fixture) post(path, body string, headers ...string) response {
	f.t.Helper()
	return f.do(http.MethodPost, path, body, headers...)
}

// chat asks a question, in a request that has further fields.
func (f fixture) chat(fields string, headers ...string) response {
	f.t.Helper()
	return f.post(chatPath, question(fields), headers...)
}

// question returns a request's body. Later fields win over its own.
func question(fields string) string {
	const own = `"model":"mirror","messages":[{"role":"user","content":"How many jars?"}]`
	return "{" + own + strings.TrimSuffix(","+fields, ",") + "}"
}

type response struct {
	document
	status int
	header http.Header
}

// refused checks for a final error in OpenAI's shape.
func (r response) refused(status int, param, words string) {
	r.t.Helper()
	message, _ := r.at("error.message").(string)
	named, _ := r.at("error.param").(string)
	shaped := r.at("error.type") != nil && r.at("error.code") != nil
	if r.status != status || named != param || !strings.Contains(message, words) || !shaped {
		r.t.Errorf("got %d %s\nwant %d, for %q, that says %q", r.status, r.text, status, param, words)
	}
	if r.header.Get("X-Should-Retry") != "false" || r.header.Get("Content-Type") != "application/json" {
		r.t.Errorf("the headers of a final error are %v", r.header)
	}
}

// asksToRetry reports whether a response tells the SDKs to send the request again shortly.
func asksToRetry(status int, header http.Header) bool {
	return status == http.StatusTooManyRequests && header.Get("Retry-After") != "" && header.Get("X-Should-Retry") == ""
}

// events returns the data of each event in a stream.
func (r response) events() (events []document) {
	r.t.Helper()
	if r.header.Get("Content-Type") != eventStreamType || !strings.HasSuffix(r.text, "\n\n") {
		r.t.Fatalf("not a whole stream: %v\n%s", r.header, r.text)
	}
	for line := range strings.Lines(r.text) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			events = append(events, document{r.t, strings.TrimSpace(data)})
		}
	}
	return events
}

// A document is JSON text.
type document struct {
	t    *testing.T
	text string
}

func asDocument(t *testing.T, value any) document {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return document{t, string(data)}
}

// at returns the value at a path such as "choices.0.message", or nil.
func (d document) at(path string) (value any) {
	d.t.Helper()
	if err := json.Unmarshal([]byte(d.text), &value); err != nil {
		d.t.Fatalf("%v in %s", err, d.text)
	}
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		}
	}
	return value
}

// has checks the values at some paths. Paths and values, as JSON, come in turn.
func (d document) has(pairs ...string) {
	d.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if diff := gocmp.Diff(document{d.t, pair[1]}.at(""), d.at(pair[0])); diff != "" {
			d.t.Errorf("%s (-want +got):\n%s\nin %s", pair[0], diff, d.text)
		}
	}
}

func (d document) warns(words string) {
	d.t.Helper()
	if got := fmt.Sprint(d.at("mirror.warnings")); !strings.Contains(got, words) {
		d.t.Errorf("the warnings %s lack %q", got, words)
	}
}
