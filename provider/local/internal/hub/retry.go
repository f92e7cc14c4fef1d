package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mirror/mirror/provider/internal/pause"
	"github.com/mirror/mirror/provider/internal/wire"
)

const (
	// attempts is how many requests in a row may fail before their caller does.
	attempts = 4
	// longestWait is twice the window of the hub's rate limits.
	longestWait = 10 * time.Minute
)

// A transient is a failure that may pass if the request is repeated.
type transient struct {
	error
	wait time.Duration // what the hub asked for, if anything
}

// persist calls try until it succeeds or fails for good. A try that has gained
// something, such as a part of a file, begins the count of attempts anew.
func (c *Client) persist(ctx context.Context, try func() (gained bool, err error)) error {
	pauses := pause.New(c.pause)
	failures := 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		gained, err := try()
		if gained {
			failures = 0
			pauses.Reset()
		}
		failures++

		passing, ok := errors.AsType[transient](err)
		if !ok || failures == attempts || passing.wait > longestWait {
			return struct{}{}, backoff.Permanent(err)
		}
		if passing.wait > 0 {
			c.notify(fmt.Sprintf("%s is busy; waiting %s, as it asks", c.endpoint.Host, passing.wait))
		}
		pauses.Least = passing.wait
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

// windowEnd matches the seconds to go in a header such as `RateLimit: "api";r=0;t=55`.
var windowEnd = regexp.MustCompile(`;\s*r=0\s*;\s*t=(\d+)`)

// failure returns the error that a response stands for.
func (c *Client) failure(resp *http.Response, what string) error {
	status := resp.StatusCode
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound,
		http.StatusGone, http.StatusUnavailableForLegalReasons:
		return &Refusal{Host: c.endpoint.Host, What: what, Status: status}
	}

	wait := wire.RetryAfter(resp.Header).Round(time.Second)
	if m := windowEnd.FindStringSubmatch(resp.Header.Get("RateLimit")); m != nil {
		wait, _ = time.ParseDuration(m[1] + "s") // 0 if it overflows
	}
	next := "try again later"
	if wait > 0 {
		next = "try again in " + wait.String()
	}
	if status == http.StatusTooManyRequests && c.token == "" {
		next += ", or set HF_TOKEN, which has a higher limit"
	}
	return transient{fmt.Errorf("%s answered HTTP %d for %s; %s", c.endpoint.Host, status, what, next), wait}
}
