package mirror_test

import (
	"encoding/json"
	"errors"
	"math"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/vote"
)

func wantRefusal(t *testing.T, err error, name string) {
	t.Helper()
	if input, ok := errors.AsType[*mirror.InputError](err); !ok || input.Name != name {
		t.Errorf("error %v, want an InputError that names %q", err, name)
	}
}

func TestNewRefuses(t *testing.T) {
	type S = mirror.Settings
	m := play("")
	pair := []mirror.Voter{{Model: m}, {Model: m}}
	for _, c := range []struct {
		name   string
		config mirror.Config
	}{
		{"model", mirror.Config{}},
		{"", mirror.Config{Model: m, Panel: pair}},
		{"method", mirror.Config{Model: m, Settings: S{Method: "vote"}}},
		{"method", mirror.Config{Panel: pair, Settings: S{Method: mirror.MethodCoT}}},
		{"samples", mirror.Config{Model: m, Settings: S{Samples: llm.MaxSamples + 1}}},
		{"samples", mirror.Config{Panel: pair, Settings: S{Samples: 1}}},
		{"stop", mirror.Config{Model: m, Settings: S{Stop: "soon"}}},
		{"wave", mirror.Config{Model: m, Settings: S{Wave: 2, Reflect: mirror.ReflectAlways}}},
		{"temperature", mirror.Config{Model: m, Settings: S{Temperature: new(math.NaN())}}},
		{"prompts", mirror.Config{Model: m, Settings: S{Prompts: mirror.Prompts{Sample: "no slot"}}}},
		{"min_confidence", mirror.Config{Model: m, MinConfidence: 80}},
	} {
		_, err := mirror.New(c.config)
		wantRefusal(t, err, c.name)
	}
}

func TestSolveRefuses(t *testing.T) {
	model := play("")
	solver := newSolver(t, mirror.Config{Model: model})
	for _, question := range []string{" \n", strings.Repeat("x", llm.MaxQuestionBytes+1)} {
		_, err := solver.Ask(t.Context(), question)
		wantRefusal(t, err, "")
	}
	unasked := mirror.Conversation{Messages: []mirror.Message{{Role: "system", Content: "Hello."}}}
	_, err := solver.Answer(t.Context(), mirror.Question{Conversation: unasked})
	wantRefusal(t, err, "")
	if len(model.requests) > 0 {
		t.Errorf("%d calls were made", len(model.requests))
	}
}

// profileOf returns a profile that takes 0.8 of each confidence, and abstains under 0.8.
func profileOf(t *testing.T, s mirror.Settings) *calibrate.Profile {
	t.Helper()
	settings, err := json.Marshal(newSolver(t, mirror.Config{Model: play(""), Settings: s}).Settings())
	if err != nil {
		t.Fatal(err)
	}
	return &calibrate.Profile{
		Settings:  settings,
		Map:       calibrate.Map{Kind: calibrate.Isotonic, Points: []calibrate.Point{{}, {Confidence: 1, Chance: 0.8}}},
		Guarantee: &calibrate.Guarantee{Certified: true, Threshold: 0.8},
	}
}

func TestProfile(t *testing.T) {
	type S = mirror.Settings
	profile := profileOf(t, S{
		Method:      mirror.MethodSelf,
		Samples:     6,
		Stop:        vote.Never,
		Temperature: new(0.5),
		System:      "Be brief.",
	})

	model := play("1 1 1 1 1 1")
	r := solve(t, mirror.Config{Model: model, Profile: profile, Settings: S{Samples: 6}})
	if math.Abs(r.Confidence-0.7) > 1e-9 || !r.Calibrated || r.Abstained {
		t.Errorf("6 of 6: %+v", r)
	}
	if req := model.requests[0]; *req.Temperature != 0.5 || req.Messages[0].Content != "Be brief." {
		t.Errorf("the profile's settings were not used: %+v", req)
	}
	if r := solve(t, mirror.Config{Model: play("1 1 2 1 1 1"), Profile: profile}); r.Answer != "1" || !r.Abstained {
		t.Errorf("5 of 6 should abstain and keep its guess: %+v", r)
	}

	if r := solve(t, mirror.Config{Model: play("1 1 ! 1 1 1"), Profile: profile}); r.Calibrated || !r.Abstained {
		t.Errorf("a vote that lost a reply is outside the guarantee: %+v", r)
	}

	model = play("1 2 1 1 1 1 1 1 1 1")
	model.reflections = map[int]string{1: "!"}
	r = solve(t, mirror.Config{Model: model, Profile: profileOf(t, S{Stop: vote.Never})})
	if r.Calibrated || !r.Abstained {
		t.Errorf("so is one that lost a reflection: %+v", r)
	}

	misspelt := *profile
	misspelt.Settings = []byte(`{"sample_count": 6}`)
	_, err := mirror.New(mirror.Config{Model: model, Profile: &misspelt})
	wantRefusal(t, err, "profile")

	for name, s := range map[string]S{
		"samples":     {Samples: 10},
		"temperature": {Temperature: new(0.0)},
		"max_tokens":  {MaxTokens: 100},
		"kind":        {Format: answer.Format{Kind: answer.Number}},
		"day_first":   {Format: answer.Format{DayFirst: true}},
		"prompts":     {Prompts: mirror.Prompts{Sample: "[QUESTION]"}},
	} {
		_, err := mirror.New(mirror.Config{Model: model, Profile: profile, Settings: s})
		wantRefusal(t, err, name)
	}
}

func TestSettingsAreStableUnderResolving(t *testing.T) {
	for _, s := range []mirror.Settings{
		{},
		mirror.Paper(),
		{Method: mirror.MethodCoT},
		{Format: answer.Format{Schema: []byte(`{}`)}},
	} {
		once := newSolver(t, mirror.Config{Model: play(""), Settings: s}).Settings()
		twice := newSolver(t, mirror.Config{Model: play(""), Settings: once, Profile: profileOf(t, s)}).Settings()
		if diff := cmp.Diff(once, twice); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLinksNoDatabaseOrTerminal(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile(`(?m)^.*(database/sql|sqlite|pgx|cobra|lipgloss|x/term).*$`).FindAll(deps, -1)
	if found != nil {
		t.Errorf("package mirror links %q", found)
	}
}

func TestDescriptions(t *testing.T) {
	c := mirror.Config{Model: play("")}
	c.Choices, c.Descriptions = []string{"billing", "other"}, map[string]string{"billing": "charges and refunds"}
	view, err := c.Preview(mirror.NewQuestion(question))
	if err != nil || !strings.Contains(view.Prompt, "billing, other.\n- billing: charges and refunds\n\n") {
		t.Errorf("prompt %q, error %v", view.Prompt, err)
	}
	c.Descriptions["Other"] = "all else"
	_, err = mirror.New(c)
	wantRefusal(t, err, "descriptions")
}

func TestLostCountsEveryFailedCall(t *testing.T) {
	model := play("1 2 ! 1 1")
	model.reflections = map[int]string{1: "!"}
	if r := solve(t, mirror.Config{Model: model, Settings: mirror.Settings{Samples: 5}}); r.Lost != 2 || r.Failed != 1 {
		t.Errorf("lost %d and failed %d, want 2 and 1", r.Lost, r.Failed)
	}
}
