package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/vote"
)

// A reply is a ballot with the calls that it took.
type reply struct {
	*kind.Ballot
	call        *Call
	restatement *Call
	comparisons []*Call // that counting it called for
	err         error   // of the call that failed
}

// draw asks for n replies, as many at once as the token limit allows. It yields
// them in the order of asking: counted as they arrive, short replies would
// decide ties. A failed call is only recorded, unless its error ends the vote.
// That error comes last, since the calls beside it are paid for, and a Model
// that stores replies should get to store them.
func (p *poll) draw(ctx context.Context, n int) iter.Seq2[*reply, error] {
	return func(yield func(*reply, error) bool) {
		var fatal error
		for end := p.drawn + n; p.drawn < end && fatal == nil; {
			var flight []chan *reply
			flight, fatal = p.launch(ctx, p.affordable(end-p.drawn))
			for _, pending := range flight {
				r := <-pending
				if r.err != nil {
					fatal = cmp.Or(fatal, p.lose(ctx, r))
				} else if !yield(r, nil) {
					return
				}
				fatal = cmp.Or(fatal, p.fatal)
			}
		}
		if fatal != nil {
			yield(nil, fatal)
		}
	}
}

// lose accounts for a reply that cannot be counted. It returns the error that ends
// the vote, if there is one.
func (p *poll) lose(ctx context.Context, r *reply) error {
	fatal := ending(ctx, r.err)
	if fatal == nil {
		p.lastError = r.err
	}
	if fatal == nil || r.call.Error == "" { // or the reply came, and its restatement failed
		p.record(r.call)
	}
	return fatal
}

