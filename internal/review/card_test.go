package review

import (
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
)

func TestBlankRowBlamesNoCall(t *testing.T) {
	r := ticketRun(t, 10).begin(store.Terms{})
	c := r.card(store.Entry{Result: mirror.Result{Error: "the question is empty"}}, false)
	equal(t, c.Vote.Why, "This row has no question, so the model was not asked.")
}

func TestSides(t *testing.T) {
	direct := mirror.Result{Answer: "b", Probabilities: map[string]float64{"a": 0.1, "b": 0.6, "c": 0.3}}
	equal(t, sides(direct, false), []side{
		{Answer: "b", Support: "probability 60.0%"},
		{Answer: "c", Support: "probability 30.0%"},
	})

	pair := voted("A", "B", 7)
	call := func(index int, answer, text string) mirror.Call {
		reply := mirror.Reply{Text: text}
		return mirror.Call{Purpose: mirror.PurposeSample, Index: index, Answer: answer, Reply: reply}
	}
	pair.Trace = []mirror.Call{
		call(1, "A", "B is kinder."),
		call(2, "A", "<think>Hm.</think>A is kinder."),
		call(3, "B", "A is shorter."),
	}
	const exchanged = "This reply saw the pair in the other order, so its labels are exchanged:\n\n"
	equal(t, sides(pair, true), []side{
		{Answer: "A", Support: "7 of 10 replies", Reason: "A is kinder."},
		{Answer: "B", Support: "3 of 10 replies", Reason: exchanged + "A is shorter."},
	})
}
