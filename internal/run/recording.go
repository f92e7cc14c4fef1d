package run

import (
	"encoding/json"
	"io"
	"iter"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// A recordedRow is a line of a recording.
type recordedRow struct {
	Question string   `json:"question"`
	Replies  []string `json:"replies"`
	Answer   string   `json:"answer,omitempty"`
	Aliases  []string `json:"aliases,omitempty"`
	Budget   int      `json:"budget,omitempty"` // of a vote that stopped early
	store.Chat
	Logprobs [][]mirror.Token `json:"logprobs,omitempty"`
}

// WriteRecording writes traced entries as a recording, leaving out those that
// failed. A reply that was unfinished is recorded as empty, so that it still
// casts no vote. It returns how many of the replies were guided by a checklist.
func WriteRecording(w io.Writer, entries iter.Seq2[store.Entry, error], budget int) (guided int, err error) {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	for e, err := range entries {
		if err != nil {
			return guided, err
		}
		if e.Result.Error != "" {
			continue
		}

		if QuestionOf(e.Item).Attachments != nil {
			return guided, llm.Invalid("a recording holds no images or PDFs, so it could not tell this run's " +
				"rows apart; export them with --trace instead")
		}

		row := recordedRow{Question: e.Question, Answer: e.Known, Aliases: e.Aliases, Chat: e.Chat}
		if e.Result.Stopped != vote.ReasonBudget || e.Result.Escalated {
			row.Budget = budget
		}
		for _, call := range e.Result.Trace {
			ofSecondVote := e.Result.Escalated && !call.First
			if !isReply(call) || ofSecondVote {
				continue
			}
			if call.Unfinished != "" {
				call.Text = ""
			} else if call.Purpose == mirror.PurposeGuided {
				guided++
			}
			if call.Logprobs != nil && len(row.Logprobs) == len(row.Replies) {
				row.Logprobs = append(row.Logprobs, call.Logprobs)
			}
			row.Replies = append(row.Replies, call.Text)
		}
		if err := enc.Encode(row); err != nil {
			return guided, err
		}
	}
	return guided, nil
}
