package display

import (
	"fmt"

	"github.com/mirror/mirror"
)

// A Call is one call of a trace in words.
type Call struct {
	Title string `json:"title"`
	// Outcome says what came of it.
	Outcome string `json:"outcome"`
	Tone    Tone   `json:"tone"`
	// Answer is what a reply voted for, as in [Row.Answer].
	Answer string `json:"answer"`
	Model  string `json:"model"`
	Text   string `json:"text"`
	Error  string `json:"error"`
}

// OfCall words a call. People count replies from 1.
func OfCall(c mirror.Call) Call {
	shown := Call{Model: c.Model, Text: c.Text, Error: c.Error}
	reply := c.Index + 1
	var fruitless string // the outcome of a call that gave nothing
	switch c.Purpose {
	case mirror.PurposeReflect:
		shown.Title = fmt.Sprintf("Reflection on replies %d and %d", *c.Majority+1, reply)
		fruitless = "no new checklist"
		if c.Checklist != "" {
			shown.Outcome = "new checklist"
		}
	case mirror.PurposeCompare:
		shown.Title = fmt.Sprintf("Comparison of reply %d with an earlier one", reply)
		fruitless = "no verdict"
		shown.Outcome = verdicts[c.Answer]
	case mirror.PurposeRestate:
		shown.Title = fmt.Sprintf("Restatement of reply %d", reply)
		fruitless = "no answer"
		shown.Outcome = clip(c.Answer)
		shown.Answer = c.Answer
	default:
		shown.Title = fmt.Sprintf("Reply %d", reply)
		fruitless = "invalid"
		shown.Outcome = clip(c.Answer)
		shown.Answer = c.Answer
	}
	if c.Purpose == mirror.PurposeGuided {
		shown.Title += ", with the checklist"
	}
	if c.First {
		shown.Title += ", of the first vote"
	}

	switch {
	case c.Error != "":
		shown.Outcome = "failed"
		shown.Tone = Bad
	case c.Unfinished != "":
		shown.Outcome = fmt.Sprintf("%s (unfinished: %s)", fruitless, oneLine(c.Unfinished))
		shown.Tone = Warn
	case shown.Outcome == "":
		shown.Outcome = fruitless
		shown.Tone = Warn
	}
	if c.Guessed {
		shown.Outcome += " (guessed)"
	}
	return shown
}

var verdicts = map[string]string{"yes": "the same", "no": "not the same"}
