package stats

import (
	"cmp"
	"slices"
)

// A Confusion sets given labels against known ones. Its zero value is empty.
type Confusion struct {
	classes  map[string]Class
	mistakes map[[2]string]int
}

// A Class is how one label fared.
type Class struct {
	Label string `json:"label"`
	// Known and Given count the rows that have the label, and Right those in which both do.
	Known int `json:"known"`
	Given int `json:"given"`
	Right int `json:"right"`
	// Precision is Right of Given, and Recall is Right of Known. Each is nil without such rows.
	Precision *Interval `json:"precision"`
	Recall    *Interval `json:"recall"`
	F1        float64   `json:"f1"`
}

// A Mistake is one label given for another. Either is empty where there was none.
type Mistake struct {
	Known string `json:"known"`
	Given string `json:"given"`
	Count int    `json:"count"`
}

// Add counts a row with one label. Given is empty for a row with no answer.
func (c *Confusion) Add(known, given string) {
	if given == "" {
		c.AddSet([]string{known}, nil)
	} else {
		c.AddSet([]string{known}, []string{given})
	}
}

// AddSet counts a row with any number of labels, each given once. One label
// stands for another only where they are the row's sole errors.
func (c *Confusion) AddSet(known, given []string) {
	if c.classes == nil {
		c.classes, c.mistakes = map[string]Class{}, map[[2]string]int{}
	}
	var missed, extra [][2]string
	for _, label := range known {
		class := c.classes[label]
		if class.Known++; slices.Contains(given, label) {
			class.Right++
		} else {
			missed = append(missed, [2]string{label, ""})
		}
		c.classes[label] = class
	}
	for _, label := range given {
		class := c.classes[label]
		if class.Given++; !slices.Contains(known, label) {
			extra = append(extra, [2]string{"", label})
		}
		c.classes[label] = class
	}
	if len(missed) == 1 && len(extra) == 1 {
		missed[0][1], extra = extra[0][1], nil
	}
	for _, pair := range append(missed, extra...) {
		c.mistakes[pair]++
	}
}

// Classes returns every label that was known or given, the lowest F1 first.
func (c *Confusion) Classes() []Class {
	var classes []Class
	for label, class := range c.classes {
		class.Label, class.F1 = label, 2*float64(class.Right)/float64(class.Known+class.Given)
		if class.Given > 0 {
			class.Precision = new(Proportion(class.Right, class.Given))
		}
		if class.Known > 0 {
			class.Recall = new(Proportion(class.Right, class.Known))
		}
		classes = append(classes, class)
	}
	slices.SortFunc(classes, func(a, b Class) int {
		return cmp.Or(cmp.Compare(a.F1, b.F1), cmp.Compare(b.Known+b.Given, a.Known+a.Given), cmp.Compare(a.Label, b.Label))
	})
	return classes
}

// Commonest returns up to n mistakes, the most frequent first.
func (c *Confusion) Commonest(n int) []Mistake {
	var mistakes []Mistake
	for pair, count := range c.mistakes {
		mistakes = append(mistakes, Mistake{pair[0], pair[1], count})
	}
	slices.SortFunc(mistakes, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Known, b.Known), cmp.Compare(a.Given, b.Given))
	})
	return mistakes[:min(n, len(mistakes))]
}
