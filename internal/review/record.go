package review

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// A field is the input of one field of a record.
type field struct {
	input
	dataset.Typed
	// It was free in some row, and it cast a vote in some row.
	free, voted bool
	present     int  // the records that have it
	irregular   bool // some value of it fits no grid
}

func newField(f record.Field, dayFirst bool) (fd field, err error) {
	if fd.Typed, err = dataset.NewTyped(f, dayFirst); err != nil {
		return fd, err
	}
	format := fd.Format
	format.Multi = fd.List && format.Choices != nil
	fd.input, err = newInput(format)
	fd.Name = f.Name()
	switch {
	case fd.List && f.IsJSON():
		fd.Wants = "a list in JSON"
	case fd.List && !format.Multi:
		fd.Labels = nil
		fd.Wants = "a list, with ; between its items"
	}
	return fd, err
}

// within reports whether a JSON Pointer names whole or a part of it.
func within(pointer, whole string) bool { return strings.HasPrefix(pointer+"/", whole+"/") }

// seeRecord notes which fields are free, and any that no schema has told of.
func (f *form) seeRecord(r mirror.Result) error {
	for _, given := range record.FieldsOf(r.Answer) {
		known := slices.ContainsFunc(f.fields, func(fd field) bool { return fd.Path[0] == given.Path[0] })
		if known || len(f.fields) >= record.MaxFields {
			continue
		}
		fd, err := newField(given, f.settings.DayFirst)
		if err != nil {
			return err
		}
		f.fields = append(f.fields, fd)
	}

	f.records++
	ungraded := slices.Concat(r.Free, r.TextFields)
	for i := range f.fields {
		fd := &f.fields[i]
		value := fd.In(r.Answer)
		if value != nil {
			fd.present++
		}
		if fd.IsJSON() && !isEmpty(value) {
			fd.seeItems(gjson.ParseBytes(value))
		}
		if !fd.voted && !isEmpty(value) {
			free := slices.ContainsFunc(ungraded, func(free string) bool { return within(fd.Pointer(), free) })
			fd.free = fd.free || free
			fd.voted = !free
		}
	}
	return nil
}

func isEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]"}, string(value))
}

// asked returns the fields that a reviewer fills in: all but the free ones.
func (f *form) asked() []field {
	if len(f.fields) >= record.MaxFields { // there may be more, so the record is given as JSON
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.fields), func(fd field) bool { return fd.free && !fd.voted })
}

// values returns the fields of a record as a reviewer would type them, by name.
func (f *form) values(record string) map[string]string {
	values := map[string]string{}
	for _, fd := range f.fields {
		if text := fd.spell(fd.In(record)); text != "" {
			values[fd.Name] = text
		}
	}
	return values
}

// spell returns a value of the field as a reviewer would type it.
func (fd field) spell(raw json.RawMessage) string {
	value := gjson.ParseBytes(raw)
	switch {
	case isEmpty(raw):
		return ""
	case value.IsBool() && !fd.List:
		return yesOrNo(value.Bool())
	case value.Type == gjson.String && !fd.IsJSON():
		return value.Str
	}
	return value.Raw
}

// pasted returns the fields that a record in JSON has, by name.
func (f *form) pasted(record string) (map[string]typed, error) {
	if !gjson.Valid(record) || !gjson.Parse(record).IsObject() {
		return nil, llm.Invalid("%.60q is not a record; fill in its fields, or give JSON", record)
	}
	given := map[string]typed{}
	for _, fd := range f.fields {
		raw := fd.In(record)
		if raw == nil && gjson.Get(record, gjson.Escape(fd.Path[0])).Raw != "null" {
			continue
		}
		v := typedText(fd.spell(raw))
		if gjson.ParseBytes(raw).Type == gjson.Number {
			v.cell.Kind = table.Number
		}
		given[fd.Name] = v
	}
	return given, nil
}

// readRecord returns the record of the fields that a reviewer gives. Any other
// has no value, but free fields are not reviewed, and stay as the model wrote them.
func (f *form) readRecord(e store.Entry, given map[string]typed) (string, error) {
	var record map[string]any
	dec := json.NewDecoder(strings.NewReader(e.Result.Answer))
	dec.UseNumber()
	voted := dec.Decode(&record) == nil && record != nil
	if !voted {
		record = map[string]any{}
	}

	theirs := f.values(e.Result.Answer)
	filled := map[string]bool{} // by the record's own keys
	for _, fd := range f.fields {
		v := given[fd.Name]
		text := v.text()
		if (text != "" && text != noValue) || len(fd.Path) == 1 {
			filled[fd.Path[0]] = true
		}
		if voted && (text == theirs[fd.Name] || text == "" && fd.free && !fd.voted) {
			continue
		}

		value, present, err := fd.readValue(e, v)
		if err != nil {
			return "", err
		}
		name := fd.Path[len(fd.Path)-1]
		if present {
			fd.Parent(record)[name] = value
		} else {
			delete(fd.Parent(record), name)
		}
	}
	return f.canonicalRecord(e.Question, record, filled)
}

