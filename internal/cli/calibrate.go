package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/term"
	"github.com/mirror/mirror/vote"
)

type calibrateFlags struct {
	batchFlags
	output string
	fit    calibrate.Options
}

func (a *app) calibrateCommand() *cobra.Command {
	f := new(calibrateFlags)
	cmd := &cobra.Command{
		Use:   "calibrate FILE -o PROFILE",
		Short: "Fit a profile: calibrated confidence, and when to abstain",
		Long: `Answer questions whose answers are known, and fit the chance that a vote is right.

With --max-error, also find the lowest threshold at which the error among the
answered questions is certain enough to be at most that. Give the profile to ask,
run, eval or serve with --profile. About 200 rows, drawn at random from the real
questions, are a good start.`,
		Example: `  mirror calibrate labelled.csv -o profile.json
  mirror calibrate labelled.csv -o profile.json --max-error 0.2 --stop never`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return a.calibrate(cmd.Context(), f, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the profile `FILE` to write")
	flags.Float64Var(&f.fit.MaxError, "max-error", 0, "abstain where needed to be wrong on at most this share of answers, such as 0.2")
	flags.Float64Var(&f.fit.Delta, "delta", 0.1, "the chance that the guarantee of --max-error fails")
	f.register(cmd)
	_ = flags.MarkHidden("profile")
	_ = flags.MarkHidden("min-confidence")
	return cmd
}

func (f *calibrateFlags) check() error {
	switch {
	case f.output == "" || f.output == "-":
		return usagef("name the profile's file, as in -o profile.json")
	case f.flags.Changed("profile") || f.flags.Changed("min-confidence"):
		return usagef("calibrate fits the confidence and the threshold itself; leave out --profile and --min-confidence")
	case f.flags.Changed("max-error") && !(f.fit.MaxError > 0 && f.fit.MaxError < 1):
		return usagef("--max-error must be a share between 0 and 1, such as 0.2, not %v", f.fit.MaxError)
	case !(f.fit.Delta > 0 && f.fit.Delta <= 0.5):
		return usagef("--delta must be above 0 and at most 0.5, not %v", f.fit.Delta)
	}
	return f.batchFlags.check()
}

func (a *app) calibrate(ctx context.Context, f *calibrateFlags, path string) error {
	if err := f.check(); err != nil {
		return err
	}
	p, err := f.plan()
	if err != nil {
		return err
	}
	if err := f.checkOutputs(p, []string{path}, f.output); err != nil {
		return err
	}
	set, err := a.openSet(ctx, &f.batchFlags, p, path, dataset.Options{NeedKnown: true})
	if err != nil {
		return err
	}
	defer set.Close()
	if set.Len < calibrate.MinLabels {
		return usagef("too few labels: %s has %s, and a profile needs at least %d; about 200 are a good start",
			path, term.Count(set.Len, "row"), calibrate.MinLabels)
	}
	file, err := atomicfile.Create(f.output)
	if err != nil {
		return usage(err)
	}
	defer file.Close()
	parts := []part{{plan: p, set: set}}
	if f.dryRun {
		return a.dryRun(&f.batchFlags, parts)
	}

	done, err := a.execute(ctx, &f.batchFlags, "calibrate", parts)
	if err != nil {
		return err
	}
	defer done.Close()
	if err := done.summary.failure(); err != nil {
		return fmt.Errorf("no profile was written, since %w", err) // leaving them out would bias it
	}
	profile, report, err := fitProfile(ctx, done, f.fit)
	if err != nil {
		return err
	}
	if g := profile.Guarantee; g != nil && !g.Certified && p.settings.Stop != vote.Never {
		report.Warnings = append(report.Warnings, "an early stop blurs the surest votes with the rest; try --stop never, which reuses these replies")
	}
	if err := profile.Write(file); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	if f.json {
		err = a.out.JSON(report)
	} else {
		printFit(a.out, report)
	}
	a.warn(report.Warnings...)
	a.notef("Wrote %s; use it with --profile.", f.output)
	return err
}

// fitProfile fits a profile to the results of a run, and records how they were made.
func fitProfile(ctx context.Context, done *finishedRun, opt calibrate.Options) (*calibrate.Profile, calibrate.Report, error) {
	var outcomes []calibrate.Outcome
	distinct := map[[sha256.Size]byte]bool{}
	for e, err := range done.Entries(ctx, done.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, calibrate.Report{}, err
		}
		if e.Result.Failed > 0 {
			return nil, calibrate.Report{}, fmt.Errorf("no profile was written, since calls failed in row %d; the same command tries them again", e.Index+1)
		}
		distinct[sha256.Sum256([]byte(e.Question))] = true
		outcomes = append(outcomes, calibrate.Outcome{Confidence: e.Result.Confidence, Correct: *e.Result.Correct})
	}
	if len(distinct) < calibrate.MinLabels {
		return nil, calibrate.Report{}, usagef("too few labels: the rows hold %s, and a profile needs at least %d",
			term.Count(len(distinct), "distinct question"), calibrate.MinLabels)
	}
	part := done.run.Parts[0]
	opt.Seed = part.Seed
	profile, report, err := calibrate.Fit(outcomes, opt)
	if err != nil {
		return nil, report, err
	}
	if repeats := len(outcomes) - len(distinct); 10*repeats > len(outcomes) {
		report.Warnings = append(report.Warnings, fmt.Sprintf(
			"%d rows repeat an earlier question; unless the real questions repeat as often, remove them and fit again", repeats))
	}
	profile.Models, profile.Reflector, profile.Template = part.Models, part.Reflector, part.Template
	profile.Settings, err = readableJSON(part.Settings)
	return profile, report, err
}

// readableJSON is json.Marshal that leaves <, > and & as they are.
func readableJSON(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

func printFit(s *term.Screen, r calibrate.Report) {
	printFact(s, "Labels", fmt.Sprintf("%s, of which %s were answered rightly", term.Int(r.Labels), term.Percent(float64(r.Correct)/float64(r.Labels))))
	printFact(s, "Map", string(r.Map)+", chosen by cross-validation")
	if g := r.Abstention; g != nil && g.Certified {
		printFact(s, "Guarantee", fmt.Sprintf("at most %s of answers wrong, with %.4g%% confidence", term.Percent(g.MaxError), 100*(1-g.Delta)))
		printFact(s, "Answers", fmt.Sprintf("%s of questions: those with an uncalibrated confidence of %.3f or more\n%s of those %s were wrong here (%s)",
			term.Percent(g.Answered), g.Threshold, term.Int(g.Wrong), term.Int(g.Count), term.Percent(g.Error)))
	} else if g != nil {
		printFact(s, "Guarantee", s.Paint(term.Warn, fmt.Sprintf("none at %s, so the profile abstains on everything", term.Percent(g.MaxError))))
	}
	row := func(name string, m calibrate.Measures) []string {
		return []string{name, fmt.Sprintf("%.3f", m.ECE), fmt.Sprintf("%.3f", m.Floor), fmt.Sprintf("%.3f", m.Brier)}
	}
	s.Printf("\n%s", s.Table([]string{"HELD OUT", "ECE", "ECE IF PERFECT", "BRIER"}, [][]string{row("before", r.Before), row("after", r.After)}, 1, 2, 3))
	s.Printf("\n%s", reliabilityDiagram(s, "BEFORE", r.Before.Bins, r.Labels))
	s.Printf("\n%s", reliabilityDiagram(s, "AFTER", r.After.Bins, r.Labels))
}

// reliabilityDiagram draws, for each bin with 1% of the questions or more, its
// accuracy as a dot and its confidence as a stroke. Calibrated, they coincide.
func reliabilityDiagram(s *term.Screen, title string, bins []calibrate.Bin, total int) string {
	const width = 40
	var rows [][]string
	for _, b := range bins {
		if 100*b.Count < total {
			continue
		}
		line := slices.Repeat([]string{s.Paint(term.Faint, ".")}, width+1)
		line[int(b.Confidence*width+0.5)] = "|"
		line[int(b.Accuracy*width+0.5)] = s.Paint(term.Good, "o")
		rows = append(rows, []string{term.Int(b.Count), term.Percent(b.Confidence), term.Percent(b.Accuracy), strings.Join(line, "")})
	}
	return s.Table([]string{title, "CONFIDENCE |", "RIGHT o", fmt.Sprintf("0%*s", width, "100%")}, rows, 0, 1, 2)
}
