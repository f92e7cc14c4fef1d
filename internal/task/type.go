package task

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Type reads a setting's values, and knows their field in a [Spec]. Its errors
// are worded to follow the setting's name.
type Type struct {
	// Flag is the name that package pflag has for the type.
	Flag string
	// Want says in words what a value is.
	Want string
	// Words are the values that a shell can complete.
	Words []string

	// fields returns pointers to where a value is kept. The first is to the value itself.
	fields func(*Spec) []any
	// parse reads texts: those of a flag, of --compare, or a task file's plain value or list.
	parse func(s *Spec, texts []string) error
	// decode reads JSON: that of a request, or a task file's mapping.
	decode func(s *Spec, value []byte) error
	// check, if set, refuses a value that was read, wherever it was given.
	check func(*Spec) error
	// merge, if set, adds a later value to an earlier one, which it would otherwise replace.
	merge func(to, from *Spec)
	// relative, if set, makes the paths in a text relative to a task file's folder.
	relative func(text, dir string) string

	// list says that there may be several values, and mapping that a task file may give a mapping.
	list, mapping bool
	// typed says that a list's mapping holds numbers and the like, and not only texts.
	typed bool
	// nonZero says that JSON may not give the zero value, which stands for the default.
	nonZero bool
}

// errMalformed is wrapped by the error for a value that is not of its type at all.
var errMalformed = errors.New("must be")

// fromTexts sets a value that is given as text.
func (t Type) fromTexts(s *Spec, texts []string) error {
	if err := t.parse(s, texts); err != nil || t.check == nil {
		return err
	}
	return t.check(s)
}

// fromJSON sets a value that is given as JSON.
func (t Type) fromJSON(s *Spec, value []byte) error {
	err := t.decode(s, value)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	if mistyped || err == nil && t.nonZero && t.isZero(s) {
		return fmt.Errorf("%w %s", errMalformed, t.Want)
	}
	if err != nil || t.check == nil {
		return err
	}
	return t.check(s)
}

// split returns the values in a text: those between its commas, if the type's flag splits there.
func (t Type) split(text string) []string {
	if t.Flag != "stringSlice" {
		return []string{text}
	}
	values := csv.NewReader(strings.NewReader(text))
	values.LazyQuotes = true
	values.TrimLeadingSpace = true
	texts, _ := values.Read() // an empty text has none
	return texts
}

func (t Type) copy(to, from *Spec) {
	values := t.fields(from)
	for i, field := range t.fields(to) {
		reflect.ValueOf(field).Elem().Set(reflect.ValueOf(values[i]).Elem())
	}
}

// override gives to the value that from has, which was given later.
func (t Type) override(to, from *Spec) {
	if t.merge != nil {
		t.merge(to, from)
	} else {
		t.copy(to, from)
	}
}

func (t Type) clear(s *Spec) { t.copy(s, new(Spec)) }

func (t Type) isZero(s *Spec) bool {
	v := reflect.ValueOf(t.fields(s)[0]).Elem()
	return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
}

// checked returns the type with a check of its values.
func (t Type) checked(check func(*Spec) error) Type {
	t.check = check
	return t
}

// scalar returns the type of a setting that holds one value.
func scalar[T any](flag, want string, field func(*Spec) *T, parse func(string) (T, error)) Type {
	return Type{
		Flag:   flag,
		Want:   want,
		fields: func(s *Spec) []any { return []any{field(s)} },
		parse: func(s *Spec, texts []string) error {
			text := texts[len(texts)-1]
			value, err := parse(text)
			*field(s) = value
			if errors.Is(err, strconv.ErrSyntax) || errors.Is(err, strconv.ErrRange) {
				return fmt.Errorf("%w %s, not %.40q", errMalformed, want, text)
			}
			return err
		},
		decode: func(s *Spec, value []byte) error { return json.Unmarshal(value, field(s)) },
	}
}

func unchanged(text string) (string, error) { return text, nil }

func text(field func(*Spec) *string) Type { return scalar("string", "text", field, unchanged) }

