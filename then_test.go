package mirror_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
)

func TestThen(t *testing.T) {
	chain := func(first string, second *script) mirror.Config {
		return mirror.Config{
			Model: play(first), MinConfidence: 0.8, Then: &mirror.Config{Model: second},
			Settings: mirror.Settings{
				Method:  mirror.MethodSelf,
				Samples: 4,
				System:  "Be brief.",
				Format:  answer.Format{Choices: []string{"red", "blue"}},
			},
		}
	}
	t.Run("a firm vote stands", func(t *testing.T) {
		second := play("")
		if r := solve(t, chain("red red red red", second)); r.Escalated || r.First != nil || len(second.requests) > 0 {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("a doubtful one is handed on", func(t *testing.T) {
		second := play("blue blue blue blue")
		r := solve(t, chain("red blue red blue", second))
		if !r.Escalated || r.Answer != "blue" || r.Abstained || r.Samples != 4 || *r.First.Answer != "red" ||
			r.First.Confidence != 0.5 {
			t.Errorf("got %+v after %+v", r, r.First)
		}
		if r.Usage != (mirror.Usage{Calls: 8, InputTokens: 80, OutputTokens: 40}) || len(r.Trace) != 8 ||
			!r.Trace[3].First || r.Trace[4].First {
			t.Errorf("usage %+v and trace %+v", r.Usage, r.Trace)
		}
		if sent := second.requests[0].Messages; sent[0].Content != "Be brief." ||
			!strings.Contains(sent[1].Content, "red, blue") {
			t.Errorf("the second was asked %+v", sent)
		}
	})
	t.Run("so is one with no answer", func(t *testing.T) {
		if r := solve(t, chain("? ? ? ?", play("blue blue blue blue"))); r.Answer != "blue" || r.First.Answer != nil {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("the second fails", func(t *testing.T) {
		r, err := newSolver(t, chain("red blue red blue", play("!! !! !! !!"))).Ask(t.Context(), question)
		if !errors.Is(err, mirror.ErrFatal) || r.Answer != "" || !r.Abstained || r.Usage.Calls != 4 {
			t.Errorf("error %v and result %+v", err, r)
		}
	})
	t.Run("the preview counts both", func(t *testing.T) {
		view, _ := chain("", play("")).Preview(mirror.NewQuestion(question))
		if view.MinCalls != 3 || view.MaxCalls != 4+16 {
			t.Errorf("got %+v", view)
		}
	})
	for says, change := range map[string]func(*mirror.Config){
		"without a threshold": func(c *mirror.Config) { c.MinConfidence = 0 },
		"model is missing":    func(c *mirror.Config) { c.Then.Model = nil },
		"chain of two":        func(c *mirror.Config) { c.Then.Then = c.Then },
	} {
		c := chain("", play(""))
		change(&c)
		if _, err := mirror.New(c); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("error = %v, want %q", err, says)
		}
	}
}
