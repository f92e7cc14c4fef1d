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
	Row      int     `json:"row"` // from 1
	Audit    bool    `json:"audit"`
	Question string  `json:"question"`
	Inputs   []input `json:"inputs"`
	// Was is the answer that has just been undone.
	Was *side `json:"was,omitempty"`
	// Vote is nil in the audit.
	Vote *shownVote `json:"vote,omitempty"`
}

// A shownVote is what helps a reviewer in the queue.
type shownVote struct {
	// Why says why the row is in the queue, unless that is its confidence.
	Why string `json:"why,omitempty"`
	// Sides are the best guess, and its rival if it has one.
	Sides     []side `json:"sides"`
	Checklist string `json:"checklist,omitempty"`
	// Doubts gives the agreement of each field, or label of a set, that is not unanimous.
	Doubts map[string]float64 `json:"doubts,omitempty"`
}

// A side is an answer, and the first reply that gave it.
type side struct {
	Answer  string            `json:"answer"`
	Fields  map[string]string `json:"fields,omitempty"`
	Support string            `json:"support"`
	Reason  string            `json:"reason"`
}

func (r *Review) card(e store.Entry, audit bool) *card {
	c := &card{Row: e.Index + 1, Audit: audit, Question: e.Text(), Inputs: r.form.inputs(e.Question)}
	if audit {
		return c
	}
	result := e.Result
	c.Vote = &shownVote{Sides: []side{}, Checklist: result.Checklist, Doubts: r.form.doubts(result)}
	switch {
	case c.Question == "":
		c.Vote.Why = "This row has no question, so the model was not asked."
	case result.Error != "":
		c.Vote.Why = "The model's calls failed: " + result.Error
	case isProse(result):
		c.Vote.Why = "The model gave no short answer. It wrote: " + result.Answer
		return c
	case result.Answer == "":
		c.Vote.Why = "No reply held an answer."
	case slices.ContainsFunc(r.form.classes(result.Answer), r.always):
		c.Vote.Why = "Every row with this answer is reviewed."
	}
	for _, s := range sides(result, r.part.Settings.Swap != nil) {
		s.Fields = r.form.values(s.Answer)
		c.Vote.Sides = append(c.Vote.Sides, s)
	}
	return c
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
