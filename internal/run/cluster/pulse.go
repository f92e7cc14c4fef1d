package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mirror/mirror"
)

var errHung = errors.New("the server seems to hang")

// A pulse tells a server that hangs from one that is slow, long before its calls time out.
type pulse struct {
	least time.Duration // silence that can be a hang

	mu      sync.Mutex
	sent    map[*time.Time]bool // when each call in flight was
	heard   time.Time           // the last reply
	slowest time.Duration       // of the latest replies
}

// wrap returns m, whose calls it follows. It leaves out those of a job that has
// used up its patience, which may be the one that its server cannot answer.
func (p *pulse) wrap(m mirror.Model) mirror.Model {
	p.sent = map[*time.Time]bool{}
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		began := time.Now()
		p.mu.Lock()
		p.sent[&began] = turnOf(ctx).patient
		p.mu.Unlock()
		reply, err := m.Complete(ctx, req)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.sent, &began)
		if err == nil {
			p.heard, p.slowest = time.Now(), max(time.Since(began), p.slowest-p.slowest/16)
		}
		return reply, err
	})
}

// check returns an [errHung] while a call has waited, with no reply to any other,
// for several times as long as replies take.
func (p *pulse) check() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit := max(p.least, 3*p.slowest)
	for began, counts := range p.sent {
		if counts && min(time.Since(*began), time.Since(p.heard)) > limit {
			return fmt.Errorf("%w, with no reply for %s", errHung, limit.Round(time.Second))
		}
	}
	return nil
}
