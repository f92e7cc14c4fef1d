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
	// Rows are the indexes of the rows that it was made in.
	Rows []int `json:"-"`
}

// Name words the confusion, as in "fraud for ham".
func (c Confusion) Name() string {
	return labelName(c.Field, c.Given) + " for " + labelName("", c.Known)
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
	rows          map[stats.Mixup][]int
	spellings     map[string]string // the first seen, by lower case
	known         map[string]bool
	uses          int // of known labels
}

func newLabelSums(closed bool) *labelSums {
	return &labelSums{
		closed:    closed,
		rows:      map[stats.Mixup][]int{},
		spellings: map[string]string{},
		known:     map[string]bool{},
	}
}

// A labelling is the labels of one answer or field.
type labelling struct {
	known, given     []string
	right, abstained bool
}

func (s *labelSums) add(row Row, l labelling) {
	if s.tooMany {
		return
	}
	known := s.spell(l.known)
	given := s.spell(l.given)
	if l.right {
		given = known // whatever it was called
	}

	for _, label := range known {
		s.known[label] = true
		s.uses++
		if !s.closed && len(s.known) > mostLike(label) {
			s.tooMany = true
		}
	}

	s.all.AddWeighted(known, given, row.weight)
	if !l.abstained {
		s.accepted.AddWeighted(known, given, row.weight)
	}
	for _, mixup := range stats.Mixups(known, given) {
		s.rows[mixup] = append(s.rows[mixup], row.Index)
	}
}

// mostLike returns how many different answers like this one can be taken for labels.
func mostLike(label string) int {
	if _, err := strconv.ParseFloat(label, 64); err == nil {
		return mostNumbers
	}
	return mostLabels
}

// spell returns the labels that are not empty, each once and in one spelling.
func (s *labelSums) spell(labels []string) []string {
	var spelled []string
	for _, label := range labels {
		if !s.closed {
			key := strings.ToLower(label)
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
	recur := !s.tooMany && len(s.known) > 1 && s.uses >= leastRecurring*len(s.known)
	if !s.closed && !recur {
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
			p.Classes = append(p.Classes, Class{Field: field, Class: c, Accepted: accepted[c.Label]})
		}
	}
	for _, m := range s.all.Commonest(mostConfusions) {
		p.Confusions = append(p.Confusions, Confusion{Field: field, Mistake: m, Rows: s.rows[m.Mixup]})
	}
}
