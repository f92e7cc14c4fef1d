package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/mirror/mirror"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A script is a model that gives each reply by its index. A word of the script
// is an answer, or else one of:
//
//	?  a reply with no answer
//	~  a reply that is cut off
//	!  a failed call
//	!! a fatal error
type script struct {
	replies     []string
	reflections map[int]string // by index; the default gives the checklist "check N"

	mu       sync.Mutex
	requests []mirror.Request
}

func play(replies string) *script { return &script{replies: strings.Fields(replies)} }

var errScripted = errors.New("scripted failure")

func (s *script) Complete(_ context.Context, req mirror.Request) (mirror.Reply, error) {
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	reply := mirror.Reply{InputTokens: 10, OutputTokens: 5}
	if req.Purpose == mirror.PurposeReflect {
		text, ok := s.reflections[req.Index]
		if !ok {
			text = fmt.Sprintf("They differ. <CHECKING> check %d", req.Index)
		} else if text == "!" {
			return mirror.Reply{}, errScripted
		}
		reply.Text = text
		return reply, nil
	}
	switch word := s.replies[req.Index]; word {
	case "?":
		reply.Text = "I cannot tell."
	case "~":
		reply.Text, reply.Unfinished = "So the answer is 99", "length"
	case "!":
		return mirror.Reply{}, errScripted
	case "!!":
		return mirror.Reply{}, fmt.Errorf("bad key: %w", mirror.ErrFatal)
	default:
		reply.Text = fmt.Sprintf("<think>hidden</think>Try %c. So the answer is %s.", 'a'+req.Index%26, word)
	}
	return reply, nil
}

// request returns the one request with the given purpose and index.
func (s *script) request(t *testing.T, purpose mirror.Purpose, index int) mirror.Request {
	t.Helper()
	i := slices.IndexFunc(s.requests, func(r mirror.Request) bool { return r.Purpose == purpose && r.Index == index })
	if i < 0 {
		t.Fatalf("no %s call with index %d", purpose, index)
	}
	return s.requests[i]
}

func newSolver(t *testing.T, c mirror.Config) *mirror.Solver {
	t.Helper()
	c.Trace = true
	s, err := mirror.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const question = "How many?"

func solve(t *testing.T, c mirror.Config) mirror.Result {
	t.Helper()
	r, err := newSolver(t, c).Ask(t.Context(), question)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// shape spells a trace: s for a sample, g for a guided reply and R for a reflection.
func shape(r mirror.Result) string {
	letters := map[mirror.Purpose]string{
		mirror.PurposeSample:  "s",
		mirror.PurposeGuided:  "g",
		mirror.PurposeReflect: "R",
	}
	var b strings.Builder
	for _, call := range r.Trace {
		b.WriteString(letters[call.Purpose])
	}
	return b.String()
}

// always returns a model that gives one reply to every call.
func always(reply mirror.Reply) mirror.ModelFunc {
	return func(context.Context, mirror.Request) (mirror.Reply, error) { return reply, nil }
}
