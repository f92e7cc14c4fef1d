package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/task"
)

// shownRows is how many rows the overview of a run lists.
const shownRows = 20

func (a *app) showCommand(f *runsFlags) *cobra.Command {
	var number int
	cmd := &cobra.Command{
		Use:     "show RUN [ROW]",
		Short:   "Show a run's settings and first rows, or one row's whole trace",
		Example: "  mirror runs show last\n  mirror runs show last 17",
		Args:    runArgs(1),
		RunE: f.withRun(func(ctx context.Context, st *store.Store, stored store.Run, args []string) error {
			if len(args) == 0 {
				return a.showRun(ctx, f, st, stored)
			}
			part, err := choosePart(stored, number)
			if err != nil {
				return err
			}
			row, err := strconv.Atoi(args[0])
			if rows := stored.Parts[part].Rows; err != nil || row < 1 || row > rows {
				return llm.Invalid("the row must be a number from 1 to %d, not %q", rows, args[0])
			}
			e, err := st.Entry(ctx, stored.ID, part, row-1)
			if err != nil {
				return err
			}
			return a.showEntry(f, e, stored.Parts[part].Task)
		}),
	}
	registerPart(cmd, &number)
	return cmd
}

func registerPart(cmd *cobra.Command, number *int) {
	cmd.Flags().IntVar(number, "part", 0, "the part of an eval, by its number `N` in 'mirror runs show'")
}

// choosePart returns the index of the part with the given number, which may be
// 0 if the run has only one.
func choosePart(stored store.Run, number int) (int, error) {
	if n := len(stored.Parts); number < 0 || number > n || number == 0 && n > 1 {
		return 0, llm.Invalid("run %s has %s; choose one with --part, as 'mirror runs show %[1]s' numbers them",
			stored.ID, term.Count(n, "part"))
	}
	return max(number, 1) - 1, nil
}

func (a *app) showRun(ctx context.Context, f *runsFlags, st *store.Store, stored store.Run) error {
	counts, err := st.Count(ctx, stored.ID)
	if err != nil {
		return err
	}
	labels, err := readLabels(ctx, st, stored)
	if err != nil {
		return err
	}
	if f.json {
		return a.out.JSON(struct {
			store.Run
			store.Counts
			runLabels
		}{stored, counts, labels})
	}

	printFact(a.out, "Run", fmt.Sprintf("%s, of 'mirror %s', version %s",
		stored.ID, stored.Command, term.Line(stored.Version)))
	printFact(a.out, "Began", stored.Created.Format(time.DateTime))
	progress := term.Int(counts.Done) + " of " + term.Count(stored.Rows(), "row")
	printFact(a.out, "Status", statusInWords(stored.Status, counts)+": "+progress)
	for i, p := range stored.Parts {
		a.out.Printf("\n")
		printPart(a.out, i, p)
	}
	if len(stored.Parts) > 1 {
		return nil
	}
	printLabels(a.out, labels)

	var rows [][]string
	for e, err := range st.Entries(ctx, stored.ID, 0, store.Brief) {
		if err != nil {
			return err
		}
		r := e.Result
		rows = append(rows, []string{
			strconv.Itoa(e.Index + 1), term.Clip(e.Title(), 50), term.Clip(cmp.Or(r.Answer, r.Error), 24),
			fmt.Sprintf("%.2f", r.Confidence), term.Clip(e.Accepted(), 16),
		})
		if len(rows) == shownRows {
			break
		}
	}
	a.out.Printf("\n%s", a.out.Table([]string{"ROW", "QUESTION", "ANSWER", "CONFIDENCE", "KNOWN"}, rows, 0, 3))
	a.out.Printf("\n'mirror runs show %s ROW' shows every call of any row.\n", stored.ID)
	return nil
}

func printPart(s *term.Screen, index int, p store.Part) {
	names := task.DescribeModels(p.Models...)
	if p.Reflector != nil {
		names += ", " + task.DescribeModels(*p.Reflector) + " to reflect"
	}
	p.Settings.Prompts = mirror.Prompts{} // --json has them
	settings, _ := run.SettingsJSON(p.Settings)
	printFact(s, "Part "+strconv.Itoa(index+1), term.Line(fmt.Sprintf("%s on %s, seed %d", p.Label, p.Dataset, p.Seed)))
	printFact(s, "Models", term.Line(names))
	printFact(s, "Settings", term.Line(string(settings)))
	printFact(s, "Template", term.Clean(p.Template))
	printFact(s, "Examples", term.Line(p.Examples))
}

func (a *app) showEntry(f *runsFlags, e store.Entry, t store.Task) error {
	if f.json {
		return a.out.JSON(struct {
			Row      int    `json:"row"`
			Question string `json:"question"`
			store.Chat
			Documents []string `json:"documents,omitempty"`
			store.Key
			Examples []store.Example `json:"examples,omitempty"`
			Result   mirror.Result   `json:"mirror"`
		}{e.Index + 1, e.Question, e.Chat, e.DocumentNames(), e.Key, e.Examples, e.Result})
	}
	printFact(a.out, "Question", term.Clean(e.Text()))
	printFact(a.out, "Documents", term.Clean(strings.Join(e.DocumentNames(), "\n")))
	printFact(a.out, "Known", term.Clean(e.Accepted()))
	printFact(a.out, "Examples", term.Clean(e.ExamplesText()))
	printFact(a.out, "Warnings", term.Clean(strings.Join(e.Result.Warnings, "\n")))
	a.out.Printf("\n")
	printResult(a.out, e.Result, storedVote(t))
	return nil
}
