package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mirror/mirror/internal/table"
)

// findPair finds the two columns to swap among the template's.
func (s *Set) findPair() error {
	for _, name := range s.opt.Swap {
		c, err := s.named(name, "--swap")
		if err != nil {
			return err
		}
		slot := slices.IndexFunc(s.slots, c.is)
		if slot < 0 || s.opt.Template == "" {
			return fmt.Errorf("--swap exchanges two columns of --template, which lacks {%s}; "+
				"show the model both, as in 'Which is better? A: {%s} B: {%s}'",
				name, s.opt.Swap[0], s.opt.Swap[len(s.opt.Swap)-1])
		}
		if slices.Contains(s.pair, slot) {
			return errors.New("--swap names one column twice; name the two of the pair")
		}
		s.pair = append(s.pair, slot)
	}
	return nil
}

// swapped returns the question with the cells of the pair exchanged, if there is one.
func (s *Set) swapped(cells []table.Cell) string {
	if len(s.pair) != 2 {
		return ""
	}
	exchanged := slices.Clone(cells)
	for i, c := range s.slots {
		for side, slot := range s.pair {
			if c.is(s.slots[slot]) {
				exchanged[i] = cells[s.pair[1-side]]
			}
		}
	}
	return s.fill(exchanged)
}