// canonicalRecord checks a record against the schema. An object of which no field
// was filled may be meant as null, or as left out.
func (f *form) canonicalRecord(question string, record map[string]any, filled map[string]bool) (string, error) {
	for _, fd := range f.fields {
		key := fd.Path[0]
		if filled[key] || record[key] == nil || !f.faultWithin(record, key) {
			continue
		}
		object := record[key]
		record[key] = nil
		if f.faultWithin(record, key) {
			delete(record, key)
		}
		if f.faultWithin(record, key) {
			record[key] = object
		}
	}

	a, err := f.json.reader.Known(question, marshal(record))
	if err != nil {
		return "", f.blame(record)
	}
	return a.Text, nil
}

// readField returns one field as it is read, spelled as in [form.values].
func (f *form) readField(e store.Entry, fd field, text string) (string, error) {
	value, _, err := fd.readValue(e, typedText(text))
	if err != nil {
		return "", err
	}
	return fd.spell(json.RawMessage(marshal(value))), nil
}

// namePart matches a word of a field's name, in snake case or camel case.
var namePart = regexp.MustCompile(`\p{Lu}*\p{Ll}+|\p{Lu}+`)

// lostWords returns those that are typed with a field's number and may change it. A sign
// such as "$" or "%" does not, and nor does a unit that the field's name has, as dose_mg has.
func (fd field) lostWords(text string) string {
	if !kind.TraitsOf(fd.Format).Number {
		return ""
	}
	a, err := fd.reader.Known("", text)
	if err != nil || !strings.ContainsFunc(a.UnitKey, unicode.IsLetter) {
		return ""
	}
	for _, part := range namePart.FindAllString(fd.Name, -1) {
		for _, unit := range []string{part, strings.ToLower(part)} {
			if named, _ := fd.reader.Known("", "1 "+unit); named.UnitKey == a.UnitKey {
				return ""
			}
		}
	}
	return a.Unit
}

// readValue returns a field's value for JSON, and false if it is to be left out.
func (fd field) readValue(e store.Entry, v typed) (value any, present bool, err error) {
	text := v.text()
	switch {
	case isUntold(text):
		return nil, false, refuseField(fd.Name,
			"%s is no value; write %s if it has none, or say of the whole row that you cannot tell", text, noValue)
	case text != "" && (text != noValue || slices.Contains(fd.Format.Choices, text)):
	case fd.Nullable:
		return nil, true, nil
	case fd.List:
		return []any{}, true, nil
	default:
		return "", fd.IsText(), nil
	}

	text, err = fd.plain(e, v)
	if err != nil {
		return nil, false, refuseField(fd.Name, "%v", err)
	}
	if words := fd.lostWords(text); words != "" {
		return nil, false, refuseField(fd.Name,
			"it holds a number alone, and would lose %.40q; give the number as the field means it", words)
	}
	value, err = fd.Read(text)
	if err != nil {
		return nil, false, refuseField(fd.Name, "%.60q is not %s", v.text(), fd.Wants)
	}
	return value, true, nil
}

// plain is [dataset.Typing.Plain] for the field's value, or for each item of its list.
func (fd field) plain(e store.Entry, v typed) (string, error) {
	var own []string
	for _, record := range answers(e.Result) {
		own = append(own, fd.spell(fd.In(record)))
	}
	if !fd.List {
		return v.typing.Plain(fd.Format, e.Question, own, v.cell)
	}

	text := v.text()
	if traits := kind.TraitsOf(fd.Format); !traits.Number && !traits.Date || slices.Contains(own, text) {
		return text, nil
	}
	var items []string
	for _, cell := range dataset.Items(v.cell) {
		item, err := v.typing.Plain(fd.Format, e.Question, nil, cell)
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	return strings.Join(items, ";") + ";", nil
}

func marshal(value any) string {
	data, _ := json.Marshal(value) // it holds only what JSON can
	return string(data)
}
