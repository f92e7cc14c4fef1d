package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/table"
)

// nameClasses replaces the number of a class, or each in a list, by its name. A
// number that names none, as -1 does in a test set, stays as it is.
func nameClasses(cell table.Cell, classes []string) table.Cell {
	if classes == nil {
		return cell
	}
	if nested(cell).IsArray() {
		items := entries(cell)
		for i, item := range items {
			items[i] = nameClasses(item, classes)
		}
		return listOf(items)
	}
	n, err := strconv.Atoi(cell.Text)
	if err != nil || n < 0 || n >= len(classes) {
		return cell
	}
	return table.Cell{Text: classes[n]}
}

// classesOf returns the names that the file gives a column's numbers, or nil.
func (s *Set) classesOf(c *column) []string {
	if c.path != nil {
		return nil
	}
	return s.Layout.Classes(c.name)
}

// showClasses has a column of the template give the names of its classes.
func (s *Set) showClasses(c *column) {
	c.classes = s.classesOf(c)
	if c.classes != nil {
		s.addToDigest(c.classes)
	}
}

// readClasses has a column of known answers give the names of its classes, if those
// are answers of the kind asked for. Otherwise its numbers stay.
func (s *Set) readClasses(k *key) error {
	classes := s.classesOf(k.column)
	index := s.opt.AnswerIndex
	allNumbers := !slices.ContainsFunc(classes, func(name string) bool { return !isNumber(name) })
	if classes == nil || index == "none" || index != "" && allNumbers {
		return nil
	}

	answers := slices.Clone(classes)
	readable := 0
	clash := false
	for i, name := range classes {
		label, ok := s.classAnswer(k, name)
		if ok {
			answers[i] = label
			readable++
			at := slices.Index(k.format.Choices, label)
			clash = clash || at >= 0 && at != i
		}
	}

	switch {
	case readable == len(classes) || readable > 0 && index == "":
		k.classes = answers
		s.addToDigest(answers)
		if !slices.Equal(k.format.Choices, answers) {
			s.note("read the numbers in %q as the file's classes, so that 0 is %.40q", k.name, answers[0])
		}
	case index == "" || k.format.Choices == nil:
	case clash:
		return fmt.Errorf("%s: the numbers in %q stand for %s, in that order; "+
			"give --choices those names, or that order", s.title, k.name, quoted(classes))
	default:
		s.note("the numbers in %q stand for %s, and are read as %s", k.name, quoted(classes), quoted(k.format.Choices))
	}
	return nil
}

// classAnswer returns the answer that a class's name means, and false if it is none.
// A name and a label may be short for each other, as "neg" is for "negative".
func (s *Set) classAnswer(k *key, name string) (string, bool) {
	if s.options != nil && s.showsOptions() {
		return name, slices.ContainsFunc(s.sample, func(row table.Row) bool {
			list := s.optionsOf(row)
			return !isNumber(name) && (byLetter.pick(list, name) >= 0 || byText.pick(list, name) >= 0)
		})
	}

	const shortest = 3
	var alike []string
	for _, label := range k.format.Choices {
		a := table.Fold(name)
		b := table.Fold(label)
		if a == b {
			return label, true
		}
		if min(len(a), len(b)) >= shortest && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) {
			alike = append(alike, label)
		}
	}
	if len(alike) == 1 && !slices.Contains(s.classesOf(k.column), alike[0]) {
		return alike[0], true
	}
	_, err := k.reader.Known("", name)
	return name, err == nil && k.format.Choices == nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
