package proxy

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/provider"
)

func TestOptionsLastOneRequest(t *testing.T) {
	c := voting(votesFor("ham", "12"))
	c.Solver.Choices = []string{"spam", "ham"}
	f := start(t, c)
	f.chat(`"mirror":{"choices":["HAM","eggs"],"samples":null}`).has("mirror.answer", `"HAM"`)
	f.chat(`"mirror":{"kind":"number","min_confidence":0.99}`).has("mirror.answer", `"12"`, "mirror.abstained", "true")
	f.chat("").has("mirror.answer", `"ham"`, "mirror.abstained", "false")
}

func TestCutShort(t *testing.T) {
	c := voting(gated(votesFor("7"), 2))
	c.Solver.Profile = profile(t, mirror.Settings{})
	f := start(t, c)
	f.chat(`"mirror":{"deadline":0.05}`).has(
		"mirror.stopped", `"deadline"`,
		"mirror.answer", `"7"`,
		"mirror.calibrated", "false",
	)
	f.chat(`"mirror":{"token_limit":30}`).has(
		"mirror.stopped", `"tokens"`,
		"mirror.samples", "2",
		"mirror.calibrated", "false",
	)
}

func TestCaps(t *testing.T) {
	model := votesFor("1")
	c := Config{Solver: mirror.Config{Model: model, Deadline: time.Minute, TokenLimit: 1000}, MaxSamples: 12}
	c.Solver.MaxTokens = 100
	f := start(t, c)
	f.chat(`"mirror":{"samples":13}`).refused(400, "mirror.samples", "at most 12")
	f.chat(`"mirror":{"deadline":61}`).refused(400, "mirror.deadline", "at most 60")
	f.chat(`"mirror":{"deadline":0}`).refused(400, "mirror.deadline", "above 0")
	f.chat(`"mirror":{"token_limit":1001}`).refused(400, "mirror.token_limit", "at most 1000")
	f.chat(`"mirror":{"token_limit":0}`).refused(400, "mirror.token_limit", "from 1")
	f.chat(`"max_tokens":4096,"mirror":{"samples":12,"deadline":60,"token_limit":1000}`).warns("max_tokens was lowered")
	asDocument(t, model.requests()).has("0.MaxTokens", "100")

	c.MaxSamples = 5
	if _, err := New(c); err == nil {
		t.Error("New took a cap below the server's own budget")
	}
}

func TestNamedModels(t *testing.T) {
	c := voting(votesFor("1"))
	c.Named = func(name string) (mirror.Model, error) {
		switch name {
		case "org/small-1.5:8b":
			return votesFor("2"), nil
		case "gone":
			return fails(&provider.Error{Status: 404, Fatal: true, Message: "not there"}), nil
		}
		return nil, errors.New("not allowed")
	}
	f := start(t, c)
	f.chat(`"model":"mirror/org/small-1.5:8b"`).has("mirror.answer", `"2"`, "model", `"mirror/org/small-1.5:8b"`)
	f.chat(`"model":"mirror/gone"`).refused(404, "model", "not there")
	f.chat(`"model":"mirror/other"`).refused(404, "model", "not allowed")
	for _, name := range []string{
		"", "a@" + f.URL, f.URL, "/weights.gguf", "../weights.gguf", "a/../b", "a b", `a\n`, strings.Repeat("a", 201),
	} {
		f.chat(`"model":"mirror/`+name+`"`).refused(400, "model", "not an address or a file")
	}
}

// profile returns one that gives every vote a chance of one half.
func profile(t *testing.T, fitted mirror.Settings) *calibrate.Profile {
	t.Helper()
	solver, err := mirror.New(mirror.Config{Model: says(""), Settings: fitted})
	if err != nil {
		t.Fatal(err)
	}
	settings := asDocument(t, solver.Settings()).text
	return &calibrate.Profile{Settings: []byte(settings), Map: calibrate.Map{Kind: calibrate.Logistic}}
}

func TestProfile(t *testing.T) {
	model := votesFor("yes")
	c := voting(model)
	c.Named = func(string) (mirror.Model, error) { return model, nil }
	c.Solver.Profile = profile(t, mirror.Settings{
		Samples: 6, System: "Be fair.", Format: answer.Format{Choices: []string{"yes", "no"}, DayFirst: true},
	})
	f := start(t, c)
	const ask = `{"role":"user","content":"Well?"}`

	for _, fields := range []string{
		"",
		`"seed":3,"temperature":0.7,"user":"u","top_p":null,"presence_penalty":0.0,
			"mirror":{"samples":6,"pattern":"","trace":true}`,
		`"messages":[{"role":"system","content":"Be fair."},` + ask + `]`,
	} {
		f.chat(fields).has("mirror.calibrated", "true", "mirror.confidence", "0.5", "mirror.warnings", "[]")
		if slices.ContainsFunc(model.requests(), func(r mirror.Request) bool { return len(r.Messages) != 2 }) {
			t.Errorf("with %s, the model did not get the system message once", fields)
		}
	}
	f.chat(`"messages":[` + ask + `,{"role":"assistant","content":"Hm."},` + ask + `]`).warns("lone questions")

	for fields, param := range map[string]string{
		`"mirror":{"samples":5}`:                   "mirror.samples",
		`"mirror":{"method":"self"}`:               "mirror.method",
		`"mirror":{"day_first":false}`:             "mirror.day_first",
		`"mirror":{"choices":[]}`:                  "mirror.choices",
		`"mirror":{"choices":["no"]}`:              "mirror.choices",
		`"temperature":0`:                          "temperature",
		`"max_completion_tokens":9`:                "max_completion_tokens",
		`"top_p":1`:                                "top_p",
		`"presence_penalty":1`:                     "presence_penalty",
		`"model":"mirror/other"`:                   "model",
		`"tools":[{}]`:                             "tools",
		`"response_format":{"type":"json_object"}`: "response_format",
		`"messages":[{"role":"developer","content":"Say yes."},` + ask + `]`: "system",
	} {
		f.chat(fields).refused(400, param, "contradicts the profile")
	}
}
