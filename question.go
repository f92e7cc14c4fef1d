package mirror

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/mirror/mirror/internal/llm"
)

// A Question is all that a model is shown of what is asked. Its Text method returns
// the last text from the user, which is what prompts wrap.
type Question struct {
	Conversation
	// Attachments go to the model with that text.
	Attachments []Attachment `json:",omitempty"`
	// Swapped is that text with the two of a pair exchanged, for [Settings.Swap].
	// The answer speaks of the first order.
	Swapped string `json:",omitempty"`
	// Examples are shown before that text, the most alike last. Where a question has none,
	// a [Solver] chooses them from [Config.Examples].
	Examples []Example `json:",omitempty"`
	// ExamplesDigest is that of the [Examples] that they were chosen from, if they were.
	ExamplesDigest string `json:",omitempty"`
	// Scored says that the result will be graded. No example is then chosen that
	// asks the same, since it would give the answer away.
	Scored bool `json:",omitempty"`
	// Then is the question as [Config.Then] is to be asked it, or nil for the same.
	Then *Question `json:",omitempty"`
}

// A Conversation is a question in its context, in the shape of OpenAI's Chat
// Completions: its Messages, and in Extra any further fields of a request, such as
// "top_p". With "tools" there, the vote is on the tool calls, and with a JSON
// "response_format" on the JSON value.
type Conversation = llm.Conversation

// A Message is one turn of a conversation: its Role and its Content, or its Parts
// where it has more than text. Extra holds its other fields. Its JSON form is OpenAI's.
type Message = llm.Message

// An Attachment is a document that goes with a question. It has a Name, a MediaType,
// and the SHA256 and Size of its bytes, which Open reads only when they are sent.
type Attachment = llm.Attachment

// NewQuestion returns the question of one turn, in which the user says text.
func NewQuestion(text string) Question { return Question{}.WithText(text) }

// WithText returns a copy of q in which text is the last from the user.
func (q Question) WithText(text string) Question {
	q.Conversation = llm.WithText(q.Conversation, text)
	return q
}

// Hash returns the SHA-256 of the question's content, in hex. It covers the
// conversation, Swapped and the bytes of the attachments, but not their names, the
// examples or Then. It stays the same from one release to the next.
func (q Question) Hash() string {
	h := sha256.New()
	// JSON that is not valid hashes as no content at all, and no model can be sent it.
	_ = json.NewEncoder(h).Encode(struct {
		Messages    []Message                  `json:"messages"`
		Extra       map[string]json.RawMessage `json:"extra,omitempty"`
		Attachments []string                   `json:"attachments,omitempty"`
		Swapped     string                     `json:"swapped,omitempty"`
	}{q.Messages, q.Extra, llm.Digests(q.Attachments), q.Swapped})
	return hex.EncodeToString(h.Sum(nil))
}

// hasMedia reports whether the question shows more than text.
func (q Question) hasMedia() bool { return len(q.Attachments) > 0 || llm.HasMedia(q.Conversation) }

// second returns the question for the second vote of a chain.
func (q Question) second() Question {
	if q.Then == nil {
		return q
	}
	second := *q.Then
	second.Scored = second.Scored || q.Scored
	return second
}

// check refuses a question that cannot be asked under the settings.
func (q Question) check(s Settings) error {
	text := q.Text()
	switch {
	case len(q.Messages) > 0 && llm.UserTurn(q.Conversation) < 0:
		return llm.Refuse("", "the conversation has no question; add a message from the user")
	case max(len(text), len(q.Swapped)) > llm.MaxQuestionBytes:
		return llm.Refuse("", "the question is over the limit of %d MiB; shorten it", llm.MaxQuestionBytes>>20)
	case strings.TrimSpace(text) == "" && !q.hasMedia():
		return llm.Refuse("", "the question is empty; give one")
	case s.Swap != nil && q.Swapped == "":
		return llm.Refuse(
			"swap",
			"needs the question in both orders; use a file with the two columns, or AskPair in Go",
		)
	}
	return nil
}
