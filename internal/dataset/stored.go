package dataset

import (
	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/template"
)

// This file serves a review, whose rows are in a store and whose answers are typed.

// Reword returns a function that makes a question of a stored row, as opt says.
// The sample is the first rows, which show what the columns hold.
func Reword(name string, l table.Layout, sample []table.Row, opt Options) (_ func(table.Row) (Item, error), err error) {
	s := &Set{Format: opt.Format, Layout: l, opt: opt, in: &table.Reader{Name: name}, sample: sample}
	if s.wording, err = template.Parse(opt.Template); err != nil {
		return nil, err
	}
	if s.reader, err = answer.NewReader(s.Format); err != nil {
		return nil, err
	}
	for _, step := range []func() error{s.findColumns, s.findPair, s.findSecond} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s.item, nil
}

// FieldLike returns a field that no schema describes, going by one of its values.
func FieldLike(name string, value gjson.Result) Field {
	kind := map[gjson.Type]string{gjson.Number: "number", gjson.True: "boolean", gjson.False: "boolean", gjson.JSON: "object"}[value.Type]
	return Field{Path: []string{name}, schema: gjson.Parse(toJSON(map[string]string{"type": kind}))}
}

// Typed reads the values of a field as people type them.
type Typed struct {
	Field
	// Format is that of a value or, if the field is a List, of each item.
	Format         answer.Format
	List, Nullable bool

	field field
}

// Typed returns the reader of a field.
func (f Field) Typed(dayFirst bool) (Typed, error) {
	read, err := newField(f, &column{name: f.Name()}, dayFirst)
	if err != nil {
		return Typed{}, err
	}
	return Typed{f, read.key.format, read.isList, f.nullable, read}, nil
}

// Read returns the value of a text, for JSON.
func (t Typed) Read(text string) (any, error) { return t.field.read(table.Cell{Text: text}) }
