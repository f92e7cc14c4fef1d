package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/term"
)

type askFlags struct {
	taskFlags
	trace, json bool
}

func (a *app) askCommand() *cobra.Command {
	f := new(askFlags)
	cmd := &cobra.Command{
		Use:   "ask [QUESTION]",
		Short: "Answer one question",
		Long: `Answer one question, given as the argument or on standard input. A question
may have up to 1 MiB, and so may a reply. Put -- before one that begins with a dash.

The first line printed is the answer. The exit status is 3 if there is none, or
if its confidence is under the threshold.`,
		Example: `  mirror ask "A crate holds 12 jars. How many jars are in 7 crates?"
  mirror ask -m openai/gpt-6-luna --kind yesno --trace "Does cork sink in water?"
  mirror ask -m ollama/llama3.2 --choices spam,ham --json < message.txt`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.ask(cmd.Context(), f, args) },
	}
	f.register(cmd, task.Voting)
	cmd.Flags().BoolVar(&f.trace, "trace", false, "show each reply and reflection")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (a *app) ask(ctx context.Context, f *askFlags, args []string) error {
	t, err := f.task()
	if err != nil {
		return err
	}
	text, err := a.readQuestion(ctx, args)
	if err != nil {
		return err
	}
	question, err := t.Question(text)
	if err != nil {
		return err
	}
	preview, err := t.Preview(question)
	if err != nil {
		return err
	}
	a.warn(preview.Warnings...)
	if t.Input.Template != "" && !t.Words() {
		a.warn("the profile was fitted with " + task.DescribeTemplate(t.Input.Template) + ", and holds only for questions worded so")
	}

	l, err := a.openModels(ctx, t)
	if err != nil {
		return err
	}
	defer l.Close()
	if t, err = a.withoutUnfitReflection(l, t); err != nil {
		return err
	}
	a.warnOfUnfit(l, t)
	if err := l.CheckRecordings(t, question.Text()); err != nil {
		return err
	}
	if err := l.Start(ctx); err != nil {
		return err
	}

	var sofar atomic.Pointer[mirror.Result]
	sofar.Store(new(mirror.Result))
	stack := l.Stack(task.DefaultConcurrency)
	stack.Notify, stack.Salvage = a.note, true
	config := t.Configure(l.Voters(stack, nil))
	config.Trace = f.trace
	config.Observe = func(_ mirror.Call, r mirror.Result) { sofar.Store(&r) }
	solver, err := mirror.New(config)
	if err != nil {
		return err
	}
	began := time.Now()
	stop := a.err.Progress(func() (float64, string) { return voteStatus(sofar.Load(), t.InForce.Samples, began) })
	result, err := solver.Answer(ctx, question)
	stop()

	if err == nil {
		a.warn(result.Warnings...)
	}
	if f.json {
		err = errors.Join(err, a.out.JSON(result))
	} else if err == nil {
		printResult(a.out, result)
	}
	if err == nil && result.Abstained {
		return errAbstained
	}
	return err
}

// readQuestion takes the question from the arguments, or else from standard input.
func (a *app) readQuestion(ctx context.Context, args []string) (string, error) {
	if question := strings.Join(args, " "); len(args) > 0 && question != "-" {
		return strings.TrimSpace(question), nil
	}
	if len(args) == 0 && term.IsTerminal(a.in) {
		return "", usagef(`no question; give one, as in: mirror ask "What is 6 times 7?"`)
	}
	question, err := task.ReadText(interruptible(ctx, a.in))
	if err != nil {
		return "", usagef("the question on standard input: %w", err)
	}
	return strings.TrimSpace(question), nil
}

// voteStatus tells how a vote stands while it runs.
func voteStatus(r *mirror.Result, budget int, began time.Time) (share float64, text string) {
	text = fmt.Sprintf("%d of at most %s", r.Samples, term.Count(budget, "reply"))
	if r.Reflections > 0 {
		text += ", " + term.Count(r.Reflections, "reflection")
	}
	if len(r.Votes) > 0 {
		text += fmt.Sprintf("; %s leads with %d", term.Clip(r.Answer, 20), r.Votes[0].Count)
	}
	return float64(r.Samples+r.Failed) / float64(budget), fmt.Sprintf("%s (%s)", text, time.Since(began).Round(time.Second))
}
