package cluster

import (
	"context"
	"errors"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

func TestServerThatRefusesEverythingEndsTheWorker(t *testing.T) {
	for answersFirst, wantFatal := range map[bool]bool{false: true, true: false} {
		refusing := mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
			if req.Index == 0 && answersFirst {
				return mirror.Reply{}, nil
			}
			return mirror.Reply{}, &provider.Error{Message: "rejected", Status: 400}
		})
		m := new(servedModel).classifyFailures(refusing, true)

		var err error
		for i := range maxRefusals + 2 {
			_, err = m.Complete(t.Context(), mirror.Request{Index: i})
		}
		if errors.Is(err, mirror.ErrFatal) != wantFatal || isRetryable(err) {
			t.Errorf("with a first reply %v: %v", answersFirst, err)
		}
	}
}
