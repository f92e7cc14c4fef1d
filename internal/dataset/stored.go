package dataset

import (
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/table"
)

// This file serves a review, whose rows are in a store and whose answers are typed.

// Reword returns a function that makes a question of a stored row, as opt says.
// The sample is the first rows, which show what the columns hold.
func Reword(name string, l table.Layout, sample []table.Row, opt Options) (func(table.Row) (Item, error), error) {
	s, err := newSet(opt)
	if err != nil {
		return nil, err
	}
	s.title = name
	s.Layout = l
	s.sample = sample
	if err := inOrder(s.findColumns, s.findPair, s.findSecond); err != nil {
		return nil, err
	}
	return s.item, nil
}

// Typed reads the values of a field as people type them.
type Typed struct {
	record.Field
	field field
}

// NewTyped returns the reader of a field.
func NewTyped(f record.Field, dayFirst bool) (Typed, error) {
	read, err := newField(f, &column{name: f.Name()}, dayFirst)
	return Typed{read.Field, read}, err
}

// Read returns the value of a text, for JSON.
func (t Typed) Read(text string) (any, error) { return t.field.read(table.Cell{Text: text}) }
