package llm

import (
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

// An InputError reports a setting or a question that is refused. It is the
// user's to mend.
type InputError struct {
	// Name is the setting's name in JSON, such as "max_tokens". It is empty
	// where the reason speaks for itself.
	Name   string
	Reason string
}

func (e *InputError) Error() string { return strings.TrimSpace(e.Name + " " + e.Reason) }

// Refuse returns an [*InputError] for the setting of that name, which may be empty.
func Refuse(name, format string, args ...any) error {
	return &InputError{Name: name, Reason: fmt.Sprintf(format, args...)}
}
