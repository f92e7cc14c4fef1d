// Package publish makes the outputs of an evaluation: its tables in a format, its
// report, its figures, and the verdict of a gate on accuracy.
package publish

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/report"
	"github.com/mirror/mirror/internal/llm"
)

// formatOf gives the format that an extension stands for.
var formatOf = map[string]string{
	".txt":  "text",
	".md":   "markdown",
	".csv":  "csv",
	".tex":  "latex",
	".json": "json",
	".html": "html",
}

// Formats are those that an evaluation can be written in.
var Formats = slices.Sorted(maps.Values(formatOf))

// Options say what to make of an evaluation, as a user gave them. The path "-" is standard output.
type Options struct {
	// Output is a file to write, and Format its format or else that of standard output.
	Output, Format string
	// JSON makes that the format of standard output.
	JSON bool
	// Tables name the only tables to write. Without any, all that apply are written.
	Tables []string
	// Report is a file for the report.
	Report string
	// Figures is a folder for the plots.
	Figures, FigureFormat string
	Gate                  Gate
}

// A Plan is checked [Options].
type Plan struct {
	printed string // the format of standard output
	outputs []output
	tables  []string

	figures, figureFormat string
	gate                  Gate
}

type output struct{ path, format string }

// Plan checks the options, and settles the format of each output.
func (o Options) Plan() (*Plan, error) {
	format := strings.ToLower(o.Format)
	format = cmp.Or(formatOf["."+format], format)
	if format != "" {
		if err := oneOf("--format", format, Formats); err != nil {
			return nil, err
		}
	}

	p := &Plan{tables: o.Tables, figures: o.Figures, figureFormat: strings.ToLower(o.FigureFormat), gate: o.Gate}
	if err := p.add(cmp.Or(o.Output, "-"), format); err != nil {
		return nil, err
	}
	if o.JSON {
		if err := p.add("-", "json"); err != nil {
			return nil, err
		}
	}
	if o.Report != "" {
		if err := p.add(o.Report, "html"); err != nil {
			return nil, err
		}
	}

	for _, name := range o.Tables {
		if err := oneOf("--table", name, eval.TableNames); err != nil {
			return nil, err
		}
	}
	if err := oneOf("--figure-format", p.figureFormat, report.FigureFormats); err != nil {
		return nil, err
	}
	return p, nil
}

// add adds an output. If the format is empty, a file has that of its extension.
func (p *Plan) add(path, format string) error {
	if path != "-" && format == "" {
		format = formatOf[strings.ToLower(filepath.Ext(path))]
	}

	switch {
	case format == "csv" && len(p.tables) > 1:
		return llm.Invalid("a CSV file holds one table; give --table once")
	case path != "-" && format == "":
		return llm.Invalid("the name %s shows no format; "+
			"end it in .md, .csv, .tex, .json, .txt or .html, or give --format", path)
	case path != "-":
		p.outputs = append(p.outputs, output{path: path, format: format})
	case p.printed != "" && p.printed != format:
		return llm.Invalid("%s and %s cannot both go to standard output; give one of them a file with -o",
			p.printed, format)
	default:
		p.printed = format
	}
	return nil
}

func oneOf(flag, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return llm.Invalid("%s must be one of %s, not %q", flag, strings.Join(allowed, ", "), value)
}

// PrintsJSON reports whether standard output gets JSON.
func (p *Plan) PrintsJSON() bool { return p.printed == "json" }

// Paths returns the files that the plan writes, but for the figures.
func (p *Plan) Paths() []string {
	var paths []string
	for _, out := range p.outputs {
		paths = append(paths, out.path)
	}
	return paths
}

// WithoutFigures returns the plan for a dry run, which must not make their folder.
func (p Plan) WithoutFigures() *Plan {
	p.figures = ""
	return &p
}
