package run

import (
	"encoding/json"
	"fmt"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/store"
)

// A Summary is how a run stands. Spent and Reused cover this command alone.
type Summary struct {
	Run  string `json:"run"`
	Rows int    `json:"rows"`
	// Parts counts the ways in which files are answered. Rows has each row once for each.
	Parts int `json:"-"`
	store.Counts
	// Incomplete counts the rows that were voted on though some calls failed.
	Incomplete int `json:"incomplete"`
	// Answered counts the rows with a known answer that did not abstain, and
	// AnsweredWrong those of them that are wrong.
	Answered      int `json:"answered"`
	AnsweredWrong int `json:"answered_wrong"`
	// Pairs counts the rows that were judged in both orders, and Flipped those of
	// them in which the orders had different winners.
	Pairs   int `json:"pairs,omitempty"`
	Flipped int `json:"flipped,omitempty"`
	// Chained counts the rows of a task with a second one, and Escalated those that went on to it.
	Chained   int `json:"chained,omitempty"`
	Escalated int `json:"escalated,omitempty"`
	// Unasked counts the failed rows that have no question, and Short the rows
	// with an answer that is not prose.
	Unasked int `json:"-"`
	Short   int `json:"-"`
	// Unreadable counts those of the Unasked whose documents are the cause.
	Unreadable int `json:"-"`
	// Labels counts the rows that have each label, where the answers are labels or sets of them.
	Labels map[string]int `json:"labels,omitempty"`
	Readings
	// Comparisons counts the calls that asked whether two answers are the same.
	Comparisons int `json:"comparisons,omitempty"`
	// Fields names the free and the text fields of records.
	Fields  record.Note  `json:"-"`
	Spent   mirror.Usage `json:"spent"`
	Reused  int          `json:"reused"`
	Seconds float64      `json:"seconds"`
}

// Accuracy is the share of the rows with a known answer that are right.
func (s Summary) Accuracy() float64 { return float64(s.Correct) / float64(s.Known) }

// Total words the number of Rows, which are results if a run has several parts.
func (s Summary) Total() string {
	if s.Parts > 1 {
		return term.Count(s.Rows, "result")
	}
	return term.Count(s.Rows, "row")
}

// Failure returns the error that failed rows call for, if there are any.
func (s Summary) Failure() error {
	failed := fmt.Sprintf("%s of %s failed", term.Int(s.Failed), s.Total())
	switch {
	case s.Failed == 0:
		return nil
	case s.Unasked == 0:
		return fmt.Errorf("%s; the same command tries those again", failed)
	case s.Unreadable == s.Failed:
		return fmt.Errorf("%s for want of a readable document; the output has each reason", failed)
	case s.Unasked == s.Failed:
		return fmt.Errorf("%s for want of a question; fill in or remove such rows", failed)
	}
	return fmt.Errorf("%s, %s of them for want of a question; the same command tries the others again",
		failed, term.Int(s.Unasked))
}

// retries counts the rows in which calls failed, which the same command tries again.
func (s Summary) retries() int { return s.Failed - s.Unasked + s.Incomplete }

// count adds a result to the counts that a store keeps too.
func (s *Summary) count(r mirror.Result) {
	s.Done++
	switch {
	case r.Error != "":
		s.Failed++
	case r.Abstained:
		s.Abstained++
	}
	if r.Correct != nil {
		s.Known++
		if *r.Correct {
			s.Correct++
		}
	}
}

// countLabels counts an answer that is one of the Labels, or a set of them.
func (s *Summary) countLabels(answer string) {
	labels := []string{answer}
	if _, isLabel := s.Labels[answer]; !isLabel && len(s.Labels) > 0 {
		_ = json.Unmarshal([]byte(answer), &labels) // any other answer counts for no label
	}
	for _, label := range labels {
		if _, isLabel := s.Labels[label]; isLabel {
			s.Labels[label]++
		}
	}
}

// countDetails adds an entry to the counts that take its whole result.
func (s *Summary) countDetails(e store.Entry) {
	r := e.Result
	s.countReadings(r)
	s.countLabels(r.Answer)
	s.Comparisons += r.Comparisons
	s.Fields.Add(r.Answer, r.Free, r.TextFields)
	if e.Text() == "" {
		s.Unasked++
	}
	if e.Text() == "" && e.Row.Documents != nil {
		s.Unreadable++
	}
	if r.Answer != "" && r.Compared != mirror.ComparedWords {
		s.Short++
	}
	if r.Error == "" && r.Lost > 0 {
		s.Incomplete++
	}
	if r.Flipped != nil {
		s.Pairs++
		if *r.Flipped {
			s.Flipped++
		}
	}
	if r.Escalated {
		s.Escalated++
	}
	if r.Correct != nil && !r.Abstained {
		s.Answered++
		if !*r.Correct {
			s.AnsweredWrong++
		}
	}
}
