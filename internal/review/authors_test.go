package review

import (
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/model/pool"
	"github.com/mirror/mirror/internal/run"
)

func modelOf(name, weights string) *pool.Model {
	source := calibrate.Source{Name: name, Weights: weights}
	return &pool.Model{Name: run.NameOf(source), Source: source, Identity: name}
}

func TestSpellingsOfOneModel(t *testing.T) {
	for _, c := range []struct {
		run, reviewer string
		same          bool
	}{
		{"vllm/x@http://localhost:1/v1", "openai/x@http://127.0.0.1:1/v1", true},
		{"ollama/qwen3", "openai/Qwen3:latest", true},
		{"openai/gpt-4o", "openrouter/openai/gpt-4o", true},
		{"local/Qwen/Qwen3-4B", "vllm/Qwen/Qwen3-4B", true},
		{"ollama/qwen3:4b", "ollama/qwen3:32b", false},
		{"openai/gpt-4o-mini", "openai/gpt-4o", false},
		{"vllm/small/final", "vllm/large/final", false},
		{"local/model.gguf", "local/large/model.gguf", false},
	} {
		a := &Authors{voters: []calibrate.Source{{Name: c.run}}}
		if err := a.checkModel(modelOf(c.reviewer, "")); (err != nil) != c.same {
			t.Errorf("%s on a run by %s: %v", c.reviewer, c.run, err)
		}
	}

	a := &Authors{voters: []calibrate.Source{{Name: "local/a.gguf", Weights: "f00d"}}}
	wantRefusal(t, a.checkModel(modelOf("local/copy.gguf", "f00d")), "its own run")
	must(t, a.checkModel(modelOf("local/b.gguf", "beef")))
}

func TestAuthorIsKnownByWhatItsServiceCallsIt(t *testing.T) {
	served := func(name string) mirror.Result {
		call := mirror.Call{Purpose: mirror.PurposeSample, Model: "vllm/alias", Reply: mirror.Reply{Served: name}}
		return mirror.Result{Trace: []mirror.Call{call}}
	}
	f := storeRun(t, mirror.Settings{}, []row{{Result: served("small-0613")}})
	a, err := ReadAuthors(t.Context(), f.st, f.run)
	must(t, err)

	wantRefusal(t, a.checkModel(modelOf("openai/small-0613", "")), "its own run")
	wantRefusal(t, a.checkResult(served("small-0613")), "vllm/alias, which its service calls small-0613, cannot")
	wantRefusal(t, a.checkResult(served("small")), "its own run")
	must(t, a.checkResult(served("large-0613")))
	must(t, a.checkResult(served("")))
}

func TestReflectorOfTheRunHasRepliesOfItsOwn(t *testing.T) {
	a := &Authors{reflectors: []calibrate.Source{{Name: "openai/large"}}}
	must(t, a.checkModel(modelOf("vllm/large", "")))
	equal(t, a.Identity(modelOf("vllm/large", "")), "vllm/large as a reviewer")
	equal(t, a.Identity(modelOf("vllm/other", "")), "vllm/other")
}
