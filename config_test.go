package mirror_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
)

func resolve(t *testing.T, c mirror.Config) mirror.Config {
	t.Helper()
	resolved, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestResolveNeedsNoModelAndCanBeRepeated(t *testing.T) {
	labels := mirror.Settings{Format: answer.Format{Choices: []string{"a", "b"}}}
	for _, c := range []mirror.Config{
		{},
		{Panel: []mirror.Voter{{Name: "one"}, {Name: "other"}}},
		{Profile: profileOf(t, mirror.Settings{Method: mirror.MethodCoT})},
		{Settings: labels, Seed: 7, MinConfidence: 0.8, Then: &mirror.Config{}},
	} {
		once := resolve(t, c)
		if twice := resolve(t, once); once.Samples == 0 || !reflect.DeepEqual(once, twice) {
			t.Errorf("resolved to\n%+v\nand then to\n%+v", once, twice)
		}
		if c.Then != nil && (once.Then.Seed != 7 || once.Then.Choices == nil || once.Then.Samples != 10) {
			t.Errorf("the second vote is %+v", once.Then)
		}
		_, err := mirror.New(once)
		wantRefusal(t, err, "model")
	}
}

func TestInherit(t *testing.T) {
	type (
		F = answer.Format
		S = mirror.Settings
	)
	ab, xy := []string{"a", "b"}, []string{"x", "y"}
	meanings := map[string]string{"a": "the first"}
	described := S{Format: F{Kind: answer.Choice, Choices: ab}, Descriptions: meanings, Swap: xy}
	record := S{Format: F{Kind: answer.JSON, Schema: []byte(`{"properties":{"why":{}}}`)}, Free: []string{"why"}}
	otherSchema := []byte(`{"properties":{"n":{}}}`)

	for name, c := range map[string]struct{ first, own, want S }{
		"silent": {described, S{}, described},
		"beside a setting of its own": {
			S{Format: F{Choices: ab, Multi: true}, System: "Be fair.", Samples: 3},
			S{Format: F{Pattern: "is (.*)"}},
			S{Format: F{Kind: answer.Auto, Choices: ab, Multi: true, Pattern: "is (.*)"}, System: "Be fair."},
		},
		"another kind": {described, S{Format: F{Kind: answer.Number}}, S{Format: F{Kind: answer.Number}}},
		"a scale":      {described, S{Format: F{Scale: "1-5"}}, S{Format: F{Scale: "1-5"}}},
		"other labels": {
			described, S{Format: F{Choices: xy}}, S{Format: F{Kind: answer.Choice, Choices: xy}, Swap: xy},
		},
		"labels for a record": {record, S{Format: F{Choices: ab}}, S{Format: F{Choices: ab}}},
		"another schema": {
			record, S{Format: F{Schema: otherSchema}}, S{Format: F{Kind: answer.JSON, Schema: otherSchema}},
		},
	} {
		first := resolve(t, mirror.Config{Settings: c.first})
		got := mirror.Config{Settings: c.own}.Inherit(first)
		if diff := cmp.Diff(c.want, got.Settings); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		resolve(t, got)
	}
}

func TestASettingClearedAfterInheritStaysSo(t *testing.T) {
	first := mirror.Config{Settings: mirror.Settings{System: "Be fair."}, MinConfidence: 0.8}
	first.Then = new(mirror.Config{}.Inherit(first))
	first.Then.System = ""
	if got := resolve(t, first).Then.System; got != "" {
		t.Errorf("the second vote has the system prompt %q", got)
	}
}
