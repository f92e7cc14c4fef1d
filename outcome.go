package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/vote"
)

// A ledger is the account of a vote's calls.
type ledger struct {
	calls     []*Call
	usage     Usage
	tokens    int // those of usage, with a guess for each call that reported none
	steps     int
	restating int   // the latest step that was one of restatements
	lastError error // of the latest reply that never came
}

// addRestatingStep counts the restatements of one wave as one step.
func (l *ledger) addRestatingStep() {
	if l.restating != l.steps {
		l.steps++
		l.restating = l.steps
	}
}

// record adds a finished call to the trace and the cost.
func (p *poll) record(call *Call) {
	p.calls = append(p.calls, call)
	p.usage.Add(call.Usage())
	p.tokens += p.cost(call)
	if p.config.Observe != nil {
		sofar := p.result()
		p.config.Observe(*call, sofar)
	}
}

// cost returns the tokens of a call, or a guess if it reported none.
func (p *poll) cost(call *Call) int {
	const bytesInToken = 4
	guess := (len(p.text) + len(p.examples) + len(p.demands) + len(call.Text)) / bytesInToken
	return cmp.Or(call.InputTokens+call.OutputTokens, guess)
}

// affordable returns how many of n calls the token limit lets start together,
// going by what calls have cost so far.
func (p *poll) affordable(n int) int {
	left := p.config.TokenLimit - p.tokens
	switch {
	case p.config.TokenLimit == 0:
		return n
	case left <= 0:
		return 0
	case p.usage.Calls == 0:
		return 1
	}
	each := max(1, p.tokens/p.usage.Calls)
	return min(n, max(1, left/each))
}

// result returns the vote as it stands.
func (p *poll) result() Result {
	r := p.account()
	if len(p.lead.Holders) == 0 {
		if r.Samples > 0 && len(r.Warnings) == 0 {
			r.warn("no reply to the question held " + kind.Sought(p.config.Format, p.question.Conversation))
		}
		p.warnOfGuesses(&r)
		r.warn(p.lead.Warnings...)
		return r
	}

	declare(&r, p.lead)
	if p.lead.Odds == nil {
		p.weigh(&r)
	}
	p.warnOfGuesses(&r)
	r.warn(p.lead.Warnings...)
	if p.config.Method == MethodDirect && p.lead.Odds == nil && *p.config.Temperature == 0 {
		r.warn(repeatsItself)
	}
	p.judge(&r)
	return r
}

// failure returns the result of a vote that an error has ended. It has no answer.
func (p *poll) failure(err error) Result {
	r := p.account()
	r.Stopped = ""
	r.Error = err.Error()
	return r
}

// account returns a result that has the tally and the calls, but no answer yet.
func (p *poll) account() Result {
	tally, voters := p.tally()
	r := Result{
		Abstained: true,
		Compared:  cmp.Or(p.lead.Compared, ComparedValue),
		Votes:     tally.Counts(),
		Scores:    tally.Scores(),
		Samples:   tally.Replies(),
		Voters:    voters,
		Stopped:   p.stopped,
		Checklist: p.checklist,
		Examples:  p.question.exampleRows(),
		Usage:     p.usage,
		Steps:     p.steps,
		Warnings:  append([]string{}, p.warnings...),
	}
	for _, reply := range p.replies {
		r.addReply(reply.call)
	}
	for _, call := range p.calls {
		r.addCall(call)
		if p.config.Trace {
			r.Trace = append(r.Trace, *call)
		}
	}
	return r
}

// tally counts the ballots, in all and for each voter of a panel. It spells the
// answers of their calls as the tally does, since a later reply can change which agree.
func (p *poll) tally() (all vote.Tally, voters []VoterResult) {
	byVoter := make([]vote.Tally, len(p.config.Panel))
	for _, r := range p.replies {
		own := &byVoter[r.Index%len(byVoter)]
		if !r.Valid() {
			r.call.Answer = ""
			all.AddInvalid()
			own.AddInvalid()
			continue
		}
		spelling := r.Answer
		if r.TallyKey() == p.lead.Key {
			spelling = p.lead.Answer
		}
		r.call.Answer = all.Add(r.TallyKey(), spelling)
		own.Add(r.TallyKey(), r.call.Answer)
	}

	if len(byVoter) > 1 {
		for i, own := range byVoter {
			name := p.config.Panel[i].Name
			voters = append(voters, VoterResult{Model: name, Votes: own.Counts(), Samples: own.Replies()})
		}
	}
	return all, voters
}

