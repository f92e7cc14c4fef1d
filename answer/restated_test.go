package answer_test

import (
	"encoding/json"
	"testing"

	"github.com/mirror/mirror/answer"
)

func TestRestated(t *testing.T) {
	labels := answer.Format{Choices: []string{"spam", "ham"}}
	for _, c := range []struct {
		format      answer.Format
		restatement string
		want        string
		outcome     answer.Outcome
	}{
		{answer.Format{}, `{"answer": 1.250}`, "1.25", answer.Sure},
		{answer.Format{}, `{"answer": true}`, "yes", answer.Sure},
		{answer.Format{}, `{"answer": "0.5 M"}`, "0.5 M", answer.Sure},
		{answer.Format{}, `{"answer": "Mercury (planet)"}`, "Mercury (planet)", answer.Sure},
		{answer.Format{}, `{"answer": "5 or more"}`, "5 or more", answer.Sure},
		{answer.Format{}, `{"answer": "4K"}`, "4K", answer.Sure},
		{answer.Format{}, `{"answer": 1, "answer": 2}`, "", answer.Unsure},
		{answer.Format{Kind: answer.Number}, `{"answer": "3k"}`, "", answer.Unsure},
		{answer.Format{Kind: answer.JSON}, `{"answer": {"a": 1.0}}`, `{"a":1}`, answer.Sure},
		{labels, `Here: {'answer': 'Spam'}`, "spam", answer.Sure},
		{labels, `{"answer": null}`, "", answer.None},
		{labels, `{"answer": "eggs"}`, "", answer.Unsure},
		{labels, `{"label": "spam"}`, "", answer.Unsure},
		{labels, `spam`, "", answer.Unsure},
	} {
		got := newReader(t, c.format).Restated("Wie viel ist das?", c.restatement)
		if got.WithUnit() != c.want || got.Outcome != c.outcome {
			t.Errorf("%s reads as %+v", c.restatement, got)
		}
	}
}

// restate returns the reading of a reply that a model restates as value.
func restate(r *answer.Reader, question, reply, value string) answer.Reading {
	restatement, _ := json.Marshal(map[string]string{"answer": value})
	restated := r.Restated(question, string(restatement))
	if restated.Outcome != answer.Sure {
		return restated
	}
	return r.Reconcile(question, r.Examine(question, reply), restated)
}

func TestARestatedNumberIsHeldAgainstItsReply(t *testing.T) {
	const question = "How many are there?"
	for _, kind := range []answer.Kind{answer.Auto, answer.Number} {
		r := newReader(t, answer.Format{Kind: kind})
		for _, c := range []struct{ question, stated, restated, want string }{
			{question, "3 dozen", "3", ""},
			{question, "3 dozen", "36", "36"},
			{question, "$4.2M", "$4.2", ""},
			{question, "3k steps", "3 steps", ""},
			{question, "6 degrees below zero", "6 degrees", ""},
			{question, "6 degrees below zero", "-6 degrees", "-6 degrees"},
			{question, "5 thousandths", "5", "5 thousandths"},
			{question, "5 or more", "5", ""},
			{question, "minus 5", "5", ""},
			{question, "3.25, rounded up to 4", "4", "4"},
			{"How many of the 2 million voters came?", "3 dozen", "3", ""},
			{question, "40-", "48", ""},
			{question, "40-", "-40", "-40"},
			{question, "3,5", "3", ""},
			{question, "3 cr", "3", "3"},
			{"What is the least that she needs?", "18 or more", "18", "18 or more"},
			{"What is the revenue, in millions?", "$5.2M", "5.2", "5.2"},
			{"What is the resistance in kΩ?", "4.7k", "4.7", "4.7"},
			{"How many degrees below zero is it?", "6 below zero", "6", "6 below zero"},
		} {
			got := restate(r, c.question, "So the answer is "+c.stated+".", c.restated)
			if got.InFull() != c.want || (got.Outcome == answer.Sure) != (c.want != "") {
				t.Errorf("%s: %q, restated as %q, reads as %+v", kind, c.stated, c.restated, got)
			}
		}
	}
}

func TestARestatementDropsNoBound(t *testing.T) {
	r := newReader(t, answer.Format{})
	for _, bound := range []string{"under", "over", "at most", "more than"} {
		if got := restate(r, "What is the age limit?", "So the answer is "+bound+" 18.", "18"); got.Key != "" {
			t.Errorf("%s 18, restated as 18, reads as %+v", bound, got)
		}
	}
}

func TestARestatedNumberKeepsThePhraseThatItStoodIn(t *testing.T) {
	r := newReader(t, answer.Format{})
	loss := restate(r, "What is the result?", "So the answer is a loss of 5.", "5")
	profit := restate(r, "What is the result?", "So the answer is a profit of 5.", "5")
	if loss.InFull() != "a loss of 5" || answer.Compare(loss.Answer, profit.Answer) != answer.Undecided {
		t.Errorf("%+v, and %+v", loss, profit)
	}
}

func TestARestatedLabelIsHeldAgainstItsReply(t *testing.T) {
	r := newReader(t, answer.Format{Choices: []string{"refund", "shipping", "late shipping"}})
	for _, c := range []struct{ reply, restated, want string }{
		{"Label: shipping damage", "refund", ""},
		{"Label: shipping damage", "shipping", "shipping"},
		{"Label: shipping delay", "late shipping", "late shipping"},
		{"Label: shipping. Wait, they want their money back.", "refund", "refund"},
	} {
		if got := restate(r, "Which team?", c.reply, c.restated); got.Text != c.want {
			t.Errorf("%q, restated as %q, reads as %+v", c.reply, c.restated, got)
		}
	}
}

func TestAFaithfulRestatementIsNeverRefused(t *testing.T) {
	restated := 0
	for _, c := range readCases(t) {
		r := newReader(t, c.Format)
		isJSON := c.Kind == answer.JSON || c.Schema != nil || c.Multi
		if c.Answer == nil || isJSON || r.Examine(c.Question, c.Reply).Outcome != answer.Unsure {
			continue
		}
		restated++
		want, _ := r.Known(c.Question, *c.Answer)
		if got := restate(r, c.Question, c.Reply, *c.Answer); got.Key != want.Key && got.Text != *c.Answer {
			t.Errorf("%s: %q, restated as %q, reads as %+v", c.Kind, c.Reply, *c.Answer, got)
		}
	}
	if restated < 200 {
		t.Errorf("only %d cases were restated, which shows little", restated)
	}
}
