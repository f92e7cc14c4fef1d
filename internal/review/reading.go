package review

import (
	"errors"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/store"
)

// readAs says in words what [form.read] makes of an answer that is being
// typed. Its keys are the names of a record's fields, or "" for a whole answer.
// A value that is empty, or is stored just as it was typed, gets no words.
func (f *form) readAs(e store.Entry, whole string, fields map[string]string) map[string]string {
	if fields == nil {
		stored, err := f.read(e, whole, nil)
		if err == nil && stored == "" {
			return map[string]string{"": `Read as "cannot tell"`}
		}
		return map[string]string{"": reading(whole, stored, err)}
	}

	// Each field is read by itself, since the record may not be whole yet.
	readings := map[string]string{}
	for _, fd := range f.asked() {
		if fd.Labels != nil || fd.Columns != nil { // it is on show as it will be stored
			continue
		}
		stored, err := f.readField(e, fd, fields[fd.Name])
		if ofField, ok := errors.AsType[fieldError](err); ok {
			err = errors.New(ofField.Reason)
		}
		readings[fd.Name] = reading(fields[fd.Name], stored, err)
	}
	return readings
}

// reading says how a typed value is stored, or why it is refused.
func reading(typed, stored string, refusal error) string {
	typed = strings.TrimSpace(typed)
	switch {
	case typed == "":
		return ""
	case refusal != nil:
		return refusal.Error()
	case stored == "":
		return "Read as empty"
	case inWords(stored) == typed:
		return ""
	}
	return "Read as " + term.Clip(inWords(stored), 200)
}
