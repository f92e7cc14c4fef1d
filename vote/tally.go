// Package vote counts answers, scores how far they agree and says when a vote
// can stop. It is pure: it knows nothing of models or of what an answer means.
package vote

import "slices"

// A Count is the votes for one answer.
type Count struct {
	// Answer is the spelling that was seen first.
	Answer string `json:"answer"`
	Count  int    `json:"count"`
	// Key is what the spellings of this answer have in common.
	Key string `json:"-"`
}

// A Tally counts the replies to one question. The zero value is an empty tally.
type Tally struct {
	counts  []Count // in the order first seen
	replies int
}

// Add counts a vote for an answer. Answers with equal keys are one answer,
// and Add returns the spelling that the tally has for it.
func (t *Tally) Add(key, answer string) string {
	i := slices.IndexFunc(t.counts, func(c Count) bool { return c.Key == key })
	if i < 0 {
		i = len(t.counts)
		t.counts = append(t.counts, Count{Answer: answer, Key: key})
	}
	t.counts[i].Count++
	t.replies++
	return t.counts[i].Answer
}

// AddInvalid counts a reply that casts no vote. It lowers confidence.
func (t *Tally) AddInvalid() { t.replies++ }

// Replies returns the number of replies counted, valid or not.
func (t *Tally) Replies() int { return t.replies }

// Counts returns the answers, most votes first and otherwise in the order
// first seen. It is never nil.
func (t *Tally) Counts() []Count {
	counts := append([]Count{}, t.counts...)
	slices.SortStableFunc(counts, func(a, b Count) int { return b.Count - a.Count })
	return counts
}

// Leader returns the answer with the most votes; of several, the one seen
// first. It reports false if no vote has been cast.
func (t *Tally) Leader() (leader Count, ok bool) {
	for _, c := range t.counts {
		if c.Count > leader.Count {
			leader = c
		}
	}
	return leader, leader.Count > 0
}

// Lead returns the lead of the answer with the most votes.
func (t *Tally) Lead() Lead {
	var l Lead
	for _, c := range t.counts {
		l.Second = max(l.Second, min(l.First, c.Count))
		l.First = max(l.First, c.Count)
	}
	l.Margin = l.First - l.Second
	return l
}
