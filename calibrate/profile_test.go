package calibrate

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"
)

const profileText = `{
  "version": 2,
  "models": [
    {
      "name": "local/tiny.gguf",
      "weights": "ab12"
    }
  ],
  "reflector": {
    "name": "openai/big"
  },
  "template": "Is <{text}> spam?",
  "compared": [
    "value"
  ],
  "settings": {
    "samples": 10
  },
  "labels": 200,
  "map": {
    "kind": "isotonic",
    "points": [
      {
        "confidence": 0.5,
        "chance": 0.25
      },
      {
        "confidence": 0.75,
        "chance": 0.85
      }
    ]
  },
  "guarantee": {
    "max_error": 0.2,
    "delta": 0.1,
    "certified": true,
    "threshold": 0.6666666666666666,
    "answered": 0.6
  }
}
`

func mustRead(t *testing.T, text string) *Profile {
	t.Helper()
	p, err := ReadProfile(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestProfileRoundTrip(t *testing.T) {
	for _, text := range []string{profileText, "\uFEFF" + strings.ReplaceAll(profileText, "\n", "\r\n")} {
		var got strings.Builder
		if err := mustRead(t, text).Write(&got); err != nil || got.String() != profileText {
			t.Errorf("got %v and\n%s", err, &got)
		}
	}
}

func TestMigratesVersion1(t *testing.T) {
	for _, c := range []struct{ old, settings, compared string }{
		{`{"system":"<a>"}`, `{"restate":"never","system":"<a>"}`, "value"},
		{`{"restate":"never","compare":"value"}`, `{"restate":"never"}`, "value"},
		{`{"restate":"unsure","compare":"auto"}`, `{"restate":"unsure"}`, ""},
	} {
		p := mustRead(t, `{"version": 1, "map": {"kind": "identity"}, "settings": `+c.old+`}`)
		if p.Version != version || string(p.Settings) != c.settings || strings.Join(p.Compared, ",") != c.compared {
			t.Errorf("%s became %s, compared by %q", c.old, p.Settings, p.Compared)
		}
	}
}

func TestApply(t *testing.T) {
	p := mustRead(t, profileText)
	for _, tc := range []struct {
		confidence, chance float64
		abstain            bool
	}{
		{0, 0, true}, {math.NaN(), 0, true}, {0.25, 0.25, true}, {0.5, 0.25, true}, {0.625, 0.55, true},
		{8.0 / 12, 0.65, false}, {6.0 / 9, 0.65, false}, {0.75, 0.85, false}, {1, 0.85, false},
	} {
		chance, abstain := p.Apply(tc.confidence)
		if !(math.Abs(chance-tc.chance) < 1e-12) || abstain != tc.abstain {
			t.Errorf("Apply(%v) = %v, %v, want %v, %v", tc.confidence, chance, abstain, tc.chance, tc.abstain)
		}
	}
	p.Guarantee = nil
	if _, abstain := p.Apply(0.1); abstain {
		t.Error("a profile with no guarantee abstained on an answer")
	}
	if _, abstain := p.Apply(0); !abstain {
		t.Error("a profile with no guarantee answered where there is no answer")
	}
}

func TestReadProfileRefuses(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(profileText, from, to, 1) }
	withMap := func(m string) string { return `{"version": 1, "map": ` + m + `}` }
	for _, tc := range []struct{ text, want string }{
		{"", "damaged"},
		{profileText[:200], "damaged"},
		{profileText + "{}", "damaged"},
		{"[1]", "not a JSON object"},
		{"null", `no "version"`},
		{`{"question": "1+1?"}`, `no "version"`},
		{`{"version": 3, "map": "new", "more": 1}`, "version 3, and this mirror reads up to 2; upgrade"},
		{strings.Repeat(" ", maxProfileSize) + profileText, "larger than 4 MiB"},
		{edit(`"guarantee"`, `"guarantie"`), `unknown field "guarantie"`},
		{edit(`0.6666666666666666`, `"high"`), `"guarantee.threshold" cannot be a JSON string`},
		{edit(`0.6666666666666666`, `0`), `"threshold" must be`},
		{edit(`0.6666666666666666`, `1.5`), `"threshold" must be`},
		{edit(`true`, `false`), `not "certified"`},
		{edit(`"max_error": 0.2`, `"max_error": 20`), `"max_error"`},
		{edit(`"delta": 0.1`, `"delta": 0`), `"delta"`},
		{edit(`"answered": 0.6`, `"answered": -1`), `"answered"`},
		{edit(`"labels": 200`, `"labels": -1`), `"labels"`},
		{edit(`local/tiny.gguf`, ``), "model 1 has no name"},
		{edit(`openai/big`, ``), "reflector has no name"},
		{edit(`0.85`, `0.2`), "point 2 of the map is out of order"},
		{edit(`0.75`, `0.5`), "point 2 of the map is out of order"},
		{edit(`0.85`, `1.2`), "point 2 of the map lies outside"},
		{edit(`isotonic`, `identity`), "does not go with its kind"},
		{`{"version": 1, "settings": 3, "map": {"kind": "identity"}}`, `"settings" is not an object`},
		{withMap(`null`), `"kind" is ""`},
		{withMap(`{"kind": "cubic\u001b"}`), `"kind" is "cubic\x1b"`},
		{withMap(`{"kind": "isotonic"}`), `no "points"`},
		{withMap(`{"kind": "identity", "slope": 2}`), "does not go with its kind"},
		{withMap(`{"kind": "logistic", "slope": -1}`), `"slope" is negative`},
	} {
		if _, err := ReadProfile(strings.NewReader(tc.text)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got error %v, want %q", err, tc.want)
		}
	}
	if _, err := ReadProfile(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got error %v, want the reader's", err)
	}
}

func TestWriteRefusesWhatCannotBeRead(t *testing.T) {
	for name, spoil := range map[string]func(*Profile){
		"no version":   func(p *Profile) { p.Version = 0 },
		"NaN":          func(p *Profile) { p.Map = Map{Kind: Logistic, Intercept: math.NaN()} },
		"bad settings": func(p *Profile) { p.Settings = []byte("{") },
		"too large":    func(p *Profile) { p.Template = strings.Repeat("x", maxProfileSize) },
	} {
		p := mustRead(t, profileText)
		spoil(p)
		var file bytes.Buffer
		if err := p.Write(&file); err == nil || file.Len() > 0 {
			t.Errorf("%s: wrote %d bytes, with error %v", name, file.Len(), err)
		}
	}
}
