package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/store"
)

// A detail is what the page shows of a question once it is opened.
type detail struct {
	Notes []string `json:"notes,omitempty"`
	// Words says that the replies were compared as prose.
	Words  bool    `json:"words,omitempty"`
	Fields []field `json:"fields,omitempty"`
	Calls  []call  `json:"calls"`
}

// A field is one of a record's. Right is nil if it is not scored, and Agreement if it cast no vote.
type field struct {
	Name      string   `json:"name"`
	Given     string   `json:"given"`
	Known     string   `json:"known"`
	Right     *bool    `json:"right"`
	Agreement *float64 `json:"agreement"`
}

// A call is a [mirror.Call] as the page shows it.
type call struct {
	Purpose    mirror.Purpose `json:"purpose"`
	Index      int            `json:"index"`
	First      bool           `json:"first,omitempty"`
	Model      string         `json:"model,omitempty"`
	Text       string         `json:"text"`
	Answer     string         `json:"answer,omitempty"`
	Unfinished string         `json:"unfinished,omitempty"`
	Majority   *int           `json:"majority,omitempty"`
	Checklist  string         `json:"checklist,omitempty"`
	Error      string         `json:"error,omitempty"`
}

func detailOf(r *eval.Result, e store.Entry) detail {
	d := detail{
		Notes: notesOf(e.Result),
		Words: e.Result.Compared == mirror.ComparedWords,
		Calls: make([]call, len(e.Result.Trace)),
	}
	if r.Fields != nil {
		d.Fields = fieldsOf(r.Part.Settings, e)
	}

	severalModels := len(r.Part.Models) > 1 || r.Part.Reflector != nil || e.Result.Escalated
	for i, c := range e.Result.Trace {
		d.Calls[i] = call{
			Purpose:    c.Purpose,
			Index:      c.Index,
			First:      c.First,
			Text:       shorten(c.Text, maxText),
			Answer:     answerShown(e.Result, c.Answer),
			Unfinished: c.Unfinished,
			Majority:   c.Majority,
			Checklist:  shorten(c.Checklist, maxText),
			Error:      shorten(c.Error, maxText),
		}
		if severalModels {
			d.Calls[i].Model = c.Model
		}
	}
	return d
}

func notesOf(result mirror.Result) []string {
	var notes []string
	if result.First != nil {
		const handedOn = "The first vote abstained, at a confidence of %.2f, and handed this question on."
		notes = append(notes, fmt.Sprintf(handedOn, result.First.Confidence))
	}
	if result.Flipped != nil && *result.Flipped {
		notes = append(notes, "The order of the pair changed the winner.")
	}
	for _, warning := range result.Warnings {
		notes = append(notes, shorten(warning, 2*maxAnswer))
	}
	return notes
}

// fieldsOf sets a record beside the known one, the wrong fields first.
func fieldsOf(settings mirror.Settings, e store.Entry) []field {
	given := record.Leaves(e.Result.Answer)
	known := record.Leaves(e.Known)
	scored := settings.GradeFields(e.Result, e.Known)
	pointers := slices.AppendSeq(slices.Collect(maps.Keys(given)), maps.Keys(scored))
	slices.Sort(pointers)

	var wrong, rest []field
	for _, pointer := range slices.Compact(pointers) {
		f := field{
			Name:  shorten(eval.FieldName(pointer), maxAnswer),
			Given: shorten(given[pointer], 2*maxAnswer),
			Known: shorten(known[pointer], 2*maxAnswer),
		}
		if share, ok := e.Result.Fields[pointer]; ok {
			f.Agreement = &share
		}
		if right, ok := scored[pointer]; ok {
			f.Right = &right
		}
		if f.Right != nil && !*f.Right {
			wrong = append(wrong, f)
		} else {
			rest = append(rest, f)
		}
	}

	const most = 100
	all := slices.Concat(wrong, rest)
	return all[:min(most, len(all))]
}
