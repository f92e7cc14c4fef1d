package proxy

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/proxy/internal/api"
)

// stream answers a job with server-sent events. Each sign of life is the events that
// idle returns, or a comment if there are none. The response begins with the first
// sign or event, so that an error before then keeps its HTTP status.
func (s *server) stream(r *request, j *job, idle func() []api.Event) error {
	out := &eventStream{request: r, responder: j.Responder}
	if j.events {
		reporter := j.Responder.(api.Reporter)
		observe := j.config.Observe
		j.config.Observe = func(call mirror.Call, sofar mirror.Result) {
			if observe != nil {
				observe(call, sofar)
			}
			out.send(reporter.Progress(call, sofar))
		}
	}

	stop := every(s.keepAlive, func() { out.send(idle()...) })
	outcome, err := j.run(r)
	stop()

	switch {
	case err == nil:
		out.begin()
		out.send(j.Closing(outcome)...)
	case r.begun:
		out.send(j.Failure(clientError(r.Context(), err)))
	}
	return err
}

func noEvents() []api.Event { return nil }

// every calls f at each interval, until stop returns.
func every(interval time.Duration, f func()) (stop func()) {
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		tick := time.Tick(interval)
		for {
			select {
			case <-tick:
				f()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}

// An eventStream writes server-sent events.
type eventStream struct {
	request   *request
	responder api.Responder

	mu  sync.Mutex // held by send
	buf bytes.Buffer
}

// send writes events at once, or a comment if there are none.
func (s *eventStream) send(events ...api.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begin()
	s.add(events)
	if len(events) == 0 {
		s.buf.WriteString(": keep-alive\n\n")
	}

	// A failure to write ends the request's context.
	s.request.setWriteDeadline()
	_, _ = s.buf.WriteTo(s.request.w)
	_ = http.NewResponseController(s.request.w).Flush()
	s.request.clearWriteDeadline()
}

// begin prepares the headers and the opening events, if it has not yet.
func (s *eventStream) begin() {
	if !s.request.begun {
		s.request.begun = true
		setStreamHeaders(s.request.w.Header())
		s.add(s.responder.Opening())
	}
}

func (s *eventStream) add(events []api.Event) {
	for _, e := range events {
		if e.Name != "" {
			s.buf.WriteString("event: " + e.Name + "\n")
		}
		s.buf.WriteString("data: ")
		if text, ok := e.Data.(string); ok {
			s.buf.WriteString(text + "\n")
		} else {
			s.buf.Write(jsonLine(e.Data))
		}
		s.buf.WriteByte('\n')
	}
}

const eventStreamType = "text/event-stream"

func setStreamHeaders(h http.Header) {
	h.Set("Content-Type", eventStreamType)
	h.Set("Cache-Control", "no-cache")
	h.Set("X-Accel-Buffering", "no") // or nginx holds the events back
}
