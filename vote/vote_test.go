package vote_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mirror/mirror/vote"
)

// tally returns a tally of so many replies, with the given counts of votes.
func tally(replies int, counts ...int) *vote.Tally {
	var t vote.Tally
	for i, n := range counts {
		for range n {
			t.Add(strconv.Itoa(i), strconv.Itoa(i))
		}
	}
	for t.Replies() < replies {
		t.AddInvalid()
	}
	return &t
}

// The cases in testdata are model-labelled.
func TestScores(t *testing.T) {
	data, err := os.ReadFile("testdata/scores.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c struct {
			Counts  []int
			Samples int
			Scores  vote.Scores
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		got := tally(c.Samples, c.Counts...).Scores()
		if diff := cmp.Diff(c.Scores, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("%v of %d (-want +got):\n%s", c.Counts, c.Samples, diff)
		}
	}
}

func TestTieGoesToFirstSeen(t *testing.T) {
	var tally vote.Tally
	for _, spelling := range []string{"a", "B", "b", "A"} {
		tally.Add(strings.ToLower(spelling), spelling)
	}
	want := []vote.Count{{Answer: "a", Count: 2, Key: "a"}, {Answer: "B", Count: 2, Key: "b"}}
	leader, _ := tally.Leader()
	if leader != want[0] || tally.Lead().Margin != 0 || !cmp.Equal(tally.Counts(), want) {
		t.Errorf("leader %v, lead %+v, counts %v", leader, tally.Lead(), tally.Counts())
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rule                vote.Rule
		first, second, left int
		want                vote.Reason
		needed              int
	}{
		{vote.Beta, 0, 0, 10, "", 4},
		{vote.Beta, 3, 0, 30, "", 1},
		{vote.Beta, 4, 0, 30, vote.ReasonBeta, 1},
		{vote.Beta, 3, 1, 6, "", 3},
		{vote.Beta, 5, 1, 30, "", 1},
		{vote.Beta, 6, 1, 30, vote.ReasonBeta, 1},
		{vote.Beta, 6, 1, 3, vote.ReasonDecided, 1},
		{vote.Beta, 7, 2, 30, "", 1},
		{vote.Beta, 8, 2, 30, vote.ReasonBeta, 1},
		{vote.Beta, 9, 3, 30, vote.ReasonBeta, 1},
		{vote.Beta, 400, 400, 200, "", 48},
		{vote.Beta, 9, 0, 0, vote.ReasonBudget, 1},
		{vote.Decided, 0, 0, 10, "", 6},
		{vote.Decided, 5, 0, 5, "", 1},
		{vote.Decided, 6, 0, 4, vote.ReasonDecided, 1},
		{vote.Never, 8, 0, 2, "", 2},
	} {
		votes := tally(0, c.second, c.first)
		got := votes.Lead().Check(c.rule, c.left)
		needed := c.rule.Needed(votes, c.left)
		if got != c.want || needed != c.needed {
			t.Errorf("%+v: got %q, with %d needed", c, got, needed)
		}
	}
}

func TestRandomVotes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var (
			votes   vote.Tally
			decided *vote.Count
		)
		answers := 1 + random.IntN(5)
		for left := random.IntN(25); left >= 0; left-- {
			if key := strconv.Itoa(random.IntN(answers + 1)); key == "0" {
				votes.AddInvalid()
			} else {
				votes.Add(key, key)
			}
			leader, _ := votes.Leader()
			if decided == nil && votes.Lead().Check(vote.Decided, left) == vote.ReasonDecided {
				decided = &leader
			}
			s := votes.Scores()
			for _, score := range []float64{s.Agreement, s.Entropy, s.FSD, s.AnsNum, s.Pairwise, votes.Confidence()} {
				if !(score >= 0 && score <= 1) {
					t.Fatalf("%v: a score is outside 0 to 1: %+v", votes.Counts(), s)
				}
			}
		}
		winner, _ := votes.Leader()
		if decided != nil && (winner.Key != decided.Key || votes.Lead().Margin == 0) {
			t.Fatalf("decided for %v, but the whole vote was %v", decided, votes.Counts())
		}
	}
}

func ExampleTally() {
	var tally vote.Tally
	for _, answer := range []string{"18", "26", "18", "18"} {
		tally.Add(answer, answer)
	}
	leader, _ := tally.Leader()
	fmt.Printf("%s leads with confidence %.2f\n", leader.Answer, tally.Confidence())
	fmt.Println("replies that could settle it:", vote.Beta.Needed(&tally, 6))
	// Output:
	// 18 leads with confidence 0.67
	// replies that could settle it: 3
}
