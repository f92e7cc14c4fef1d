package proxy

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/mirror/mirror/internal/trace"
	"github.com/mirror/mirror/proxy/internal/api"
)

// A request is one to the API, with its response and what there is to record of both.
type request struct {
	*http.Request
	w       http.ResponseWriter
	timeout time.Duration // for each write to the client

	queued    bool  // it holds a place in the queue
	heldBytes int64 // and this much of the server's bodyBytes

	begun  bool // the status line is sent
	status int  // of the outcome, even if a stream began with a 200
	level  slog.Level
	attrs  []slog.Attr
}

func (s *server) newRequest(w http.ResponseWriter, r *http.Request) *request {
	return &request{
		Request: r.WithContext(trace.Extract(r.Context(), r.Header)),
		w:       w,
		timeout: s.clientTimeout,
		status:  http.StatusOK,
		attrs:   make([]slog.Attr, 0, 12),
	}
}

// route serves a part of the API: guarded, counted, logged, and with errors in
// OpenAI's shape. An empty method stands for any.
func (s *server) route(method, pattern string, handle func(*request) error) {
	serve := func(r *request) error {
		if err := s.guard(r.Request); err != nil {
			return err
		}
		if method != "" && r.Method != method {
			r.w.Header().Set("Allow", method)
			message := "this path takes only " + method
			return &api.Error{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Message: message}
		}
		return handle(r)
	}

	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, received *http.Request) {
		r := s.newRequest(w, received)
		defer s.record(r, time.Now())

		id := "req_" + rand.Text()
		w.Header().Set("X-Request-Id", id)
		r.log(slog.String("id", id), slog.String("route", pattern))
		if parent := trace.Parent(r.Context()); parent != "" {
			r.log(slog.String("traceparent", parent))
		}
		if err := serve(r); err != nil {
			r.fail(err)
		}
	})
}

// record counts a request that has ended, and writes its line of the log.
func (s *server) record(r *request, began time.Time) {
	took := time.Since(began)
	s.metrics.countRequest(r.Pattern, r.status, took)

	if r.status >= http.StatusInternalServerError {
		r.level = slog.LevelError
	}
	r.log(slog.Int("status", r.status), slog.Int64("ms", took.Milliseconds()))
	s.config.Logger.LogAttrs(r.Context(), r.level, "request", r.attrs...)
}

// log adds to the request's line of the log.
func (r *request) log(attrs ...slog.Attr) { r.attrs = append(r.attrs, attrs...) }

// client tells clients apart, as far as a request shows. It may hold a key.
func (r *request) client() string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host + r.Header.Get("Authorization") + r.UserAgent()
}

// setWriteDeadline bounds the writes that follow, in case the client has stopped reading.
func (r *request) setWriteDeadline() {
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(r.timeout))
}

// clearWriteDeadline lifts that bound for a wait that is not the client's fault.
func (r *request) clearWriteDeadline() {
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Time{})
}

func (r *request) respond(status int, body any) {
	r.begun = true
	r.status = status
	r.setWriteDeadline()
	writeJSON(r.w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	data := jsonLine(body)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.WriteHeader(status)
	_, _ = w.Write(data) // if the client has left, there is no one to tell
}

// jsonLine returns a line of JSON. Every value that the proxy sends has one.
func jsonLine(value any) []byte {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value)
	return line.Bytes()
}
