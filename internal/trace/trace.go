// Package trace links a request that came in to the calls that it causes. Its W3C
// trace context goes down to them, and the reasons for which they wait come back up.
// Both ride in a [context.Context], so no journal sees them.
package trace

import (
	"context"
	"net/http"
	"regexp"
)

type key struct{}

type headers struct{ parent, state string }

// parentForm is a traceparent: version, trace, span, flags, and what later versions add.
var parentForm = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-[!-~]{0,200})?$`)

// Extract returns ctx with the trace that h names, if it names one in due form.
func Extract(ctx context.Context, h http.Header) context.Context {
	parent := h.Get("Traceparent")
	if parent == "" || !parentForm.MatchString(parent) {
		return ctx
	}
	return context.WithValue(ctx, key{}, headers{parent, h.Get("Tracestate")})
}

// Parent returns the traceparent in ctx, or "".
func Parent(ctx context.Context) string {
	t, _ := ctx.Value(key{}).(headers)
	return t.parent
}

// Inject names in h the trace in ctx, if there is one.
func Inject(ctx context.Context, h http.Header) {
	t, _ := ctx.Value(key{}).(headers)
	if t.parent != "" {
		h.Set("Traceparent", t.parent)
	}
	if t.state != "" {
		h.Set("Tracestate", t.state)
	}
}
