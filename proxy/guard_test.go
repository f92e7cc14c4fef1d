package proxy

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

func TestKey(t *testing.T) {
	c := voting(votesFor("1"))
	c.Key = "open-sesame"
	f := start(t, c)
	wrongKeys := []string{"", "Bearer ", "Bearer open", "Bearer open-sesame2", "Basic open-sesame", "open-sesame"}
	for _, wrong := range wrongKeys {
		f.chat("", "Authorization", wrong).refused(401, "", "key")
	}
	f.get("/v1/models").refused(401, "", "key")
	f.get("/metrics").refused(401, "", "key")
	f.chat("", "Authorization", "bearer open-sesame", "Host", "votes.example").has("mirror.answer", `"1"`)
	f.get("/healthz").has("status", `"ok"`)
	if page := f.get("/"); page.status != http.StatusOK || strings.Contains(page.text, c.Key) {
		t.Errorf("the page gave %d:\n%s", page.status, page.text)
	}
}

func TestOtherSitesCannotSpend(t *testing.T) {
	model := votesFor("1")
	f := start(t, voting(model))
	f.chat("", "Sec-Fetch-Site", "cross-site").refused(403, "", "another site")
	f.chat("", "Sec-Fetch-Site", "same-site").refused(403, "", "another site")
	f.chat("", "Origin", "https://other.example", "Content-Type", "text/plain").refused(403, "", "another site")
	f.chat("", "Origin", "null").refused(403, "", "another site")
	for _, host := range []string{"rebound.example:8080", "127.0.0.1.example", "localhost.example"} {
		r := f.chat("", "Host", host, "Origin", "http://"+host, "Sec-Fetch-Site", "same-origin")
		r.refused(403, "", "localhost")
	}
	if calls := model.requests(); len(calls) > 0 {
		t.Errorf("refused requests made %d calls", len(calls))
	}
	for _, host := range []string{"localhost:8080", "127.0.0.1", "[::1]:8080"} {
		f.chat("", "Host", host, "Origin", "http://"+host).has("mirror.answer", `"1"`)
	}
}

// statusOf sends the start of a request, and no more.
func statusOf(t *testing.T, f fixture, rest string) int {
	t.Helper()
	conn, err := net.Dial("tcp", f.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	if _, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\n%s", chatPath, rest); err != nil {
		t.Fatal(err)
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestBodyLimits(t *testing.T) {
	c := voting(votesFor("1"))
	c.MaxBodyBytes = 200
	f := start(t, c)
	f.chat(`"user":"`+strings.Repeat("x", 200)+`"`).refused(413, "", "200 bytes")
	for _, rest := range []string{
		"Content-Length: 1000000000\r\n\r\n",
		"Content-Length: 1000\r\n\r\n",
		"Content-Length: 16000000\r\n\r\n" + strings.Repeat(" ", 16_000_000),
		"Transfer-Encoding: chunked\r\n\r\n12c\r\n" + strings.Repeat(" ", 300) + "\r\n",
	} {
		if got := statusOf(t, f, rest); got != http.StatusRequestEntityTooLarge {
			t.Errorf("got %d for %.40q", got, rest)
		}
	}
}

func TestClientTimeout(t *testing.T) {
	const timeout = 200 * time.Millisecond
	model := gated(votesFor("1"), 0)
	f := start(t, voting(model), func(s *server) { s.clientTimeout = timeout })
	if got := statusOf(t, f, "Content-Length: 100\r\n\r\n{"); got != http.StatusRequestTimeout {
		t.Errorf("a stalled body got %d", got)
	}
	// A slow vote is not a slow client.
	time.AfterFunc(2*timeout, func() { close(model.open) })
	f.chat("").has("mirror.answer", `"1"`)
}

func TestQueueAndHangingUp(t *testing.T) {
	for _, fields := range []string{"", `"stream":true`} {
		model := gated(votesFor("1"), 0)
		c := voting(model)
		c.MaxQueue = 1
		f := start(t, c)
		ctx, hangUp := context.WithCancel(t.Context())
		go func() {
			if resp, err := f.open(ctx, http.MethodPost, chatPath, question(fields)); err == nil {
				_, _ = io.Copy(io.Discard, resp.Body)
				resp.Body.Close()
			}
		}()
		for range 4 {
			<-model.waiting
		}
		if r := f.chat(""); !asksToRetry(r.status, r.header) {
			t.Errorf("a full queue gave %d %v", r.status, r.header)
		}
		hangUp()
		for range 4 {
			<-model.gaveUp
		}
		for !strings.Contains(f.get("/metrics").text, `code="499"`) {
			time.Sleep(time.Millisecond)
		}
		close(model.open)
		f.chat("").has("mirror.answer", `"1"`)
	}
}

func TestLogsAndMetrics(t *testing.T) {
	var log bytes.Buffer
	c := voting(votesFor("private"))
	c.Logger = slog.New(slog.NewJSONHandler(&log, nil))
	c.Named = func(string) (mirror.Model, error) {
		return fails(&provider.Error{Status: 400, Message: "cannot read: How many jars?"}), nil
	}
	f := start(t, c)
	id := f.chat("").header.Get("X-Request-Id")
	f.chat(`"model":"mirror/odd-name"`)
	f.get("/odd-path")

	metrics := f.get("/metrics").text
	for _, want := range []string{
		`mirror_requests_total{code="200",route="/v1/chat/completions"} 1`,
		`mirror_requests_total{code="404",route="/"} 1`,
		`mirror_votes_total{outcome="answered"} 1`,
		`mirror_votes_total{outcome="failed"} 1`,
		`mirror_tokens_total{direction="input"} 40`,
		"mirror_confidence_count 1",
		"mirror_requests_in_flight 0",
		"go_goroutines",
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if strings.Contains(metrics, "odd-") {
		t.Error("a client's text became a label")
	}

	f.Close()
	lines := strings.Split(log.String(), "\n")
	document{t, lines[0]}.has("id", `"`+id+`"`, "status", "200", "calls", "4", "tokens", "60", "stopped", `"beta"`)
	document{t, lines[1]}.has("status", "400", "error", `"upstream_refused"`, "upstream_status", "400")
	if text := log.String(); strings.Contains(text, "jars") || strings.Contains(text, "private") {
		t.Errorf("the log holds a prompt or a reply:\n%s", text)
	}
}
