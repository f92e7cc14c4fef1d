package limit

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/mirror/mirror"
)

// A Fuse blows at the first fatal error, and gives that error to every later
// call. Without it, the calls that were queued behind one that met a bad key or
// a full disk would go out before the news had spread. The zero value is whole.
type Fuse struct{ blown atomic.Pointer[error] }

// Wrap returns m behind the fuse.
func (f *Fuse) Wrap(m mirror.Model) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if err := f.blown.Load(); err != nil {
			return mirror.Reply{}, *err
		}
		reply, err := m.Complete(ctx, req)
		if errors.Is(err, mirror.ErrFatal) {
			f.blown.CompareAndSwap(nil, new(err))
		}
		return reply, err
	})
}
