package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirror/mirror/internal/prompt"
)

// A Type reads a setting's values, and knows their field in a [Task]. Its
// errors are worded to follow the setting's name.
type Type struct {
	// Flag is the name that package pflag has for the type.
	Flag string
	// Want says in words what a value is.
	Want string
	// Words are the values that a shell can complete.
	Words []string

	fields func(*Task) []any // pointers; the first is to the value itself
	// set reads texts: those of a flag, a SPEC, or a task file's plain value or list.
	set func(t *Task, texts []string) error
	// decode reads JSON: that of a request, or a task file's mapping.
	decode func(t *Task, value []byte) error
	// maps says that a task file may give a mapping; lists, several values.
	maps, lists bool
	// locate, if set, makes the paths in a text relative to a task file's folder.
	locate func(text, dir string) string
	// needed says that a request may not give the zero value, which stands for the default.
	needed bool
}

// errMalformed is wrapped by the error for a value that is not of its type at all.
var errMalformed = errors.New("must be")

// scalar returns the type of a setting that holds one value.
func scalar[T any](flag, want string, field func(*Task) *T, parse func(string) (T, error)) Type {
	return Type{
		Flag: flag, Want: want,
		fields: func(t *Task) []any { return []any{field(t)} },
		set: func(t *Task, texts []string) (err error) {
			text := texts[len(texts)-1]
			if *field(t), err = parse(text); errors.Is(err, strconv.ErrSyntax) || errors.Is(err, strconv.ErrRange) {
				return fmt.Errorf("%w %s, not %.40q", errMalformed, want, text)
			}
			return err
		},
		decode: func(t *Task, value []byte) error { return json.Unmarshal(value, field(t)) },
	}
}

// fromJSON sets a value that is given as JSON.
func (y Type) fromJSON(t *Task, value []byte) error {
	err := y.decode(t, value)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped || err == nil && y.needed && y.isZero(t) {
		return fmt.Errorf("%w %s", errMalformed, y.Want)
	}
	return err
}

func (y Type) copy(to, from *Task) {
	values := y.fields(from)
	for i, field := range y.fields(to) {
		reflect.ValueOf(field).Elem().Set(reflect.ValueOf(values[i]).Elem())
	}
}

func (y Type) isZero(t *Task) bool {
	v := reflect.ValueOf(y.fields(t)[0]).Elem()
	return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
}

// checked returns the type with one more check of what a text sets.
func (y Type) checked(check func(*Task) error) Type {
	set := y.set
	y.set = func(t *Task, texts []string) error {
		if err := set(t, texts); err != nil {
			return err
		}
		return check(t)
	}
	return y
}

func asIs(text string) (string, error) { return text, nil }

func text(field func(*Task) *string) Type { return scalar("string", "text", field, asIs) }

// names is a list, which a flag separates by commas and a request may too.
func names(field func(*Task) *[]string) Type {
	y := Type{Flag: "stringSlice", Want: "a list of names", lists: true, fields: func(t *Task) []any { return []any{field(t)} }}
	y.set = func(t *Task, texts []string) error {
		if *field(t) = nil; len(texts) == 0 {
			return errors.New("is empty; give the names, as in a,b")
		}
		for _, name := range texts {
			*field(t) = append(*field(t), strings.TrimSpace(name))
		}
		return nil
	}
	y.decode = func(t *Task, value []byte) error {
		var text string
		if json.Unmarshal(value, &text) == nil {
			return y.set(t, y.split(text))
		}
		return json.Unmarshal(value, field(t))
	}
	return y
}

func wording(field func(*Task) *string) Type {
	return text(field).checked(func(t *Task) error {
		_, err := prompt.ParseTemplate(*field(t))
		return err
	})
}

func word[T ~string](field func(*Task) *T, words ...string) Type {
	want := "one of " + strings.Join(words, ", ")
	y := scalar("string", want, field, func(text string) (T, error) {
		if lower := strings.ToLower(text); slices.Contains(words, lower) {
			return T(lower), nil
		}
		return "", fmt.Errorf("must be %s, not %.40q", want, text)
	})
	y.Words, y.needed = words, true
	return y
}

func toggle(field func(*Task) *bool) Type {
	spellings := map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
	return scalar("bool", "true or false", field, func(text string) (bool, error) {
		return strconv.ParseBool(cmp.Or(spellings[strings.ToLower(text)], text))
	})
}

func integer(field func(*Task) *int64) Type {
	return scalar("int64", "a whole number", field, func(text string) (int64, error) { return strconv.ParseInt(text, 0, 64) })
}

func number(field func(*Task) *float64) Type {
	return scalar("float64", "a number", field, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
}

func optional(field func(*Task) **float64) Type {
	return scalar("float64", "a number", field, func(text string) (*float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		return &x, err
	})
}

// count is a whole number from 1, and up to most if that is given.
func count(field func(*Task) *int, most ...int) Type {
	y := scalar("int", "a whole number from 1", field, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		switch {
		case err == nil && most != nil && (n < 1 || n > most[0]):
			err = fmt.Errorf("must be from 1 to %d, not %d", most[0], n)
		case err == nil && n < 1:
			err = fmt.Errorf("must be 1 or more, not %d", n)
		}
		return n, err
	})
	y.decode = func(t *Task, value []byte) error {
		if y.set(t, []string{string(value)}) != nil {
			return fmt.Errorf("%w %s", errMalformed, y.Want)
		}
		return nil
	}
	return y
}

// duration is written as 30s or 10m, but in a request as a number of seconds.
func duration(field func(*Task) *time.Duration) Type {
	y := scalar("duration", "a time such as 30s or 10m", field, func(text string) (time.Duration, error) {
		switch d, err := time.ParseDuration(text); {
		case err != nil:
			return 0, strconv.ErrSyntax
		case d <= 0:
			return 0, errors.New("must be more than 0, such as 30s or 10m")
		default:
			return d, nil
		}
	})
	y.decode = func(t *Task, value []byte) error {
		const century = 100 * 365 * 24 * 3600 // keeps the product in range
		var seconds float64
		if json.Unmarshal(value, &seconds) != nil || seconds <= 0 {
			return fmt.Errorf("%w a number of seconds above 0", errMalformed)
		}
		*field(t) = max(1, time.Duration(min(seconds, century)*float64(time.Second)))
		return nil
	}
	return y
}

// orNone returns the type of a limit that a 0 lifts.
func (y Type) orNone() Type {
	set := y.set
	y.set = func(t *Task, texts []string) error {
		switch last := texts[len(texts)-1]; {
		case strings.HasPrefix(last, "-"):
			return errors.New("must not be negative")
		case last == "0" || last == "0s":
			y.copy(t, new(Task))
			return nil
		}
		return set(t, texts)
	}
	return y
}
