package task

import (
	"errors"
	"strings"

	"github.com/mirror/mirror"
)

// noExamples stands for no file of examples, in place of one that a task would take over.
const noExamples = "none"

// examplesFile returns the type of the setting that names a file of examples. This package
// reads no tables: see [Plan.WithExamples].
func examplesFile() Type {
	t := text(func(s *Spec) *string { return &s.Input.Examples })
	t.Want = "a file, or " + noExamples
	t.fields = func(s *Spec) []any { return []any{&s.Input.Examples, &s.Vote.Examples} }
	t.parse = func(s *Spec, texts []string) error {
		switch path := texts[len(texts)-1]; {
		case path == "-":
			return errors.New("cannot come from standard input; name a file")
		case path == "" || strings.EqualFold(path, noExamples):
			s.Input.Examples = ""
		default:
			s.Input.Examples = path
			s.Files = append(s.Files, path)
		}
		return nil
	}
	t.relative = func(path, dir string) string {
		if strings.EqualFold(path, noExamples) {
			return path
		}
		return relativePath(path, dir)
	}
	return t
}

// WithExamples returns the plan with the examples of each vote that names a file of them.
// Read is passed the plan of such a vote. It is not called for one that has its examples.
func (p *Plan) WithExamples(read func(vote *Plan) (*mirror.Examples, error)) (*Plan, error) {
	examples := map[*Spec]*mirror.Examples{}
	for _, vote := range Votes(p) {
		switch {
		case vote.Input.Examples == "" && vote.Vote.Profile != nil && vote.Vote.ExamplesDigest != "":
			return nil, vote.Refuse("profile", "was fitted with examples; give the same file with --examples")
		case vote.Input.Examples != "" && vote.spec.Vote.Examples == nil:
			own, err := read(vote)
			if err != nil {
				return nil, err
			}
			examples[vote.spec] = own
		}
	}
	if len(examples) == 0 {
		return p, nil
	}
	return p.Change(func(vote *mirror.Config, was *Plan) {
		if own := examples[was.spec]; own != nil {
			vote.Examples = own
		}
	})
}

// ChooseExamples returns a question with the examples that each vote of the plan shows it.
func (p *Plan) ChooseExamples(q mirror.Question) mirror.Question {
	if p.Then != nil && (p.Vote.Examples != nil || p.Then.Vote.Examples != nil) {
		second := q
		if q.Then != nil {
			second = *q.Then
			second.Scored = q.Scored
		}
		q.Then = new(p.Then.ChooseExamples(second))
	}
	if p.Vote.Examples == nil || q.Text() == "" {
		return q
	}
	return p.Vote.Examples.Choose(q, p.Vote.Shots)
}
