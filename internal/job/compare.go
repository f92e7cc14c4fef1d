package job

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
	*Console
	// Data are files, or names of the paper's test sets, which DataDir may hold.
	Data    []string
	DataDir string
	Limit   int
	// Models and Specs may be empty, for the task's model and the default methods.
	Models, Specs []string
	// DryRun checks at once what a run would check as it begins.
	DryRun bool
	// Paths are the files of Data, once Parts has found them.
	Paths []string

	paper bool      // the task has the paper's settings, and so its splits
	read  []reading // the data, opened once for each way to read it
	noted []string
}

// A method is one row of a comparison, for one model.
type method struct {
	label string
	task  *task.Task
	// optional says that the user did not ask for it, so that it is left out
	// where a recording cannot serve it.
	optional bool
}

// Parts checks the comparison, and returns each method of each model on each data set.
func (c *Comparison) Parts(ctx context.Context, file, flags *task.Task) (parts []Part, err error) {
	lineups, err := c.methodsByModel(file, flags)
	if err != nil {
		return nil, err
	}
	for _, methods := range lineups {
		more, err := c.partsOf(ctx, methods)
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	return parts, nil
}

func (c *Comparison) methodsByModel(file, flags *task.Task) (all [][]method, err error) {
	for i := range max(1, len(c.Models)) {
		if len(c.Models) > 0 {
			if err := flags.Set("model", c.Models[i]); err != nil {
				return nil, err
			}
		}
		methods, err := c.methodsOf(file, flags)
		if err != nil {
			return nil, err
		}
		first := methods[0].task.Voters[0]
		if slices.ContainsFunc(all, func(other []method) bool { return other[0].task.Voters[0] == first }) {
			return nil, refusef("-m names %s twice; give each model once", first)
		}
		all = append(all, methods)
	}
	return all, nil
}

func (c *Comparison) methodsOf(file, flags *task.Task) (methods []method, err error) {
	base, specs, optional := new(task.Task).With(file, flags), c.Specs, len(c.Specs) == 0
	c.paper = base.Paper
	if optional && (base.Profile != nil || base.Onward != "") { // either fixes the settings
		t, err := base.Check()
		if err != nil {
			return nil, err
		}
		label := t.Alone().Label()
		if t.InForce.Stop != vote.Never && strings.Contains(label, "@") && t.InForce.Samples > 1 {
			label += ",stop=" + string(t.InForce.Stop)
		}
		if methods = []method{{label: label, task: t.Alone()}}; t.Next != nil {
			methods = append(methods, method{label: t.Next.Short() + " alone", task: t.Next}, method{label: t.Label(), task: t})
		}
		return methods, nil
	} else if optional {
		specs = defaultSpecs(base.Settings)
	}
	for _, spec := range specs {
		t, label, err := task.ReadSpec(spec, file, flags)
		spec, _, _ = strings.Cut(spec, "://") // for messages, since an address may hold a secret
		switch {
		case errors.Is(err, task.ErrCannotReflect) && optional && base.Method == "":
			c.noteOnce("A recording cannot reflect, so the method mirror is left out.")
			continue
		case errors.Is(err, task.ErrCannotReflect) && !optional:
			return nil, refusef("a recording cannot reflect, so it cannot serve --compare %s; compare cot and self", spec)
		case err != nil && !optional:
			return nil, fmt.Errorf("--compare %s: %w", spec, err)
		case err != nil:
			return nil, err
		case slices.ContainsFunc(methods, func(other method) bool { return other.label == label }):
			return nil, refusef("--compare names %s twice; give each method once, or another name with ,name=NAME", label)
		}
		methods = append(methods, method{label, t, optional && len(methods) > 0})
	}
	return methods, nil
}

// defaultSpecs returns the default comparison, as far as the flags leave it open.
func defaultSpecs(given mirror.Settings) []string {
	n := cmp.Or(given.Samples, 10)
	self, reflecting := []string{fmt.Sprint("self@", n)}, []string{fmt.Sprint("mirror@", n)}
	if 2*n <= llm.MaxSamples {
		self = append(self, fmt.Sprint("self@", 2*n))
	}
	if given.Stop == "" {
		reflecting = append(reflecting, fmt.Sprintf("mirror@%d,stop=%s", n, vote.Beta))
	}
	switch given.Method {
	case mirror.MethodCoT:
		self, reflecting = nil, nil
	case mirror.MethodSelf:
		self, reflecting = self[:1], nil
	case mirror.MethodMirror:
		self = nil
	case mirror.MethodDirect:
		self, reflecting = []string{"direct"}, nil
	}
	return slices.Concat([]string{"cot"}, self, reflecting)
}

// partsOf returns a part for each data set and each of one model's methods,
// less the optional ones for which a recording has too few replies.
func (c *Comparison) partsOf(ctx context.Context, methods []method) (parts []Part, err error) {
	// The others are checked when the run begins, which a dry run never does.
	checked := func(m method) bool { return m.task.Replays() && (m.optional || c.DryRun) }
	var replaying []*task.Task
	for _, m := range methods {
		if checked(m) {
			replaying = append(replaying, m.task)
		}
	}
	l, err := c.Open(ctx, replaying...)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	for i := range c.Data {
		for _, m := range methods {
			sets, err := c.sets(ctx, m.task)
			if err != nil {
				return nil, err
			}
			set := sets[i]
			t, err := set.fit(m.task)
			if err == nil && checked(m) {
				err = checkSet(l, t, set.Set)
			}
			switch {
			case err == nil:
				parts = append(parts, Part{t, set.Set, m.label})
			case !m.optional || !errors.As(err, new(*mirror.InputError)):
				return nil, err
			default:
				if err := checkSet(l, methods[0].task, set.Set); err != nil { // it has no reply at all
					return nil, err
				}
				c.Note(fmt.Sprintf("The recording has too few replies for %s on %s, so that is left out.", m.label, set.Name))
			}
		}
	}
	return parts, nil
}

// noteOnce is Note for what several models may call for.
func (c *Comparison) noteOnce(note string) {
	if !slices.Contains(c.noted, note) {
		c.noted = append(c.noted, note)
		c.Note(note)
	}
}
