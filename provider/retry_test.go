package provider_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// failing returns a Model that always fails, and the times of its calls.
func failing(err error) (mirror.Model, *[]time.Time) {
	var calls []time.Time
	return mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		calls = append(calls, time.Now())
		return mirror.Reply{}, err
	}), &calls
}

func TestRetryAttempts(t *testing.T) {
	for name, c := range map[string]struct {
		err            error
		attempts, want int
	}{
		"success":          {nil, 0, 1},
		"other error":      {errors.New("no"), 0, 1},
		"final":            {&provider.Error{Status: 400}, 0, 1},
		"passing":          {&provider.Error{Retryable: true}, 0, 4},
		"wrapped":          {fmt.Errorf("model: %w", &provider.Error{Retryable: true}), 3, 3},
		"rate limit":       {&provider.Error{Retryable: true, Status: 429}, 0, 8},
		"timeout":          {&provider.Error{Retryable: true, Timeout: true}, 0, 2},
		"turned off":       {&provider.Error{Retryable: true, Status: 429}, 1, 1},
		"unreachable host": {&provider.Error{Retryable: true, Fatal: true}, 0, 4},
	} {
		synctest.Test(t, func(t *testing.T) {
			m, calls := failing(c.err)
			_, err := provider.Retry(m, provider.RetryConfig{Attempts: c.attempts}).Complete(t.Context(), question())
			if len(*calls) != c.want || !errors.Is(err, c.err) {
				t.Errorf("%s: %d calls and error %v, want %d and %v", name, len(*calls), err, c.want, c.err)
			}
		})
	}
}

func TestRetryPausesGrow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, calls := failing(&provider.Error{Retryable: true})
		_, _ = provider.Retry(m, provider.RetryConfig{Attempts: 10}).Complete(t.Context(), question())
		for i := range 9 {
			pause := (*calls)[i+1].Sub((*calls)[i])
			want := min(500*time.Millisecond<<i, 30*time.Second)
			if (pause - want).Abs() > want/4+1 {
				t.Errorf("pause %d is %s, want within a quarter of %s", i, pause, want)
			}
		}
	})
}

func TestRetryEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		limited := &provider.Error{Retryable: true, RetryAfter: time.Minute}
		m, calls := failing(limited)
		_, err := provider.Retry(m, provider.RetryConfig{}).Complete(ctx, question())
		if took := time.Since((*calls)[0]); !errors.Is(err, limited) || took != time.Second {
			t.Errorf("error = %v after %s, want the attempt's after 1s", err, took)
		}
	})
}
