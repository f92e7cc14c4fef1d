package proxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/trace"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/proxy/internal/api"
)

func newTransport(connections int) *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ForceAttemptHTTP2:     true,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: 10 * time.Minute,
		MaxIdleConnsPerHost:   connections,
		IdleConnTimeout:       time.Minute,
	}
}

// upstreamRequest returns a request with only the client's body and trace, and its secrets.
func (s *server) upstreamRequest(ctx context.Context, verb, path string, body []byte) (*http.Request, secrets, error) {
	base, key, err := s.config.Upstream(ctx)
	if err != nil {
		return nil, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, verb, base, bytes.NewReader(body))
	if err != nil {
		return nil, nil, errors.New("the upstream's address is not a URL")
	}
	req.URL.Path = strings.TrimRight(req.URL.Path, "/") + path
	req.URL.RawPath = ""
	req.Header.Set("Content-Type", "application/json")
	trace.Inject(ctx, req.Header)

	password, _ := req.URL.User.Password()
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	} else if req.URL.User != nil {
		req.SetBasicAuth(req.URL.User.Username(), password)
	}
	return req, secrets{key, password, req.URL.RawQuery}, nil
}

// secrets are texts that no client may see.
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
func (s *server) forward(r *request, body []byte) error {
	if s.config.Upstream == nil {
		const reason = `must be "mirror": this server has no OpenAI-compatible upstream to pass other models to`
		return api.Invalid("model", reason)
	}
	err := s.roundTrip(r, body)
	if err != nil && !errors.Is(err, mirror.ErrFatal) {
		r.w.Header().Set("X-Should-Retry", "true") // as the client would without the proxy
	}
	return err
}

func (s *server) roundTrip(r *request, body []byte) error {
	path := strings.TrimPrefix(r.Pattern, "/v1")
	out, hidden, err := s.upstreamRequest(r.Context(), http.MethodPost, path, body)
	if err != nil {
		return err
	}

	var failure error
	reverse := httputil.ReverseProxy{
		Transport:      s.transport,
		ErrorLog:       log.New(io.Discard, "", 0),
		Rewrite:        func(pair *httputil.ProxyRequest) { pair.Out = out },
		ModifyResponse: func(resp *http.Response) error { return r.filterResponse(resp, hidden) },
		ErrorHandler:   func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
	}
	reverse.ServeHTTP(r.w, r.Request)
	if failure == nil || errors.Is(failure, mirror.ErrFatal) {
		return failure
	}

	cause := hidden.redact([]byte(failure.Error()), anySecret)
	message := fmt.Sprintf("no response from the upstream (%s); check that it is running", cause)
	return &provider.Error{Message: message, Timeout: os.IsTimeout(failure)}
}

var passedHeader = regexp.MustCompile(`^(Retry-After|X-Ratelimit-|X-Should-Retry$)`)

// filterResponse leaves in an upstream's response only what a client may see.
func (r *request) filterResponse(resp *http.Response, hidden secrets) error {
	if resp.StatusCode == http.StatusUnauthorized { // its words may quote a part of the key
		const message = "the upstream refused the server's key; its operator must set a valid one"
		return &provider.Error{Status: resp.StatusCode, Fatal: true, Message: message}
	}
	if resp.StatusCode/100 == 3 {
		const message = "the upstream redirects; the server's operator must give its new address"
		return &provider.Error{Status: resp.StatusCode, Fatal: true, Message: message}
	}

	header := http.Header{"Content-Type": {"application/json"}}
	for name, values := range resp.Header {
		if passedHeader.MatchString(name) {
			header.Set(name, string(hidden.redact([]byte(values[0]), longSecret)))
		}
	}
	var body io.Reader = resp.Body
	if resp.StatusCode >= http.StatusBadRequest {
		r.log(slog.Int("upstream_status", resp.StatusCode))
		body = bytes.NewReader(errorBody(resp, hidden))
	} else if strings.HasPrefix(resp.Header.Get("Content-Type"), eventStreamType) {
		setStreamHeaders(header)
	}

	r.begun = true
	r.status = resp.StatusCode
	resp.Header = header
	resp.Body = &redactedBody{Closer: resp.Body, request: r, lines: bufio.NewReader(body), hidden: hidden}
	return nil
}

// errorBody returns the body of an upstream's error, in OpenAI's shape.
func errorBody(resp *http.Response, hidden secrets) []byte {
	data, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	var parsed any
	if json.Unmarshal(data, &parsed) == nil {
		data = jsonLine(parsed) // afresh, so that no escape hides a secret
	}
	data = hidden.redact(data, anySecret)
	if parsed != nil && gjson.GetBytes(data, "error.message").Str != "" {
		return data
	}

	message := fmt.Sprintf("the upstream answered %d: %.300s", resp.StatusCode, bytes.TrimSpace(data))
	e := api.Error{Status: resp.StatusCode, Code: "upstream_error", Message: message}
	return jsonLine(e.Body())
}

// A redactedBody is redacted line by line, since no secret spans two lines.
type redactedBody struct {
	io.Closer
	request *request
	hidden  secrets
	lines   *bufio.Reader
	line    bytes.Reader
}

func (b *redactedBody) Read(p []byte) (int, error) {
	if b.line.Len() == 0 {
		b.request.clearWriteDeadline()
		line, err := b.lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			b.request.fail(&provider.Error{Message: "the upstream's response broke off"})
			return 0, err
		}
		b.line.Reset(b.hidden.redact(line, longSecret))
	}
	b.request.setWriteDeadline()
	return b.line.Read(p)
}
