package mirror_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/mirrortest"
	"github.com/mirror/mirror/vote"
)

// voteOnForm takes a vote of three replies, which differ where form has @W and @N.
func voteOnForm(t *testing.T, asIs bool, question, form string) mirror.Result {
	t.Helper()
	var replies []string
	for i, word := range []string{"apples", "invoices", "bridges"} {
		replies = append(replies, strings.NewReplacer("@W", word, "@N", fmt.Sprint(31+i)).Replace(form))
	}
	settings := mirror.Settings{AsIs: asIs, Samples: 3, Stop: vote.Never, Method: mirror.MethodSelf}
	config := mirror.Config{Model: mirrortest.New(replies...), Settings: settings}
	r, err := newSolver(t, config).Ask(t.Context(), question)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAsIsTakesNoPartForTheWhole(t *testing.T) {
	for _, form := range []string{
		"-- count\nSELECT count(*) FROM @W LIMIT 10;",
		"Here is the query:\nSELECT sum(x) FROM @W LIMIT 10",
		"UPDATE @W SET days = 10",
		"SQLQuery: SELECT count(*) FROM @W LIMIT 5",
		"MATCH (a:@W) RETURN a.name LIMIT 10",
		"import @W\nx = @W.load(@N)\nprint(x)",
		"name: @W\nid: @N\ncount: 2",
		"name,count\n@W,@N\ntotal,500",
		"| name | n |\n|---|---|\n| @W | @N |\n| total | 500 |",
		"<name>@W</name>\n<ok>yes</ok>", "- @W\n- pears\n- water", "{\"n\": @N}\n{\"done\": true, \"status\": \"ok\"}",
		"Thought: I should look.\nAction: @W\nAction Input: 2024",
		"```json\n{\"v\": 1}\n```\nbecomes\n```json\n{\"v\": @N}\n```",
	} {
		for _, question := range []string{"How many are there?", "Do it."} {
			r := voteOnForm(t, true, question, form)
			if r.Compared != mirror.ComparedWords || r.Usage.Calls != 3 || r.Invalid > 0 {
				t.Errorf("%s %q: %+v", question, form, r)
			}
		}
	}
	for _, form := range []string{
		"Dear Sam,\n\nI am busy with @W.\n\nBest regards,\nAlex",
		"I am busy with @W. Many thanks!",
	} {
		if r := voteOnForm(t, true, "Decline the meeting.", form); r.Compared != mirror.ComparedWords {
			t.Errorf("%q: %+v", form, r)
		}
	}
}

func TestAsIsStillFindsAnswers(t *testing.T) {
	for _, c := range []struct{ question, form, want string }{
		{"How many jars?", "84 jars", "84"},
		{"How many jars?", "I count the @W.\nThere are **84 jars**.", "84"},
		{"How many jars?", "Leave out the @W.\n7 × 12 = 84", "84"},
		{"How many jars?", "Without the @W, that gives:\n\n**84**", "84"},
		{"How many jars?", "Thought: no @W\nFinal answer: 84", "84"},
		{"Is it raining?", "Yes, since the @W are wet.", "yes"},
		{"What is the capital of France?", "The capital of France is Paris.", "Paris"},
		{"Rate the tone.", "Positive\n\nThe review praises the @W at length.", "Positive"},
		{"Rate the tone.", "It praises the @W.\n\nPositive", "Positive"},
		{"Who wrote it?", "unknown", "unknown"},
		{"Who wrote it?", "N/A", "N/A"},
	} {
		if r := voteOnForm(t, true, c.question, c.form); r.Answer != c.want || r.Votes[0].Count != 3 {
			t.Errorf("%q: %+v", c.form, r)
		}
	}
}

func TestJSONThatThePromptAsksForIsARecord(t *testing.T) {
	const record = `{"size": 2, "reason": "@W"}`
	for _, form := range []string{
		record,
		"```JSON\n" + record + "\n```",
		"Here is the JSON that you asked for, with both of its fields:\n" + record,
		"I read the label, and then I weighed the jar twice. So the answer is " + record + ".",
		"```json\n{\"size\": 2, \"reason\": \"```py\\n@W\\n```\"}\n```",
	} {
		for _, asIs := range []bool{true, false} {
			r := voteOnForm(t, asIs, "Describe the jar in JSON.", form)
			if r.Compared != mirror.ComparedFields || r.Votes[0].Count != 3 || r.Usage.Calls != 3 {
				t.Errorf("as is %v, %q: %+v", asIs, form, r)
			}
		}
	}
	for _, form := range []string{"So the answer is [0, 1].", `{"answer": 3, "why": "@W"}`} {
		if r := voteOnForm(t, false, "Which?", form); r.Compared != mirror.ComparedValue || r.Votes[0].Count != 3 {
			t.Errorf("%q: %+v", form, r)
		}
	}
}

func TestRecordOverTheLimitBesideTools(t *testing.T) {
	var fields []string
	for i := range 10_001 {
		fields = append(fields, fmt.Sprintf(`"k%d":1`, i))
	}
	config := mirror.Config{
		Model:    mirrortest.New("{" + strings.Join(fields, ",") + "}"),
		Settings: mirror.Settings{Samples: 1},
	}
	q := conversationOf(t, `{"role":"user","content":"List them."}`, `"tools":[{"function":{"name":"f"}}]`)
	r, err := newSolver(t, config).Answer(t.Context(), q)
	if err != nil || r.Reply == "" {
		t.Errorf("the reply has %d bytes, and the error is %v", len(r.Reply), err)
	}
}
