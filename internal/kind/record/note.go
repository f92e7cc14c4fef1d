package record

import (
	"maps"
	"slices"
	"strings"
)

// A Note gathers the free and text fields of many results, so that a run can name
// them once. The zero value is ready to use.
type Note struct{ free, text map[string]bool }

// Add takes in an answer, with the pointers of its free and its text fields.
func (n *Note) Add(answer string, free, text []string) {
	if len(free)+len(text) == 0 {
		return
	}
	if n.free == nil {
		n.free = map[string]bool{}
		n.text = map[string]bool{}
	}
	pathOf := Paths(answer)
	for _, pointer := range free {
		n.free[pathOf(pointer)] = true
	}
	for _, pointer := range text {
		n.text[pathOf(pointer)] = true
	}
}

// String says which fields are free and which are text, or is empty if none is.
func (n *Note) String() string {
	var sentences []string
	if len(n.free) > 0 {
		sentences = append(sentences, "Free fields, which cast no vote: "+listed(n.free)+". Name others with --free.")
	}
	if len(n.text) > 0 {
		sentences = append(sentences, "Text fields, which are compared as prose and not graded: "+listed(n.text)+".")
	}
	return strings.Join(sentences, " ")
}

func listed(paths map[string]bool) string {
	const most = 20
	names := slices.Sorted(maps.Keys(paths))
	if len(names) > most {
		names = append(names[:most], "and more")
	}
	return strings.Join(names, ", ")
}
