package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/report"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// A Console takes what a publication tells its user.
type Console interface {
	Note(message string)
	Warn(warnings ...string)
}

// A Publication is the files of a plan, begun and not yet in place. It must be closed.
type Publication struct {
	plan  *Plan
	guard atomicfile.Options
	files []*atomicfile.File // for each of the plan's outputs
}

// Begin starts the plan's files, so that a bad name is known before any work is done.
// Every file, each figure too, is made under the guard.
func (p *Plan) Begin(guard atomicfile.Options) (*Publication, error) {
	if p.figures != "" {
		if err := makeFolder(p.figures); err != nil {
			return nil, llm.Invalid("--figures needs a folder that can be written to: %w", err)
		}
	}

	pub := &Publication{plan: p, guard: guard}
	for _, out := range p.outputs {
		file, err := guard.Create(out.path)
		if err != nil {
			pub.Close()
			return nil, llm.AsInvalid(err)
		}
		pub.files = append(pub.files, file)
	}
	return pub, nil
}

// makeFolder makes a folder, and sees that it takes a file.
func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := atomicfile.Create(filepath.Join(dir, "figure"))
	if err != nil {
		return err
	}
	return probe.Close()
}

// Close discards the files that were not put in place.
func (p *Publication) Close() {
	for _, file := range p.files {
		file.Close()
	}
}

// A Subject is a run to evaluate.
type Subject struct {
	Run     store.Run
	Entries eval.Source
	// Weight is set if the entries with a known answer are a sample of all.
	Weight eval.Weight
}

// Stored returns a run as the store has it.
func Stored(ctx context.Context, st *store.Store, run store.Run) Subject {
	entries := func(part int, detail store.Detail) iter.Seq2[store.Entry, error] {
		return st.Entries(ctx, run.ID, part, detail)
	}
	return Subject{Run: run, Entries: entries}
}

func (s Subject) evaluate() (*eval.Evaluation, error) {
	if s.Weight != nil {
		return eval.EvaluateSample(s.Run, s.Entries, s.Weight)
	}
	return eval.Evaluate(s.Run, s.Entries)
}

// Write evaluates a run, writes the files and the figures, prints to stdout, and then applies the gate.
func (p *Publication) Write(subject Subject, stdout *term.Screen, console Console) error {
	ev, err := subject.evaluate()
	if errors.Is(err, eval.ErrNoKnown) {
		return llm.Invalid("in run %s %w, so there is nothing to measure; "+
			"give the file a column named answer, or label some rows with 'mirror review'", subject.Run.ID, err)
	}
	if err != nil {
		return err
	}
	console.Warn(ev.Warnings...)
	doc := document{ev: ev, tables: ev.Tables(p.plan.tables...), entries: subject.Entries}

	// The files come first, so that a closed pipe cannot cost them.
	for i, out := range p.plan.outputs {
		if err := doc.write(term.NewScreen(p.files[i]), out.format); err != nil {
			return err
		}
		if err := p.files[i].Commit(); err != nil {
			return err
		}
		console.Note("Wrote " + out.path + ".")
	}
	if dir := p.plan.figures; dir != "" {
		n, err := report.WriteFigures(p.guard, dir, p.plan.figureFormat, ev)
		if err != nil {
			return err
		}
		console.Note(fmt.Sprintf("Wrote %s to %s.", term.Count(n, "figure"), dir))
	}
	return cmp.Or(doc.write(stdout, p.plan.printed), p.plan.gate.check(ev))
}

// A document is an evaluation with all that any format takes.
type document struct {
	ev      *eval.Evaluation
	tables  []*eval.Table
	entries eval.Source
}

func (d document) write(s *term.Screen, format string) error {
	switch format {
	case "markdown":
		return d.ev.WriteMarkdown(s.Data(), d.tables)
	case "csv":
		return eval.WriteCSV(s.Data(), d.tables[0])
	case "latex":
		return d.ev.WriteLaTeX(s.Data(), d.tables)
	case "json":
		return s.JSON(d.ev)
	case "html":
		return report.Write(s.Data(), d.ev, d.entries)
	}
	return d.ev.WriteText(s, d.tables)
}
