package store

import (
	"fmt"
	"slices"
	"strings"
)

// ExamplesText returns the item's examples for a person to read, the most alike first.
func (i Item) ExamplesText() string {
	var texts []string
	for _, e := range slices.Backward(i.Examples) {
		texts = append(texts, fmt.Sprintf("Row %d: %s\nAnswer: %s", e.Row, e.Question, e.Answer))
	}
	return strings.Join(texts, "\n\n")
}
