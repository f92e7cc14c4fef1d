package dataset

import (
	"fmt"

	"github.com/mirror/mirror/internal/prompt"
)

// findSecond prepares the wording of [Options.Then], as a Set that only asks.
func (s *Set) findSecond() (err error) {
	then := s.opt.Then
	if then == nil {
		return nil
	}
	second := *s
	second.opt.Template, second.opt.QuestionColumn, second.opt.Swap, second.opt.Then = then.Template, then.QuestionColumn, then.Swap, nil
	second.slots, second.pair, second.passages, second.Notes = nil, nil, nil, nil
	second.wording, _ = prompt.ParseTemplate(then.Template) // it was checked when given
	if err = second.findColumns(); err == nil {
		err = second.findPair()
	}
	if err != nil {
		return fmt.Errorf("the task of --then: %w", err)
	}
	s.second = &second
	return nil
}
