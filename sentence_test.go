package mirror_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/mirrortest"
)

func TestTheSentenceAroundAValueIsCompared(t *testing.T) {
	const fell, dropped, rose = `Sales fell by \boxed{5}%.`, `Sales dropped by \boxed{5}%.`, `Sales rose by \boxed{5}%.`
	var asked [][2]string
	faithful := func(one, other string) bool {
		asked = append(asked, [2]string{one, other})
		return strings.Contains(one, "rose") == strings.Contains(other, "rose")
	}
	r := judged(t, mirror.Settings{}, faithful, "5%", fell, rose, dropped, dropped, rose)

	want := [][2]string{{"Sales fell by 5%.", "Sales rose by 5%."}, {"Sales fell by 5%.", "Sales dropped by 5%."}}
	if spell(r.Votes) != "5:4 Sales rose by 5%.:2" || r.WithUnit() != "5%" || !cmp.Equal(asked, want) {
		t.Errorf("the votes are %v after comparing %q", r.Votes, asked)
	}
}

func TestTheSentenceAroundAValueIsGraded(t *testing.T) {
	const loss = `It is a loss of $\boxed{1{,}200}$.`
	for _, kind := range []answer.Kind{answer.Auto, answer.Number, answer.Math} {
		s := mirror.Settings{Format: answer.Format{Kind: kind}}
		r := judged(t, s, noneSame, "So the answer is 1200.", loss)
		if r.Votes[0].Count != 2 || !strings.Contains(r.InFull(), "a loss of") {
			t.Errorf("%s: %+v", kind, r)
		}
		for known, want := range map[string]bool{
			"1200": true, "$1,200": true, "1200 dollars": true, "1200 loss": true,
			"1200 profit": false, "$1,200 gain": false, "120 loss": false,
		} {
			if right, ok := s.Grade(question, r, known); right != want || !ok {
				t.Errorf("%s: %q against the known %q: right %v, ok %v", kind, r.InFull(), known, right, ok)
			}
		}
	}

	for reply, known := range map[string]string{
		`Tom ends up with \boxed{3}.`:           "3 bags",
		`The area of the region is \boxed{24}.`: "24 square units",
		`Sales increased by \boxed{5}%.`:        "5% increase",
		`From the above, the gap is \boxed{5}.`: "5 fewer",
		`She earns \boxed{20}.`:                 "$20 per hour",
		`He makes a loss of \boxed{4}%.`:        "4% loss",
	} {
		if right, _ := numbers(0).Grade(question, judged(t, numbers(0), nil, reply), known); !right {
			t.Errorf("%q is wrong against %q", reply, known)
		}
	}
}

func TestASentenceThatSaysOtherwiseIsWrong(t *testing.T) {
	for reply, known := range map[string]string{
		`The price falls by \boxed{5}.`: "5 increase",
		`The rope is \boxed{5} m.`:      "5 mm",
		`The dose in mg is \boxed{5}.`:  "5 g",
	} {
		if right, _ := numbers(0).Grade(question, judged(t, numbers(0), nil, reply), known); right {
			t.Errorf("%q is right against %q", reply, known)
		}
	}
}

func TestARestatementThatDropsAScaleCastsNoVote(t *testing.T) {
	const reply = "So the answer is 3 dozen."
	model := &mirrortest.Model{Replies: []string{reply}, Restatements: map[string]string{reply: "3"}}
	if r := solve(t, mirror.Config{Model: model, Settings: numbers(2)}); r.Answer != "" || r.Invalid != 2 {
		t.Errorf("%+v", r)
	}
}

func TestARestatementDropsNoWords(t *testing.T) {
	const fell, rose = "The answer is: it fell by 5%", "The answer is: it rose by 5%"
	for _, restated := range []string{"5", "5%"} {
		model := &mirrortest.Model{
			Replies:      []string{fell, rose},
			Restatements: map[string]string{fell: restated, rose: restated},
			Same:         noneSame,
		}
		if r := solve(t, mirror.Config{Model: model, Settings: numbers(2)}); len(r.Votes) != 2 || r.Restated != 2 {
			t.Errorf("restated as %s: %+v", restated, r)
		}
	}
}

func TestPlainStatementsAgreeWhateverComesBefore(t *testing.T) {
	numeric := []string{
		"So the answer is 18.",
		"**Answer:** 18",
		"The answer is: 18 dollars",
		"I think the answer is 18",
		"So the answer is 18 because there are nine bags of two.",
		"The answer to the question must be 18.",
		`Therefore, the final answer is \boxed{18}.`,
		`After checking the work, the correct answer is \boxed{18}.`,
		`Since his first egg broke, my answer would be $\boxed{18}$.`,
		`She doesn't eat them so the answer is \boxed{18}.`,
		`Adding up, we get a final answer of \boxed{18}.`,
		"Putting the answer in the requested format:\n\\[\n\\boxed{18}\n\\]",
		"Finally, we present the answer in the required format:\n$$\\boxed{18}$$",
		"### Step 3: Compute the revenue\n$$\\boxed{18}$$",
		"Nine eggs bring 9 * 2 = 18\n\\boxed{18}",
		`Final answer - \boxed{18}`,
		`=> \boxed{18}`,
		`Die Antwort lautet \boxed{18}.`,
		`所以答案是\boxed{18}`,
		"Multiply eggs by price\n<answer>18</answer>",
		"<answer>18</answer><confidence>high</confidence>",
		`The answer is \boxed{18} (confidence: low)`,
		`{"method": "algebra", "answer": 18, "confidenceLevel": "high"}`,
		`{"calculation": "9 * 2", "answer": 18, "certain": false}`,
	}
	labelled := []string{
		`Although it looks friendly, the label is \boxed{spam}.`,
		"It might be ham but it sells things\n<answer>spam</answer>",
		`Since it is not ham, the final answer is \boxed{spam}.`,
		`{"reason": "ads", "label": "spam", "confidence": "low"}`,
		"# Spam",
	}
	check := func(format answer.Format, replies []string) {
		for i, one := range replies {
			for _, other := range replies[:i] {
				r := judged(t, mirror.Settings{Format: format}, noneSame, one, other)
				if r.Votes[0].Count != 2 || r.Usage.Calls != 2 {
					t.Fatalf("%s: %q and %q took %d calls for %v", format.Kind, one, other, r.Usage.Calls, r.Votes)
				}
			}
		}
	}
	for _, kind := range []answer.Kind{answer.Auto, answer.Number, answer.Math} {
		check(answer.Format{Kind: kind}, numeric)
	}
	check(answer.Format{Choices: []string{"spam", "ham"}}, labelled)
}
