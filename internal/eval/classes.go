package eval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/eval/stats"
)

// A Class is how one label fared: as the whole answer, or in a field of a record.
type Class struct {
	Field string `json:"field,omitempty"`
	stats.Class
	// Accepted is the precision among the answers that did not abstain. It is nil
	// without a threshold, or if there were none.
	Accepted *stats.Interval `json:"accepted,omitempty"`
}

// A Confusion is one of the commonest mistakes.
type Confusion struct {
	Field string `json:"field,omitempty"`
	stats.Mistake
}

// Answers that no list confines are taken for labels if the known ones are few and recur.
const (
	mostLabels     = 100
	mostNumbers    = 12
	leastRecurring = 3 // times each, on average
)

const mostConfusions = 50

// labelSums gathers the classes of the whole answer, or of one field.
type labelSums struct {
	closed        bool
	tooMany       bool
	all, accepted stats.Confusion
	spellings     map[string]string // the first seen, by lower case
	known         map[string]bool
	uses          int // of known labels
}

func (s *labelSums) add(known, given []string, right, abstained bool) {
	if s.tooMany {
		return
	}
	if known, given = s.spell(known), s.spell(given); right {
		given = known // whatever it was called
	}
	for _, label := range known {
		s.known[label], s.uses = true, s.uses+1
		_, err := strconv.ParseFloat(label, 64)
		s.tooMany = s.tooMany || !s.closed && (len(s.known) > mostLabels || err == nil && len(s.known) > mostNumbers)
	}
	s.all.AddSet(known, given)
	if !abstained {
		s.accepted.AddSet(known, given)
	}
}

// spell returns the labels that are not empty, each once and in one spelling.
func (s *labelSums) spell(labels []string) (spelled []string) {
	for _, label := range labels {
		if key := strings.ToLower(label); !s.closed {
			label = cmp.Or(s.spellings[key], label)
			s.spellings[key] = label
		}
		if label != "" && !slices.Contains(spelled, label) {
			spelled = append(spelled, label)
		}
	}
	return spelled
}

// measure adds the classes and confusions to p, if the answers are labels.
func (s *labelSums) measure(p *Parts, field string, abstains bool) {
	if !s.closed && (s.tooMany || len(s.known) < 2 || s.uses < leastRecurring*len(s.known)) {
		return
	}
	accepted := map[string]*stats.Interval{}
	if abstains {
		for _, c := range s.accepted.Classes() {
			accepted[c.Label] = c.Precision
		}
	}
	for _, c := range s.all.Classes() {
		if s.closed || c.Known > 0 { // a stray answer is no class
			p.Classes = append(p.Classes, Class{field, c, accepted[c.Label]})
		}
	}
	for _, m := range s.all.Commonest(mostConfusions) {
		p.Confusions = append(p.Confusions, Confusion{field, m})
	}
}
