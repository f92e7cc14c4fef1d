package proxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/proxy/internal/api"
)

// newClient returns a client that follows no redirect, since one could take the key elsewhere.
func newClient(connections int) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: 10 * time.Minute,
			MaxIdleConnsPerHost: connections, IdleConnTimeout: time.Minute,
		},
	}
}

// callUpstream makes a request that has nothing of the client's but its body.
// It also returns the secrets that the request carried.
func (s *server) callUpstream(ctx context.Context, method, path string, body []byte) (*http.Response, secrets, error) {
	base, key, err := s.Upstream(ctx)
	if err != nil {
		return nil, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, base, bytes.NewReader(body))
	if err != nil {
		return nil, nil, errors.New("the upstream's address is not a URL")
	}
	req.URL.Path, req.URL.RawPath = strings.TrimRight(req.URL.Path, "/")+path, ""
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	password, _ := req.URL.User.Password()
	hidden := secrets{key, password, req.URL.RawQuery}

	resp, err := s.client.Do(req)
	if e, ok := errors.AsType[*url.Error](err); ok { // whose own text holds the address
		cause := hidden.redact([]byte(e.Err.Error()), anySecret)
		return nil, nil, &provider.Error{Message: fmt.Sprintf("no response from the upstream (%s); check that it is running", cause), Timeout: e.Timeout()}
	}
	return resp, hidden, err
}

type secrets []string

// The length of the shortest secret to redact. Servers that need no key are
// given a plain word as one, which a model's text may well hold.
const (
	anySecret  = 4
	longSecret = 12
)

func (s secrets) redact(text []byte, shortest int) []byte {
	for _, secret := range s {
		if len(secret) >= shortest {
			text = bytes.ReplaceAll(text, []byte(secret), []byte("[key]"))
		}
	}
	return text
}

// forward passes a request through to the upstream, and the response back as it comes.
func (s *server) forward(x *exchange, body []byte) error {
	if s.Upstream == nil {
		return api.Invalid("model", `must be "mirror": this server has no OpenAI-compatible upstream to pass other models to`)
	}
	resp, hidden, err := s.callUpstream(x.r.Context(), http.MethodPost, strings.TrimPrefix(x.r.Pattern, "/v1"), body)
	if err != nil {
		if !errors.Is(err, mirror.ErrFatal) {
			x.w.Header().Set("X-Should-Retry", "true") // as the client would without the proxy
		}
		return err
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized: // its words may quote a part of the key
		return &provider.Error{Status: status, Message: "the upstream refused the server's key; its operator must set a valid one"}
	case status/100 == 3:
		return &provider.Error{Status: status, Message: "the upstream redirects; the server's operator must give its new address"}
	}
	for name := range resp.Header {
		if strings.HasPrefix(name, "Retry-After") || strings.HasPrefix(name, "X-Ratelimit-") || name == "X-Should-Retry" {
			x.w.Header().Set(name, string(hidden.redact([]byte(resp.Header.Get(name)), longSecret)))
		}
	}
	if resp.StatusCode >= http.StatusBadRequest {
		x.log = append(x.log, slog.Int("upstream_status", resp.StatusCode))
		x.respond(resp.StatusCode, upstreamError(resp, hidden))
		return nil
	}
	if err := x.relay(resp, hidden); err != nil {
		x.fail(&provider.Error{Message: "the upstream's response broke off"})
		panic(http.ErrAbortHandler) // an orderly end would pass for success
	}
	return nil
}

// upstreamError returns the body of an upstream's error, in OpenAI's shape.
func upstreamError(resp *http.Response, hidden secrets) any {
	data, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	// Encoded afresh, so that no escape hides a secret.
	var body any
	if json.Unmarshal(data, &body) == nil {
		var plain bytes.Buffer
		encodeJSON(&plain, body)
		data = plain.Bytes()
	}
	data = bytes.TrimSpace(hidden.redact(data, anySecret))

	var shaped struct{ Error struct{ Message string } }
	if json.Unmarshal(data, &shaped) == nil && shaped.Error.Message != "" {
		return json.RawMessage(data)
	}
	e := api.Error{Status: resp.StatusCode, Code: "upstream_error", Message: fmt.Sprintf("the upstream answered %d: %.300s", resp.StatusCode, data)}
	return e.Body()
}

// relay copies a response line by line, since no secret spans two lines.
func (x *exchange) relay(resp *http.Response, hidden secrets) error {
	streamed := strings.HasPrefix(resp.Header.Get("Content-Type"), eventStreamType)
	if x.w.Header().Set("Content-Type", "application/json"); streamed {
		setStreamHeaders(x.w.Header())
	}
	x.begun, x.status = true, resp.StatusCode
	x.w.WriteHeader(resp.StatusCode)
	for lines := bufio.NewReader(resp.Body); ; {
		if ready, _ := lines.Peek(lines.Buffered()); streamed && !bytes.ContainsRune(ready, '\n') {
			x.flush() // the next line means a wait
		}
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		x.awaitClient()
		if _, failed := x.w.Write(hidden.redact(line, longSecret)); failed != nil || err == io.EOF {
			return failed
		}
	}
}
