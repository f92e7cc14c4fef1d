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
	d := detail{Words: e.Result.Compared == mirror.ComparedWords, Calls: make([]call, len(e.Result.Trace))}
	if r.Fields != nil {
		d.Fields = fieldsOf(r.Part.Settings, e)
	}
	if first := e.Result.First; first != nil {
		d.Notes = append(d.Notes, fmt.Sprintf("The first vote abstained, at a confidence of %.2f, and handed this question on.", first.Confidence))
	}
	if flipped := e.Result.Flipped; flipped != nil && *flipped {
		d.Notes = append(d.Notes, "The order of the pair changed the winner.")
	}
	panel := len(r.Part.Models) > 1 || r.Part.Reflector != nil || e.Result.Escalated
	for _, w := range e.Result.Warnings {
		d.Notes = append(d.Notes, shorten(w, 2*maxAnswer))
	}
	for i, c := range e.Result.Trace {
		d.Calls[i] = call{
			Purpose: c.Purpose, Index: c.Index, First: c.First, Text: shorten(c.Text, maxText), Answer: shorten(c.Answer, maxAnswer),
			Unfinished: c.Unfinished, Majority: c.Majority, Checklist: shorten(c.Checklist, maxText), Error: shorten(c.Error, maxText),
		}
		if panel {
			d.Calls[i].Model = c.Model
		}
	}
	return d
}

// fieldsOf sets a record beside the known one, the wrong fields first.
func fieldsOf(settings mirror.Settings, e store.Entry) []field {
	const most = 100
	given, known, scored := record.Leaves(e.Result.Answer), record.Leaves(e.Known), settings.GradeFields(e.Result, e.Known)
	pointers := slices.AppendSeq(slices.Collect(maps.Keys(given)), maps.Keys(scored))
	slices.Sort(pointers)
	var wrong, rest []field
	for _, p := range slices.Compact(pointers) {
		f := field{Name: shorten(eval.FieldName(p), maxAnswer), Given: shorten(given[p], 2*maxAnswer), Known: shorten(known[p], 2*maxAnswer)}
		if share, ok := e.Result.Fields[p]; ok {
			f.Agreement = &share
		}
		if right, ok := scored[p]; ok {
			f.Right = &right
		}
		if f.Right != nil && !*f.Right {
			wrong = append(wrong, f)
		} else {
			rest = append(rest, f)
		}
	}
	all := slices.Concat(wrong, rest)
	return all[:min(most, len(all))]
}
