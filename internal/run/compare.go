package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/vote"
)

// A Comparison is what an eval asks for. It must be closed.
type Comparison struct {
	Runner *Runner
	// Data are files, or names of the paper's test sets, which DataDir may hold.
	Data    []string
	DataDir string
	Limit   int
	// Models and Methods may be empty, for the task's model and the default methods.
	// A method is a value of --compare.
	Models, Methods []string
	// DryRun checks at once what a run would check as it begins.
	DryRun bool

	// Paths are the files of Data, once Parts has found them.
	Paths []string

	paper    bool      // the task has the paper's settings, and so its splits
	readings []reading // the data, opened once for each way to read it
	noted    []string
}

// A method is one row of a comparison, for one model.
type method struct {
	label string
	plan  *task.Plan
	// optional says that the user did not ask for it, so that it is left out
	// where a recording cannot serve it.
	optional bool
}

// Parts checks the comparison, and returns each method of each model on each data set.
// File and flags are the settings of --task and of the command's flags.
func (c *Comparison) Parts(ctx context.Context, file, flags *task.Spec) ([]Part, error) {
	c.paper = task.Merge(file, flags).Paper
	byModel, err := c.methodsByModel(file, flags)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for _, methods := range byModel {
		more, err := c.partsOf(ctx, methods)
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	return parts, nil
}

func (c *Comparison) methodsByModel(file, flags *task.Spec) ([][]method, error) {
	var byModel [][]method
	for i := range max(1, len(c.Models)) {
		named := new(task.Spec)
		if len(c.Models) > 0 {
			if err := named.Set("model", c.Models[i]); err != nil {
				return nil, err
			}
		}
		methods, err := c.methodsOf(file, task.Merge(flags, named))
		if err != nil {
			return nil, err
		}

		first := methods[0].plan.Voters[0]
		if slices.ContainsFunc(byModel, func(other []method) bool { return other[0].plan.Voters[0] == first }) {
			return nil, llm.Invalid("-m names %s twice; give each model once", first)
		}
		byModel = append(byModel, methods)
	}
	return byModel, nil
}

// methodsOf returns the methods to compare on one model.
func (c *Comparison) methodsOf(file, flags *task.Spec) ([]method, error) {
	switch base := task.Merge(file, flags); {
	case len(c.Methods) > 0:
		return namedMethods(c.Methods, file, flags)
	case base.Vote.Profile != nil || base.Then != "": // either fixes the settings
		return fixedMethods(base)
	default:
		return c.defaultMethods(base.Vote.Settings, file, flags)
	}
}

// namedMethods returns the methods that --compare names.
func namedMethods(values []string, file, flags *task.Spec) ([]method, error) {
	var methods []method
	for _, value := range values {
		plan, label, err := task.Compared(value, file, flags)
		shown, _, _ := strings.Cut(value, "://") // an address may hold a secret
		switch {
		case errors.Is(err, task.ErrCannotReflect):
			return nil, llm.Invalid("a recording cannot reflect, so it cannot serve --compare %s; "+
				"compare cot and self", shown)
		case err != nil:
			return nil, fmt.Errorf("--compare %s: %w", shown, err)
		case slices.ContainsFunc(methods, func(other method) bool { return other.label == label }):
			return nil, llm.Invalid("--compare names %s twice; give each method once, "+
				"or another name with ,name=NAME", label)
		}
		methods = append(methods, method{label: label, plan: plan})
	}
	return methods, nil
}

// fixedMethods returns a task's own method or, for a chain, each vote alone and then both.
func fixedMethods(spec *task.Spec) ([]method, error) {
	plan, err := spec.Plan()
	if err != nil {
		return nil, err
	}
	label := plan.Alone().Label()
	if plan.Vote.Stop != vote.Never && plan.Vote.Samples > 1 && plan.Vote.Method != mirror.MethodDirect {
		label += ",stop=" + string(plan.Vote.Stop)
	}
	methods := []method{{label: label, plan: plan.Alone()}}
	if plan.Then != nil {
		methods = append(methods,
			method{label: plan.Then.Short() + " alone", plan: plan.Then},
			method{label: plan.Label(), plan: plan})
	}
	return methods, nil
}

// defaultMethods returns the default comparison, as far as the given settings leave it open.
func (c *Comparison) defaultMethods(given mirror.Settings, file, flags *task.Spec) ([]method, error) {
	var methods []method
	for _, value := range defaultComparison(given) {
		plan, label, err := task.Compared(value, file, flags)
		if errors.Is(err, task.ErrCannotReflect) && given.Method == "" {
			c.noteOnce("A recording cannot reflect, so the method mirror is left out.")
			continue
		}
		if err != nil {
			return nil, err
		}
		methods = append(methods, method{label: label, plan: plan, optional: len(methods) > 0})
	}
	return methods, nil
}

func defaultComparison(given mirror.Settings) []string {
	n := cmp.Or(given.Samples, 10)
	plain := []string{fmt.Sprint("self@", n)}
	if 2*n <= llm.MaxSamples {
		plain = append(plain, fmt.Sprint("self@", 2*n))
	}
	reflecting := []string{fmt.Sprint("mirror@", n)}
	if given.Stop == "" {
		reflecting = append(reflecting, fmt.Sprintf("mirror@%d,stop=%s", n, vote.Beta))
	}

	baseline := []string{"cot"}
	switch given.Method {
	case mirror.MethodCoT:
		return baseline
	case mirror.MethodSelf:
		return append(baseline, plain[0])
	case mirror.MethodMirror:
		return append(baseline, reflecting...)
	case mirror.MethodDirect:
		return append(baseline, "direct")
	}
	return slices.Concat(baseline, plain, reflecting)
}

// partsOf returns a part for each data set and each of one model's methods,
// less the optional ones for which a recording has too few replies.
func (c *Comparison) partsOf(ctx context.Context, methods []method) ([]Part, error) {
	// The others are checked when the run begins, which a dry run never does.
	checkedNow := func(m method) bool { return m.plan.Replays() && (m.optional || c.DryRun) }
	var replaying []*task.Plan
	for _, m := range methods {
		if checkedNow(m) {
			replaying = append(replaying, m.plan)
		}
	}
	recordings, _, err := c.Runner.Open(ctx, replaying...)
	if err != nil {
		return nil, err
	}
	defer recordings.Close()

	var parts []Part
	for i := range c.Data {
		for _, m := range methods {
			sets, err := c.setsFor(ctx, m.plan)
			if err != nil {
				return nil, err
			}
			set := sets[i]
			plan, err := set.adapt(m.plan)
			if err == nil && checkedNow(m) {
				err = checkRecordings(recordings, plan, set.Set)
			}
			if err == nil {
				parts = append(parts, Part{Plan: plan, Set: set.Set, Label: m.label})
				continue
			}

			if !m.optional || !llm.IsInvalid(err) {
				return nil, err
			}
			if err := checkRecordings(recordings, methods[0].plan, set.Set); err != nil { // it has no reply at all
				return nil, err
			}
			c.Runner.Note(fmt.Sprintf("The recording has too few replies for %s on %s, so that is left out.",
				m.label, set.Name))
		}
	}
	return parts, nil
}

// noteOnce tells of what several models may call for.
func (c *Comparison) noteOnce(note string) {
	if !slices.Contains(c.noted, note) {
		c.noted = append(c.noted, note)
		c.Runner.Note(note)
	}
}
