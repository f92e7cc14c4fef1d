// Package wire is the HTTP transport that the providers share. It turns every
// way in which a call can fail into a [provider.Error].
package wire

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/trace"
	"github.com/mirror/mirror/provider"
)

// maxBody leaves room for the longest reply, its escapes and its thinking.
const maxBody = 8 * llm.MaxReplyBytes

// client keeps a connection for each call in flight, and follows no redirect,
// which would turn a POST into a GET or take a key elsewhere.
var client = func() *http.Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 4096,
		IdleConnTimeout:     90 * time.Second,
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}()

// An Endpoint is an address that takes JSON by POST.
type Endpoint struct {
	URL    *url.URL
	Header http.Header
	// Key is the secret in Header, to be kept out of errors.
	Key string
	// KeyVariable is where users put the key.
	KeyVariable string
	// QuotaRefills says that the service calls its limit of tokens a minute a quota.
	QuotaRefills bool
	// Timeout bounds one call; 0 means 10 minutes.
	Timeout time.Duration
	// Client defaults to one that all endpoints share.
	Client *http.Client
}

// ParseURL returns the address of path under base, keeping any query.
func ParseURL(base, path string) (*url.URL, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		const next = "write it like http://127.0.0.1:8000/v1"
		return nil, errors.New("the server's address is not an http or https URL; " + next)
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), path) + path
	u.RawPath = ""
	return u, nil
}

// CleanKey removes the blanks around a pasted key, and refuses one that no
// header could carry.
func CleanKey(key, variable string) (string, error) {
	key = strings.TrimSpace(key)
	if strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return "", fmt.Errorf("the key holds a line break or another stray character; set %s again", variable)
	}
	return key, nil
}

// A Response is what a service sent.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Post sends body and returns a 2xx response. Its error is that of ctx, a
// [*Refusal] or a [*provider.Error].
func (e *Endpoint) Post(ctx context.Context, body []byte) (*Response, error) {
	timeout := cmp.Or(e.Timeout, 10*time.Minute)
	callCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	resp, err := e.roundTrip(callCtx, body)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && callCtx.Err() != nil:
		return nil, &provider.Error{
			Message:   e.describe("gave no reply within %s; check the server, or allow a longer timeout", timeout),
			Timeout:   true,
			Retryable: true,
		}
	case err != nil:
		return nil, e.broken(err)
	case len(resp.Body) > maxBody:
		return nil, &provider.Error{
			Message: e.describe("sent a response over the limit of %d MiB; cap the tokens", maxBody>>20),
			Status:  resp.Status,
		}
	case resp.Status/100 != 2:
		return nil, e.Refusal(resp)
	}
	return resp, nil
}

func (e *Endpoint) roundTrip(ctx context.Context, body []byte) (*Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = e.Header.Clone()
	req.Header.Set("Content-Type", "application/json")
	trace.Inject(ctx, req.Header)
	resp, err := cmp.Or(e.Client, client).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	return &Response{resp.StatusCode, resp.Header, data}, err
}

// broken describes a connection that failed.
func (e *Endpoint) broken(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // the address may hold a secret
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		if op.Op == "dial" || op.Op == "proxyconnect" {
			return e.unreachable(op.Err, true)
		}
		err = op.Err // without the ports, which differ from call to call
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return e.unreachable(err, false)
	}
	message := fmt.Sprintf("the connection to %s broke (%s); try again", e.URL.Host, e.quote(err.Error()))
	return &provider.Error{Message: message, Retryable: true}
}

func (e *Endpoint) unreachable(cause error, retry bool) error {
	const next = "check the address and that the server is running"
	message := fmt.Sprintf("cannot reach %s (%s); %s", e.URL.Host, e.quote(cause.Error()), next)
	return &provider.Error{Message: message, Retryable: retry, Fatal: true}
}

// Garbled describes a 2xx response that holds no reply.
func (e *Endpoint) Garbled(body []byte) error {
	message := e.describe("sent no reply but %q; check that the address is that of the API", e.quote(string(body)))
	return &provider.Error{Message: message, Status: http.StatusBadGateway, Retryable: true}
}

// describe returns a sentence whose subject is the service.
func (e *Endpoint) describe(format string, args ...any) string {
	return e.URL.Host + " " + fmt.Sprintf(format, args...)
}

// quote makes a service's words fit for an error: one short line, with no secret.
func (e *Endpoint) quote(text string) string {
	const most = 300
	isGap := func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }
	text = strings.Join(strings.FieldsFunc(e.redact(text, 4), isGap), " ")
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

// redact removes the endpoint's secrets that are at least so long.
func (e *Endpoint) redact(text string, shortest int) string {
	password, _ := e.URL.User.Password()
	for _, secret := range []string{e.Key, password, e.URL.RawQuery} {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[key]")
		}
	}
	return text
}
