package llm

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// A Message is one turn of a conversation. Its JSON form is OpenAI's.
type Message struct {
	// Role is "system", "developer", "user", "assistant" or "tool".
	Role    string
	Content string
	// Parts, if not nil, replaces Content with a list of texts, images and such.
	Parts []json.RawMessage
	// Extra holds the other fields, such as "name" or "tool_calls".
	Extra map[string]json.RawMessage
}

// MarshalJSON implements [json.Marshaler].
func (m Message) MarshalJSON() ([]byte, error) {
	fields := make(map[string]any, len(m.Extra)+2)
	for name, value := range m.Extra {
		fields[name] = value
	}
	fields["role"] = m.Role
	switch {
	case m.Parts != nil:
		fields["content"] = m.Parts
	case m.Content != "" || m.Extra["content"] == nil:
		fields["content"] = m.Content
	}
	return json.Marshal(fields)
}

// UnmarshalJSON implements [json.Unmarshaler]. A content that is null or
// absent is kept, as null, in Extra.
func (m *Message) UnmarshalJSON(data []byte) error {
	*m = Message{}
	if json.Unmarshal(data, &m.Extra) != nil || json.Unmarshal(m.Extra["role"], &m.Role) != nil {
		return errors.New("a message must be an object with a role")
	}
	delete(m.Extra, "role")

	content := m.Extra["content"]
	if content == nil || string(content) == "null" {
		m.Extra["content"] = json.RawMessage("null")
		return nil
	}
	delete(m.Extra, "content")

	var into any = &m.Content
	if content[0] == '[' {
		into = &m.Parts
	}
	if json.Unmarshal(content, into) != nil {
		return errors.New("a message's content must be text or a list of parts")
	}
	return nil
}

// IsSystem reports whether m instructs the model, and is no turn of the conversation.
func IsSystem(m Message) bool { return m.Role == "system" || m.Role == "developer" }

// TextOf returns the content of m, or the texts among its parts.
func TextOf(m Message) string {
	if m.Parts == nil {
		return m.Content
	}
	var text strings.Builder
	for _, raw := range m.Parts {
		var part struct{ Text string }
		_ = json.Unmarshal(raw, &part) // any other part has no text
		text.WriteString(part.Text)
	}
	return text.String()
}

// An Attachment is a document that goes with a question, such as a scan. It is
// known by its content, which is read only when it is sent.
type Attachment struct {
	// Name is for people to read, and has no part in what the attachment is.
	Name string `json:"name"`
	// MediaType is its type, such as "image/png".
	MediaType string `json:"media_type"`
	// SHA256 is the digest of its bytes, in hex, and Size is their number.
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
	// Open returns the bytes. It may be called many times, also concurrently.
	Open func() (io.ReadCloser, error) `json:"-"`
}

// Digests returns what identifies each of the attachments, for a hash.
func Digests(attachments []Attachment) []string {
	var digests []string
	for _, a := range attachments {
		digests = append(digests, a.MediaType+" "+a.SHA256)
	}
	return digests
}

// Transcript returns each message after its role, for a person to read.
func Transcript(messages []Message) string {
	lines := make([]string, len(messages))
	for i, m := range messages {
		texts := []string{m.Content + string(m.Extra["tool_calls"])}
		if m.Parts != nil {
			texts = nil
		}
		for _, raw := range m.Parts {
			var part struct{ Text string }
			if json.Unmarshal(raw, &part) == nil && part.Text != "" {
				texts = append(texts, part.Text)
			}
		}
		lines[i] = m.Role + ": " + strings.Join(texts, "\n")
		if m.Parts != nil {
			lines[i] += " (with an attachment)"
		}
	}
	return strings.Join(lines, "\n\n")
}
