package task

import (
	"errors"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/prompt"
)

var then = func() Type {
	y := scalar("string", "a model's name or a task file", func(t *Task) *string { return &t.Onward }, asIs)
	y.Words, y.locate = models.Prefixes(), func(value, dir string) string {
		if IsFile(value) {
			return beside(value, dir)
		}
		return modelBeside(value, dir)
	}
	return y
}()

// checkNext returns the checked task that t, whose settings are in force, hands
// its doubtful questions to. One that names no model or address has those of t.
func (t *Task) checkNext() (*Task, error) {
	next, err := t.Second(t.Onward)
	if err != nil {
		return nil, err
	} else if next.Onward != "" {
		return nil, Lookup("then").refuse(errors.New("names a task that hands on in its turn; keep to a chain of two"))
	}
	if !IsFile(t.Onward) {
		next.mark("model", t.given["then"]) // it is trusted no further than where it was named
	} else if next.Models.First == "" && next.Profile == nil {
		next.Models.First = t.Models.First
		if next.mark("model", t.given["model"]); t.Models.First == "" && t.Profile != nil {
			next.Models.First = t.Profile.Models[0].Name
			next.mark("model", origin{file: true})
		}
	}
	spec, err := models.Parse(next.Models.First)
	if err != nil { // it is left to the environment
		spec = t.Voters[0]
		spec.URL = ""
	}
	if spec.Provider == t.Voters[0].Provider && spec.URL == "" && !next.Given("base-url") && next.Profile == nil {
		next.Models.BaseURL = t.Models.BaseURL
		next.mark("base-url", t.given["base-url"])
	}
	if spec.Provider == models.Replay && !IsFile(t.Onward) {
		next.Method = mirror.MethodSelf
	}
	next.inheritPrices(t)
	return next.Check()
}

// Alone returns a checked task as it would be if it handed no question on.
func (t *Task) Alone() *Task {
	alone := *t
	alone.Onward, alone.Next = "", nil
	return &alone
}

// Rewords reports whether the second task of a checked one words questions in its own way.
func (t *Task) Rewords() bool {
	return t.Next != nil && (t.Next.Input.Template != t.Input.Template || t.Next.Input.QuestionColumn != t.Input.QuestionColumn)
}

// Question returns the question that a lone text stands for under a checked task
// and its second.
func (t *Task) Question(text string) (mirror.Question, error) {
	worded, err := t.Word(text)
	q := mirror.NewQuestion(worded)
	wording, _ := prompt.ParseTemplate(t.Input.Template) // it was checked when given
	if err != nil || !t.Rewords() || t.Input.Template != "" && wording.Fits(text) {
		return q, err
	}
	worded, err = t.Next.Word(text)
	q.Then = new(q.WithText(worded))
	return q, err
}
