package provider

import (
	"cmp"
	"context"

	"github.com/mirror/mirror"
)

// A Price is what a model charges for a million tokens, in any one currency.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// Cached is for input that is read from a prompt cache, and CacheWrite for
	// input that is written to one. Nil means the price of other input.
	Cached     *float64 `json:"cached,omitempty"`
	CacheWrite *float64 `json:"cache_write,omitempty"`
}

// Cost returns the cost that r reports, or else that of its tokens.
func (p Price) Cost(r mirror.Reply) float64 {
	read := *cmp.Or(p.Cached, &p.Input)
	write := *cmp.Or(p.CacheWrite, &p.Input)
	plain := r.InputTokens - r.CachedTokens - r.CacheWriteTokens
	input := float64(plain)*p.Input + float64(r.CachedTokens)*read + float64(r.CacheWriteTokens)*write
	return cmp.Or(r.Cost, (input+float64(r.OutputTokens)*p.Output)/1e6)
}

// Priced returns a Model whose replies are those of m, with their [Price.Cost].
func Priced(m mirror.Model, p Price) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := m.Complete(ctx, req)
		reply.Cost = p.Cost(reply)
		return reply, err
	})
}
