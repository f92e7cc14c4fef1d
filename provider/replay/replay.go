// Package replay serves replies from a recording, to study reading, voting and
// calibration at no cost. A recording cannot reflect.
//
// A recording has one JSON object a line:
//
//	{"question": "…", "replies": ["…", "…"]}
//
// A vote that stopped early adds the "budget" that it had. For the method direct,
// a line adds "logprobs", which has the [mirror.Token] list of each reply, or
// "probabilities" by label, which stand for one reply. Other fields, such as a
// known "answer", are ignored.
package replay

import (
	"context"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/recording"
)

// A Model is a [mirror.Model] that gives each question its recorded replies by
// index. It holds the recording in memory.
type Model struct{ recording *recording.Recording }

// Open reads the recording at path. Where a question stands twice, its replies
// are those of its first line.
func Open(path string) (*Model, error) {
	r, err := recording.Open(path)
	if err != nil {
		return nil, err
	}
	return &Model{r}, nil
}

// Replies returns how many replies the recording has for a question.
func (m *Model) Replies(question string) int { return m.recording.Replies(question) }

// Complete implements [mirror.Model]. The error of a call that the recording
// cannot serve matches [mirror.ErrFatal].
func (m *Model) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	return m.recording.Complete(ctx, req)
}
