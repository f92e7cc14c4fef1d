package kind

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirror/mirror/internal/prompt"
)

// labels is the kind of one label among the user's choices.
type labels struct{ short }

func (k labels) Traits() Traits {
	return Traits{
		Wants:     "one of " + k.glimpse(),
		Labels:    k.format.Choices,
		Closed:    true,
		Classes:   true,
		Plurality: true,
	}
}

// glimpse lists the labels for a person, as far as a line allows.
func (k labels) glimpse() string {
	const most = 120
	list := strings.Join(k.format.Choices, ", ")
	if utf8.RuneCountInString(list) <= most {
		return list
	}
	return string([]rune(list)[:most-1]) + "…"
}

func (labels) Prompts(direct bool) prompt.Prompts { return asking("the label", direct) }

func (k labels) Demands(descriptions map[string]string) string {
	return "\n\nChoose exactly one of these labels: " + k.list(descriptions)
}

// list lists the labels for a model, and then says what some of them mean.
func (k labels) list(descriptions map[string]string) string {
	shown := slices.Clone(k.format.Choices)
	if slices.ContainsFunc(shown, func(label string) bool { return strings.Contains(label, ",") }) {
		for i, label := range shown {
			shown[i] = strconv.Quote(label) // or it would read as two
		}
	}

	var text strings.Builder
	text.WriteString(strings.Join(shown, ", ") + ".")
	for i, label := range k.format.Choices {
		if meaning := descriptions[label]; meaning != "" {
			text.WriteString("\n- " + shown[i] + ": " + meaning)
		}
	}
	return text.String()
}
