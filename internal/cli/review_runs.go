package cli

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// This file holds what the other commands do about reviews.

// printLabelCounts tells how many rows of a run have each label, the commonest first.
func (a *app) printLabelCounts(s run.Summary) {
	const most = 100

	labels := slices.Sorted(maps.Keys(s.Labels))
	slices.SortStableFunc(labels, func(a, b string) int { return s.Labels[b] - s.Labels[a] })
	var counts []string
	for _, label := range labels[:min(len(labels), most)] {
		counts = append(counts, term.Line(label)+" "+term.Int(s.Labels[label]))
	}
	if len(labels) > most {
		counts = append(counts, fmt.Sprintf("and %s more, which --json lists", term.Int(len(labels)-most)))
	}
	if counts != nil {
		a.notef("Labels: %s.", strings.Join(counts, ", "))
	}
}

// suggestReview names the command that follows a run, if most of its rows have a short answer.
func (a *app) suggestReview(f *jobFlags, done *run.Outcome) {
	if 2*done.Summary.Short >= done.Summary.Rows {
		a.notef("Next, to finish the sheet to a stated error: mirror review %s%s", done.Run.ID, f.again())
	}
}

// again returns --db as a suggested command needs it. A URL may hold a password.
func (f *storeFlag) again() string {
	switch {
	case f.db == "":
		return ""
	case store.IsPostgres(f.db):
		return " --db URL"
	case strings.ContainsAny(f.db, " \t$&;()<>|*?\"'"):
		return " --db '" + strings.ReplaceAll(f.db, "'", `'\''`) + "'"
	}
	return " --db " + f.db
}

// exportReviewed writes a reviewed run, and says what holds of it.
func (a *app) exportReviewed(ctx context.Context, f *exportFlags, r *review.Review) error {
	s, err := r.Status(ctx)
	if err != nil {
		return err
	}
	if err := r.WriteFinal(ctx, f.output, a.out.Data(), store.Detail(f.trace)); err != nil {
		return err
	}

	if s.Queued > 0 {
		a.Warn(fmt.Sprintf("the review is unfinished: %s still without a final answer; 'mirror review %s' continues it",
			term.Count(s.Queued, "row"), s.Run))
		return nil
	}
	a.printPromise(s)
	return nil
}

// warnOfLabelsElsewhere tells if other runs have labels that a run's rows lack.
func (a *app) warnOfLabelsElsewhere(ctx context.Context, st *store.Store, stored store.Run) error {
	warning, err := review.Elsewhere(ctx, st, stored)
	if warning != "" {
		a.Warn(warning)
	}
	return err
}

// confirmRemoval asks before a person's labels go with their run.
func (a *app) confirmRemoval(ctx context.Context, st *store.Store, stored store.Run) error {
	n, err := review.Labels(ctx, st, stored)
	if err != nil || n == 0 {
		return err
	}
	a.err.Printf("Run %s holds %s by a person, which cannot be brought back. Remove it? [y/N] ",
		stored.ID, term.Count(n, "label"))
	reply, _ := bufio.NewReader(a.Stdin(ctx)).ReadString('\n') // no reply is a no
	if !term.IsTerminal(a.in) {
		a.err.Printf("\n")
	}
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(reply))) {
		return fmt.Errorf("nothing was removed; 'mirror runs export %s' saves the labels, "+
			"and --yes removes them without asking", stored.ID)
	}
	return nil
}
