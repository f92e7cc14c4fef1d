package llm

import (
	"errors"
	"fmt"
	"strings"
)

// Limits, past which a vote refuses.
const (
	// MaxSamples is the largest budget of replies.
	MaxSamples = 1000
	// MaxQuestionBytes is the size of the longest question.
	MaxQuestionBytes = 1 << 20
	// MaxReplyBytes is the size of the longest reply that can vote.
	MaxReplyBytes = 1 << 20
)

// An InputError reports a setting, a question or a file that is refused. It is the one
// type of error that is the user's to mend.
type InputError struct {
	// Name is the setting's name in JSON, such as "max_tokens". It is empty
	// where the reason speaks for itself.
	Name   string
	Reason string

	cause error
}

func (e *InputError) Error() string { return strings.TrimSpace(e.Name + " " + e.Reason) }

// Unwrap returns the errors that the reason was made from.
func (e *InputError) Unwrap() error { return e.cause }

// Refuse returns an [*InputError] for the setting of that name, which may be empty.
// It formats the reason as [fmt.Errorf] does.
func Refuse(name, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	return &InputError{Name: name, Reason: cause.Error(), cause: cause}
}

// Invalid returns an [*InputError] whose reason speaks for itself.
func Invalid(format string, args ...any) error { return Refuse("", format, args...) }

// AsInvalid marks an error as the user's to mend. It returns nil for nil.
func AsInvalid(err error) error {
	if err == nil || IsInvalid(err) {
		return err
	}
	return Invalid("%w", err)
}

// IsInvalid reports whether an error is the user's to mend.
func IsInvalid(err error) bool {
	_, ok := errors.AsType[*InputError](err)
	return ok
}
