package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/report"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// formatOf gives the format that an extension stands for.
var formatOf = map[string]string{".txt": "text", ".md": "markdown", ".csv": "csv", ".tex": "latex", ".json": "json", ".html": "html"}

// reportFlags say what to make of an evaluation, for eval and runs report.
type reportFlags struct {
	output, format        string
	tables                []string
	page                  string
	figures, figureFormat string
	failUnder             string  // as given
	least                 float64 // the accuracy that it stands for
	printed               string  // the format of standard output, set by resolve
}

func (f *reportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.page, "report", "", "write a report to this HTML `FILE`")
	flags.StringVarP(&f.output, "output", "o", "", "also write to this `FILE`: .md, .csv, .tex, .json, .txt or .html")
	flags.StringVar(&f.format, "format", "", "`FORMAT` of -o, or else of standard output: text, markdown, csv, latex, json or html")
	flags.StringSliceVar(&f.tables, "table", nil, "only these `TABLES`: "+strings.Join(eval.TableNames, ", "))
	flags.StringVar(&f.figures, "figures", "", "write the plots to this `DIR`")
	flags.StringVar(&f.figureFormat, "figure-format", "svg", "`FORMAT` of the plots: svg, png or pdf")
	flags.Func("fail-under", "exit with 1 if any method's accuracy is under this `SHARE`, as 0.8 or 80%", f.setGate)
	for name, values := range map[string][]string{
		"format": slices.Sorted(maps.Values(formatOf)), "table": eval.TableNames, "figure-format": report.FigureFormats,
	} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
}

// resolve checks the flags and settles the formats.
func (f *reportFlags) resolve(json bool) error {
	f.format = strings.ToLower(f.format)
	f.format = cmp.Or(formatOf["."+f.format], f.format)
	if formats := slices.Sorted(maps.Values(formatOf)); f.format != "" && !slices.Contains(formats, f.format) {
		return llm.Invalid("--format must be one of %s, not %q", strings.Join(formats, ", "), f.format)
	}
	if f.output == "" || f.output == "-" {
		f.output, f.printed = "", f.format
	} else if f.format = cmp.Or(f.format, formatOf[strings.ToLower(filepath.Ext(f.output))]); f.format == "" {
		return llm.Invalid("the name %s shows no format; end it in .md, .csv, .tex, .json, .txt or .html, or give --format", f.output)
	}
	for _, claim := range []struct {
		made   bool
		format string
	}{{json, "json"}, {f.page == "-", "html"}} {
		if claim.made && cmp.Or(f.printed, claim.format) != claim.format {
			return llm.Invalid("%s and %s cannot both go to standard output; give one of them a file with -o", f.printed, claim.format)
		} else if claim.made {
			f.printed = claim.format
		}
	}
	for _, name := range f.tables {
		if !slices.Contains(eval.TableNames, name) {
			return llm.Invalid("--table must be one of %s, not %q", strings.Join(eval.TableNames, ", "), name)
		}
	}
	if f.format == "csv" && len(f.tables) > 1 {
		return llm.Invalid("a CSV file holds one table; give --table once")
	}
	if f.figureFormat = strings.ToLower(f.figureFormat); !slices.Contains(report.FigureFormats, f.figureFormat) {
		return llm.Invalid("--figure-format must be one of %s, not %q", strings.Join(report.FigureFormats, ", "), f.figureFormat)
	}
	return nil
}

// setGate reads --fail-under.
func (f *reportFlags) setGate(value string) (err error) {
	if f.failUnder = value; strings.HasSuffix(value, "%") {
		value = strings.TrimSuffix(value, "%") + "e-2" // exact, as a division would not be
	}
	if f.least, err = strconv.ParseFloat(value, 64); err != nil || !(f.least >= 0 && f.least <= 1) {
		return errors.New("give an accuracy from 0 to 1 or a percentage, as 0.8 or 80%")
	}
	return nil
}

