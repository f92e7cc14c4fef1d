package review

import (
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/store"
)

func TestAReviewerIsHeldToTheRuleOfAVote(t *testing.T) {
	f, err := newForm(mirror.Settings{Format: answer.Format{Kind: answer.Auto}})
	must(t, err)
	dose := mirror.Result{Answer: "5", Unit: "mg"}
	loss := mirror.Result{Answer: "5", Sentence: "It is a loss of 5."}
	for _, c := range []struct {
		vote        mirror.Result
		typed, kept string
		same        bool
	}{
		{dose, "5 mg", "5 mg", true},
		{dose, "5.0 milligrams", "5 milligrams", true},
		{dose, "5", "5", true},
		{dose, "5 g", "5 g", false},
		{loss, "5", "5", true},
		{loss, "5 loss", "5 loss", true},
		{loss, "5 profit", "5 profit", false},
		{mirror.Result{Answer: "2134"}, "02134", "02134", false},
	} {
		e := store.Entry{Item: store.Item{Question: "What does the note give?"}, Result: c.vote}
		kept, err := f.read(e, c.typed, nil)
		if err != nil || kept != c.kept || f.same(e, kept) != c.same {
			t.Errorf("%s for %s is kept as %q, the same: %v, %v",
				c.typed, c.vote.WithUnit(), kept, f.same(e, kept), err)
		}
	}
}
