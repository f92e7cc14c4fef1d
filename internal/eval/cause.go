package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/store"
)

// A difference is a setting in which two stored tasks differ, with its two values
// as JSON. A value is nil where the task does not have the setting.
type difference struct {
	setting      string
	ours, theirs json.RawMessage
}

type differences []difference

// differencesOf lists the settings that could make the accuracies of a and b differ.
// It goes by the stored form of their tasks, so a new setting counts as soon as it is stored.
func differencesOf(a, b *Result) differences {
	ours := settingsOf(taskBeside(a, b))
	theirs := settingsOf(taskBeside(b, a))
	names := slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs))
	slices.Sort(names)

	var list differences
	for _, name := range slices.Compact(names) {
		if !bytes.Equal(ours[name], theirs[name]) {
			list = append(list, difference{setting: name, ours: ours[name], theirs: theirs[name]})
		}
	}
	return list
}

// taskBeside returns the task of r without what has no bearing on accuracy, and without
// the settings that only one of the two methods uses: those are a part of the method.
func taskBeside(r, other *Result) store.Task {
	both := func(holds func(*Result) bool) bool { return holds(r) && holds(other) }
	isDirect := func(r *Result) bool { return r.Part.Settings.Method == mirror.MethodDirect }
	task := r.Part.Essence()
	task.Label = ""
	task.Prices = nil

	if !both(func(r *Result) bool { return r.Part.Then != nil }) { // an answer that abstains counts like any other
		task.Profile = nil
		task.MinConfidence = 0
	}
	if !both(func(r *Result) bool { return r.Part.Settings.Method == mirror.MethodMirror }) {
		task.Reflector = nil
		task.Settings.Wave = 0
		task.Settings.Reflect = ""
		task.Settings.Prompts.Reflect = ""
		task.Settings.Prompts.Guided = ""
	}
	if !both(func(r *Result) bool { return r.Part.Settings.Samples > 1 }) {
		task.Settings.Stop = ""
	}
	if !both(func(r *Result) bool { return r.Part.Settings.ExamplesDigest != "" }) {
		task.Settings.Shots = 0
	}
	if isDirect(r) != isDirect(other) {
		task.Settings.Stop = ""
		task.Settings.Samples = 0
	}
	return task
}

// settingsOf returns the stored fields of a task and of its Settings, by name.
func settingsOf(task store.Task) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	for _, value := range []any{task, task.Settings} {
		data, _ := json.Marshal(value) // it was read from JSON
		_ = json.Unmarshal(data, &fields)
	}
	delete(fields, "settings")
	return fields
}

// besides returns the differences in other settings than these.
func (list differences) besides(settings ...string) differences {
	return filter(list, func(d difference) bool { return !slices.Contains(settings, d.setting) })
}

// settings returns the stored names of the settings.
func (list differences) settings() []string {
	names := []string{}
	for _, d := range list {
		names = append(names, d.setting)
	}
	return names
}

// String lists the differences for people, as in "samples (20 against 3) and template".
func (list differences) String() string {
	var words []string
	for _, d := range list {
		if isBrief(d.ours) && isBrief(d.theirs) {
			words = append(words, fmt.Sprintf("%s (%s against %s)", d.name(), unquote(d.ours), unquote(d.theirs)))
		} else {
			words = append(words, d.name())
		}
	}
	return joinWords(words)
}

// name names the setting for people.
func (d difference) name() string {
	clearer := map[string]string{"models": "model", "system": "system prompt", "then": "second model"}
	return cmp.Or(clearer[d.setting], strings.ReplaceAll(d.setting, "_", " "))
}

// isBrief reports whether a value is a number or one short word.
func isBrief(value json.RawMessage) bool {
	const longest = 12
	return len(value) > 0 && len(value) <= longest && !bytes.ContainsAny(value, `[{\ `)
}

func unquote(value json.RawMessage) []byte { return bytes.Trim(value, `"`) }

// sameDraws reports whether two methods draw their unguided replies alike.
func sameDraws(a, b *Result) bool {
	return len(differencesOf(a, b).besides("method", "samples", "stop")) == 0
}

const reflectionCause = "Reflection"

// causeOf names the one thing that sets subject apart from other, to begin a
// sentence with. It returns "" unless there is exactly one.
func causeOf(subject, other *Result) string {
	list := differencesOf(subject, other)
	onlyVotes := subject.Votes() && other.Single() && len(list.besides("method", "samples")) == 0
	onlyMethod := subject.Votes() && other.Votes() && len(list.besides("method")) == 0

	switch {
	case onlyVotes && subject.sums.calls.checklists > 0:
		return "Voting with reflection"
	case onlyVotes:
		return "Voting"
	case onlyMethod && subject.method() == mirror.MethodMirror && other.method() == mirror.MethodSelf:
		return reflectionCause
	case len(list) == 1:
		return "The change of " + list[0].name()
	}
	return ""
}
