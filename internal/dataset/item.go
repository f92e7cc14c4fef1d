package dataset

import (
	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/table"
)

// An Item is one row as a question.
type Item struct {
	Index int // from 0
	// Question has no messages if the row has none. It has its Swapped under
	// [Options.Swap], and its Then under [Options.Then].
	Question mirror.Question
	// IsChat says that the row gave the messages.
	IsChat bool          `json:",omitempty"`
	Known  answer.Answer // its Key is empty when there is none
	// Aliases are the other answers that count as right.
	Aliases []string
	Row     table.Row
	// Fault says why a document of the row leaves it without a question.
	Fault string `json:",omitempty"`
}

// size returns about how many bytes of text the item's question has.
func (i Item) size() int {
	if i.IsChat {
		return len(llm.Transcript(i.Question.Messages))
	}
	return len(i.Question.Text())
}
