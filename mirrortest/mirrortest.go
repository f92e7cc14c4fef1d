// Package mirrortest has a fake model, for the tests of code that uses mirror.
package mirrortest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/prompt"
)

// A Model is a [mirror.Model] that replies from a script. A vote gets the same
// replies however its calls are scheduled. It is safe for concurrent use.
type Model struct {
	// Replies are given to each question in this order, and then over again.
	Replies []string
	// ByQuestion has the replies to certain questions, in place of Replies.
	ByQuestion map[string][]string
	// Checklist is what each reflection arrives at. If it is empty, a reflection
	// finds that nothing differs.
	Checklist string
	// Err, if set, fails every call.
	Err error

	mu       sync.Mutex
	requests []mirror.Request
}

// New returns a Model with the given Replies.
func New(replies ...string) *Model { return &Model{Replies: replies} }

// Complete implements [mirror.Model]. A question for which the script has no
// replies fails with [mirror.ErrFatal].
func (m *Model) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	m.mu.Lock()
	m.requests = append(m.requests, req)
	m.mu.Unlock()

	replies, ok := m.ByQuestion[req.Question]
	if !ok {
		replies = m.Replies
	}
	switch err := errors.Join(ctx.Err(), m.Err); {
	case err != nil:
		return mirror.Reply{}, err
	case len(replies) == 0:
		return mirror.Reply{}, fmt.Errorf("%w: mirrortest has no replies to %q", mirror.ErrFatal, req.Question)
	case req.Purpose == mirror.PurposeSample || req.Purpose == mirror.PurposeGuided:
		return mirror.Reply{Text: replies[req.Index%len(replies)]}, nil
	case req.Purpose != mirror.PurposeReflect: // a restatement: the rules' best guess will vote
		return mirror.Reply{}, nil
	case m.Checklist == "":
		return mirror.Reply{Text: prompt.StopMarker}, nil
	}
	return mirror.Reply{Text: prompt.ChecklistMarker + m.Checklist}, nil
}

// Requests returns the calls so far, in the order of their arrival.
func (m *Model) Requests() []mirror.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}
