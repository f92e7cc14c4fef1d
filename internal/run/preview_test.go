package run

import "testing"

// A model that cannot stop thinking writes as much under direct as for any reply.
func TestTopCostOfDirectAllowsForThinking(t *testing.T) {
	f := newFixture(t)
	const direct = "price: steady=0,1000000\nchoices: 0, 1\nmethod: direct\nsamples: 4\nrestate: never\n"
	for limit, tokens := range map[string]float64{"": longReply, "max-tokens: 300": 300} {
		loads, err := f.job(f.sums(1), direct+limit).Workloads()
		f.must(err)
		preview, err := newRunner("v1").Preview(loads)
		f.must(err)
		if preview.MinCost != 1 || preview.MaxCost < 4*tokens {
			t.Errorf("%q: from %v to %v tokens, want from 1 to %v", limit, preview.MinCost, preview.MaxCost, 4*tokens)
		}
	}
}
