package run

import (
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

func TestReadingsNameTheCommonestCause(t *testing.T) {
	reply := func(text, vote, unfinished string, guessed bool) mirror.Result {
		call := mirror.Call{
			Purpose: mirror.PurposeSample,
			Reply:   mirror.Reply{Text: text, Unfinished: unfinished},
			Answer:  vote,
			Guessed: guessed,
		}
		return mirror.Result{Samples: 1, Trace: []mirror.Call{call, {Purpose: mirror.PurposeRestate}}}
	}
	var c Readings
	for range 19 {
		c.countReadings(reply("4", "4", "", false))
	}
	c.countReadings(reply("Hmm.", "", "", false))
	if c.Poor() {
		t.Error("5% is not over 5%")
	}
	for _, step := range []struct {
		result mirror.Result
		times  int
		want   string
	}{
		{
			reply("Who knows?", "", "", false), 1,
			"2 of 21 replies (9.5%) were invalid or guessed. For example, “Hmm.” holds no answer",
		},
		{reply("First we", "", "length", false), 3, "“First we” was cut off; raise --max-tokens"},
		{
			reply("答案是十二", "", "", true), 4,
			"9 of 28 replies (32.1%) were invalid or guessed. For example, “答案是十二” was guessed at",
		},
	} {
		for range step.times {
			c.countReadings(step.result)
		}
		if !c.Poor() || !strings.Contains(c.Warning(), step.want) {
			t.Errorf("got %q, want %q", c.Warning(), step.want)
		}
	}
}
