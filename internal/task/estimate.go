package task

import (
	"cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/provider"
)

// What an estimate assumes of tokens, which only a model can count.
const (
	mostBytes, fewestBytes = 5, 3     // in a token
	reflectionTokens       = 600      // in its instructions and checklist
	shortReply, longReply  = 10, 1000 // tokens in a reply that explains itself, where no cap says
)

// Estimate returns the least and the most that a question is likely to cost
// under a checked task, if a call has so many bytes of input besides what the
// task adds to this sample question.
func (t *Task) Estimate(prices Prices, sample string, bytes int) (low, high float64, err error) {
	view, err := t.Alone().Preview(mirror.NewQuestion(sample))
	if err != nil {
		return 0, 0, err
	}
	size := bytes + len(t.InForce.System) + max(0, len(view.Prompt)-len(sample))
	short := mirror.Reply{InputTokens: size / mostBytes, OutputTokens: shortReply}
	long := mirror.Reply{InputTokens: size/fewestBytes + 1, OutputTokens: cmp.Or(t.InForce.MaxTokens, longReply)}
	replies := t.InForce.Samples
	if t.InForce.Method == mirror.MethodDirect {
		short.OutputTokens, long.OutputTokens = 1, min(long.OutputTokens, 2*shortReply)
	}
	price := func(spec models.Spec) provider.Price { p, _ := prices.Of(spec); return p }
	for i := range replies {
		p := price(t.Voters[i%len(t.Voters)])
		written, read := long, short
		written.CacheWriteTokens = long.InputTokens
		if short.InputTokens >= 512 && i >= len(t.Voters) { // from which a service may cache it
			read.CachedTokens = short.InputTokens
		}
		if high += max(p.Cost(long), p.Cost(written)); i < view.MinCalls {
			low += p.Cost(read)
		}
	}
	long.InputTokens += 2*long.OutputTokens + reflectionTokens
	high += float64(view.MaxCalls-replies) * price(*cmp.Or(t.Reflects, &t.Voters[0])).Cost(long)
	if t.Next != nil { // at the least, no question goes on
		_, more, err := t.Next.Estimate(prices, sample, bytes)
		return low, high + more, err
	}
	return low, high, nil
}
