package mirror

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mirror/mirror/vote"
)

// A poll is the vote on one question. This file holds its loop, which is the
// same for every method; count.go holds what it makes of the replies.
type poll struct {
	*Solver
	conversation Conversation
	at           place           // of the question in the conversation
	question     string          // as asked
	posed        string          // as prompts give it, with its labels or schema
	schema       json.RawMessage // for the model to enforce
	constrained  bool            // the conversation itself asks for JSON
	objectOnly   bool            // and takes no other value than an object
	tools        *toolbox        // nil if none may be called

	drawn     int // replies asked for
	steps     int
	usage     Usage
	tokens    int // those of usage, with a guess for each call that reported none
	calls     []Call
	tally     vote.Tally
	byVoter   []vote.Tally
	ballots   []ballot    // the replies received, in order
	due       *comparison // what this wave has given to reflect on
	checklist string
	lastError error // of the latest reply that never came
	stopped   vote.Reason
}

// A comparison is the subject of a reflection.
type comparison struct{ majority, reply ballot }

var errDeadline = errors.New("the vote's deadline passed")

// run draws waves of replies, with reflections between them, until the vote ends.
func (p *poll) run(ctx context.Context) error {
	if p.config.Deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.config.Deadline, errDeadline)
		defer cancel()
	}
	for p.stopped == "" {
		err := p.step(ctx)
		switch {
		case errors.Is(err, errDeadline):
			if p.stopped == "" {
				p.stopped = vote.ReasonDeadline
			}
		case err != nil:
			return err
		}
	}
	if p.tally.Replies() == 0 && p.lastError != nil {
		return fmt.Errorf("every call failed: %w", p.lastError)
	}
	return nil
}

// step draws one wave, decides whether the vote goes on, and reflects if due.
func (p *poll) step(ctx context.Context) error {
	p.due = nil
	for end := p.drawn + p.waveSize(); p.drawn < end; {
		n := p.affordable(end - p.drawn)
		if n == 0 {
			p.stopped = vote.ReasonTokens
			return nil
		}
		if err := p.draw(ctx, n); err != nil {
			return err
		}
	}
	if left := p.settings.Samples - p.drawn; left == 0 || p.untilAllHeard() == 0 {
		p.stopped = p.settings.Stop.Check(&p.tally, left)
	}
	if p.due == nil || p.affordable(1) == 0 || p.stopped != "" && p.settings.Reflect == ReflectDissent {
		return nil
	}
	return p.reflect(ctx, *p.due)
}

// waveSize returns the fewest replies that could end the vote, within the
// width of a wave.
func (p *poll) waveSize() int {
	left := p.settings.Samples - p.drawn
	n := min(max(p.settings.Stop.Needed(&p.tally, left), p.untilAllHeard()), left)
	if p.settings.Method == MethodMirror {
		n = min(n, p.settings.Wave)
	}
	return n
}

// untilAllHeard returns how many more replies it takes to reach every voter
// that has yet to give one.
func (p *poll) untilAllHeard() int {
	voters := len(p.byVoter)
	for n := voters; n > 0; n-- {
		if p.byVoter[(p.drawn+n-1)%voters].Replies() == 0 {
			return n
		}
	}
	return 0
}

// affordable returns how many of n calls the token limit lets start together,
// going by what calls have cost so far.
func (p *poll) affordable(n int) int {
	limit, used := p.config.TokenLimit, p.tokens
	switch {
	case limit == 0:
		return n
	case used >= limit:
		return 0
	case p.usage.Calls == 0:
		return 1
	}
	return min(n, max(1, (limit-used)/max(1, used/p.usage.Calls)))
}

// draw asks for n replies at once. It counts them in the order of asking:
// counted as they arrive, short replies would decide ties.
func (p *poll) draw(ctx context.Context, n int) (fatal error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	purpose, prompt := PurposeSample, p.settings.Prompts.Sample
	if p.checklist != "" {
		purpose, prompt = PurposeGuided, p.settings.Prompts.Guided
	}
	conversation := p.conversation.withText(p.at, slots{question: p.posed, checklist: p.checklist}.fill(prompt))

	type outcome struct {
		call Call
		err  error
	}
	wave := make([]chan outcome, n)
	for i := range wave {
		index, voters := p.drawn+i, len(p.config.Panel)
		req := p.request(conversation, purpose, index)
		req.Schema, req.Index = p.schema, index/voters
		wave[i] = make(chan outcome, 1)
		go func() {
			call, err := complete(ctx, p.config.Panel[index%voters], req, index)
			wave[i] <- outcome{call, err}
		}()
	}
	p.drawn += n
	p.steps++

	// A fatal error does not cancel the rest of the wave: those calls are paid
	// for, and a Model that stores replies should get to store them.
	for _, pending := range wave {
		o := <-pending
		switch end := ending(ctx, o.err); {
		case o.err == nil:
			p.count(o.call)
		case end == nil:
			p.lastError = o.err
			p.record(o.call)
		case fatal == nil:
			fatal = end
		}
	}
	return fatal
}

// reflect has the model compare two replies, and takes up its checklist.
func (p *poll) reflect(ctx context.Context, c comparison) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	prompt := slots{p.posed, p.checklist, c.majority.shown(), c.reply.shown()}.fill(p.settings.Prompts.Reflect)
	req := p.request(p.conversation.forReflection(p.at, prompt, p.tools != nil), PurposeReflect, c.reply.index)
	req.Dissent = c.reply.valid && c.reply.key != c.majority.key
	p.steps++
	call, err := complete(ctx, p.config.Reflector, req, c.reply.index)
	if end := ending(ctx, err); end != nil {
		return end
	}
	call.Majority = &c.majority.index
	if call.Unfinished == "" {
		call.Checklist = readChecklist(call.Text)
	}
	if call.Checklist != "" {
		p.checklist = call.Checklist
	}
	p.record(call)
	return nil
}

// ending returns the error that ends the vote, if a call's error does.
func ending(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(ctx), errDeadline) && !errors.Is(err, errDeadline) && !errors.Is(err, context.DeadlineExceeded):
		return nil // a true failure, which the deadline must not hide
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, ErrFatal):
		return err
	}
	return nil
}

func (p *poll) request(c Conversation, purpose Purpose, index int) Request {
	return Request{
		Conversation: c,
		Temperature:  p.settings.Temperature,
		MaxTokens:    p.settings.MaxTokens,
		Seed:         p.seed(string(purpose), index),
		Question:     p.question,
		Purpose:      purpose,
		Index:        index,
	}
}

// complete makes one call and returns its record.
func complete(ctx context.Context, to Voter, req Request, index int) (Call, error) {
	call := Call{Purpose: req.Purpose, Index: index, Model: to.Name, Seed: req.Seed}
	reply, err := to.Model.Complete(ctx, req)
	switch {
	case err != nil:
		call.Error = err.Error()
		return call, err
	case len(reply.Text) > MaxReplyBytes:
		reply.Text, reply.Unfinished = clip(reply.Text, MaxReplyBytes), "length"
		reply.Warnings = []string{fmt.Sprintf("a reply was over the limit of %d MiB and cast no vote; cap the tokens", MaxReplyBytes>>20)}
	}
	call.Reply = reply
	return call, nil
}

// seed returns 31 bits that depend on the run's seed, the question, a use and
// an index. The method has no part in it, so methods share their replies.
// Stored replies are found by their seeds, so this must never change.
func (p *poll) seed(use string, index int) int32 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %d %s", p.config.Seed, use, index, p.question))
	return int32(binary.BigEndian.Uint32(sum[:]) >> 1)
}
