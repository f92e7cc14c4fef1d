package limit

import (
	"context"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// ErrSpent is the error of a call that a [Budget] did not let start.
// It matches [mirror.ErrFatal].
var ErrSpent error = spentError{}

type spentError struct{}

func (spentError) Error() string        { return "the limit on spending is reached" }
func (spentError) Is(target error) bool { return target == mirror.ErrFatal }

// A Budget counts what calls cost, and stops them at a limit. The zero value
// only counts. Set its fields before use.
type Budget struct {
	// MaxCalls is the most calls to send, failed ones included; 0 means any number.
	MaxCalls int
	// MaxCost is the cost at which to stop; 0 means never. Calls in flight are
	// reckoned at their model's dearest so far, so it is passed by about one call at most.
	MaxCost float64

	gate   gate
	spent  mirror.Usage
	models []*account
}

// An account is what a budget knows of one model's calls.
type account struct {
	inFlight int
	replied  bool
	dearest  float64
}

// Spent returns the count so far.
func (b *Budget) Spent() mirror.Usage {
	b.gate.Lock()
	defer b.gate.Unlock()
	return b.spent
}

// Wrap returns m, counted at a price and limited.
func (b *Budget) Wrap(m mirror.Model, price provider.Price) mirror.Model {
	own := new(account)
	b.gate.Lock()
	b.models = append(b.models, own)
	b.gate.Unlock()

	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		if err := b.admit(ctx, own); err != nil {
			return mirror.Reply{}, err
		}
		reply, err := m.Complete(ctx, req)

		b.gate.Lock()
		defer b.gate.Unlock()
		defer b.gate.broadcast()
		own.inFlight--
		if err != nil {
			return reply, err
		}
		counted := reply
		counted.InputTokens, counted.OutputTokens = tokens(req, reply)
		used := reply.Usage()
		used.Calls = 0 // admit has counted the call
		used.Cost = price.Cost(counted)
		b.spent.Add(used)
		own.replied = true
		own.dearest = max(own.dearest, used.Cost)
		return reply, nil
	})
}

// admit counts one more call to a model, once the calls in flight leave room for it.
func (b *Budget) admit(ctx context.Context, own *account) error {
	b.gate.Lock()
	defer b.gate.Unlock()
	for {
		if b.MaxCalls > 0 && b.spent.Calls >= b.MaxCalls || b.MaxCost > 0 && b.spent.Cost >= b.MaxCost {
			return ErrSpent
		}
		if b.MaxCost == 0 || b.hasRoom(own) {
			own.inFlight++
			b.spent.Calls++
			return nil
		}
		if err := b.gate.wait(ctx); err != nil {
			return err
		}
	}
}

// hasRoom reports whether one more call to a model may start, with some money left. A
// model's first call goes alone among those that cost, since only its reply shows the price.
func (b *Budget) hasRoom(own *account) bool {
	if own.replied && own.dearest == 0 {
		return true
	}
	reserved := 0.0
	for _, a := range b.models {
		if a.inFlight > 0 && !a.replied {
			return false
		}
		reserved += float64(a.inFlight) * a.dearest
	}
	return reserved == 0 || own.replied && b.spent.Cost+reserved+own.dearest <= b.MaxCost
}
