package mirror_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/vote"
)

func withScan(name, digest string) mirror.Question {
	q := mirror.NewQuestion(question)
	q.Attachments = []mirror.Attachment{{Name: name, MediaType: "image/png", SHA256: digest}}
	return q
}

func TestHash(t *testing.T) {
	pair := mirror.NewQuestion(question)
	pair.Swapped = "Many how?"
	hashes := map[string]bool{}
	for _, q := range []mirror.Question{
		mirror.NewQuestion(question),
		mirror.NewQuestion("How much?"),
		pair,
		withScan("a.png", "01"),
		withScan("a.png", "02"),
		conversationOf(t, `{"role":"system","content":"Count."},{"role":"user","content":"How many?"}`, ""),
		conversationOf(t, `{"role":"user","content":"How many?"}`, `"top_p":0.5`),
	} {
		if hashes[q.Hash()] {
			t.Errorf("%+v has the hash of another", q)
		}
		hashes[q.Hash()] = true
	}

	renamed := withScan("b.png", "01")
	renamed.Then = &pair
	if !hashes[renamed.Hash()] {
		t.Error("a name or a second wording changed the hash")
	}
	// This is the SHA-256 of {"messages":[{"content":"How many?","role":"user"}]} and a newline.
	const stored = "b4af8cd3e09a5f8c8c983cbb7bbba3e176401491a2b4da5a3746407c876f0d19"
	if got := mirror.NewQuestion(question).Hash(); got != stored {
		t.Errorf("the hash has changed to %s", got)
	}
}

func TestAttachmentsReachRepliesAndReflections(t *testing.T) {
	model := play("1 2 1 1 1 1 1 1 1 1")
	r, err := newSolver(t, mirror.Config{Model: model}).Answer(t.Context(), withScan("a.png", "01").WithText(""))
	if err != nil || r.Reflections == 0 {
		t.Fatalf("%+v, %v", r, err)
	}
	for _, req := range model.requests {
		if len(req.Attachments) != 1 {
			t.Errorf("the %s call %d has %d attachments", req.Purpose, req.Index, len(req.Attachments))
		}
	}
}

func TestTheSecondVoteIsAskedInItsOwnWords(t *testing.T) {
	second := play("2 2 2 2")
	config := mirror.Config{Model: play("1 1 1 1"), MinConfidence: 0.9, Then: &mirror.Config{Model: second}}
	q := mirror.NewQuestion(question)
	q.Then = new(q.WithText("Count them."))
	r, err := newSolver(t, config).Answer(t.Context(), q)
	if err != nil || r.Answer != "2" || !strings.HasPrefix(second.requests[0].Text(), "Count them.") {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAFailedVoteKeepsItsTally(t *testing.T) {
	settings := mirror.Settings{Method: mirror.MethodSelf, Samples: 5, Stop: vote.Never}
	r, err := newSolver(t, mirror.Config{Model: play("1 2 1 1 !!"), Settings: settings}).Ask(t.Context(), question)
	if !errors.Is(err, mirror.ErrFatal) || r.Error == "" || !r.Abstained || r.Answer != "" || r.Confidence != 0 {
		t.Errorf("%+v, %v", r, err)
	}
	if len(r.Votes) != 2 || r.Votes[0].Answer != "1" || r.Votes[0].Count != 3 || r.Samples != 4 {
		t.Errorf("the votes are %v of %d", r.Votes, r.Samples)
	}
}
