package cli

import (
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
)

// dryRun shows what a job would take.
func (a *app) dryRun(runner *run.Runner, job run.Job, json bool) error {
	if err := runner.Check(job); err != nil {
		return err
	}
	loads, err := job.Workloads()
	if err != nil {
		return err
	}
	preview, err := runner.Preview(loads)
	if err != nil {
		return err
	}
	return a.printPreview(preview, len(loads), json)
}

// printPreview shows what so many workloads would take.
func (a *app) printPreview(p run.Preview, workloads int, json bool) error {
	if json {
		return a.out.JSON(p)
	}
	show := func(title, text string) {
		if text != "" {
			a.out.Printf("%s:\n%s\n\n", title, quoted(a.out, text))
		}
	}
	show("The system prompt", p.System)
	show("The first conversation, whose last text from the user becomes the prompt", llm.Transcript(p.Messages))
	show("The first prompt", p.Prompt)
	show("The attachments", listAttached(p.Attached))
	if p.Known != "" {
		a.notef("The first row's known answer is %s.", term.Clip(p.Accepted(), 200))
	}

	rows := term.Count(p.Rows, "row")
	if p.MinRows > 0 {
		rows = "From " + term.Int(p.MinRows) + " to " + rows
	} else if workloads > 1 {
		rows += ", counted once for each method and model,"
	}
	a.out.Printf("%s would take at least %s and at most %s calls, less any replies that are stored or shared.\n",
		rows, term.Int(p.MinCalls), term.Int(p.MaxCalls))
	if p.MaxRestatements > 0 {
		a.Note("Each unclear reply takes one short call more, unless you give --restate never.")
	}
	if p.MaxComparisons > 0 {
		a.notef("Comparing answers that may be the same in other words takes at most %s more.",
			term.Count(p.MaxComparisons, "short call"))
	}
	if p.MaxCost > 0 {
		a.out.Printf("They would cost from about %s to %s, "+
			"from the fewest and shortest replies to the most and longest.\n",
			term.Money(p.MinCost), term.Money(p.MaxCost))
	}
	if p.Attached.Count > 0 {
		a.out.Printf("Images and PDFs cannot be priced beforehand, since each service counts their tokens "+
			"in its own way. A guess is %s tokens in each call.\n", term.Int(p.Attached.Tokens))
	}
	if p.Attached.Count > 0 && p.MaxCost > 0 {
		a.out.Printf("The higher cost has that guess in it, and the lower leaves them out.\n")
	}
	return nil
}

// listAttached names attachments, one on each line.
func listAttached(attached run.Attached) string {
	var lines []string
	for _, name := range attached.Names {
		lines = append(lines, term.Line(name))
	}
	if more := attached.Count - len(lines); more > 0 {
		lines = append(lines, "and "+term.Int(more)+" more")
	}
	return strings.Join(lines, "\n")
}
