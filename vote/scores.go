package vote

import "math"

// Scores are the paper's five measures of agreement, each from 0 to 1 and all
// 0 when no vote was cast. They compare only votes with equally many replies.
//
// Below, n replies hold d distinct answers with counts c₁ ≥ c₂ ≥ ….
type Scores struct {
	// Agreement is c₁/n.
	Agreement float64 `json:"agreement"`
	// Entropy is 1 less the entropy of the answers' shares, to base d.
	Entropy float64 `json:"entropy"`
	// FSD, the distance from first to second, is (c₁−c₂)/n.
	FSD float64 `json:"fsd"`
	// AnsNum is 1−d/n.
	AnsNum float64 `json:"ans_num"`
	// Pairwise is the product of c₁/(c₁+cᵢ) over the other answers.
	Pairwise float64 `json:"pairwise"`
}

// Scores scores the tally.
func (t *Tally) Scores() Scores {
	counts := t.Counts()
	if len(counts) == 0 {
		return Scores{}
	}
	lead := t.Lead()
	s := Scores{
		Agreement: ratio(lead.First, t.replies),
		Entropy:   concentration(counts),
		FSD:       ratio(lead.Margin, t.replies),
		AnsNum:    ratio(t.replies-len(counts), t.replies),
		Pairwise:  1,
	}
	for _, c := range counts[1:] {
		s.Pairwise *= ratio(lead.First, lead.First+c.Count)
	}
	return s
}

// Confidence returns the uncalibrated confidence in an answer that c₁ of n replies
// support, which is (c₁+1)/(n+2). It never reaches 1, since models can agree and be wrong.
func Confidence(support float64, replies int) float64 { return (support + 1) / float64(replies+2) }

// Confidence returns the [Confidence] in the leader, or 0 if there is none.
func (t *Tally) Confidence() float64 {
	leader, ok := t.Leader()
	if !ok {
		return 0
	}
	return Confidence(float64(leader.Count), t.replies)
}

// concentration returns the entropy score of sorted counts.
func concentration(counts []Count) float64 {
	switch {
	case len(counts) == 1:
		return 1
	case counts[0].Count == counts[len(counts)-1].Count:
		return 0 // exactly, where the sum below could round to either side
	}
	votes := 0
	for _, c := range counts {
		votes += c.Count
	}
	sum := 0.0
	for _, c := range counts {
		p := ratio(c.Count, votes)
		sum += p * math.Log(p)
	}
	return 1 + sum/math.Log(float64(len(counts)))
}

func ratio(a, b int) float64 { return float64(a) / float64(b) }
