package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// PairOrder tells a reflection which of its two replies saw a pair in the other
// order. The first two labels stand for the pair.
func PairOrder(labels []string, firstSwapped, secondSwapped bool) string {
	const (
		swapped = "\nThe %s reply saw the pair in the other order, " +
			"so its %[2]q is %[3]q here, and its %[3]q is %[2]q."
		neither = "\nLater replies see the pair in either order, " +
			"so advice must name neither of the two, by label or by position."
	)
	text := "\n"
	if firstSwapped {
		text += fmt.Sprintf(swapped, "first", labels[0], labels[1])
	}
	if secondSwapped {
		text += fmt.Sprintf(swapped, "second", labels[0], labels[1])
	}
	return text + neither
}

// position finds words such as "the second" and "output b".
var position = regexp.MustCompile(`(?i)\bthe (first|second|former|latter)\b|` +
	`\b(output|response|reply|answer|option|assistant|candidate|model) \(?[ab12]\b`)

// WithoutPositions drops the lines of a checklist that point at one of a pair,
// since they would mislead every reply in the other order.
func WithoutPositions(checklist string, labels []string) string {
	var names []string
	for _, label := range labels[:2] {
		name := regexp.QuoteMeta(label)
		if len(label) > 1 { // a lone letter in another case is a word
			name = "(?i:" + name + ")"
		}
		names = append(names, name)
	}
	label := regexp.MustCompile(`(^|\W)(` + strings.Join(names, "|") + `)($|\W)`)

	lines := slices.DeleteFunc(strings.Split(checklist, "\n"), func(line string) bool {
		line = strings.TrimLeft(line, "0123456789.) ") // its number in the list
		return position.MatchString(line) || label.MatchString(line)
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
