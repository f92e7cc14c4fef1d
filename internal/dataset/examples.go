package dataset

import (
	"errors"
	"fmt"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// maxExampleBytes is the most text in the questions of a file of examples, which are held in memory.
const maxExampleBytes = 256 << 20

// ReadExamples reads the rows of a file that have a known answer, as examples for the questions
// that opt describes. Each has the number of its row. Notes are what the user should be told.
func ReadExamples(path string, opt Options) (_ *mirror.Examples, notes []string, err error) {
	s, err := Open(path, nil, forExamples(path, opt))
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()

	var list []mirror.Example
	var number, size int
	for row, err := range s.spool.rows() {
		if err != nil {
			return nil, nil, err
		}
		number++
		item, err := s.item(row)
		switch {
		case errors.Is(err, errBlank), errors.Is(err, errNoQuestion):
			continue
		case err != nil:
			return nil, nil, s.errorAt(row.Line, "%w", err)
		case len(item.Question.Attachments) > 0 || llm.HasMedia(item.Question.Conversation):
			return nil, nil, s.errorAt(row.Line, "an example is text, and this row has an attachment; remove the row")
		}

		question := llm.Dialogue(item.Question.Conversation)
		example := mirror.Example{Row: number, Question: question, Answer: item.Known.WithUnit()}
		size += len(example.Question) + len(example.Answer)
		if size > maxExampleBytes {
			const format = "%s has over %d MiB of examples, which is the limit; keep fewer rows"
			return nil, nil, fmt.Errorf(format, s.title, maxExampleBytes>>20)
		}
		list = append(list, example)
	}

	examples, err := mirror.NewExamples(list, opt.Template)
	return examples, s.Notes, err
}

// forExamples returns how a file of examples is read, where opt is for the file of questions.
func forExamples(path string, opt Options) Options {
	opt.examples = true
	opt.Reviewed = true
	opt.NeedKnown = true
	opt.OnlyKnown = true
	if opt.AnswerColumn == noAnswers { // which says not to score the questions
		opt.AnswerColumn = ""
	}

	// The sheet of the questions is that of the examples too, if their file has such a sheet.
	if opt.Dialect.Sheet != "" {
		file, err := opt.Dialect.Open(path, nil, nil)
		if err != nil {
			opt.Dialect.Sheet = ""
			return opt
		}
		file.Close()
	}
	return opt
}
