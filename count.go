package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/vote"
)

// A ballot is a reply and what it voted for.
type ballot struct {
	index int
	reply Reply
	valid bool
	key   string
}

// shown returns the reply as a reflection sees it.
func (b ballot) shown() string {
	lines := []string{answer.Visible(b.reply.Text)}
	for _, c := range b.reply.ToolCalls {
		lines = append(lines, fmt.Sprintf("Tool call: %s(%s)", c.Name, c.Arguments))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// read returns the answer that a reply votes for.
func (p *poll) read(r Reply) (answer.Answer, bool) {
	switch {
	case r.Unfinished != "":
		return answer.Answer{}, false
	case len(r.ToolCalls) > 0 && p.tools != nil:
		return p.tools.read(r.ToolCalls)
	case p.tools != nil && (p.tools.required || !p.constrained):
		return noCall, !p.tools.required && answer.Visible(r.Text) != ""
	}
	a, ok := p.reader.Read(p.question, r.Text)
	return a, ok && (!p.objectOnly || strings.HasPrefix(a.Text, "{"))
}

// count adds a reply to the tally, and notes if it calls for a reflection.
func (p *poll) count(call Call) {
	a, valid := p.read(call.Reply)
	b := ballot{index: call.Index, reply: call.Reply, valid: valid, key: a.Key}

	if leader, ok := p.tally.Leader(); ok && p.due == nil && p.settings.Method == MethodMirror {
		if p.settings.Reflect == ReflectAlways || valid && a.Key != leader.Key {
			holders := p.holders(leader.Key)
			p.due = &comparison{majority: holders[int(p.seed("majority", b.index))%len(holders)], reply: b}
		}
	}

	voter := &p.byVoter[b.index%len(p.byVoter)]
	if valid {
		call.Answer = p.tally.Add(a.Key, a.Text)
		voter.Add(a.Key, call.Answer)
	} else {
		p.tally.AddInvalid()
		voter.AddInvalid()
	}
	p.ballots = append(p.ballots, b)
	p.record(call)
}

// holders returns the ballots cast for an answer.
func (p *poll) holders(key string) []ballot {
	return slices.DeleteFunc(slices.Clone(p.ballots), func(b ballot) bool { return !b.valid || b.key != key })
}

// record adds a finished call to the trace and the cost.
func (p *poll) record(call Call) {
	p.calls = append(p.calls, call)
	p.usage.Calls++
	p.usage.InputTokens += call.InputTokens
	p.usage.OutputTokens += call.OutputTokens
	p.tokens += cmp.Or(call.InputTokens+call.OutputTokens, (len(p.posed)+len(call.Text))/4)
	if p.config.Observe != nil {
		p.config.Observe(call, p.result())
	}
}

// result returns the vote as it stands.
func (p *poll) result() Result {
	r := Result{
		Confidence: p.tally.Confidence(),
		Abstained:  true,
		Tie:        p.tally.Tie(),
		Votes:      p.tally.Counts(),
		Scores:     p.tally.Scores(),
		Samples:    p.tally.Replies(),
		Stopped:    p.stopped,
		Checklist:  p.checklist,
		Usage:      p.usage,
		Steps:      p.steps,
	}
	for _, c := range p.calls {
		switch sample, failed := c.Purpose != PurposeReflect, c.Error != ""; {
		case sample && failed:
			r.Failed++
		case sample && c.Answer == "":
			r.Invalid++
		case !sample && !failed:
			r.Reflections++
		}
	}
	r.Warnings = p.resultWarnings()
	if leader, ok := p.tally.Leader(); ok {
		reply := p.holders(leader.Key)[0].reply
		r.Answer, r.Reply, r.ToolCalls = leader.Answer, answer.Visible(reply.Text), reply.ToolCalls
		p.judge(&r)
		if p.settings.Kind == answer.JSON {
			r.Fields = fieldAgreement(r)
		}
	}
	if len(p.byVoter) > 1 {
		for i, t := range p.byVoter {
			r.Voters = append(r.Voters, VoterResult{p.config.Panel[i].Name, t.Counts(), t.Replies()})
		}
	}
	if p.config.Trace {
		r.Trace = slices.Clip(p.calls)
	}
	return r
}

// judge calibrates the confidence in an answer and decides whether to abstain.
func (p *poll) judge(r *Result) {
	r.Abstained = false
	if profile := p.config.Profile; profile != nil {
		chance, under := profile.Apply(r.Confidence)
		// The profile has seen only votes that ran their course, with every call.
		// A lost reply may be the one voter who would have disagreed, and a lost
		// reflection changes the replies after it.
		lost := r.Usage.Calls > r.Samples+r.Reflections
		cutShort := p.stopped == "" || p.stopped == vote.ReasonDeadline || p.stopped == vote.ReasonTokens
		if !cutShort && !lost {
			r.Confidence, r.Calibrated = chance, true
		}
		r.Abstained = under || lost && profile.Guarantee != nil
	}
	r.Abstained = r.Abstained || r.Confidence < p.config.MinConfidence
}
