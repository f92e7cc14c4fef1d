package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/store"
)

// A card is a row as the page shows it.
type card struct {
	Row int `json:"row"` // from 1
	// Audit says that no answer of the model is shown.
	Audit    bool    `json:"audit"`
	Question string  `json:"question"`
	Inputs   []input `json:"inputs"`
	// Documents are shown beside the form.
	Documents []shownDocument `json:"documents,omitempty"`
	// Was is the row's label, which has just been undone or, with Change, is to be changed.
	Was    *side `json:"was,omitempty"`
	Change bool  `json:"change,omitempty"`
	// Vote is nil in the audit.
	Vote *shownVote `json:"vote,omitempty"`
}

// A shownVote is what helps a reviewer outside the audit.
type shownVote struct {
	// Why says why the row is asked, unless that is its confidence.
	Why string `json:"why,omitempty"`
	// Sides are the best guess, and its rivals if it has any.
	Sides     []side `json:"sides"`
	Checklist string `json:"checklist,omitempty"`
	// Examples are the labelled rows that the model was shown.
	Examples string `json:"examples,omitempty"`
	// Doubts gives the agreement of each field, or label of a set, that is not unanimous.
	Doubts map[string]float64 `json:"doubts,omitempty"`
}

// A side is an answer, what speaks for it, and the first reply that gave it.
type side struct {
	Answer string `json:"answer"`
	// Words is the answer for people to read, and Fields a record as they would type it.
	Words  string            `json:"words"`
	Fields map[string]string `json:"fields,omitempty"`
	// FieldWords has those of the Fields that are typed as JSON, for people to read.
	FieldWords map[string]string `json:"field_words,omitempty"`
	Support    string            `json:"support"`
	Reason     string            `json:"reason"`
}

// card returns a row with or without its vote. The caller holds the lock.
func (r *Review) card(e store.Entry, audit bool) *card {
	c := &card{Row: e.Index + 1, Audit: audit, Question: e.Text(), Inputs: r.form.inputs(e.Question)}
	c.Documents = shownDocuments(e)
	if audit {
		return c
	}

	result := e.Result
	c.Vote = &shownVote{Why: r.why(e), Checklist: result.Checklist, Doubts: r.form.doubts(result)}
	c.Vote.Examples = e.ExamplesText()
	var all []side
	if !isProse(result) {
		all = sides(result, r.part.Settings.Swap != nil)
	}
	guess := r.guess(e.Index)
	if column := r.rows[e.Index].column; column != "" {
		all = leading(all, column, "in the column "+r.terms.Check)
	}
	if guess != "" && guess != r.rows[e.Index].column && guess != r.rows[e.Index].vote {
		all = leading(all, guess, "learned from your labels")
	}

	c.Vote.Sides = []side{}
	for _, s := range all {
		c.Vote.Sides = append(c.Vote.Sides, r.form.shown(s))
	}
	return c
}

// why says why a row is asked, unless that is its confidence. The caller holds the lock.
func (r *Review) why(e store.Entry) string {
	result := e.Result
	switch {
	case e.Text() == "":
		return "This row has no question, so the model was not asked."
	case result.Error != "":
		return "The model's calls failed: " + result.Error
	case isProse(result):
		return "The model gave no short answer. It wrote: " + result.Answer
	case result.Answer == "":
		return "No reply held an answer."
	case r.again[e.Index]:
		return "This task does not allow the label that the row had."
	case r.alwaysReviewed(result.Answer):
		return "Every row with this answer is reviewed."
	}
	return ""
}

// leading returns sides with an answer first, and some more support for it.
func leading(sides []side, answer, support string) []side {
	first := side{Answer: answer, Support: support}
	if at := slices.IndexFunc(sides, func(s side) bool { return s.Answer == answer }); at >= 0 {
		first.Support += ", and " + sides[at].Support
		first.Reason = sides[at].Reason
		sides = slices.Delete(sides, at, at+1)
	}
	return append([]side{first}, sides...)
}

// sides returns a result's answer and its strongest rival. A pair was also asked in the other order.
func sides(r mirror.Result, pair bool) []side {
	if r.Probabilities != nil {
		return likeliestSides(r)
	}
	var sides []side
	for _, v := range r.Votes[:min(2, len(r.Votes))] {
		support := term.Int(v.Count) + " of " + term.Count(r.Samples, "reply")
		sides = append(sides, side{Answer: v.Answer, Support: support, Reason: reasonFor(r, v.Answer, pair)})
	}
	if r.Unit != "" {
		sides[0].Answer = r.WithUnit()
	}
	return sides
}

// likeliestSides is sides for a result of one call, which gave a label and no reason.
func likeliestSides(r mirror.Result) []side {
	p := r.Probabilities
	rivals := slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(label string) bool { return label == r.Answer })
	slices.SortStableFunc(rivals, func(a, b string) int { return cmp.Compare(p[b], p[a]) })

	var sides []side
	for _, label := range append([]string{r.Answer}, rivals[:min(1, len(rivals))]...) {
		sides = append(sides, side{Answer: label, Support: "probability " + term.Percent(p[label])})
	}
	return sides
}

// reasonFor returns a reply that gave an answer: if it can, the first that saw the row as the reviewer does.
func reasonFor(r mirror.Result, given string, pair bool) string {
	const exchanged = "This reply saw the pair in the other order, so its labels are exchanged:\n\n"
	reason := ""
	for _, c := range r.Trace {
		if c.Answer != given || c.First || !c.Purpose.IsReply() {
			continue
		}
		swapped := pair && c.Index/max(len(r.Voters), 1)%2 == 1
		if !swapped {
			return answer.Visible(c.Text)
		}
		reason = exchanged + answer.Visible(c.Text)
	}
	return reason
}

// doubts returns the shares of r.Fields that are under 1, by the names of inputs or labels.
func (f *form) doubts(r mirror.Result) map[string]float64 {
	doubts := map[string]float64{}
	for name, share := range r.Fields {
		if i := slices.IndexFunc(f.fields, func(fd field) bool { return within(name, fd.Pointer()) }); i >= 0 {
			name = f.fields[i].Name
		}
		if least, ok := doubts[name]; share < 1 && (!ok || share < least) {
			doubts[name] = share
		}
	}
	return doubts
}
