package task

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

func jsonOf(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// checked reads text as a task file, puts the flags over it, and checks it.
func checked(t *testing.T, text string, flags ...string) (*Plan, error) {
	t.Helper()
	t.Setenv("MIRROR_MODEL", "vllm/m")
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"t.yaml": text, "invoice.json": `{"type": "object"}`} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file, err := Read("t.yaml")
	if err != nil {
		return nil, err
	}
	given := new(Spec)
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if err := given.Set(name, Lookup(name).Type.split(value)...); err != nil {
			t.Fatal(err)
		}
	}
	return Merge(file, given).Plan()
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"choices: [no, 1.0, null, 007]":                  `"choices":["no","1.0","null","007"]`,
		"choices: spam, ham":                             `"choices":["spam","ham"]`,
		"choices:\n  z: last\n  no:\n  1.0: 2":           `"choices":["z","no","1.0"]`,
		"choices:\n  z: last\n  no: ~\n  1.0: 2":         `"descriptions":{"1.0":"2","z":"last"}`,
		"choices:\n- z: last\n- a":                       `"choices":["z","a"]`,
		"\uFEFF---\r\nday_first: Yes\r\n---\r\n":         `"day_first":true`,
		"method: Self\nsamples: '3'":                     `"method":"self","samples":3`,
		"paper: true\nsamples: 4":                        `"samples":4,"stop":"never"`,
		"schema: invoice.json":                           `"schema":{"type":"object"}`,
		"schema: {z: &n 1.50, a: [*n, no, true], 1: ~}":  `"schema":{"z":1.50,"a":[1.50,"no",true],"1":null}`,
		"system: |\r\n  Be fair.\r\n  Be brief: very.\n": `"system":"Be fair.\nBe brief: very.\n"`,
	} {
		got, err := checked(t, text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if settings := jsonOf(t, got.Vote.Settings); !strings.Contains(settings, want) {
			t.Errorf("%q gave %s, without %s", text, settings, want)
		}
	}
}

