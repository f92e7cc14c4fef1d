package pool

import (
	"context"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model"
)

func TestNamesHoldNoSecret(t *testing.T) {
	name := model.Name{Provider: "vllm", Model: "name", URL: "https://user:secret@host.test/v1/?key=secret"}
	p, err := Open(t.Context(), []model.Name{name}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	m := p.Model(name)
	if m.Source.Name != "vllm/name@https://host.test/v1" || m.Identity != "name@https://host.test/v1" {
		t.Errorf("%+v", m)
	}
}

func TestStoredSureReplyIsNotVotedOn(t *testing.T) {
	stored := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		return mirror.Reply{Text: "spam", Logprobs: []mirror.Token{{Text: "spam"}}}, nil
	})
	journal := func(string, mirror.Model) mirror.Model { return stored }
	t.Setenv("OPENAI_API_KEY", "key")

	for provider, sure := range map[string]bool{"openai": true, "vllm": false} {
		name := model.Name{Provider: provider, Model: "name", URL: "https://host.test/v1"}
		p, err := Open(t.Context(), []model.Name{name}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()

		config := mirror.Config{Model: p.Voters(p.Stack(1), journal)(name).Model}
		config.Method = mirror.MethodDirect
		config.Choices = []string{"spam", "ham"}
		solver, err := mirror.New(config)
		if err != nil {
			t.Fatal(err)
		}
		got, err := solver.Ask(t.Context(), "Win a prize!")
		if err != nil || (got.Samples == 1 && got.Confidence == 1) != sure {
			t.Errorf("%s: got %+v, %v", provider, got, err)
		}
	}
}
