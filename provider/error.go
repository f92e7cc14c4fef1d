// Package provider holds what the models in its subpackages share: one error
// type, and retries.
//
// A provider's Model makes one attempt for each call, so that a rate limit can
// stand between it and its retries. Wrap it with [Retry].
package provider

import (
	"time"

	"github.com/mirror/mirror"
)

// An Error is a failed call to a service. It never holds the key.
type Error struct {
	// Message names the cause and, where there is one, the next step.
	Message string
	// Status is the HTTP status, or the one that an error inside a 200 gave
	// itself. It is 0 if no response came.
	Status int
	// Timeout says that the service did not answer in time.
	Timeout bool
	// Retryable says that the same call may succeed later.
	Retryable bool
	// RetryAfter is how long the service asked to be left alone, if it did.
	RetryAfter time.Duration
	// Fatal says that other calls would fail alike, as with a bad key, a spent
	// quota or an unreachable server. The error then matches [mirror.ErrFatal].
	Fatal bool
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is [mirror.ErrFatal] and e is fatal.
func (e *Error) Is(target error) bool { return e.Fatal && target == mirror.ErrFatal }