// names is a list, which a flag separates by commas and a request may too.
func names(example string, field func(*Spec) *[]string) Type {
	t := Type{Flag: "stringSlice", Want: "a list of names", list: true}
	t.fields = func(s *Spec) []any { return []any{field(s)} }
	t.parse = func(s *Spec, texts []string) error {
		if len(texts) == 0 {
			return errors.New("is empty; " + example)
		}
		*field(s) = nil
		for _, name := range texts {
			*field(s) = append(*field(s), strings.TrimSpace(name))
		}
		return nil
	}
	t.decode = func(s *Spec, value []byte) error {
		var text string
		if json.Unmarshal(value, &text) == nil {
			return t.parse(s, t.split(text))
		}
		return json.Unmarshal(value, field(s))
	}
	return t
}

// word is one of some words, in any letter case.
func word[T ~string](field func(*Spec) *T, words ...string) Type {
	want := "one of " + strings.Join(words, ", ")
	t := scalar("string", want, field, func(text string) (T, error) {
		if lower := strings.ToLower(text); slices.Contains(words, lower) {
			return T(lower), nil
		}
		return "", fmt.Errorf("must be %s, not %.40q", want, text)
	})
	t.Words = words
	t.nonZero = true
	t.decode = func(s *Spec, value []byte) error {
		var text string
		if err := json.Unmarshal(value, &text); err != nil || text == "" {
			return err
		}
		return t.parse(s, []string{text})
	}
	return t
}

func toggle(field func(*Spec) *bool) Type {
	spellings := map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
	return scalar("bool", "true or false", field, func(text string) (bool, error) {
		return strconv.ParseBool(cmp.Or(spellings[strings.ToLower(text)], text))
	})
}

func integer(field func(*Spec) *int64) Type {
	return scalar("int64", "a whole number", field, func(text string) (int64, error) {
		return strconv.ParseInt(text, 0, 64)
	})
}

func number(field func(*Spec) *float64) Type {
	return scalar("float64", "a number", field, func(text string) (float64, error) {
		return strconv.ParseFloat(text, 64)
	})
}

// optionalNumber is a number for which 0 is not the default.
func optionalNumber(field func(*Spec) **float64) Type {
	return scalar("float64", "a number", field, func(text string) (*float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		return &x, err
	})
}

// count is a whole number from 1.
func count(field func(*Spec) *int) Type {
	t := scalar("int", "a whole number from 1", field, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err == nil && n < 1 {
			return n, fmt.Errorf("must be 1 or more, not %d", n)
		}
		return n, err
	})
	t.decode = func(s *Spec, value []byte) error {
		if t.parse(s, []string{string(value)}) != nil {
			return fmt.Errorf("%w %s", errMalformed, t.Want)
		}
		return nil
	}
	return t
}

// duration is written as 30s or 10m, but in a request as a number of seconds.
func duration(field func(*Spec) *time.Duration) Type {
	t := scalar("duration", "a time such as 30s or 10m", field, func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil {
			return 0, strconv.ErrSyntax
		}
		if d <= 0 {
			return 0, errors.New("must be more than 0, such as 30s or 10m")
		}
		return d, nil
	})
	t.decode = func(s *Spec, value []byte) error {
		const century = 100 * 365 * 24 * 3600 // keeps the product in range
		var seconds float64
		if json.Unmarshal(value, &seconds) != nil || seconds <= 0 {
			return fmt.Errorf("%w a number of seconds above 0", errMalformed)
		}
		*field(s) = max(1, time.Duration(min(seconds, century)*float64(time.Second)))
		return nil
	}
	return t
}

// orNone returns the type of a limit that a 0 lifts.
func (t Type) orNone() Type {
	parse := t.parse
	t.parse = func(s *Spec, texts []string) error {
		switch last := texts[len(texts)-1]; {
		case strings.HasPrefix(last, "-"):
			return errors.New("must not be negative")
		case last == "0" || last == "0s":
			t.clear(s)
			return nil
		}
		return parse(s, texts)
	}
	return t
}
