package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mirror/mirror"
)

// A counter is a model whose every reply differs.
type counter struct {
	name   string
	calls  atomic.Int64
	before func() // runs within each call
}

func (c *counter) Complete(context.Context, mirror.Request) (mirror.Reply, error) {
	n := c.calls.Add(1)
	if c.before != nil {
		c.before()
	}
	return mirror.Reply{Text: fmt.Sprint(c.name, n), InputTokens: 3, OutputTokens: 5}, nil
}

func request(seed int) mirror.Request {
	return mirror.Request{Conversation: mirror.NewQuestion("2+2?").Conversation, Seed: int32(seed)}
}

// say returns the text of a reply. It may be called from any goroutine.
func say(t *testing.T, m mirror.Model, req mirror.Request) string {
	t.Helper()
	reply, err := m.Complete(t.Context(), req)
	if err != nil {
		t.Error(err)
	}
	return reply.Text
}

func testReuse(t *testing.T, source string) {
	s := open(t, source)
	model := new(counter)
	equal(t, say(t, s.Journal(Run{ID: "a"}).Wrap("m", model), request(1)), "1")

	later := open(t, source).Journal(Run{ID: "b"})
	same := request(1)
	same.Question = "none of these is sent"
	same.Purpose = mirror.PurposeGuided
	same.Index = 7
	equal(t, say(t, later.Wrap("m", model), same), "1")
	equal(t, later.Reused(), 1)

	for id, want := range map[string]mirror.Usage{"a": {Calls: 1, InputTokens: 3, OutputTokens: 5}, "b": {}} {
		paid, err := s.Paid(t.Context(), id)
		must(t, err)
		equal(t, paid, want)
	}
}

func testIdentity(t *testing.T, source string) {
	journal := open(t, source).Journal(Run{})
	model := new(counter)
	equal(t, say(t, journal.Wrap("other", model), request(1)), "1")
	for i, change := range []func(*mirror.Request){
		func(*mirror.Request) {},
		func(r *mirror.Request) { r.Seed++ },
		func(r *mirror.Request) { r.Messages[0].Content += " " },
		func(r *mirror.Request) { r.Messages[0].Role = "system" },
		func(r *mirror.Request) { r.Temperature = new(0.0) },
		func(r *mirror.Request) { r.Temperature = new(0.7) },
		func(r *mirror.Request) { r.MaxTokens = 9 },
		func(r *mirror.Request) { r.Schema = json.RawMessage(`{}`) },
		func(r *mirror.Request) { r.Extra = map[string]json.RawMessage{"top_p": []byte("1")} },
	} {
		req := request(1)
		change(&req)
		equal(t, say(t, journal.Wrap("m", model), req), fmt.Sprint(i+2))
	}
}

func testErrorsNotKept(t *testing.T, source string) {
	journal := open(t, source).Journal(Run{})
	refused := errors.New("refused")
	refusing := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		return mirror.Reply{Text: "half"}, refused
	})

	_, err := journal.Wrap("m", refusing).Complete(t.Context(), request(1))
	equal(t, errors.Is(err, refused), true)
	equal(t, say(t, journal.Wrap("m", new(counter)), request(1)), "1")
}

func testFreshJournal(t *testing.T, source string) {
	s := open(t, source)
	model := new(counter)
	h := header("a")
	ask := func(h Header) string { return say(t, s.Journal(begin(t, s, h)).Wrap("m", model), request(1)) }
	equal(t, ask(h), "1")
	h.Fresh = true
	equal(t, ask(h), "2")
	equal(t, ask(h), "2") // continued, it keeps its own
	equal(t, ask(header("b")), "2")
}

func testInFlight(t *testing.T, source string) {
	model := &counter{before: func() { time.Sleep(20 * time.Millisecond) }}
	m := open(t, source).Journal(Run{}).Wrap("m", model)
	var wg sync.WaitGroup
	for i := range 60 {
		wg.Go(func() { say(t, m, request(i%3)) })
	}
	wg.Wait()
	equal(t, model.calls.Load(), 3)
}

func testFirstReplyWins(t *testing.T, source string) {
	quick := open(t, source).Journal(Run{}).Wrap("m", &counter{name: "quick"})
	overtaken := &counter{name: "slow", before: func() { say(t, quick, request(1)) }}
	slow := open(t, source).Journal(Run{}).Wrap("m", overtaken)
	equal(t, say(t, slow, request(1)), "quick1")
}

func testStoredWhileStopping(t *testing.T, source string) {
	ctx, stop := context.WithCancel(t.Context())
	m := open(t, source).Journal(Run{}).Wrap("m", &counter{before: stop})
	_, err := m.Complete(ctx, request(1))
	must(t, err)
	equal(t, say(t, m, request(1)), "1")
}

// If this fails, every stored reply would be paid for again.
func TestRequestHashIsPinned(t *testing.T) {
	full := request(42)
	full.Messages = append([]mirror.Message{{Role: "system", Content: "Be <brief> & né"}}, full.Messages...)
	full.Temperature = new(0.7)
	full.MaxTokens = 100
	full.Schema = json.RawMessage(`{"type": "object"}`)
	full.Extra = map[string]json.RawMessage{"top_p": []byte("0.9"), "stop": []byte(`["x"]`)}
	for want, req := range map[string]mirror.Request{
		"c88737a5ebfe041cf65b6502fdd72585f7c1485892d22d81ef62fab70f506124": request(0),
		"ee9bb008b898e1d6930e6e43237acc2a46654dd82b215fd2dab641ade01105bd": full,
	} {
		got, err := hashRequest("m@http://127.0.0.1:8000/v1", req)
		must(t, err)
		equal(t, got, want)
	}
}
