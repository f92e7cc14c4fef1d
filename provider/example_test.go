package provider_test

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// A Model of your own gets retries by returning an Error that asks for them.
func ExampleRetry() {
	tries := 0
	busy := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		tries++
		if tries < 3 {
			failure := &provider.Error{Message: "busy", Status: http.StatusServiceUnavailable, Retryable: true}
			return mirror.Reply{}, failure
		}
		return mirror.Reply{Text: "18"}, nil
	})

	model := provider.Retry(busy, provider.RetryConfig{Delay: time.Millisecond})
	reply, err := model.Complete(context.Background(), mirror.Request{})
	fmt.Println(reply.Text, err, "after", tries, "tries")
	// Output: 18 <nil> after 3 tries
}
