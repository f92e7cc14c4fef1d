// Package mirrortest has a fake model, for the tests of code that uses mirror.
package mirrortest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	// Restatements has, by its text, what each unclear reply answered, or "" if nothing.
	// For any other reply the model cannot be asked, and the rules' best guess votes.
	Restatements map[string]string
	// Same tells whether two texts give the same answer. If it is nil the model cannot
	// be asked: a number then disagrees with itself in other words, and prose goes by
	// its wording.
	Same func(one, other string) bool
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
	case req.Purpose.IsReply():
		return mirror.Reply{Text: replies[req.Index%len(replies)]}, nil
	case req.Purpose == mirror.PurposeRestate:
		return m.restate(req.About)
	case req.Purpose == mirror.PurposeCompare:
		return m.compare(req.About)
	case m.Checklist == "":
		return mirror.Reply{Text: prompt.StopMarker}, nil
	}
	return mirror.Reply{Text: prompt.ChecklistMarker + m.Checklist}, nil
}

func (m *Model) restate(about []string) (mirror.Reply, error) {
	said, ok := m.Restatements[strings.Join(about, "")]
	switch {
	case !ok:
		return mirror.Reply{}, errors.ErrUnsupported
	case said == "":
		return mirror.Reply{Text: `{"answer": null}`}, nil
	}
	text, err := json.Marshal(map[string]string{"answer": said})
	if strings.ContainsAny(said[:1], "{[") && json.Valid([]byte(said)) {
		text = []byte(`{"answer": ` + said + `}`)
	}
	return mirror.Reply{Text: string(text)}, err
}

func (m *Model) compare(about []string) (mirror.Reply, error) {
	switch {
	case m.Same == nil || len(about) != 2:
		return mirror.Reply{}, errors.ErrUnsupported
	case m.Same(about[0], about[1]):
		return mirror.Reply{Text: "yes"}, nil
	}
	return mirror.Reply{Text: "no"}, nil
}

// Requests returns the calls so far, in the order of their arrival.
func (m *Model) Requests() []mirror.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}
