// Package pause holds the one schedule by which the providers retry.
package pause

import (
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A Schedule is a [backoff.BackOff] whose pauses double, with jitter.
type Schedule struct {
	backoff.ExponentialBackOff
	// Least is what the service asked for. The next pause is no shorter.
	Least time.Duration
}

// New returns a Schedule that begins with a pause of about first.
func New(first time.Duration) *Schedule {
	return &Schedule{ExponentialBackOff: backoff.ExponentialBackOff{
		InitialInterval:     first,
		RandomizationFactor: 0.25,
		Multiplier:          2,
		MaxInterval:         30 * time.Second,
	}}
}

// NextBackOff implements [backoff.BackOff].
func (s *Schedule) NextBackOff() time.Duration {
	return max(s.ExponentialBackOff.NextBackOff(), s.Least)
}
