package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/vote"
)

// A method is one row of a comparison, for one model.
type method struct {
	label string
	plan  *plan
	// optional says that the user did not ask for it, so that it is left out
	// where a recording cannot serve it.
	optional bool
}

// methodsByModel checks the flags, and returns the methods of each model.
func (a *app) methodsByModel(f *evalFlags) (all [][]method, err error) {
	if len(f.compare) > 0 && f.flags.Changed("method") {
		return nil, usagef("--method and --compare both choose the methods; keep one")
	}
	base, err := f.over(mirror.Settings{})
	if err != nil {
		return nil, err
	}
	names := f.models
	if len(names) == 0 {
		names = []string{""}
	}
	for _, model := range names {
		methods, err := a.methodsOf(f, model, base)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other []method) bool { return other[0].plan.voters[0] == methods[0].plan.voters[0] }) {
			return nil, usagef("-m names %s twice; give each model once", methods[0].plan.voters[0])
		}
		all = append(all, methods)
	}
	return all, nil
}

func (a *app) methodsOf(f *evalFlags, model string, base mirror.Settings) (methods []method, err error) {
	specs, optional := f.compare, len(f.compare) == 0
	switch profiled := f.flags.Changed("profile"); {
	case profiled && optional: // the profile fixes the settings
		p, err := f.planFor(model, base)
		if err != nil {
			return nil, err
		}
		label := methodLabel(p.settings)
		if p.settings.Stop != vote.Never && p.settings.Samples > 1 {
			label += ",stop=" + string(p.settings.Stop)
		}
		return []method{{label: label, plan: p}}, nil
	case optional:
		if specs, err = defaultSpecs(base); err != nil {
			return nil, err
		}
		fallthrough
	case !profiled:
		base.Stop = cmp.Or(base.Stop, vote.Never)
	}
	for _, spec := range specs {
		m, err := f.parseMethod(spec, model, base)
		spec, _, _ = strings.Cut(spec, "://") // for messages, since an address may hold a secret
		switch {
		case errors.Is(err, errCannotReflect) && optional && base.Method == "":
			a.noteOnce("A recording cannot reflect, so the method mirror is left out.")
			continue
		case errors.Is(err, errCannotReflect) && !optional:
			return nil, usagef("a recording cannot reflect, so it cannot serve --compare %s; compare cot and self", spec)
		case err != nil && !optional:
			return nil, fmt.Errorf("--compare %s: %w", spec, err)
		case err != nil:
			return nil, err
		case slices.ContainsFunc(methods, func(other method) bool { return other.label == m.label }):
			return nil, usagef("--compare names %s twice; give each method once", m.label)
		}
		m.optional = optional && len(methods) > 0
		methods = append(methods, m)
	}
	return methods, nil
}

// defaultSpecs returns the default comparison, as far as the flags leave it open.
func defaultSpecs(given mirror.Settings) ([]string, error) {
	n := cmp.Or(given.Samples, 10)
	self, reflecting := []string{fmt.Sprint("self@", n)}, []string{fmt.Sprint("mirror@", n)}
	if 2*n <= mirror.MaxSamples {
		self = append(self, fmt.Sprint("self@", 2*n))
	}
	if given.Stop == "" {
		reflecting = append(reflecting, fmt.Sprintf("mirror@%d,stop=%s", n, vote.Beta))
	}
	switch given.Method {
	case "":
	case mirror.MethodCoT:
		self, reflecting = nil, nil
	case mirror.MethodSelf:
		self, reflecting = self[:1], nil
	case mirror.MethodMirror:
		self = nil
	default:
		return nil, usagef("--method must be one of %s, not %q", strings.Join(flagValues["method"], ", "), given.Method)
	}
	return slices.Concat([]string{"cot"}, self, reflecting), nil
}

// sharedFlags are the settings that a SPEC cannot change: they say how the known
// answers are read, or its first word does.
var sharedFlags = []string{"kind", "choices", "schema", "day-first", "method", "samples"}

