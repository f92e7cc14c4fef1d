package provider_test

// The tests of this file are of the method direct, on what each service is known to send.

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

// askDirect asks whether a text is spam or ham.
func askDirect(t *testing.T, m mirror.Model, params map[string]any) mirror.Result {
	t.Helper()
	settings := mirror.Settings{Method: mirror.MethodDirect, Params: params}
	settings.Choices = []string{"spam", "ham"}
	solver, err := mirror.New(mirror.Config{Model: m, Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	result, err := solver.Ask(t.Context(), "Win a prize!")
	if err != nil || result.Answer != "spam" {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result
}

// weighed returns the reply "spam", with these likeliest tokens.
func weighed(logprob float64, top string) answer {
	return answer{body: fmt.Sprintf(`{"choices":[{"message":{"content":"spam"},"finish_reason":"stop",
		"logprobs":{"content":[{"token":"spam","logprob":%v,"top_logprobs":[%s]}]}}]}`, logprob, top)}
}

// refusing refuses each request that has all of the fields, and replies to any other.
func refusing(names []string, refusal, reply answer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sent map[string]any
		_ = json.NewDecoder(r.Body).Decode(&sent)
		if slices.ContainsFunc(names, func(name string) bool { return sent[name] == nil }) {
			reply.ServeHTTP(w, r)
		} else {
			refusal.ServeHTTP(w, r)
		}
	})
}

func TestLoneTokenAtZero(t *testing.T) {
	const alone = `{"token":"spam","logprob":0}`
	for _, c := range []struct {
		vendor, top string
		sure        bool
	}{
		{"openai", alone, true},
		{"azure", alone, true},
		{"openai", "", true},
		{"openai", alone + `,{"token":"ham","logprob":-9999}`, false},
		{"deepseek", alone, false},
	} {
		got := askDirect(t, serve(t, weighed(0, c.top)).model(t, c.vendor), nil)
		sure := got.Usage.Calls == 1 && got.Confidence == 1 && got.Probabilities["spam"] == 1
		if sure != c.sure || mentions(got.Warnings, "saturated") != c.sure {
			t.Errorf("%s with [%s]: got %+v", c.vendor, c.top, got)
		}
	}
}

func TestDirectGoesOnAfterARefusal(t *testing.T) {
	fails := func(status int, message string) answer {
		return answer{status: status, body: openAI.failure("", message)}
	}
	unrouted := fails(404, "No endpoints found that can handle the requested parameters.")
	for name, c := range map[string]struct {
		vendor  string
		refused []string // the fields that together draw the refusal
		refusal answer
		votes   bool
		last    string
	}{
		"log-probabilities are forbidden": {
			vendor: "openai", refused: []string{"logprobs"}, votes: true,
			refusal: fails(403, "You are not allowed to request logprobs from this model"),
			last:    `"logprobs":null,"reasoning_effort":"none"`,
		},
		"Mistral's tokenizer": {
			vendor: "vllm", refused: []string{"chat_template_kwargs"},
			refusal: fails(400, "chat_template is not supported for Mistral tokenizers."),
			last:    `"logprobs":true,"chat_template_kwargs":null`,
		},
		"Gemini has no log-probabilities": {
			vendor: "gemini", refused: []string{"logprobs"}, votes: true,
			refusal: fails(400, `Unknown name "logprobs": Cannot find field.`),
			last:    `"logprobs":null,"reasoning_effort":"none"`,
		},
		"no route gives them": {
			vendor: "openrouter", refused: []string{"logprobs", "provider"}, refusal: unrouted, votes: true,
			last: `"logprobs":null,"provider":null,"reasoning":{"effort":"none"}`,
		},
		"no route takes the switch for thinking": {
			vendor: "openrouter", refused: []string{"reasoning", "provider"}, refusal: unrouted,
			last: `"logprobs":true,"provider":{"require_parameters":true},"reasoning":null`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, refusing(c.refused, c.refusal, weighed(-0.1, "")))
			got := askDirect(t, server.model(t, c.vendor), nil)
			if mentions(got.Warnings, "voted on") != c.votes || (got.Samples > 1) != c.votes {
				t.Errorf("got %+v", got)
			}
			server.wantLast(t, c.last)
		})
	}
}

func TestOpenRouterIsHeldToLogprobsWithinTheUsersRouting(t *testing.T) {
	server := serve(t, weighed(-0.1, ""))
	askDirect(t, server.model(t, "openrouter"), map[string]any{"provider": map[string]any{"sort": "price"}})
	server.wantLast(t, `"provider":{"sort":"price","require_parameters":true}`)

	mustComplete(t, server.model(t, "openrouter"), question())
	server.wantLast(t, `"provider":null,"reasoning":null`)
}

func TestClaudeVotesWithoutThinking(t *testing.T) {
	server := serve(t, claude.says("spam"))
	askDirect(t, server.model(t, "anthropic"), nil)
	for _, sent := range server.seen() {
		if got := fmt.Sprint(sent["thinking"]); got != "map[type:disabled]" {
			t.Errorf("thinking = %s", got)
		}
	}
}

func TestClaudeThatMustThinkIsNotBlamedForIt(t *testing.T) {
	refusal := answer{status: 400, body: claude.failure("", `"thinking.type.disabled" is not supported.`)}
	thought := answer{body: `{"type":"message","stop_reason":"end_turn","content":[{"type":"text","text":"spam"}],
		"usage":{"input_tokens":7,"output_tokens":90,"output_tokens_details":{"thinking_tokens":88}}}`}
	got := askDirect(t, serve(t, refusing([]string{"thinking"}, refusal, thought)).model(t, "anthropic"), nil)
	if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "no usable log-probabilities") {
		t.Errorf("warnings = %q", got.Warnings)
	}
}

func TestTheUsersEffortStands(t *testing.T) {
	server := serve(t, openAI.says("spam"))
	askDirect(t, server.model(t, "ollama"), map[string]any{"reasoning_effort": "low"})
	server.wantLast(t, `"reasoning_effort":"low"`)
}
