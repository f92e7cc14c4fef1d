package proxy

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/mirror/mirror/proxy/internal/api"
)

var (
	errBadKey = &api.Error{
		Status: http.StatusUnauthorized, Code: "invalid_api_key",
		Message: "the key is missing or wrong; send the server's MIRROR_API_KEY as a bearer token",
	}
	errCrossSite = &api.Error{
		Status: http.StatusForbidden, Code: "cross_site_request",
		Message: "another site's page may not use a server that has no key; set MIRROR_API_KEY on the server",
	}
	errForeignHost = &api.Error{
		Status: http.StatusForbidden, Code: "foreign_host",
		Message: "a server that has no key answers only to localhost or a loopback address; use one, or set MIRROR_API_KEY on the server",
	}
	errQueueFull = &api.Error{
		Status: http.StatusTooManyRequests, Code: "queue_full",
		Message: "the server's queue is full; try again shortly",
	}
)

var sameOrigin http.CrossOriginProtection

// guard refuses a request that may not use the server.
func (s *server) guard(r *http.Request) error {
	if s.Key != "" {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		sum := sha256.Sum256([]byte(strings.TrimSpace(token))) // hides the key's length
		if subtle.ConstantTimeCompare(sum[:], s.keySum[:]) == 0 || !strings.EqualFold(scheme, "Bearer") {
			return errBadKey
		}
		return nil
	}
	// A page that has pointed its own name at 127.0.0.1 is of the same origin
	// to the browser. Only the Host header gives it away.
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok && local.IP.IsLoopback() && !namesLoopback(r.Host) {
		return errForeignHost
	}
	if sameOrigin.Check(r) != nil {
		return errCrossSite
	}
	return nil
}

func namesLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

// readBody returns a request's body, if it is small enough and comes in time.
func (s *server) readBody(x *exchange) ([]byte, error) {
	var body bytes.Buffer
	var err error = &http.MaxBytesError{}
	if size := x.r.ContentLength; size <= s.MaxBodyBytes {
		body.Grow(int(min(size, 64<<10)) + bytes.MinRead)
		_, err = body.ReadFrom(http.MaxBytesReader(x.w, x.r.Body, s.MaxBodyBytes))
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, &api.Error{
			Status: http.StatusRequestEntityTooLarge, Code: "request_too_large",
			Message: fmt.Sprintf("the body is over the limit of %d bytes; send less", s.MaxBodyBytes),
		}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &api.Error{
			Status: http.StatusRequestTimeout, Code: "request_timeout",
			Message: fmt.Sprintf("the body did not arrive within %s; send it again", s.patience),
		}
	case err != nil:
		return nil, &api.Error{Status: http.StatusBadRequest, Code: "incomplete_body", Message: "the body was cut short; send it again"}
	}
	_ = http.NewResponseController(x.w).SetReadDeadline(time.Time{})
	return body.Bytes(), nil
}
