package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/vote"
)

// loop draws replies, counts them and reflects on dissent until the vote ends. It
// is the same for every method and every kind of answer.
func (p *poll) loop(ctx context.Context) error {
	always := p.config.Reflect == ReflectAlways
	for p.stopped == "" {
		var majority, dissent *kind.Ballot // what this wave gives to reflect on
		for reply, err := range p.draw(ctx, p.waveSize()) {
			if err != nil {
				return err
			}
			leader := p.majority(reply.Index)
			p.count(ctx, reply)
			if dissent == nil && leader != nil && (always || reply.Dissents(leader)) {
				majority, dissent = leader, reply.Ballot
			}
		}

		p.stopped = p.stop()
		if p.config.Method == MethodMirror && dissent != nil && (always || p.stopped == "") {
			if err := p.reflect(ctx, majority, dissent); err != nil {
				return err
			}
		}
	}
	return nil
}

// A poll is the vote on one question.
type poll struct {
	*Solver
	question Question        // with the system prompt
	text     string          // of the question
	demands  string          // what prompts add to that: the labels or the schema
	examples string          // what they show before it
	schema   json.RawMessage // for the model to enforce
	unlike   string          // why the profile does not hold for the question
	counter  kind.Counter

	drawn     int            // replies asked for
	replies   []*reply       // replies received, in order
	ballots   []*kind.Ballot // of those
	lead      kind.Lead
	checklist string
	stopped   vote.Reason

	params   []string                   // the fields of the question that come from Settings.Params
	verdicts map[[2]string]kind.Verdict // of the comparisons so far
	fatal    error                      // of a comparison, if that ends the vote
	ledger
}

// newPoll checks a question, and prepares the vote on it.
func (s *Solver) newPoll(q Question) (*poll, error) {
	q, unlike, err := s.config.fit(s.config.withExamples(q))
	if err != nil {
		return nil, err
	}
	if err := q.check(s.config.Settings); err != nil {
		return nil, err
	}
	s, err = s.suitedTo(q.Conversation)
	if err != nil {
		return nil, err
	}
	c := &s.config
	if c.System != "" {
		q.Messages = slices.Concat([]Message{{Role: "system", Content: c.System}}, q.Messages)
	}

	p := &poll{Solver: s, question: q, text: q.Text(), unlike: unlike, verdicts: map[[2]string]kind.Verdict{}}
	p.question.Conversation, p.params = llm.WithParams(q.Conversation, c.Params)
	p.examples = wordExamples(q.Examples, s.kind)
	p.demands = s.kind.Demands(c.Descriptions)
	// A conversation that carries the schema needs it no second time, unless a
	// profile was fitted on prompts that show it.
	if _, carried := llm.WantsJSON(q.Conversation); c.Schema != nil && (!carried || c.Profile != nil) {
		p.schema, _ = json.Marshal(c.Schema) // compact, so that how it was saved changes no prompt
		p.demands = kind.DemandSchema(p.schema)
	}
	if c.AsIs {
		p.demands = ""
	}

	setup := kind.Setup{
		Conversation: q.Conversation,
		AsIs:         c.AsIs,
		Direct:       c.Method == MethodDirect,
		Capped:       c.MaxTokens > 0,
	}
	if c.Swap != nil {
		setup.Pair = c.Choices[:2]
	}
	p.counter, err = kind.NewCounter(s.kind, setup)
	return p, err
}

// run runs the loop within the deadline. A vote that a limit cuts short has a result.
func (p *poll) run(ctx context.Context) error {
	if p.config.Deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.config.Deadline, errDeadline)
		defer cancel()
	}
	err := p.loop(ctx)
	limit, cut := errors.AsType[limitError](err)
	if err != nil && !cut {
		return err
	}
	if p.stopped == "" {
		p.stopped = vote.Reason(limit)
	}
	if len(p.ballots) == 0 && p.lastError != nil {
		return fmt.Errorf("every call failed: %w", p.lastError)
	}
	return nil
}

// majority returns a reply that holds the leading answer, picked at random for
// the reply with the given index, or nil if no vote has been cast.
func (p *poll) majority(index int) *kind.Ballot {
	holders := p.lead.Holders
	if len(holders) == 0 {
		return nil
	}
	return holders[int(p.seed("majority", index))%len(holders)]
}

// count adds a reply to the vote, and its calls to the ledger.
func (p *poll) count(ctx context.Context, r *reply) {
	p.replies = append(p.replies, r)
	p.ballots = append(p.ballots, r.Ballot)
	p.lead = p.counter.Count(p.ballots, func(earlier, text string, of *kind.Ballot) kind.Verdict {
		return p.compare(ctx, r, earlier, text, of)
	})

	r.call.Reply = r.Reply // counting may have added a warning
	p.record(r.call)
	if r.restatement != nil {
		p.addRestatingStep()
		p.record(r.restatement)
	}
	for _, call := range r.comparisons {
		p.steps++
		p.record(call)
	}
}

// stop returns why the vote ends, or "" if it goes on.
func (p *poll) stop() vote.Reason {
	left := p.config.Samples - p.drawn
	switch {
	case left > 0 && p.untilAllHeard() > 0:
		return ""
	case p.lead.Final:
		return vote.ReasonDecided
	}
	return p.lead.Firm.Check(p.config.Stop, left)
}

// waveSize returns the fewest replies that could end the vote, within the
// width of a wave.
func (p *poll) waveSize() int {
	left := p.config.Samples - p.drawn
	if p.config.Method == MethodDirect && (p.lead.Final || len(p.ballots) == 0) {
		return min(p.untilAllHeard(), left)
	}
	n := max(p.lead.Firm.Needed(p.config.Stop, left), p.untilAllHeard())
	if p.config.Method == MethodMirror {
		n = min(n, p.config.Wave)
	}
	return min(n, left)
}

// untilAllHeard returns how many more replies it takes to reach every voter
// that has yet to give one, in each order of a swapped pair.
func (p *poll) untilAllHeard() int {
	seats := p.config.seats()
	for n := seats; n > 0; n-- {
		seat := (p.drawn + n - 1) % seats
		if !slices.ContainsFunc(p.ballots, func(b *kind.Ballot) bool { return b.Seat == seat }) {
			return n
		}
	}
	return 0
}

// newBallot returns the blank ballot of a reply. Voters take turns, and every
// second reply of each sees a pair in the other order.
func (p *poll) newBallot(index int) *kind.Ballot {
	b := &kind.Ballot{Index: index, Seat: index % p.config.seats(), Question: p.text}
	if b.Seat >= len(p.config.Panel) {
		b.Question = p.question.Swapped
		b.Swapped = true
	}
	return b
}

// voter returns the one who gives the reply with an index.
func (p *poll) voter(index int) Voter { return p.config.Panel[index%len(p.config.Panel)] }

// posed returns a question with its examples, and its labels or schema. Under direct or beside
// examples those come first, where a server's prefix cache keeps them from one question to the next.
func (p *poll) posed(question string) string {
	question = p.examples + question
	if p.demands != "" && (p.config.Method == MethodDirect || p.examples != "") {
		return strings.TrimSpace(p.demands) + "\n\n" + question
	}
	return question + p.demands
}
