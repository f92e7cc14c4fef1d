package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/store"
)

// A fieldError is a [Refusal] of a record on account of one of its fields.
type fieldError struct {
	Field  string // the name of the field's input
	Reason string // what is wrong, without the name
}

func (e fieldError) Error() string { return e.Field + ": " + e.Reason }

func (e fieldError) Unwrap() error { return Refusal{errors.New(e.Error())} }

func refuseField(name, format string, args ...any) error {
	return fieldError{Field: name, Reason: fmt.Sprintf(format, args...)}
}

// A field is the input of one field of a record.
type field struct {
	input
	dataset.Typed
	// It was free in some row, and it cast a vote in some row.
	free, voted bool
}

func newField(f dataset.Field, dayFirst bool) (fd field, err error) {
	if fd.Typed, err = f.Typed(dayFirst); err != nil {
		return fd, err
	}
	format := fd.Format
	format.Multi = fd.List && format.Choices != nil
	fd.input, err = newInput(format)
	switch fd.Name = f.Name(); {
	case fd.List && format.Kind == answer.JSON:
		fd.Wants = "a list in JSON"
	case fd.List && !format.Multi:
		fd.Labels, fd.Wants = nil, "a list, with ; between its items"
	}
	return fd, err
}

// within reports whether a JSON Pointer names whole or a part of it.
func within(pointer, whole string) bool { return strings.HasPrefix(pointer+"/", whole+"/") }

// seeRecord notes which fields are free, and any that no schema has told of.
func (f *form) seeRecord(r mirror.Result) error {
	record := gjson.Parse(r.Answer)
	for name, value := range record.ForEach {
		if record.IsObject() && len(f.fields) < dataset.MaxFields && !slices.ContainsFunc(f.fields, func(fd field) bool { return fd.Path[0] == name.Str }) {
			fd, err := newField(dataset.FieldLike(name.Str, value), f.settings.DayFirst)
			if f.fields = append(f.fields, fd); err != nil {
				return err
			}
		}
	}
	for i := range f.fields {
		if fd := &f.fields[i]; !fd.voted && !isEmpty(fd.In(r.Answer)) {
			free := slices.ContainsFunc(r.Free, func(free string) bool { return within(fd.Pointer(), free) })
			fd.free, fd.voted = fd.free || free, !free
		}
	}
	return nil
}

func isEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]"}, string(value))
}

// asked returns the fields that a reviewer fills in: all but the free ones.
func (f *form) asked() []field {
	if len(f.fields) >= dataset.MaxFields { // there may be more, so the record is given as JSON
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.fields), func(fd field) bool { return fd.free && !fd.voted })
}

// values returns the fields of a record as a reviewer would type them, by name.
func (f *form) values(record string) map[string]string {
	values := map[string]string{}
	for _, fd := range f.fields {
		raw := fd.In(record)
		switch value := gjson.ParseBytes(raw); {
		case isEmpty(raw):
		case value.IsBool() && !fd.List:
			values[fd.Name] = map[bool]string{true: "yes", false: "no"}[value.Bool()]
		case value.Type == gjson.String && fd.Format.Kind != answer.JSON:
			values[fd.Name] = value.Str
		default:
			values[fd.Name] = value.Raw
		}
	}
	return values
}

// readRecord returns the record that a reviewer gives, whole or by its fields.
// Free fields are not reviewed, and stay as the model wrote them.
func (f *form) readRecord(e store.Entry, whole string, typed map[string]string) (string, error) {
	if whole != "" {
		if !gjson.Valid(whole) || !gjson.Parse(whole).IsObject() {
			return "", refuse("%.60q is not a record; fill in its fields, or give JSON", whole)
		}
		typed = f.values(whole)
	}
	var record map[string]any
	dec := json.NewDecoder(strings.NewReader(e.Result.Answer))
	dec.UseNumber()
	voted := dec.Decode(&record) == nil && record != nil
	if !voted {
		record = map[string]any{}
	}
	theirs, filled := f.values(e.Result.Answer), map[string]bool{}
	for _, fd := range f.fields {
		text := strings.TrimSpace(typed[fd.Name])
		filled[fd.Path[0]] = filled[fd.Path[0]] || text != "" || len(fd.Path) == 1
		if voted && (text == theirs[fd.Name] || text == "" && fd.free && !fd.voted) {
			continue
		}
		value, given, err := fd.value(text)
		if err != nil {
			return "", refuseField(fd.Name, "%.60q is not %s", text, fd.Wants)
		}
		if name := fd.Path[len(fd.Path)-1]; given {
			fd.Parent(record)[name] = value
		} else {
			delete(fd.Parent(record), name)
		}
	}
	a, err := f.json.reader.Known(e.Question, marshal(record))
	if err != nil { // an object that was left empty may be meant as null
		for name, some := range filled {
			if !some && record[name] != nil {
				record[name] = nil
			}
		}
		a, err = f.json.reader.Known(e.Question, marshal(record))
	}
	if err != nil {
		return "", refuse("the record does not satisfy the schema; check that no field is missing or out of range")
	}
	return a.Text, nil
}

// value returns a field's value for JSON, and false if it is to be left out.
func (fd field) value(text string) (value any, given bool, err error) {
	switch {
	case text != "":
		value, err = fd.Read(text)
		return value, true, err
	case fd.Nullable:
		return nil, true, nil
	case fd.List:
		return []any{}, true, nil
	}
	return "", fd.Format.Kind == answer.Text && fd.Format.Choices == nil, nil
}

func marshal(value any) string {
	data, _ := json.Marshal(value) // it holds only what JSON can
	return string(data)
}