// addReply counts how a reply was read.
func (r *Result) addReply(call *Call) {
	if call.Answer == "" {
		r.Invalid++
	}
	if call.Restated {
		r.Restated++
	}
	if call.Guessed {
		r.Guessed++
	}
}

// addCall counts a call, and warns of what went wrong in it.
func (r *Result) addCall(call *Call) {
	r.warn(call.Warnings...)
	if call.Error != "" {
		r.Lost++
		if call.Purpose.IsReply() {
			r.Failed++
		}
		r.warn("a call failed: " + call.Error)
		return
	}

	cutOff := "a reply was cut off and cast no vote; raise the cap on tokens"
	switch call.Purpose {
	case PurposeRestate:
		r.Restatements++
		return // its reply has the warning
	case PurposeCompare:
		r.Comparisons++
		if call.Answer == "" {
			r.warn("two answers were left apart, as their comparison was neither yes nor no; use a larger model")
		}
		return
	case PurposeReflect:
		r.Reflections++
		cutOff = "a reflection was cut off and gave no checklist; raise the cap on tokens"
	}
	if call.Unfinished == "length" {
		r.warn(cutOff)
	} else if call.Unfinished != "" && len(call.Warnings) == 0 {
		r.warn(fmt.Sprintf("the service withheld a reply (%.40s)", call.Unfinished))
	}
}

// warn adds the warnings that r does not have yet.
func (r *Result) warn(warnings ...string) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}

// declare makes l the answer of r. It need not be the one given most often.
func declare(r *Result, l kind.Lead) {
	r.Answer = l.Answer
	r.Unit = l.Unit
	r.Sentence = l.Sentence
	r.Reply = answer.Visible(l.Winner.Text)
	if l.Unwritten {
		r.Reply = l.Answer
	}
	r.ToolCalls = l.Winner.Calls()
	r.Tie = l.Tie
	r.Free = l.Free
	r.TextFields = l.Text
	r.Flipped = l.Flipped

	winner := vote.Count{Answer: l.Answer, Key: l.Key}
	if i := slices.IndexFunc(r.Votes, func(c vote.Count) bool { return c.Key == l.Key }); i >= 0 {
		winner.Count = r.Votes[i].Count
		r.Votes = slices.Delete(r.Votes, i, i+1)
	}
	r.Votes = slices.Insert(r.Votes, 0, winner)

	if l.Agreeing != nil {
		r.Fields = map[string]float64{}
		for field, replies := range l.Agreeing {
			r.Fields[field] = float64(replies) / float64(r.Samples)
		}
	}
	if l.Odds != nil {
		scores := l.Odds.Scores
		scores.AnsNum = r.Scores.AnsNum
		r.Scores = scores
		r.Confidence = scores.Agreement
		r.Probabilities = l.Odds.Probabilities
	}
}

// weigh gives a vote its confidence, toward which a reply and its copies count once.
func (p *poll) weigh(r *Result) {
	greedy := *p.config.Temperature == 0
	repeats, repeatedSupport := p.lead.Repeats(p.ballots, greedy)
	support := p.lead.Support - repeatedSupport
	replies := r.Samples - repeats

	r.Repeated = repeats
	r.Confidence = vote.Confidence(support, replies)
	r.Scores.Agreement = support / float64(replies)
	r.Scores.FSD = max(0, p.lead.Support-float64(p.lead.Firm.Second)) / float64(r.Samples)
	if !greedy && 2*repeats >= r.Samples {
		r.warn("most replies are byte-identical, and count once toward the confidence; " +
			"check the temperature, and for a cache or a fixed seed on the server")
	}
}

// warnOfGuesses warns if the guesses, all given to one rival, would have kept the
// leader from winning.
func (p *poll) warnOfGuesses(r *Result) {
	if r.Guessed == 0 {
		return
	}
	var sure []*kind.Ballot
	for _, reply := range p.replies {
		if !reply.call.Guessed {
			sure = append(sure, reply.Ballot)
		}
	}
	if kind.Margin(sure, p.lead.Key) > r.Guessed {
		return
	}
	cure := `ask for replies that end with "So the answer is"`
	if p.config.Restate == RestateNever {
		cure = "set restate to unsure, or " + cure
	}
	r.warn("the answers of some replies were guessed, enough to have changed the winner; " + cure)
}
