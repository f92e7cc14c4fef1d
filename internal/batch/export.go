package batch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/vote"
)

// Columns returns those that a table gains, in the order of [WriteRow].
func Columns(voters int) []string {
	columns := []string{
		"mirror_answer", "mirror_confidence", "mirror_abstained", "mirror_votes",
		"mirror_samples", "mirror_correct", "mirror_error",
	}
	if voters > 1 {
		columns = append(columns, "mirror_voters")
	}
	return columns
}

// WriteRow writes an entry's row of input with its result added.
func WriteRow(w *table.Writer, e store.Entry, voters int) error {
	r := e.Result
	var correct any
	if r.Correct != nil {
		correct = *r.Correct
	}
	cells := []any{r.Answer, r.Confidence, r.Abstained, Votes(r.Votes), r.Samples, correct, r.Error}
	if voters > 1 {
		cells = append(cells, strings.Join(Voters(r.Voters), "; "))
	}
	return w.Write(e.Row, r, cells)
}

// Voters writes how each of a panel voted, as "openai/gpt-4o: 18 (3)".
func Voters(voters []mirror.VoterResult) []string {
	lines := make([]string, len(voters))
	for i, v := range voters {
		lines[i] = v.Model + ": " + cmp.Or(Votes(v.Votes), "no vote")
	}
	return lines
}

// Votes writes a tally as "18 (6), 26 (1)".
func Votes(votes []vote.Count) string {
	parts := make([]string, len(votes))
	for i, v := range votes {
		parts[i] = fmt.Sprintf("%s (%d)", v.Answer, v.Count)
	}
	return strings.Join(parts, ", ")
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
		line := struct {
			Question string   `json:"question"`
			Replies  []string `json:"replies"`
			Answer   string   `json:"answer,omitempty"`
			Budget   int      `json:"budget,omitempty"` // of a vote that stopped early
		}{Question: e.Question, Answer: e.Known}
		if e.Result.Stopped != vote.ReasonBudget {
			line.Budget = budget
		}
		for _, call := range e.Result.Trace {
			switch {
			case call.Purpose == mirror.PurposeReflect || call.Error != "":
				continue
			case call.Unfinished != "":
				call.Text = ""
			case call.Purpose == mirror.PurposeGuided:
				guided++
			}
			line.Replies = append(line.Replies, call.Text)
		}
		if err := enc.Encode(line); err != nil {
			return guided, err
		}
	}
	return guided, nil
}
