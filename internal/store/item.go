package store

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// An Item is a row and what was asked of it.
type Item struct {
	// Question is the last text from the user, or empty if the row has none.
	Question string `json:"question"`
	Chat
	Key
	Row Row `json:"row"`
	// Examples are those that came with the question in the vote that gave its result.
	Examples []Example `json:"examples,omitempty"`
}

// An Example is a labelled row of another file, as the model was shown it.
type Example struct {
	Row      int    `json:"row"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Text returns what was asked, for a person to read: the question or, of a chat,
// each message after its role.
func (i Item) Text() string { return cmp.Or(llm.Transcript(i.Messages), i.Question) }

// DocumentNames returns the names of the row's documents.
func (i Item) DocumentNames() (names []string) {
	for _, d := range i.Row.Documents {
		names = append(names, d.Name)
	}
	return names
}

// Title returns what tells the row from others in a list: its Text, after the names of any documents.
func (i Item) Title() string {
	if i.Row.Documents == nil {
		return i.Text()
	}
	return strings.Join(i.DocumentNames(), ", ") + ": " + i.Text()
}

// A Chat is a row of messages, without a last one from the assistant. It is the
// zero value for any other row.
type Chat struct {
	Messages []mirror.Message `json:"messages,omitempty"`
	Tools    json.RawMessage  `json:"tools,omitempty"`
}

// A Key is the known answer of a row in canonical form, if it has one, and the
// other answers that count as right.
type Key struct {
	Known   string   `json:"known,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
}

// Answers returns the known answer, and then its aliases.
func (k Key) Answers() []string { return append([]string{k.Known}, k.Aliases...) }

// Accepted returns the known answer with its aliases, for a person to read.
func (k Key) Accepted() string { return strings.Join(k.Answers(), " | ") }

// A Row is a row as it was read, with either Cells or an Object in JSON.
type Row struct {
	Line      int        `json:"line"`
	Cells     []Cell     `json:"cells,omitempty"`
	Object    string     `json:"object,omitempty"`
	Documents []Document `json:"documents,omitempty"`
}

// A Document is a file that came with a row. It has a Text, or a Fault, or the
// SHA256 of bytes that [Store.Document] gives.
type Document struct {
	Name      string `json:"name"`
	Text      string `json:"text,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	SHA256    string `json:"sha256,omitempty"`
	Size      int64  `json:"size,omitempty"`
	Fault     string `json:"fault,omitempty"`
}

// A Cell is one value of a row. In JSON, one with no Kind is its text alone.
type Cell struct {
	Kind   string  `json:"kind"`
	Text   string  `json:"text"`
	Format string  `json:"format,omitempty"`
	Serial float64 `json:"serial,omitempty"`
}

type typedCell Cell // without the methods below

// MarshalJSON implements [json.Marshaler].
func (c Cell) MarshalJSON() ([]byte, error) {
	if c.Kind == "" {
		return json.Marshal(c.Text)
	}
	return json.Marshal(typedCell(c))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Cell) UnmarshalJSON(data []byte) error {
	*c = Cell{}
	if data[0] == '"' {
		return json.Unmarshal(data, &c.Text)
	}
	return json.Unmarshal(data, (*typedCell)(c))
}
