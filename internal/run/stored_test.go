package run

import (
	"testing"

	"github.com/mirror/mirror/internal/store"
)

func TestRunOutlivesOnlyParamsThatChangeNoReply(t *testing.T) {
	f := newFixture(t)
	chain := "method: cot\nmin-confidence: 0.9\nthen: vllm/big@" + f.server.URL
	runWith := func(params string) store.Run {
		return f.run(newRunner("v1"), f.job(f.sums(2), chain+params)).Run
	}
	plain := runWith("")
	calls := f.server.Calls()

	flex := runWith("\nparam: {service_tier: flex}")
	if flex.ID != plain.ID || f.server.Calls() != calls || flex.Parts[0].Settings.Params["service_tier"] != "flex" {
		t.Errorf("run %s became %+v, for %d more calls", plain.ID, flex, f.server.Calls()-calls)
	}
	if other := runWith("\nparam: {top_k: 5}"); other.ID == plain.ID || f.server.Calls() == calls {
		t.Error("a param that changes replies must begin another run, with its own replies")
	}
}
