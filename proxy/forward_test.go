package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

const upstreamKey = "upstream/key-for-tests"

// before returns a proxy that stands before an upstream.
func before(t *testing.T, upstream http.HandlerFunc) fixture {
	t.Helper()
	s := httptest.NewServer(upstream)
	t.Cleanup(s.Close)
	c := voting(votesFor("1"))
	c.Named = func(string) (mirror.Model, error) { return c.Solver.Model, nil }
	c.Upstream = func(context.Context) (string, string, error) { return s.URL + "/api/v1/?version=2", upstreamKey, nil }
	return start(t, c)
}

func TestWithoutTasksATaggedModelPassesThrough(t *testing.T) {
	f := before(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id":"theirs"}`) })
	f.chat(`"model":"mirror:latest"`).has("id", `"theirs"`)
}

func TestPassThrough(t *testing.T) {
	const body = `{"model": "mirrored",  "n": 3, "previous_response_id": "r"}`
	f := before(t, func(w http.ResponseWriter, r *http.Request) {
		got, _ := io.ReadAll(r.Body)
		leaked := strings.Contains(fmt.Sprint(r.Header), "client-")
		if string(got) != body || r.Header.Get("Authorization") != "Bearer "+upstreamKey || leaked {
			t.Errorf("the upstream got %v %s", r.Header, got)
		}
		w.Header().Set("Set-Cookie", "a=b")
		w.Header().Set("X-Ratelimit-Remaining-Requests", "9")
		fmt.Fprintf(w, `{"url":%q,"echo":%q}`, r.URL, upstreamKey)
	})
	for _, path := range []string{chatPath, responsesPath, "/v1/embeddings", "/v1/completions"} {
		headers := []string{"Authorization", "Bearer client-key", "Cookie", "a=client-cookie", "Api-Key", "client-key"}
		r := f.post(path+"?a=client", body, headers...)
		r.has("url", `"/api`+path+`?version=2"`, "echo", `"[key]"`)
		if r.header.Get("Set-Cookie") != "" || r.header.Get("X-Ratelimit-Remaining-Requests") != "9" {
			t.Errorf("the client got the headers %v", r.header)
		}
	}
	f.post("/v1/files", body).refused(404, "", "nothing is served")
}

func TestPassThroughStreams(t *testing.T) {
	next := make(chan struct{})
	f := before(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", eventStreamType)
		for _, piece := range []string{"data: one\n\ndata: " + upstreamKey[:9], upstreamKey[9:] + "\n\n"} {
			fmt.Fprint(w, piece)
			w.(http.Flusher).Flush()
			<-next
		}
		panic(http.ErrAbortHandler)
	})
	defer close(next)
	resp, err := f.open(t.Context(), http.MethodPost, chatPath, question(`"model":"gpt","stream":true`))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	for _, want := range []string{"data: one", "data: [key]"} {
		lines.Scan()
		if lines.Text() != want {
			t.Errorf("got %q, want %q", lines.Text(), want)
		}
		lines.Scan() // the blank line
		next <- struct{}{}
	}
	if lines.Scan() || lines.Err() == nil {
		t.Error("a stream that broke off ended in good order")
	}
}

func TestPassThroughErrors(t *testing.T) {
	for _, c := range []struct {
		status, want int
		body, words  string
	}{
		{401, 502, `{"error":{"message":"bad key upstream/***ests"}}`, "refused the server's key"},
		{307, 502, "", "redirects"},
		{429, 429, `{"error":{"message":"slow down, upstream\/key-for-tests"}}`, "slow down, [key]"},
		{500, 500, "<h1>" + upstreamKey + "</h1>", "answered 500: <h1>[key]"},
	} {
		r := before(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).chat(`"model":"gpt"`)
		message, _ := r.at("error.message").(string)
		if r.status != c.want || !strings.Contains(message, c.words) || strings.Contains(r.text, "upstream/") {
			t.Errorf("an upstream's %d became %d %s", c.status, r.status, r.text)
		}
	}
	r := before(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }).chat(`"model":"gpt"`)
	leaked := strings.Contains(r.text, "version=2")
	if r.status != http.StatusBadGateway || r.header.Get("X-Should-Retry") != "true" || leaked {
		t.Errorf("a dropped connection became %d %v %s", r.status, r.header, r.text)
	}
}

func TestModels(t *testing.T) {
	f := before(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"org/small","owned_by":"org"},{"id":"mirror"},{"id":"/weights/small.gguf"}]}`)
	})
	f.get("/v1/models").has(
		"object", `"list"`,
		"data.0.id", `"mirror"`,
		"data.2.id", `"mirror/org/small"`,
		"data.3", "null",
		"data.1", `{"id":"org/small","object":"model","created":0,"owned_by":"org"}`,
	)
	f.get("/v1/models/mirror").has("object", `"model"`)
	f.get("/v1/models/mirror/org/small").has("owned_by", `"mirror"`)
	f.get("/v1/models/large").refused(404, "model", "no such model")

	before(t, http.NotFound).get("/v1/models").has("data.0.id", `"mirror"`, "data.1", "null")
}
