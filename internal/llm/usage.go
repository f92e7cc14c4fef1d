package llm

// Usage is what a vote cost, reflections and failed calls included.
type Usage struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CachedTokens are a part of the input, and ReasoningTokens of the output.
	CachedTokens    int `json:"cached_tokens,omitempty"`
	ReasoningTokens int `json:"reasoning_tokens,omitempty"`
	// Cost is the sum of each [Reply.Cost].
	Cost float64 `json:"cost,omitempty"`
	// Hedged counts the Calls that were sent a second time.
	Hedged int `json:"hedged,omitempty"`
}

// Add adds v to u.
func (u *Usage) Add(v Usage) {
	u.Calls += v.Calls
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.CachedTokens += v.CachedTokens
	u.ReasoningTokens += v.ReasoningTokens
	u.Cost += v.Cost
	u.Hedged += v.Hedged
}

// Usage returns the usage of the one call that gave r.
func (r Reply) Usage() Usage {
	u := Usage{
		Calls:           1,
		InputTokens:     r.InputTokens,
		OutputTokens:    r.OutputTokens,
		CachedTokens:    r.CachedTokens,
		ReasoningTokens: r.ReasoningTokens,
		Cost:            r.Cost,
	}
	if r.Hedged {
		u.Hedged = 1
	}
	return u
}
