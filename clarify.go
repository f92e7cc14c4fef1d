package mirror

import (
	"context"
	"errors"

	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
)

// This file holds the two short calls that settle what the rules cannot. If one
// fails, nothing is guessed: the reply is invalid, or the two texts disagree.

// restate asks the model that wrote an unsure reply what it answered. Spare is the
// reply's share of the token limit. The rules' guess votes only if no model can be asked.
func (p *poll) restate(ctx context.Context, r *reply, spare int) {
	if p.config.Restate == RestateNever {
		r.call.Guessed = true
		return
	}
	if p.config.TokenLimit > 0 && p.cost(r.call) >= spare {
		r.Void()
		r.Warn("an unclear reply cast no vote, as no tokens were left to restate it; raise the token limit")
		return
	}

	text, part := r.RestatePrompt()
	call, err := p.clarify(ctx, PurposeRestate, r.Index, text, part)
	switch fatal := ending(ctx, err); {
	case errors.Is(err, errors.ErrUnsupported):
		r.call.Guessed = true
		return
	case fatal != nil && !errors.Is(fatal, errDeadline):
		r.err = err
		return
	}

	r.restatement = call
	if err == nil && call.Unfinished == "" && r.Restate(call.Text) {
		r.call.Restated = true
		call.Answer = r.Answer
		return
	}
	r.Void()
	if err == nil {
		r.Warn("an unclear reply cast no vote, as its restatement could not be read; " +
			`ask for replies that end with "So the answer is", or use a larger model`)
	}
}

// compare asks the model that wrote a reply whether its text gives the same answer as
// an earlier one. It asks once for each pair, and adds the call to the reply being counted.
func (p *poll) compare(ctx context.Context, counting *reply, earlier, text string, of *kind.Ballot) kind.Verdict {
	pair := [2]string{earlier, text}
	if verdict, ok := p.verdicts[pair]; ok {
		return verdict
	}
	if p.config.Restate == RestateNever {
		return kind.Unasked
	}
	p.verdicts[pair] = kind.Different
	if p.fatal != nil {
		return kind.Different
	}
	if p.config.TokenLimit > 0 && p.tokens+p.cost(counting.call) >= p.config.TokenLimit {
		counting.Warn("two answers were left apart, as no tokens were left to compare them; raise the token limit")
		return kind.Different
	}

	call, err := p.clarify(ctx, PurposeCompare, of.Index, prompt.Compare(of.Question, earlier, text), earlier, text)
	if errors.Is(err, errors.ErrUnsupported) {
		p.verdicts[pair] = kind.Unasked
		return kind.Unasked
	}
	p.fatal = ending(ctx, err)
	if p.fatal != nil {
		return kind.Different
	}

	counting.comparisons = append(counting.comparisons, call)
	if call.Unfinished == "" {
		call.Answer = kind.ReadComparison(call.Text)
	}
	if call.Answer == "yes" {
		p.verdicts[pair] = kind.Same
	}
	return p.verdicts[pair]
}

// clarify makes a short call, to the model that gave the reply with an index.
func (p *poll) clarify(ctx context.Context, purpose Purpose, index int, text string, about ...string) (*Call, error) {
	req := p.request(llm.Aside(p.question.Conversation, text), purpose, index)
	req.About = about
	req.Temperature = new(0.0)
	req.AnyTemperature = true
	if req.MaxTokens > 0 {
		req.MaxTokens = max(req.MaxTokens, 64) // a cap that suits one label leaves no room for JSON
	}
	return complete(ctx, p.voter(index), req, index)
}