// parseMethod reads METHOD[@N][,flag=value…], whose flags win over the command's.
func (f *evalFlags) parseMethod(spec, model string, base mirror.Settings) (m method, err error) {
	solver, own := f.solverFlags, new(settingsFlags)
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.register(flags)
	flags.Int64Var(&solver.seed, "seed", f.seed, "")
	flags.StringArrayVar(&solver.with, "with", slices.Clone(f.with), "")
	flags.StringVar(&solver.reflector, "reflector", f.reflector, "")
	flags.Float64Var(&solver.minConfidence, "min-confidence", f.minConfidence, "")

	head, tail, _ := strings.Cut(spec, ",")
	name, budget, sized := strings.Cut(strings.ToLower(strings.TrimSpace(head)), "@")
	if !slices.Contains(flagValues["method"], name) || sized && flags.Set("samples", budget) != nil {
		return m, usagef("write METHOD[@N][,flag=value…], as in cot, self@20 or mirror@10,wave=1")
	}
	base.Method = mirror.Method(name)
	if base.Method == mirror.MethodCoT {
		if sized && own.given.Samples != 1 {
			return m, usagef("cot takes one reply; for a vote, write self@%s", budget)
		}
		solver.with = nil // the first voter's reply is the baseline of a panel
	}
	options, err := setOptions(flags, tail)
	if err != nil {
		return m, err
	}
	settings, err := own.over(base)
	if err != nil {
		return m, err
	}
	if m.plan, err = solver.planFor(model, settings); err != nil {
		return m, err
	}
	m.label = strings.Join(append([]string{methodLabel(m.plan.settings)}, options...), ",")
	return m, nil
}

// setOptions sets flags from "flag=value,…", and returns the options as a label
// may show them. A comma that no flag follows belongs to the value before it.
func setOptions(flags *pflag.FlagSet, list string) (options []string, err error) {
	for piece := range strings.SplitSeq(list, ",") {
		name, _, valued := strings.Cut(strings.TrimSpace(piece), "=")
		if flags.Lookup(name) != nil || len(options) == 0 || valued && !strings.Contains(name, " ") {
			options = append(options, strings.TrimSpace(piece))
		} else {
			options[len(options)-1] += "," + piece
		}
	}
	options = slices.DeleteFunc(options, func(option string) bool { return option == "" })
	for i, option := range options {
		name, value, valued := strings.Cut(option, "=")
		switch flag := flags.Lookup(name); {
		case flag == nil:
			return nil, usagef("%q is no setting of a method; try stop, wave, reflect, temperature, max-tokens, prompts, system, seed, with or reflector", name)
		case slices.Contains(sharedFlags, name):
			return nil, usagef("%s cannot be set here; give --%[1]s by itself", name)
		case !valued && flag.NoOptDefVal == "":
			return nil, usagef("%s needs a value, as in %[1]s=VALUE", name)
		case !valued:
			value = flag.NoOptDefVal
		}
		if err := flags.Set(name, value); err != nil {
			return nil, usagef("%q is no value for %s", value, name)
		}
		if name == "with" || name == "reflector" { // an address may hold a secret
			spec, err := models.Parse(value)
			if err != nil {
				return nil, usage(err)
			}
			options[i] = name + "=" + spec.String()
		}
	}
	return options, nil
}

// partsOf returns a part for each data set and each of one model's methods,
// less the optional ones for which a recording has too few replies.
func (a *app) partsOf(ctx context.Context, f *evalFlags, methods []method, data evalData) (parts []part, err error) {
	// The others are checked when the run begins, which a dry run never does.
	checked := func(m method) bool { return m.plan.replays() && (m.optional || f.dryRun) }
	var plans []*plan
	for _, m := range methods {
		if checked(m) {
			plans = append(plans, m.plan)
		}
	}
	l, err := a.open(ctx, &f.solverFlags, plans...)
	if err != nil {
		return nil, err
	}
	defer l.close()
	for _, set := range data.sets {
		for _, m := range methods {
			p, err := set.fit(m.plan)
			if err == nil && checked(m) {
				err = l.checkSet(p, set.Set)
			}
			switch {
			case err == nil:
				parts = append(parts, part{plan: p, set: set.Set, label: m.label})
			case !m.optional || !errors.As(err, new(usageError)):
				return nil, err
			default:
				if err := l.checkSet(methods[0].plan, set.Set); err != nil { // it has no reply at all
					return nil, err
				}
				a.notef("The recording has too few replies for %s on %s, so that is left out.", m.label, set.Name)
			}
		}
	}
	return parts, nil
}

// noteOnce is notef for a note that several models may call for.
func (a *app) noteOnce(note string) {
	if _, seen := a.warned.LoadOrStore(note, true); !seen {
		a.notef("%s", note)
	}
}
