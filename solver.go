package mirror

import (
	"context"
	"errors"
	"slices"

	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/vote"
)

// A Solver answers questions by vote. It is safe for concurrent use.
type Solver struct {
	config   Config // resolved
	kind     kind.Kind
	warnings []string // that every result carries
	then     *Solver  // of config.Then
}

// New returns a Solver. Its error is an [*InputError].
func New(c Config) (*Solver, error) {
	c, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	if err := c.checkModels(); err != nil {
		return nil, err
	}
	if c.Then != nil {
		if err := c.Then.checkModels(); err != nil {
			return nil, refuseThen(err)
		}
	}
	return newSolver(c), nil
}

func (c Config) checkModels() error {
	if slices.ContainsFunc(c.Panel, func(v Voter) bool { return v.Model == nil }) {
		return llm.Refuse("model", "is missing; give one")
	}
	return nil
}

// newSolver returns the Solver of a resolved Config.
func newSolver(c Config) *Solver {
	s := &Solver{config: c, kind: c.kind(), warnings: c.warnings()}
	if c.Then != nil {
		s.then = newSolver(*c.Then)
	}
	return s
}

// Settings returns the settings in force, with the defaults filled in.
func (s *Solver) Settings() Settings { return s.config.Settings }

// Ask is [Solver.Answer] for a question of one turn.
func (s *Solver) Ask(ctx context.Context, question string) (Result, error) {
	return s.Answer(ctx, NewQuestion(question))
}

// AskPair is [Solver.Ask] for a pair, which is judged in both orders under
// [Settings.Swap]. Swapped is the question with the two exchanged.
func (s *Solver) AskPair(ctx context.Context, question, swapped string) (Result, error) {
	q := NewQuestion(question)
	q.Swapped = swapped
	return s.Answer(ctx, q)
}

// Answer answers a question of up to 1 MiB. No call outlives it, and ending ctx ends
// them all.
//
// A vote in which no reply was valid is not an error: its result abstains.
// Answer fails if it refuses the question ([*InputError]), if ctx ends, if a
// call's error is [ErrFatal], or if every call fails. The result then has no
// answer, and tells the error, the votes so far and what was spent.
func (s *Solver) Answer(ctx context.Context, q Question) (Result, error) {
	p, err := s.newPoll(q)
	if err != nil {
		return refusal(err), err
	}
	if err := p.run(ctx); err != nil {
		return p.failure(err), err
	}
	first := p.result()
	if !first.Abstained || s.then == nil {
		return first, nil
	}
	second, err := s.then.Answer(ctx, q.second())
	return second.after(first), err
}

// refusal returns the result of a question on which no vote was taken.
func refusal(err error) Result {
	return Result{
		Abstained: true,
		Compared:  ComparedValue,
		Votes:     []vote.Count{},
		Warnings:  []string{},
		Error:     err.Error(),
	}
}

// after returns r as the result of a chain whose first vote abstained.
func (r Result) after(first Result) Result {
	r.Escalated = true
	r.Calibrated = false // a profile has seen all sorts of questions, and these are the hard ones
	r.First = &FirstVote{Confidence: first.Confidence}
	if first.Answer != "" {
		r.First.Answer = new(first.WithUnit())
	}

	r.Usage.Add(first.Usage)
	r.Steps += first.Steps
	r.Lost += first.Lost
	r.warn(first.Warnings...)
	for i := range first.Trace {
		first.Trace[i].First = true
	}
	r.Trace = slices.Concat(first.Trace, r.Trace)
	return r
}

// suitedTo returns s, or a Solver like it that votes on JSON if a conversation
// asks for JSON or offers tools.
func (s *Solver) suitedTo(conversation Conversation) (*Solver, error) {
	format, ok := kind.FormatFor(conversation)
	if !ok {
		return s, nil
	}
	c := s.config.withFormat(format)
	c.Then = nil     // it suits itself, if it is asked
	c.Examples = nil // the question has been given its own
	if llm.OffersTools(conversation) {
		if c.Profile != nil {
			return nil, contradiction("tools", "without it")
		}
		if !c.AsIs {
			c.Prompts = prompt.Or(c.Prompts, prompt.Tools())
		}
	}

	var warnings []string
	if c.Method == MethodDirect && c.Profile == nil {
		c.Method = MethodSelf
		warnings = append(warnings,
			"the method direct cannot weigh JSON or tool calls, so they were voted on; use the method self")
	}
	if c.Profile == nil && kind.Narrows(s.config.Format) {
		warnings = append(warnings,
			"the request has tools or a response_format, so the kind, choices, pattern and schema were not used")
	}

	c, err := c.Resolve()
	if refused, ok := errors.AsType[*InputError](err); ok && refused.Name == "kind" {
		return nil, contradiction("response_format", "without it")
	}
	if err != nil {
		return nil, err
	}
	c.Then = s.config.Then
	return &Solver{config: c, kind: c.kind(), warnings: append(c.warnings(), warnings...)}, nil
}
