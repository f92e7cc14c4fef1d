package vote

import "math"

// A Rule says when a vote may end before its budget is spent.
type Rule string

// The stop rules, from the most patient to the least.
const (
	// Never spends the whole budget.
	Never Rule = "never"
	// Decided stops once the replies left cannot change the winner.
	Decided Rule = "decided"
	// Beta also stops once the leader is 95% likely to be the more frequent of
	// the top two answers: at 4–0, 6–1, 8–2 and so on (Adaptive-Consistency,
	// Aggarwal et al. 2023). That makes a vote stable, not right.
	Beta Rule = "beta"
)

// A Reason is why a vote ended.
type Reason string

// The reasons. Where several apply, a vote gives the first.
const (
	ReasonBudget   Reason = "budget"   // every reply was drawn
	ReasonDecided  Reason = "decided"  // the winner could no longer change
	ReasonBeta     Reason = "beta"     // the lead was stable
	ReasonDeadline Reason = "deadline" // the caller's time ran out
	ReasonTokens   Reason = "tokens"   // the caller's tokens ran out
)

// A Lead is how firm the leading answer is.
type Lead struct {
	// First counts the votes for it, and Second the most for any other.
	First, Second int
	// Margin is the fewest further replies that could unseat it. Where the most
	// frequent answer wins, that is First less Second.
	Margin int
}

// Check returns why a vote ends under a rule with left replies still in its
// budget, or "" if it goes on.
func (l Lead) Check(r Rule, left int) Reason {
	switch {
	case left <= 0:
		return ReasonBudget
	case r == Never:
		return ""
	case l.Margin > left:
		return ReasonDecided
	case r == Beta && coinTail(l.First+l.Second+1, l.Second) <= 0.05:
		return ReasonBeta
	}
	return ""
}

// Needed returns the fewest further replies, from 1 to left, that would end
// the vote if all of them agreed with the leader. Drawing that many at once
// wastes none.
func (l Lead) Needed(r Rule, left int) int {
	k := 1
	for (Lead{l.First + k, l.Second, l.Margin + k}).Check(r, left-k) == "" {
		k++
	}
	return k
}

// Needed is [Lead.Needed] for the most frequent answer of t.
func (r Rule) Needed(t *Tally, left int) int { return t.Lead().Needed(r, left) }

// coinTail returns the chance of at most k heads in n fair tosses.
func coinTail(n, k int) float64 {
	sum := 0.0
	logTerm := -float64(n) * math.Ln2
	for i := 0; i <= k; i++ {
		sum += math.Exp(logTerm)
		logTerm += math.Log(ratio(n-i, i+1))
	}
	return sum
}
