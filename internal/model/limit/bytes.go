package limit

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/trace"
)

// Bytes bounds the size of the messages and attachments in flight, since each call
// of a wave encodes its own copy of them. A call larger than the bound goes alone.
type Bytes struct {
	most int64
	room *semaphore.Weighted
}

// NewBytes returns room for n bytes.
func NewBytes(n int64) *Bytes { return &Bytes{n, semaphore.NewWeighted(n)} }

// Wrap returns m, limited.
func (b *Bytes) Wrap(m mirror.Model) mirror.Model {
	const negligible = 32 << 10 // such calls never wait behind large ones
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if size := min(requestBytes(req), b.most); size > negligible {
			done := trace.Waiting(ctx, "other large prompts are in flight")
			err := b.room.Acquire(ctx, size)
			done()
			if err != nil {
				return mirror.Reply{}, context.Cause(ctx)
			}
			defer b.room.Release(size)
		}
		return m.Complete(ctx, req)
	})
}

// requestBytes returns about how long a request is once it is encoded.
func requestBytes(req mirror.Request) int64 {
	size := int64(promptBytes(req))
	for _, a := range req.Attachments {
		size += a.Size * 4 / 3 // in base64
	}
	return size
}
