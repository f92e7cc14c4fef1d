package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/vote"
)

// settingsOf words the settings that shaped a result.
func settingsOf(r *eval.Result) string {
	task := r.Part.Task
	s := task.Settings
	reflects := s.Method == mirror.MethodMirror
	phrases := []struct {
		applies bool
		text    string
	}{
		{true, fmt.Sprintf("kind %s, temperature %g, seed %d", s.Kind, *s.Temperature, task.Seed)},
		{s.MaxTokens > 0, "at most " + term.Count(s.MaxTokens, "token") + " a reply"},
		{r.Votes() && s.Stop == vote.Never, "no early stop"},
		{r.Votes() && s.Stop != vote.Never, "stop " + string(s.Stop)},
		{reflects, fmt.Sprintf("reflect %s, wave %d", s.Reflect, s.Wave)},
		{len(task.Models) > 1, term.Count(len(task.Models), "voter")},
		{reflects && task.Reflector != nil, "another model to reflect"},
		{task.Template != "", "the template “" + term.Clip(task.Template, 300) + "”"},
		{s.Choices != nil, term.Count(len(s.Choices), "label")},
		{s.Descriptions != nil, "with descriptions"},
		{s.Multi, "any number of them"},
		{s.Scale != "", "scale " + s.Scale},
		{s.Swap != nil, "pairs in both orders"},
		{s.ExamplesDigest != "", term.Count(s.Shots, "example") + " for each question"},
		{len(s.Params) > 0, "the parameters " + strings.Join(slices.Sorted(maps.Keys(s.Params)), ", ")},
		{s.AsIs, "the prompt as it is"},
		{s.System != "", "the system prompt “" + term.Clip(s.System, 300) + "”"},
		{task.Profile != nil, "a profile"},
		{task.MinConfidence > 0, fmt.Sprint("minimum confidence ", task.MinConfidence)},
	}

	var words []string
	for _, phrase := range phrases {
		if phrase.applies {
			words = append(words, phrase.text)
		}
	}
	for _, m := range task.Models {
		if m.Weights != "" {
			words = append(words, fmt.Sprintf("weights %.12s", m.Weights))
		}
	}
	return strings.Join(words, ", ")
}
