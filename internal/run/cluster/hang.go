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

// A hangDetector reports that a server has stopped replying, long before its calls time out.
// It allows a slow server more time than a quick one.
type hangDetector struct {
	minSilence time.Duration // the shortest that can be a hang

	mu        sync.Mutex
	inFlight  map[*time.Time]bool // when each watched call was sent
	lastReply time.Time
	slowest   time.Duration // of the recent replies
}

func newHangDetector(minSilence time.Duration) *hangDetector {
	return &hangDetector{minSilence: minSilence, inFlight: map[*time.Time]bool{}}
}

// wrap returns m, whose replies show that the server lives. Only if watched is true
// can its calls be taken for a hang.
func (d *hangDetector) wrap(m mirror.Model, watched bool) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		sent := new(time.Now())
		if watched {
			d.callSent(sent)
		}
		reply, err := m.Complete(ctx, req)
		d.callEnded(sent, err)
		return reply, err
	})
}

func (d *hangDetector) callSent(sent *time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inFlight[sent] = true
}

func (d *hangDetector) callEnded(sent *time.Time, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.inFlight, sent)
	if err == nil {
		d.lastReply = time.Now()
		d.slowest = max(time.Since(*sent), d.slowest-d.slowest/16) // an old slow reply fades
	}
}

// check returns an [errHung] while a call has waited, with no reply to any other,
// for several times as long as replies take.
func (d *hangDetector) check() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	allowed := max(d.minSilence, 3*d.slowest)
	for sent := range d.inFlight {
		if time.Since(*sent) > allowed && time.Since(d.lastReply) > allowed {
			return fmt.Errorf("%w, with no reply for %s", errHung, allowed.Round(time.Second))
		}
	}
	return nil
}
