// Package recording reads a file of stored replies, in the format that package replay
// describes, and serves them.
package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// maxLine is the size of a recording's longest line.
const maxLine = 64 << 20

// ErrNotRecorded matches the error of a call that a recording cannot serve.
// That error also matches [mirror.ErrFatal].
var ErrNotRecorded = llm.Invalid("not in the recording")

// A Recording is a [mirror.Model] that gives each question its recorded replies by
// index. It holds the recording in memory.
type Recording struct {
	path  string
	lines map[string]line // by question
}

// A line is what a recording holds of one question.
type line struct {
	Question string
	Replies  []string
	Budget   int

	Logprobs      [][]mirror.Token
	Probabilities map[string]float64
}

// weighed returns a reply that is the likeliest label, in one token among the others.
func (l line) weighed() mirror.Reply {
	var top []mirror.Token
	for _, label := range slices.Sorted(maps.Keys(l.Probabilities)) {
		top = append(top, mirror.Token{Text: label + "\n", Logprob: max(math.Log(l.Probabilities[label]), -1000)})
	}
	token := slices.MaxFunc(top, func(a, b mirror.Token) int { return cmp.Compare(a.Logprob, b.Logprob) })
	token.Top = top
	return mirror.Reply{Text: strings.TrimSpace(token.Text), Logprobs: []mirror.Token{token}}
}

// Open reads the recording at path. Where a question stands twice, its replies
// are those of its first line.
func Open(path string) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the recording: %w; check the path", err)
	}
	defer f.Close()
	r := &Recording{path: path, lines: map[string]line{}}
	if err := r.read(transform.NewReader(f, unicode.BOMOverride(transform.Nop))); err != nil {
		return nil, fmt.Errorf(`%s: %w; a recording has one {"question": "…", "replies": ["…"]} a line`, path, err)
	}
	return r, nil
}

func (r *Recording) read(content io.Reader) error {
	lines := bufio.NewScanner(content)
	lines.Buffer(nil, maxLine)
	n := 1
	for ; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		l, err := parseLine(lines.Bytes(), n)
		if err != nil {
			return err
		}
		if _, seen := r.lines[key(l.Question)]; !seen {
			r.lines[key(l.Question)] = l
		}
	}

	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over the limit of %d MiB", n, maxLine>>20)
	case err == nil && len(r.lines) == 0:
		return errors.New("the file is empty")
	default:
		return err
	}
}

// parseLine reads the nth line.
func parseLine(text []byte, n int) (line, error) {
	var l line
	err := json.Unmarshal(text, &l)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.ToLower(cmp.Or(mistyped.Field, "value"))
		return l, fmt.Errorf("line %d has a JSON %s as its %s", n, mistyped.Value, field)
	}
	if err != nil {
		return l, fmt.Errorf("line %d: %w", n, err)
	}

	sum := 0.0
	for _, p := range l.Probabilities {
		sum += p
		if p < 0 || sum > 1.05 {
			return l, fmt.Errorf("line %d has probabilities that are negative, or add up to more than 1", n)
		}
	}
	if l.Replies == nil && len(l.Probabilities) > 0 {
		l.Replies = []string{l.weighed().Text}
	}

	switch {
	case key(l.Question) == "":
		return l, fmt.Errorf("line %d has no question", n)
	case l.Replies == nil:
		return l, fmt.Errorf("line %d has no replies", n)
	}
	return l, nil
}

// key lets a question match whichever line ends, outer blanks and form of
// accents it was saved with.
func key(question string) string {
	return norm.NFC.String(strings.ReplaceAll(strings.TrimSpace(question), "\r\n", "\n"))
}

// Replies returns how many replies the recording has for a question.
func (r *Recording) Replies(question string) int { return len(r.lines[key(question)].Replies) }

// Texts returns the replies that the recording has for a question, in order.
func (r *Recording) Texts(question string) []string {
	return slices.Clone(r.lines[key(question)].Replies)
}

// Budget returns the most samples that a vote on a question may be given. That
// is its number of replies, or the "budget" of a recorded vote that stopped early.
func (r *Recording) Budget(question string) int {
	l := r.lines[key(question)]
	return max(len(l.Replies), l.Budget)
}

// Complete implements [mirror.Model].
func (r *Recording) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	const (
		noQuestion = "%s does not hold the question %.60q; ask one that it holds"
		tooFew     = "%s has too few replies (%d) to %.60q; ask for no more samples than that"
	)
	recorded, ok := r.lines[key(req.Question)]
	replies := recorded.Replies
	switch {
	case ctx.Err() != nil:
		return mirror.Reply{}, context.Cause(ctx)
	case req.Purpose == mirror.PurposeRestate, req.Purpose == mirror.PurposeCompare:
		return mirror.Reply{}, fmt.Errorf("a recording cannot %s: %w", req.Purpose, errors.ErrUnsupported)
	case req.Purpose != mirror.PurposeSample:
		return mirror.Reply{}, missing("a recording cannot reflect; use the method self or cot")
	case !ok:
		return mirror.Reply{}, missing(fmt.Sprintf(noQuestion, r.path, req.Question))
	case req.Index < 0 || req.Index >= len(replies):
		return mirror.Reply{}, missing(fmt.Sprintf(tooFew, r.path, len(replies), req.Question))
	}

	reply := mirror.Reply{Text: replies[req.Index]}
	switch {
	case req.Logprobs == 0:
	case req.Index < len(recorded.Logprobs):
		reply.Logprobs = recorded.Logprobs[req.Index]
	case req.Index == 0 && len(recorded.Probabilities) > 0:
		reply = recorded.weighed()
	}
	return reply, nil
}

type missing string

func (m missing) Error() string { return string(m) }

func (missing) Unwrap() []error { return []error{ErrNotRecorded, mirror.ErrFatal} }