// launch starts the calls for the next n replies.
func (p *poll) launch(ctx context.Context, n int) ([]chan *reply, error) {
	if n == 0 {
		return nil, errTokens
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var flight []chan *reply
	spare := (p.config.TokenLimit - p.tokens) / n
	for range n {
		ballot := p.newBallot(p.drawn)
		req := p.sampleRequest(ballot)
		pending := make(chan *reply, 1)
		go func() { pending <- p.hear(ctx, ballot, req, spare) }()
		flight = append(flight, pending)
		p.drawn++
	}
	p.steps++
	return flight, nil
}

// sampleRequest returns the request for a reply, which is guided if there is a checklist.
func (p *poll) sampleRequest(b *kind.Ballot) Request {
	purpose, template := PurposeSample, p.config.Prompts.Sample
	if p.checklist != "" {
		purpose, template = PurposeGuided, p.config.Prompts.Guided
	}
	question := p.posed(b.Question)
	text := prompt.Slots{Question: question, Checklist: p.checklist}.Fill(template)

	req := p.request(llm.WithText(p.question.Conversation, text), purpose, b.Index)
	req.Index = b.Index / len(p.config.Panel)
	req.Attachments = p.question.Attachments
	req.Prefix = p.prefix(text, question)
	req.Schema = p.schema
	req.Logprobs = kind.Logprobs(p.counter)
	req.Brief = p.config.Method == MethodDirect && template == p.kind.Prompts(true).Sample
	return req
}

// hear gets one reply and reads it. Spare is its share of the token limit. It runs
// beside the others of its wave, so it changes nothing in p.
func (p *poll) hear(ctx context.Context, b *kind.Ballot, req Request, spare int) *reply {
	r := &reply{Ballot: b}
	r.call, r.err = complete(ctx, p.voter(b.Index), req, b.Index)
	b.Reply = r.call.Reply
	if r.err != nil || b.Unfinished != "" {
		return r
	}

	p.counter.Read(b)
	switch {
	case p.mayBeStopped() && b.OnlyWorking():
		b.Void()
		b.Warn("a reply ended before it stated an answer, and cast no vote; " +
			"a stop string of the request may have cut it")
	case b.Unsure():
		p.restate(ctx, r, spare)
	}
	return r
}

// mayBeStopped reports whether a stop string may cut replies that are asked to close
// with a statement. Few services say when one did, and what comes before the cut is
// working, in which any value is a step.
func (p *poll) mayBeStopped() bool {
	return llm.HasStop(p.question.Conversation) && strings.Contains(p.config.Prompts.Sample, prompt.Statement)
}

// reflect has the model compare two replies, and takes up its checklist.
func (p *poll) reflect(ctx context.Context, majority, dissent *kind.Ballot) error {
	if p.affordable(1) == 0 {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	reflector := p.config.Reflector
	if reflector.Model == nil {
		reflector = p.config.Panel[0]
	}

	p.steps++
	call, err := complete(ctx, reflector, p.reflectRequest(majority, dissent), dissent.Index)
	if fatal := ending(ctx, err); fatal != nil {
		return fatal
	}
	call.Majority = new(majority.Index)
	if call.Unfinished == "" {
		call.Checklist = prompt.ReadChecklist(answer.Visible(call.Text))
	}
	if p.config.Swap != nil {
		call.Checklist = prompt.WithoutPositions(call.Checklist, p.config.Choices)
	}
	p.checklist = cmp.Or(call.Checklist, p.checklist)
	p.record(call)
	return nil
}

func (p *poll) reflectRequest(majority, dissent *kind.Ballot) Request {
	slots := prompt.Slots{
		Question:  p.posed(p.text),
		Checklist: p.checklist,
		Majority:  majority.Shown(),
		Reply:     dissent.Shown(),
	}
	if p.lead.Remark != nil {
		slots.Reply += p.lead.Remark(majority, dissent)
	}
	text := slots.Fill(p.config.Prompts.Reflect)

	req := p.request(llm.ForReflection(p.question.Conversation, text), PurposeReflect, dissent.Index)
	req.Attachments = p.question.Attachments
	req.Prefix = p.prefix(text, slots.Question)
	req.Dissent = dissent.Dissents(majority)
	return req
}

func (p *poll) request(c Conversation, purpose Purpose, index int) Request {
	return Request{
		Conversation:   c,
		Params:         p.params,
		Temperature:    p.config.Temperature,
		AnyTemperature: *p.config.Temperature == defaultTemperature,
		MaxTokens:      p.config.MaxTokens,
		Seed:           p.seed(string(purpose), index),
		Question:       p.text,
		Purpose:        purpose,
		Index:          index,
	}
}

// prefix returns the opening that a prompt shares with the others that pose the
// same question, unless no two calls will send it.
func (p *poll) prefix(text, question string) string {
	if p.config.Samples <= p.config.seats() || p.config.Method == MethodDirect {
		return ""
	}
	return prompt.SharedPrefix(p.config.Prompts, text, question)
}

// seed returns 31 bits that depend on the run's seed, the question, a use and
// an index. The method has no part in it, so methods share their replies.
// Stored replies are found by their seeds, so this must never change.
func (p *poll) seed(use string, index int) int32 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %d %s", p.config.Seed, use, index, p.text))
	return int32(binary.BigEndian.Uint32(sum[:]) >> 1)
}

// complete makes one call and returns its record.
func complete(ctx context.Context, to Voter, req Request, index int) (*Call, error) {
	call := &Call{Purpose: req.Purpose, Index: index, Model: to.Name, Seed: req.Seed}
	reply, err := to.Model.Complete(ctx, req)
	if err != nil {
		call.Error = err.Error()
		return call, err
	}
	if len(reply.Text) > llm.MaxReplyBytes {
		const warning = "a reply was over the limit of %d MiB and cast no vote; cap the tokens"
		reply.Text = prompt.Clip(reply.Text, llm.MaxReplyBytes)
		reply.Unfinished = "length"
		reply.Warnings = []string{fmt.Sprintf(warning, llm.MaxReplyBytes>>20)}
	}
	call.Reply = reply
	return call, nil
}

// A limitError cuts a vote short.
type limitError vote.Reason

func (e limitError) Error() string { return "the vote's " + string(e) + " passed" }

const (
	errDeadline = limitError(vote.ReasonDeadline)
	errTokens   = limitError(vote.ReasonTokens)
)

// ending returns the error that ends the vote, if a call's error does.
func ending(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	timedOut := errors.Is(err, errDeadline) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case errors.Is(context.Cause(ctx), errDeadline) && !timedOut:
		return nil // a true failure, which the deadline must not hide
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, ErrFatal):
		return err
	}
	return nil
}
