package model

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Name{
		"local":                           {Provider: Local},
		"local/Org/Repo:file.gguf":        {Provider: Local, Model: "Org/Repo:file.gguf"},
		"replay//data/a@http://b":         {Provider: Replay, Model: "/data/a@http://b"},
		"OpenAI/gpt-4o":                   {Provider: "openai", Model: "gpt-4o"},
		"openrouter/org/name@2024":        {Provider: "openrouter", Model: "org/name@2024"},
		"vllm/a@b@https://u:p@host:81/v1": {Provider: "vllm", Model: "a@b", URL: "https://u:p@host:81/v1"},
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %#v, %v; want %#v", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "gpt-4o", "acme/model", "replay", "openai/", "vllm/http://host/v1", "vllm/@http://host/v1",
	} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %#v, want an error", text, got)
		}
	}
}

func TestSendsKeyAway(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "set")
	t.Setenv("VLLM_API_KEY", "")
	for name, want := range map[Name]bool{
		{Provider: "openai", Model: "m", URL: "https://host.test/v1"}:  true,
		{Provider: "openai", Model: "m", URL: "http://127.0.0.1:1/v1"}: false,
		{Provider: "openai", Model: "m"}:                               false,
		{Provider: "vllm", Model: "m", URL: "https://host.test/v1"}:    false,
	} {
		if name.SendsKeyAway() != want {
			t.Errorf("%v: want %v", name, want)
		}
	}
}
