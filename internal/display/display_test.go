package display_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/display"
	"github.com/mirror/mirror/vote"
)

// These stand in a script for a call that gives no reply.
const (
	lost  = "(lost)"
	fatal = "(fatal)"
	hangs = "(hangs)"
)

func scripted(replies ...string) mirror.Model {
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		switch text := replies[req.Index]; text {
		case lost:
			return mirror.Reply{}, errors.New("the line dropped")
		case fatal:
			return mirror.Reply{}, fmt.Errorf("no credit: %w", mirror.ErrFatal)
		case hangs:
			<-ctx.Done()
			return mirror.Reply{}, context.Cause(ctx)
		default:
			return mirror.Reply{Text: text, OutputTokens: 10}, nil
		}
	})
}

// all returns the settings of a vote that draws each of n replies.
func all(n int) mirror.Settings {
	return mirror.Settings{Method: mirror.MethodSelf, Samples: n, Stop: vote.Never}
}

// show takes a vote on the replies, and words it.
func show(t *testing.T, c mirror.Config, replies ...string) display.Result {
	t.Helper()
	c.Model = scripted(replies...)
	format := c.Format
	c.Settings = all(len(replies))
	c.Format = format
	resolved, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	solver, err := mirror.New(resolved)
	if err != nil {
		t.Fatal(err)
	}
	result, _ := solver.Ask(t.Context(), "How many jars are in 7 crates of 12?") // a failure is in the result
	return display.Of(result, resolved)
}

func asking(format answer.Format) mirror.Config {
	return mirror.Config{Settings: mirror.Settings{Format: format}}
}

// wantRows checks each row of a table, written as label|value|figure|share.
func wantRows(t *testing.T, table display.Table, want ...string) {
	t.Helper()
	var got []string
	for _, row := range table.Rows {
		got = append(got, fmt.Sprintf("%s|%s|%s|%.2f", row.Label, row.Value, row.Figure, row.Share))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the rows (-want +got):\n%s", diff)
	}
}

func TestRatingIsAMedianOnItsScale(t *testing.T) {
	shown := show(t, asking(answer.Format{Scale: "1-5"}), "5", "1", "5", "4", "2")
	wantRows(t, shown.Tables[0], "1||1|0.20", "2||1|0.20", "3||0|0.00", "4|median|1|0.20", "5||2|0.40")
	if shown.Basis != "1 of 5 gave the median, uncalibrated" || !strings.Contains(shown.Tables[0].Caption, "1 to 5") {
		t.Errorf("got %+v", shown)
	}

	long := show(t, asking(answer.Format{Scale: "0-100"}), "100", "9", "80")
	wantRows(t, long.Tables[0], "9||1|0.33", "80|median|1|0.33", "100||1|0.33")
}

func TestSetIsLabelsInOrOut(t *testing.T) {
	format := answer.Format{Choices: []string{"green", "red", "blue"}, Multi: true}
	shown := show(t, asking(format), "red, blue", "red", "red", "red, blue")
	wantRows(t, shown.Tables[0], "red|in|4|1.00", "blue|out|2|0.50", "green|out|0|0.00")

	failed := show(t, asking(format), "red", fatal)
	wantRows(t, failed.Tables[0], "red||1|1.00", "green||0|0.00", "blue||0|0.00")

	for i := range 97 {
		format.Choices = append(format.Choices, fmt.Sprintf("tag%d", i))
	}
	rows := show(t, asking(format), "tag96").Tables[0].Rows
	if len(rows) != 21 || rows[0].Label != "tag96" || rows[20].Label != "(80 other labels)" {
		t.Errorf("a hundred labels gave %+v", rows)
	}
}

func TestRecordIsFieldsValuesAndAgreement(t *testing.T) {
	jar := func(size int, reason string) string {
		return fmt.Sprintf(`{"colour":"red","size":%d,"summary":"A jar.","reason":%q}`, size, reason)
	}
	shown := show(t, asking(answer.Format{Kind: answer.JSON}), jar(2, "Big."), jar(3, "Tall."), jar(2, "Big."))
	wantRows(t, shown.Tables[0],
		"size|2|67% agree|0.67",
		"summary|A jar.|67% agree, as prose|0.67",
		"colour|red|100% agree|1.00",
		"reason|Big.|free: cast no vote|0.00",
	)
	wantRows(t, shown.Tables[1], "(the answer)||2|0.67", "size: 3||1|0.33")
}

func TestAnswerKeepsItsUnit(t *testing.T) {
	if got := show(t, mirror.Config{}, "So the answer is 5 mg.").Answer; got != "5 mg" {
		t.Errorf("the answer is %q", got)
	}
}

