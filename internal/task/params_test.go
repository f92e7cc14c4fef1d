package task

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
)

func wantParams(t *testing.T, vote mirror.Config, want string) {
	t.Helper()
	if got := jsonOf(t, vote.Params); got != want {
		t.Errorf("params = %s, want %s", got, want)
	}
}

func TestParamsWhereverTheyAreGiven(t *testing.T) {
	const file = "param:\n  top_k: 40\n  verbosity: low\n  thinking: {type: disabled}\n  user: '7'"
	plan, err := checked(t, file, "param=top_k=20")
	if err != nil {
		t.Fatal(err)
	}
	wantParams(t, plan.Vote, `{"thinking":{"type":"disabled"},"top_k":20,"user":"7","verbosity":"low"}`)

	flags := new(Spec)
	if err := flags.Set("param", "a=low", "b=0.5", `c={"d":[1,2]}`, "e=x=y", `f="1"`); err != nil {
		t.Fatal(err)
	}
	wantParams(t, flags.Vote, `{"a":"low","b":0.5,"c":{"d":[1,2]},"e":"x=y","f":"1"}`)

	options, err := ReadOptions(map[string]json.RawMessage{"param": []byte(`{"verbosity":"high"}`)})
	if err != nil {
		t.Fatal(err)
	}
	vote, err := options.Apply(plan.Config(nil), plan.Vote.Settings)
	if err != nil {
		t.Fatal(err)
	}
	wantParams(t, vote, `{"thinking":{"type":"disabled"},"top_k":20,"user":"7","verbosity":"high"}`)
	wantParams(t, plan.Vote, `{"thinking":{"type":"disabled"},"top_k":20,"user":"7","verbosity":"low"}`)
}

func TestParamsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"param: {seed: 1}":        "line 1: param cannot set seed",
		"param: {Max-Tokens: 1}":  "use the setting max-tokens",
		"param: flex":             "must be KEY=VALUE",
		"param: 'thinking={a:b}'": "not valid JSON",
		"param: '=1'":             "no field's name",
	} {
		if _, err := checked(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestSecondVoteTakesOnlyInertParams(t *testing.T) {
	const file = "param: {service_tier: flex, top_k: 5}\nmin-confidence: 0.9\nthen: "
	for model, want := range map[string]string{"vllm/large": `{"service_tier":"flex"}`, "ollama/large": "null"} {
		plan, err := checked(t, file+model)
		if err != nil {
			t.Fatal(err)
		}
		wantParams(t, plan.Then.Vote, want)
	}
}

// A worker knows a task only from the store.
func TestRestoredPlanKeepsParamsBesideAProfile(t *testing.T) {
	plan, err := checked(t, "param: {service_tier: flex, top_k: 5}")
	if err != nil {
		t.Fatal(err)
	}
	stored := *plan
	stored.Vote.Profile = &calibrate.Profile{Settings: []byte(`{"param":{"top_k":5}}`)}
	restored, err := Restore(stored, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantParams(t, restored.Vote, `{"service_tier":"flex","top_k":5}`)
}
