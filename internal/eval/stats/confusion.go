package stats

import (
	"cmp"
	"maps"
	"slices"
)

// A Confusion sets given labels against known ones. Its zero value is empty.
type Confusion struct {
	classes  map[string]*classShares
	mistakes map[Mixup]Mistake
}

type classShares struct{ precision, recall Share }

// A Class is how one label fared.
type Class struct {
	Label string `json:"label"`
	// Known and Given count the rows that have the label, and Right those in which both do.
	Known int `json:"known"`
	Given int `json:"given"`
	Right int `json:"right"`
	// Precision is the share right of the rows given the label, and Recall of those known
	// to have it. Each is nil without such rows. These and F1 follow the rows' weights.
	Precision *Interval `json:"precision"`
	Recall    *Interval `json:"recall"`
	F1        float64   `json:"f1"`
}

// A Mixup is one label given for another. Either is empty where there was none.
type Mixup struct {
	Known string `json:"known"`
	Given string `json:"given"`
}

// A Mistake is a mixup with the number of its rows, and the sum of their weights.
type Mistake struct {
	Mixup
	Count  int     `json:"count"`
	Weight float64 `json:"weight"`
}

// Mixups returns the errors of a row with any number of labels, each given once.
// One label stands for another only where they are the row's sole errors.
func Mixups(known, given []string) []Mixup {
	var missed, extra []Mixup
	for _, label := range known {
		if !slices.Contains(given, label) {
			missed = append(missed, Mixup{Known: label})
		}
	}
	for _, label := range given {
		if !slices.Contains(known, label) {
			extra = append(extra, Mixup{Given: label})
		}
	}
	if len(missed) == 1 && len(extra) == 1 {
		return []Mixup{{Known: missed[0].Known, Given: extra[0].Given}}
	}
	return append(missed, extra...)
}

// Add counts a row with one label. Given is empty for a row with no answer.
func (c *Confusion) Add(known, given string) {
	if given == "" {
		c.AddSet([]string{known}, nil)
	} else {
		c.AddSet([]string{known}, []string{given})
	}
}

// AddSet counts a row with any number of labels, each given once.
func (c *Confusion) AddSet(known, given []string) { c.AddWeighted(known, given, 1) }

// AddWeighted is AddSet for a row that stands for as many rows as its weight.
func (c *Confusion) AddWeighted(known, given []string, weight float64) {
	if c.classes == nil {
		c.classes = map[string]*classShares{}
		c.mistakes = map[Mixup]Mistake{}
	}
	for _, label := range known {
		c.class(label).recall.Add(slices.Contains(given, label), weight)
	}
	for _, label := range given {
		c.class(label).precision.Add(slices.Contains(known, label), weight)
	}
	for _, mixup := range Mixups(known, given) {
		before := c.mistakes[mixup]
		c.mistakes[mixup] = Mistake{Mixup: mixup, Count: before.Count + 1, Weight: before.Weight + weight}
	}
}

func (c *Confusion) class(label string) *classShares {
	if c.classes[label] == nil {
		c.classes[label] = new(classShares)
	}
	return c.classes[label]
}

// Classes returns every label that was known or given, the lowest F1 first.
func (c *Confusion) Classes() []Class {
	var classes []Class
	for label, shares := range c.classes {
		precision, recall := shares.precision, shares.recall
		classes = append(classes, Class{
			Label:     label,
			Known:     recall.N,
			Given:     precision.N,
			Right:     recall.Hits,
			Precision: precision.Optional(),
			Recall:    recall.Optional(),
			F1:        2 * recall.hitWeight / (recall.weight + precision.weight),
		})
	}
	slices.SortFunc(classes, func(a, b Class) int {
		return cmp.Or(
			cmp.Compare(a.F1, b.F1),
			cmp.Compare(b.Known+b.Given, a.Known+a.Given),
			cmp.Compare(a.Label, b.Label),
		)
	})
	return classes
}

// Commonest returns up to n mistakes, the heaviest first.
func (c *Confusion) Commonest(n int) []Mistake {
	mistakes := slices.SortedFunc(maps.Values(c.mistakes), func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Known, b.Known), cmp.Compare(a.Given, b.Given))
	})
	return mistakes[:min(n, len(mistakes))]
}