func TestLoneLabelMayNotNameAFileBesideTheTask(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"t.yaml": "choices: labels.txt", "labels.txt": "spam\nham\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, err := Read(filepath.Join(dir, "t.yaml"))
	if err == nil || !strings.Contains(err.Error(), "line 1: choices takes the labels themselves") {
		t.Errorf("got %v, want a refusal with the line", err)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"limit: 3": `"limit" is no key of a task; remove it, ` +
			"and if it is a flag, give it on the command line",
		"wave: 2\nSampls: 3":       `line 2: "Sampls" is no key of a task; did you mean samples?`,
		"trace: true":              `line 1: "trace" is no key`,
		"\nsamples: many":          `line 2: samples must be a whole number from 1, not "many"`,
		"samples: 2000":            "line 1: samples must be from 1 to 1000",
		"samples:":                 "line 1: samples has no value",
		"wave: 2\nwave: 3":         "line 2: wave is given twice",
		"reflect: always\nwave: 3": "line 2: wave must be 1 when",
		"template: {message}": "line 1: template must be text, not a list or a mapping; " +
			"put a text that begins with {",
		"template: Is it {so":      "line 1: template has a stray brace",
		"kind: colour":             "line 1: kind must be one of auto",
		"pattern: (":               "line 1: the pattern is not a regular expression",
		"model: gpt":               `line 1: unknown model "gpt"`,
		"model: replay/gone.jsonl": "cannot reflect",
		"schema: invoyce.json": "line 1: schema needs a JSON Schema file: " +
			"open invoyce.json: no such file or directory; did you mean invoice.json?",
		"schema: &a {not: *a}":      "line 1: schema is nested over 100 deep",
		"choices: invoice.json":     "line 1: choices takes the labels themselves",
		"choices: {a: [b]}":         "line 1: choices must be a list of labels",
		"choices: {a: x, a: y}":     "line 1: ",
		"system: a: b":              "t.yaml, mapping values are not allowed",
		"wave: 2\n\tsamples: 3":     "t.yaml, line 2: ",
		"- wave":                    "is not a task",
		"wave: 2\n---\nsamples: 3":  "goes on after a line of ---",
		"model: local\nbase-url: x": "line 2: base-url does not go with local",
	} {
		if _, err := checked(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestAFlagWinsOverTheFile(t *testing.T) {
	const file = "samples: 3\nwave: 2\nchoices: {a: first, b: second}\ntemplate: '{x}?'"
	got, err := checked(t, file, "paper=true", "choices=b,c", "question-column=q")
	if err != nil {
		t.Fatal(err)
	}
	s := got.Vote.Settings
	flagsWon := s.Samples == 10 && s.Wave == 1 && len(s.Descriptions) == 0 && s.Choices[1] == "c"
	if !flagsWon || got.Input.Template != "" || got.Name != "t" {
		t.Errorf("%+v", got)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "t.yml")
	const file = "model: replay/a.jsonl\nwith: [local/b.gguf, local/org/repo:c.gguf, vllm/d]"
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	want := Models{
		First: "replay/" + filepath.Join(dir, "a.jsonl"),
		With:  []string{"local/" + filepath.Join(dir, "b.gguf"), "local/org/repo:c.gguf", "vllm/d"},
	}
	if err != nil || jsonOf(t, got.Models) != jsonOf(t, want) {
		t.Errorf("%+v, %v", got, err)
	}
}

// Checking calls nothing, so these addresses are never reached.
func TestAFilesAddressGetsNoKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "secret")
	for _, text := range []string{
		"model: openai/m@https://a.test", "model: openai/m\nbase-url: https://a.test", "with: openai/m@https://a.test",
	} {
		if _, err := checked(t, text); err == nil || !strings.Contains(err.Error(), "would send your key") {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, err := checked(t, "base-url: https://a.test", "model=openai/m"); err == nil {
		t.Error("a flag's model took the key to the file's address")
	}
	if got, err := checked(t, "model: openai/m@http://127.0.0.1:1"); err != nil || !got.Voters[0].Keyless {
		t.Errorf("on this machine: %+v, %v", got, err)
	}
	if got, err := checked(t, "model: openai/m", "base-url=https://a.test"); err != nil || got.Voters[0].Keyless {
		t.Errorf("with the address in a flag: %+v, %v", got, err)
	}
}

func TestSecondTakesOverTheQuestion(t *testing.T) {
	const file = "template: 'Spam? {x}'\nchoices: {a: first, b: ''}\nmethod: cot\nmin-confidence: 0.5\nseed: 3"
	first, err := checked(t, file)
	if err != nil {
		t.Fatal(err)
	}
	second, err := first.Second("vllm/big", new(Spec))
	if err != nil {
		t.Fatal(err)
	}
	s := second.Vote.Settings
	ownVote := s.Method == mirror.MethodMirror && second.Vote.MinConfidence == 0
	if !ownVote || s.Descriptions["a"] != "first" || second.Vote.Seed != 3 ||
		second.Input.Template != "Spam? {x}" || second.Voters[0].Model != "big" {
		t.Errorf("%+v", second)
	}
}

func TestAFlagTurnsOffTheFilesPaper(t *testing.T) {
	got, err := checked(t, "paper: true", "paper=false")
	if err != nil || got.Vote.Wave != 4 || got.Vote.MaxTokens != 0 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestChangeReachesBothVotesAndLeavesThePlan(t *testing.T) {
	plan, err := checked(t, "choices: a, b\nmin-confidence: 0.5\nthen: vllm/big")
	if err != nil {
		t.Fatal(err)
	}
	changed, err := plan.Change(func(vote *mirror.Config, _ *Plan) { vote.Method = mirror.MethodSelf })
	if err != nil {
		t.Fatal(err)
	}
	got := []string{
		plan.Label(), plan.Then.Label(), changed.Label(), changed.Then.Label(), changed.Then.Vote.Choices[1],
	}
	want := []string{"mirror@10 then vllm/big", "mirror@10", "self@10 then vllm/big", "self@10", "b"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecondTaskMayClearWhatTheFirstSays(t *testing.T) {
	second := filepath.Join(t.TempDir(), "second.yaml")
	if err := os.WriteFile(second, []byte("system: ''"), 0o600); err != nil {
		t.Fatal(err)
	}
	plan, err := checked(t, "system: Be brief.\nchoices: a, b\nmin-confidence: 0.5\nthen: "+second)
	if err != nil {
		t.Fatal(err)
	}
	config, err := plan.Config(nil).Resolve()
	if err != nil || config.Then.System != "" || plan.Then.Vote.System != "" || len(config.Then.Choices) != 2 {
		t.Errorf("%+v, %v", config.Then, err)
	}
}
