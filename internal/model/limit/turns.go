package limit

import (
	"context"
	"sync"

	"github.com/mirror/mirror"
)

// Turns lets in one caller at a time for each key. The zero value is ready.
type Turns[K comparable] struct {
	taken sync.Map // of key to a channel that closes when the turn ends
}

// Take waits until nobody has the key's turn. The caller must end its own.
func (t *Turns[K]) Take(ctx context.Context, key K) (end func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := t.taken.LoadOrStore(key, mine)
		if !taken {
			return func() {
				t.taken.Delete(key)
				close(mine)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// alikeInTurn returns a Model in which calls with one seed and one question go one at a time.
func alikeInTurn(m mirror.Model) mirror.Model {
	type call struct {
		seed     int32
		question string // its hash
	}
	turns := new(Turns[call])
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		question := mirror.Question{Conversation: req.Conversation, Attachments: req.Attachments}
		end, err := turns.Take(ctx, call{req.Seed, question.Hash()})
		if err != nil {
			return mirror.Reply{}, err
		}
		defer end()
		return m.Complete(ctx, req)
	})
}
