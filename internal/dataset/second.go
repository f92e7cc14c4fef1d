package dataset

import "fmt"

// findSecond prepares the wording of [Options.Then], as a Set that only asks.
func (s *Set) findSecond() error {
	then := s.opt.Then
	if then == nil {
		return nil
	}
	opt := s.opt
	opt.Template = then.Template
	opt.QuestionColumn = then.QuestionColumn
	opt.Swap = then.Swap
	opt.Then = nil

	second, err := newSet(opt)
	if err == nil {
		second.Layout = s.Layout
		second.title = s.title
		second.spool = s.spool
		second.sample = s.sample
		err = inOrder(second.findColumns, second.findPair)
	}
	if err != nil {
		return fmt.Errorf("the task of --then: %w", err)
	}
	s.second = second
	return nil
}
