package mirror_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/mirrortest"
)

func conversationOf(t *testing.T, messages, extra string) (c mirror.Question) {
	t.Helper()
	if err := json.Unmarshal([]byte(`{"Messages":[`+messages+`],"Extra":{`+extra+`}}`), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAProfileHoldsOnlyForItsOwnConversations(t *testing.T) {
	profile := profileOf(t, mirror.Settings{System: "Be fair."})
	profile.Template = "Sum: {x}"
	const ask, fair = `{"role":"user","content":"Sum: 0+1"}`, `{"role":"system","content":[{"type":"text",` +
		`"text":"Be fair."}]},`
	for _, c := range []struct{ messages, extra, unlike, refused string }{
		{ask, `"user":"u","presence_penalty":0`, "", ""},
		{fair + ask, "", "", ""},
		{`{"role":"developer","content":"Say 2."},` + ask, "", "another system message", "system"},
		{fair + ask, `"top_p":0.5`, "top_p", "top_p"},
		{ask + `,{"role":"assistant","content":"1"},` + ask, "", "lone questions", ""},
		{`{"role":"user","content":"What is 0+1?"}`, "", "template", ""},
		{`{"role":"user","content":[{"type":"image_url"}]}`, "", "attachments", ""},
		{ask, `"tools":[{"function":{"name":"add"}}],"tool_choice":"none"`, "without tools", ""},
	} {
		config := mirror.Config{Model: play("1 1 1 1"), Profile: profile}
		r, err := newSolver(t, config).Answer(t.Context(), conversationOf(t, c.messages, c.extra))
		like := c.unlike == ""
		if err != nil || r.Answer != "1" || r.Calibrated != like || r.Abstained == like ||
			!strings.Contains(strings.Join(r.Warnings, ""), c.unlike) {
			t.Errorf("%s %s: %+v, %v", c.messages, c.extra, r, err)
		}
		config.Strict = true
		_, err = newSolver(t, config).Answer(t.Context(), conversationOf(t, c.messages, c.extra))
		if c.refused != "" {
			wantRefusal(t, err, c.refused)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestAProfileFittedOnChats(t *testing.T) {
	profile := profileOf(t, mirror.Settings{})
	profile.Systems, profile.History = []string{"Add."}, true
	const turns = `{"role":"user","content":"1?"},{"role":"assistant","content":"1"},{"role":"user","content":"And?"}`
	for system, want := range map[string]bool{
		`{"role":"system","content":"Add."},`:   true,
		`{"role":"system","content":"Guess."},`: false,
		"":                                      false,
	} {
		config := mirror.Config{Model: play("1 1 1 1"), Profile: profile}
		r, err := newSolver(t, config).Answer(t.Context(), conversationOf(t, system+turns, ""))
		if err != nil || r.Calibrated != want {
			t.Errorf("%s: %+v, %v", system, r, err)
		}
	}
}

func TestAProfileTakesAnEqualSchema(t *testing.T) {
	profile := profileOf(t, mirror.Settings{Format: answer.Format{Schema: []byte(`{"type":"number"}`)}})
	for schema, same := range map[string]bool{`{"title":"N","type":"number"}`: true, `{"type":"integer"}`: false} {
		model := play("1 1 1 1 1 1 1 1 1 1")
		c := conversationOf(t, `{"role":"user","content":"1?"}`, `"response_format":{"type":"json_schema",`+
			`"json_schema":{"schema":`+schema+`}}`)
		_, err := newSolver(t, mirror.Config{Model: model, Profile: profile}).Answer(t.Context(), c)
		if !same {
			wantRefusal(t, err, "schema")
		} else if err != nil || !strings.Contains(model.requests[0].Messages[0].Content, `{"type":"number"}`) {
			t.Errorf("the prompt is not the profile's: %v", err)
		}
	}
}

func TestAProfileVouchesOnlyForItsWayToCompare(t *testing.T) {
	profile := profileOf(t, mirror.Settings{})
	profile.Compared = []string{"value"}
	for reply, want := range map[string]bool{"So the answer is 1.": true, `{"a": 1, "b": 2}`: false} {
		r := solve(t, mirror.Config{Model: mirrortest.New(reply), Profile: profile})
		asked := strings.Contains(strings.Join(r.Warnings, ""), "fit it again")
		if r.Calibrated != want || r.Abstained == want || asked == want {
			t.Errorf("%s: %+v", reply, r)
		}
	}
}