func (f *reportFlags) printsJSON() bool { return f.printed == "json" }

// A publication is the files of an evaluation, begun and not yet in place.
type publication struct {
	*reportFlags
	files []pendingFile
}

type pendingFile struct {
	*atomicfile.File
	path, format string
}

// begin starts the files. The caller must close them, also after an error.
func (f *reportFlags) begin(files atomicfile.Options) (p publication, err error) {
	p.reportFlags = f
	if f.figures != "" {
		if err := checkFolder(f.figures); err != nil {
			return p, llm.Invalid("--figures needs a folder that can be written to: %w", err)
		}
	}
	for _, file := range []pendingFile{{path: f.output, format: f.format}, {path: f.page, format: "html"}} {
		if file.path == "" || file.path == "-" {
			continue
		}
		if file.File, err = files.Create(file.path); err != nil {
			return p, llm.AsInvalid(err)
		}
		p.files = append(p.files, file)
	}
	return p, nil
}

// checkFolder makes a folder, and sees that it takes a file.
func checkFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := atomicfile.Create(filepath.Join(dir, "figure"))
	if err != nil {
		return err
	}
	return probe.Close()
}

func (p publication) close() {
	for _, file := range p.files {
		file.Close()
	}
}

// publish evaluates a run, prints and writes it, and applies --fail-under.
func (a *app) publish(ctx context.Context, p publication, st *store.Store, run store.Run) error {
	entries := func(part int, detail store.Detail) iter.Seq2[store.Entry, error] {
		return st.Entries(ctx, run.ID, part, detail)
	}
	ev, err := eval.Evaluate(run, entries)
	if errors.Is(err, eval.ErrNoKnown) {
		return llm.Invalid("in run %s %w, so there is nothing to measure; give the file a column named answer", run.ID, err)
	} else if err != nil {
		return err
	}
	a.Warn(ev.Warnings...)
	tables := ev.Tables(p.tables...)
	write := func(s *term.Screen, format string) error {
		switch format {
		case "markdown":
			return ev.WriteMarkdown(s.Data(), tables)
		case "csv":
			return eval.WriteCSV(s.Data(), tables[0])
		case "latex":
			return ev.WriteLaTeX(s.Data(), tables)
		case "json":
			return s.JSON(ev)
		case "html":
			return report.Write(s.Data(), ev, entries)
		}
		return ev.WriteText(s, tables)
	}
	// The files come first, so that a closed pipe cannot cost them.
	for _, file := range p.files {
		if err := write(term.NewScreen(file), file.format); err != nil {
			return err
		}
		if err := file.Commit(); err != nil {
			return err
		}
		a.notef("Wrote %s.", file.path)
	}
	if p.figures != "" {
		n, err := report.WriteFigures(p.figures, p.figureFormat, ev)
		if err != nil {
			return err
		}
		a.notef("Wrote %s to %s.", term.Count(n, "figure"), p.figures)
	}
	return cmp.Or(write(a.out, p.printed), p.gate(ev))
}

// An underError is the verdict of --fail-under on a run that was carried out well.
type underError struct{ error }

// gate returns the error that --fail-under calls for, if any.
func (f *reportFlags) gate(ev *eval.Evaluation) error {
	if f.failUnder != "" && ev.Unfinished {
		return fmt.Errorf("run %s is unfinished, so it cannot pass --fail-under; repeat its command to finish it", ev.Run)
	}
	worst := slices.MinFunc(ev.Results, func(a, b *eval.Result) int { return cmp.Compare(a.Accuracy, b.Accuracy) })
	if worst.Accuracy >= f.least {
		return nil
	}
	return underError{fmt.Errorf("%s of %s got %d of %d right on %s (%s), which is under --fail-under %s",
		worst.Method, worst.Model, worst.Correct, worst.Questions, worst.Dataset, term.Percent(worst.Accuracy), f.failUnder)}
}
