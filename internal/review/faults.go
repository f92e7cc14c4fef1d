package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mirror/mirror/internal/llm"
)

// A fieldError is a refusal of a record on account of one of its fields.
type fieldError struct {
	Field  string // the name of the field's input
	Reason string // what is wrong, without the name
}

func (e fieldError) Error() string { return e.Field + ": " + e.Reason }

func (e fieldError) Unwrap() error { return llm.Invalid("%s", e.Error()) }

func refuseField(name, format string, args ...any) error {
	return fieldError{Field: name, Reason: fmt.Sprintf(format, args...)}
}

// compileSchema returns a run's schema, or nil if it has none. It serves to say
// where a record is at fault; whether it is, the answer's reader decides.
func compileSchema(raw json.RawMessage) *jsonschema.Schema {
	const url = "mirror:///schema.json"
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil
	}

	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // knows no scheme, so loads nothing
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if re, err := regexp.Compile(pattern); err == nil {
			return re, nil
		}
		return regexp.MustCompile(""), nil // a pattern that Go lacks blames no field
	})
	_ = c.AddResource(url, doc)
	schema, _ := c.Compile(url) // the run has compiled it
	return schema
}

// A fault is a place where a record breaks its schema.
type fault struct {
	path    []string
	missing bool // a required value is
	reason  string
}

// faults returns those of a record, the deepest first: where a schema offers
// alternatives, that is the one which the record came nearest to.
func (f *form) faults(record map[string]any) []fault {
	if f.schema == nil {
		return nil
	}
	value, _ := jsonschema.UnmarshalJSON(strings.NewReader(marshal(record)))
	invalid, ok := errors.AsType[*jsonschema.ValidationError](f.schema.Validate(value))
	if !ok {
		return nil
	}

	faults := leaves(invalid)
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(len(b.path)-len(a.path), f.fieldAt(a.path)-f.fieldAt(b.path))
	})
	return faults
}

func leaves(e *jsonschema.ValidationError) (faults []fault) {
	for _, cause := range e.Causes {
		faults = append(faults, leaves(cause)...)
	}
	if faults != nil {
		return faults
	}

	var missing []string
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		missing = k.Missing
	case *kind.DependentRequired:
		missing = k.Missing
	default:
		reason := k.LocalizedString(message.NewPrinter(language.English))
		return []fault{{path: e.InstanceLocation, reason: "the schema does not allow this value (" + reason + ")"}}
	}
	for _, name := range missing {
		path := append(slices.Clone(e.InstanceLocation), name)
		faults = append(faults, fault{path: path, missing: true, reason: "it needs a value"})
	}
	return faults
}

// fieldAt returns the index of the first field that holds a path or lies within it, or -1.
func (f *form) fieldAt(path []string) int {
	return slices.IndexFunc(f.fields, func(fd field) bool {
		n := min(len(path), len(fd.Path))
		return n > 0 && slices.Equal(path[:n], fd.Path[:n])
	})
}

// faultWithin reports whether a record is at fault under one of its keys.
func (f *form) faultWithin(record map[string]any, key string) bool {
	return slices.ContainsFunc(f.faults(record), func(ft fault) bool { return len(ft.path) > 0 && ft.path[0] == key })
}

// blame returns the refusal of a record that does not satisfy the schema.
func (f *form) blame(record map[string]any) error {
	faults := f.faults(record)
	for _, ft := range faults {
		if i := f.fieldAt(ft.path); i >= 0 {
			return refuseField(f.fields[i].Name, "%s", ft.reason)
		}
	}
	if faults != nil {
		return llm.Invalid("the record as a whole is at fault: %s", faults[0].reason)
	}
	return llm.Invalid("the record does not satisfy the schema; check its fields against their patterns")
}

// checkRequired refuses a record of which a required field was not given. With
// no schema, a field is required if every record of the run has it.
func (f *form) checkRequired(given map[string]typed) error {
	const advice = "it is empty; fill it in, or write " + noValue + " if it has no value"

	outline := map[string]any{}
	for _, fd := range f.fields {
		_, ok := given[fd.Name]
		switch {
		case ok || fd.free && !fd.voted:
			fd.Parent(outline)[fd.Path[len(fd.Path)-1]] = nil
		case f.schema == nil && fd.present == f.records:
			return refuseField(fd.Name, advice)
		}
	}
	for _, ft := range f.faults(outline) {
		if i := f.fieldAt(ft.path); ft.missing && i >= 0 {
			return refuseField(f.fields[i].Name, advice)
		}
	}
	return nil
}
