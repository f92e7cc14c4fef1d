package dataset

import (
	"slices"
	"strings"
)

// The usual names of columns, likeliest first. Names in one group are equally
// likely.
var (
	questionNames = [][]string{
		{"question", "questions", "question text"},
		{"prompt", "problem", "query"},
		{"input", "inputs", "instruction"},
		{"text", "message", "sentence", "review", "comment", "content", "body"},
		chatNames,
	}
	answerNames = [][]string{
		{"answer", "answers"},
		{
			"known answer", "correct answer", "final answer", "answer key", "gold", "gold answer",
			"gold label", "true label", "expected", "expected answer", "expected output",
			"ground truth", "label", "target",
		},
		{"solution"},
		acceptedNames,
	}
	acceptedNames = []string{
		"accepted answers", "acceptable answers", "correct answers", "gold answers",
		"golden answers", "possible answers",
	}
	aliasNames = []string{"aliases", "answer aliases", "alternative answers"}
	// choiceNames hold known answers only beside options.
	choiceNames = []string{
		"answer index", "answer idx", "answer letter", "correct option", "correct choice", "correct index",
		"correct", "key", "cop",
	}

	chatNames    = []string{"messages", "conversation", "conversations", "chat"}
	passageNames = []string{
		"context", "contexts", "passage", "passages", "paragraph", "article", "story", "document", "body",
	}
	optionNames    = []string{"choices", "options", "answer choices", "answer options", "endings"}
	optionPrefixes = []string{"option", "choice", "ending", "answer", "opt", "op", ""}
)

// noAnswers is the Options.AnswerColumn that turns known answers off.
const noAnswers = "none"

// neededNames returns the columns that the questions need, each by the names that it may have.
func (s *Set) neededNames() (needs [][]string) {
	given := s.wording.Slots
	if s.opt.QuestionColumn != "" {
		given = []string{s.opt.QuestionColumn}
	}
	if s.opt.Attach != "" { // for which {file} stands, and which needs no question beside it
		given = slices.DeleteFunc(slices.Clone(given), func(name string) bool { return sameName(name, fileColumn) })
		given = append(given, s.opt.Attach)
	}
	if given == nil {
		return [][]string{slices.Concat(questionNames...)}
	}
	for _, name := range given {
		root, _, _ := strings.Cut(name, ".")
		needs = append(needs, []string{name, root})
	}
	return needs
}

// wantedNames returns the names that the file's header may be expected to have.
func (s *Set) wantedNames() []string {
	names := slices.Concat(s.neededNames()...)
	if s.opt.AnswerColumn != "" {
		return append(names, s.opt.AnswerColumn)
	}
	return append(names, slices.Concat(answerNames...)...)
}
