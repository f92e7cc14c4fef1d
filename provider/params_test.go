package provider_test

import (
	"errors"
	"testing"

	"github.com/mirror/mirror"
)

func askWithParams(t *testing.T, m mirror.Model, params string) (mirror.Result, error) {
	t.Helper()
	settings := mirror.Settings{Method: mirror.MethodCoT, Params: fields[any](t, params)}
	solver, err := mirror.New(mirror.Config{Model: m, Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	return solver.Ask(t.Context(), "9 + 9?")
}

func TestParamsReachTheService(t *testing.T) {
	for _, c := range []struct{ vendor, params, sent string }{
		{"openai", `"service_tier":"flex","top_p":0.5`, `"service_tier":"flex","top_p":0.5`},
		{"anthropic", `"service_tier":"auto","speed":"fast"`, `"service_tier":"auto","speed":"fast"`},
		{"anthropic", `"reasoning_effort":"none"`, `"thinking":{"type":"disabled"},"reasoning_effort":null`},
		{
			"anthropic", `"reasoning_effort":"low","output_config":{"more":1}`,
			`"output_config":{"effort":"low","more":1},"reasoning_effort":null`,
		},
	} {
		server := serve(t, speaking(c.vendor).says("So the answer is 18."))
		got, err := askWithParams(t, server.model(t, c.vendor), c.params)
		if err != nil || len(got.Warnings) > 0 {
			t.Errorf("%s: error %v, warnings %q", c.params, err, got.Warnings)
		}
		server.wantLast(t, c.sent)
	}
}

func TestRefusedParamEndsTheVote(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		for message, fatal := range map[string]bool{
			"service_tier: Input should be 'auto'": true,
			"The last user turn is too long.":      false,
		} {
			server := serve(t, answer{status: 400, body: s.failure("invalid_request_error", message)})
			_, err := askWithParams(t, server.model(t, s.name), `"service_tier":"flex","user":"u"`)
			if errors.Is(err, mirror.ErrFatal) != fatal {
				t.Errorf("%s: error = %v", message, err)
			}
			if fatal {
				wantError(t, err, "correct the param service_tier")
			}
		}
	})
}
