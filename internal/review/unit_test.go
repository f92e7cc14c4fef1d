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

func TestAFieldLosesNoWordsOfAReviewer(t *testing.T) {
	schema := `{"properties": {"dose_mg": {"type": "number"}}}`
	f, err := newForm(mirror.Settings{Format: answer.Format{Schema: []byte(schema)}})
	must(t, err)
	e := store.Entry{Result: mirror.Result{Answer: `{"dose_mg":5}`}}
	for typed, isTaken := range map[string]bool{
		"5": true, "5 mg": true, "5 milligrams": true, "$5": true, "5%": true,
		"5 g": false, "5% decrease": false, "5 mg a day": false,
	} {
		if kept, err := f.read(e, "", map[string]string{"dose_mg": typed}); (err == nil) != isTaken {
			t.Errorf("%q is kept as %q, %v", typed, kept, err)
		}
	}
}