func TestFailedVoteKeepsItsTally(t *testing.T) {
	shown := show(t, mirror.Config{}, "7", "7", "8", "7", fatal)
	wantRows(t, shown.Tables[0], "7||3|0.75", "8||1|0.25")
	if shown.State != "failed" || !strings.Contains(shown.Error, "no credit") || shown.Tables[0].Rows[0].Chosen {
		t.Errorf("got %+v", shown)
	}
}

func TestAbstentionGivesItsTrueReason(t *testing.T) {
	// guaranteed has a profile of two replies, whose guarantee takes a confidence of 0.6.
	guaranteed := func(template string) mirror.Config {
		return mirror.Config{Profile: &calibrate.Profile{
			Settings:  []byte(`{"method":"self","samples":2,"stop":"never"}`),
			Template:  template,
			Map:       calibrate.Map{Kind: calibrate.Logistic},
			Guarantee: &calibrate.Guarantee{Certified: true, Threshold: 0.6},
		}}
	}
	// chained has a first vote that always abstains, and a second that gets the replies.
	chained := func(template string, replies ...string) mirror.Config {
		second := guaranteed(template)
		second.Model = scripted(replies...)
		return mirror.Config{MinConfidence: 0.99, Then: &second}
	}
	const brief = 50 * time.Millisecond
	for _, c := range []struct {
		config  mirror.Config
		replies []string
		want    string
	}{
		{mirror.Config{}, []string{"", ""}, "abstained: no reply held a valid answer."},
		{mirror.Config{}, []string{"", lost}, "abstained: no reply held a valid answer. 1 call failed."},
		{mirror.Config{}, []string{"7", fatal}, "failed after 1 reply, so it has no answer."},
		{mirror.Config{}, []string{fatal}, "failed before any reply came."},
		{mirror.Config{Deadline: brief}, []string{hangs}, "abstained: it reached its deadline before any reply came."},
		{
			mirror.Config{Deadline: brief, MinConfidence: 0.7}, []string{"7", hangs},
			"abstained: its confidence is 0.667. It reached its deadline after 1 reply. " +
				"An answer needs a confidence of 0.7.",
		},
		{
			mirror.Config{TokenLimit: 5}, []string{"", ""},
			"abstained: no reply held a valid answer. It reached its token limit after 1 reply.",
		},
		{
			guaranteed(""), []string{"7", "8"},
			"abstained: its confidence is 0.5. The answer is under the profile's threshold.",
		},
		{
			guaranteed(""), []string{"7", lost},
			"abstained: the profile's guarantee holds only if no call fails. 1 call failed.",
		},
		{
			guaranteed("Is this spam? {body}"), []string{"7", "7"},
			"abstained: the profile's guarantee does not hold for it. The warnings say why.",
		},
		{
			chained("Is this spam? {body}", "7", "7"), []string{"7", "8"},
			"abstained: the profile's guarantee does not hold for it. The warnings say why.",
		},
		{
			chained("", "7", "8"), []string{"7", lost},
			"abstained: its confidence is 0.5. 1 call failed. The answer is under the profile's threshold.",
		},
	} {
		if got := show(t, c.config, c.replies...).Abstention; got != "The vote "+c.want {
			t.Errorf("%q gave %q, want %q", c.replies, got, "The vote "+c.want)
		}
	}
}

func TestCostAccountsForARestatementThatSettledNothing(t *testing.T) {
	shown := show(t, mirror.Config{}, "We have 12 jars and 7 crates, giving 84 or so with 3 spare.")
	if want := "2 calls (1 reply, 1 restatement)"; shown.Answer != "" || !strings.HasPrefix(shown.Cost, want) {
		t.Errorf("got %q with the answer %q, want %q with none", shown.Cost, shown.Answer, want)
	}
}

func TestUsage(t *testing.T) {
	u := mirror.Usage{InputTokens: 1200, CachedTokens: 1000, OutputTokens: 80}
	for cost, want := range map[float64]string{0: "", 0.00012345: ", costing 0.000123", 1.5: ", costing 1.5000"} {
		u.Cost = cost
		if got := display.Tokens(u) + display.Costing(u); got != "1,200 tokens in, 1,000 of them cached, 80 out"+want {
			t.Errorf("got %q", got)
		}
	}
}

func TestComparisonIsNoVote(t *testing.T) {
	call := display.OfCall(mirror.Call{Purpose: mirror.PurposeCompare, Index: 2, Answer: "no"})
	want := display.Call{Title: "Comparison of reply 3 with an earlier one", Outcome: "not the same"}
	if call != want {
		t.Errorf("got %+v", call)
	}
}
